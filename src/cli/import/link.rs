//! Follows the literals in a spec that name other resources, and turns them into references.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{api::Kind, aws::Arn, resource::import::Located};

/// The object for a resource that has been read.
pub struct Draft {
    pub kind: Kind,
    pub located: Located,
    pub name: String,
    pub spec: Value,
}

impl Draft {
    /// The name of its AwsAccount.
    pub fn account(&self) -> Option<String> {
        self.spec["accountRef"]["name"].as_str().map(str::to_owned)
    }

    /// The resources that its spec names, each with its kind.
    pub fn used(&self) -> Vec<(Kind, String)> {
        let (mut spec, mut used) = (self.spec.clone(), Vec::new());
        for field in self.kind.references() {
            for parent in field.parents(&mut spec) {
                let name = field.literal.as_ref().and_then(|literal| parent.get(literal)?.as_str());
                used.extend(name.map(|name| (field.purpose.target(), name.to_owned())));
            }
        }
        used
    }

    /// The literals that name it. A key that AWS has by id or alias does not count: a reference would rewrite that as the ARN.
    fn literals(&self) -> impl Iterator<Item = &str> {
        [self.located.arn.as_str()].into_iter().chain(Arn::parse(&self.located.arn).map(|arn| arn.resource))
    }
}

pub fn by_reference(drafts: &mut [Draft]) {
    let mut names = BTreeMap::new();
    for draft in drafts.iter() {
        names.extend(draft.literals().map(|literal| ((draft.kind, literal.to_owned()), draft.name.clone())));
    }
    for Draft { kind, spec, .. } in drafts {
        for field in kind.references() {
            let Some(literal) = &field.literal else { continue };
            for parent in field.parents(spec) {
                // By default Settle would add grants to the target's policy.
                if field.purpose.is_granted_by_default() {
                    parent.insert("grantAccess".into(), json!(false));
                }
                let Some(name) = parent.get(literal).and_then(Value::as_str) else { continue };
                if let Some(target) = names.get(&(field.purpose.target(), name.to_owned())) {
                    parent.remove(literal);
                    parent.insert(field.name.clone(), json!({"name": target}));
                }
            }
        }
    }
}
