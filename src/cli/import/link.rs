//! Follows the literals in a spec that name other resources, and turns them into references.

use serde_json::{Map, Value, json};

use super::{Entry, find::Resource};
use crate::api::Kind;

/// Each literal field, the reference that can stand for it, and what both name.
const LINKS: [(&str, &str, Resource); 5] = [
    ("s3BucketName", "s3BucketRef", Resource::Bucket),
    ("targetBucket", "targetBucketRef", Resource::Bucket),
    ("bucket", "bucketRef", Resource::Bucket),
    ("kmsKeyId", "kmsKeyRef", Resource::Key),
    ("keyId", "kmsKeyRef", Resource::Key),
];

/// Visits every object of a spec whose members are fields, and not a user's own words.
fn visit(value: &mut Value, is_root: bool, link: &mut impl FnMut(&mut Map<String, Value>, (&str, &str, Resource))) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, false, link)),
        Value::Object(members) => {
            // At the top, keyId is a KmsKey's own name.
            LINKS
                .into_iter()
                .filter(|(field, ..)| !is_root || *field != "keyId")
                .for_each(|fields| link(members, fields));
            members
                .iter_mut()
                .filter(|(name, _)| *name != "tags" && *name != "policy")
                .for_each(|(_, member)| visit(member, false, link));
        }
        _ => {}
    }
}

pub fn used(spec: &Value) -> Vec<(Resource, String)> {
    let mut used = Vec::new();
    visit(&mut spec.clone(), true, &mut |members, (field, _, resource)| {
        used.extend(members.get(field).and_then(Value::as_str).map(|name| (resource, name.to_owned())))
    });
    used
}

/// A key that AWS has by id or alias stays a literal: a reference would rewrite it as the ARN.
pub fn by_reference(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        let mut spec = entries[index].spec.clone();
        visit(&mut spec, true, &mut |members, (field, reference, resource)| {
            let kind = if resource == Resource::Key { Kind::KmsKey } else { Kind::Bucket };
            if let Some(target) = members
                .get(field)
                .and_then(Value::as_str)
                .and_then(|literal| entries.iter().find(|entry| entry.is(kind, literal)))
            {
                members.remove(field);
                members.insert(reference.to_owned(), json!({"name": target.name}));
            }
        });
        entries[index].spec = spec;
    }
}
