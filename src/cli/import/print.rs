//! Manifests as a person would write them.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::link::Draft;
use crate::api::{GROUP, Kind, VERSION};

/// Members that come first, in this order. The others follow by name.
const LEADING: &[&[&str]] = &[
    &["apiVersion", "kind", "metadata", "name"],
    &["bucketName", "trailName", "keyId", "bucketRef", "region", "observeOnly", "adopt", "id"],
    &["Version", "Id", "Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource"],
];

/// A valid name that no other object of the kind has.
pub fn object_name(known_as: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words: Vec<_> = known_as.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let base: String = words.join("-").to_lowercase().chars().take(94).collect();
    let base = Some(base.trim_end_matches('-')).filter(|base| !base.is_empty()).unwrap_or("imported");
    let numbered = (2..).map(|number| format!("{base}-{number}"));
    [base.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// Where another kind declares the resource's policy, that becomes an object of its own.
pub fn manifests(
    Draft { kind, name, mut spec, .. }: Draft,
    adopts: bool,
    namespace: Option<&str>,
) -> Vec<(Kind, Value)> {
    let mut metadata = json!({"name": name});
    namespace.into_iter().for_each(|namespace| metadata["namespace"] = json!(namespace));
    let manifest = |kind: Kind, spec: Value| {
        (kind, json!({"apiVersion": format!("{GROUP}/{VERSION}"), "kind": kind, "metadata": metadata, "spec": spec}))
    };
    spec[if adopts { "adopt" } else { "observeOnly" }] = json!(true);
    let mut policy_kinds = Kind::ALL.into_iter().filter_map(|other| Some((other, other.policy_reference()?)));
    if let Some((other, field)) = policy_kinds.find(|(_, field)| field.purpose.target() == kind)
        && let Some(policy) = spec.as_object_mut().and_then(|fields| fields.remove("policy"))
    {
        return vec![manifest(kind, spec), manifest(other, json!({&field.name: {"name": name}, "policy": policy}))];
    }
    vec![manifest(kind, spec)]
}

pub fn yaml(manifest: &Value) -> anyhow::Result<String> {
    Ok(format!("---\n{}", serde_saphyr::to_string(&Ordered(manifest))?))
}

struct Ordered<'a>(&'a Value);

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().map(|(name, value)| (name, Ordered(value))).collect();
                let rank = |name: &str| LEADING.concat().iter().position(|leading| *leading == name);
                members.sort_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
                serializer.collect_map(members)
            }
            Value::Array(items) => serializer.collect_seq(items.iter().map(Ordered)),
            // Plain, kubectl's YAML 1.1 could read it as a number, a date or a boolean, or fold its lines.
            Value::String(text) if needs_quotes(text) => serde_saphyr::DoubleQuoted(text).serialize(serializer),
            other => other.serialize(serializer),
        }
    }
}

fn needs_quotes(text: &str) -> bool {
    !text.starts_with(|c: char| c.is_ascii_alphabetic())
        || text.contains(|c: char| c.is_whitespace() || c.is_control())
        || text.len() > 72
}
