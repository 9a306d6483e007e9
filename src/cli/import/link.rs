//! Follows the literals in a spec that name other resources, and turns them into references.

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

    /// A key that AWS has by id or alias does not count: a reference would rewrite that as the ARN.
    fn is_named(&self, literal: &str) -> bool {
        self.located.arn == literal || Arn::parse(&self.located.arn).is_some_and(|arn| arn.resource == literal)
    }
}

pub fn by_reference(drafts: &mut [Draft]) {
    for index in 0..drafts.len() {
        let mut spec = drafts[index].spec.clone();
        for field in drafts[index].kind.references() {
            let Some(literal) = &field.literal else { continue };
            for parent in field.parents(&mut spec) {
                // By default Settle would add grants to the target's policy.
                if field.purpose.is_granted_by_default() {
                    parent.insert("grantAccess".into(), json!(false));
                }
                let Some(name) = parent.get(literal).and_then(Value::as_str) else { continue };
                if let Some(target) =
                    drafts.iter().find(|draft| draft.kind == field.purpose.target() && draft.is_named(name))
                {
                    parent.remove(literal);
                    parent.insert(field.name.clone(), json!({"name": target.name}));
                }
            }
        }
        drafts[index].spec = spec;
    }
}
