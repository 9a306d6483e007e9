//! The fields of a key that are fixed at its creation.

use serde_json::{Value, json};

use super::{
    KmsKey,
    api::{KeyMetadata, id_in},
    replica::{PRIMARY, Primary},
};
use crate::{
    api::{
        Reason,
        kms_key::{KeyOrigin, KeySpec, KeyUsage, KmsKeySpec},
    },
    aws::Advice,
    plan::{ItemChange, Label, Problem},
};

/// One such field. `null` stands for one that is not given.
pub struct Field {
    pub name: &'static str,
    pub declared: Value,
    pub actual: Value,
    /// What a key has unless it is made otherwise.
    pub usual: Value,
}

pub fn fields(spec: &KmsKeySpec, key: &KeyMetadata) -> [Field; 6] {
    [
        ("keySpec", json!(spec.key_spec), json!(key.key_spec), json!(KeySpec::SymmetricDefault)),
        ("keyUsage", json!(spec.key_usage), json!(key.key_usage), json!(KeyUsage::EncryptDecrypt)),
        ("multiRegion", json!(spec.multi_region), json!(key.is_multi_region), json!(false)),
        ("origin", json!(spec.origin), json!(key.origin), json!(KeyOrigin::AwsKms)),
        ("customKeyStoreId", json!(spec.custom_key_store_id), json!(key.custom_key_store_id), Value::Null),
        ("xksKeyId", json!(spec.xks_key_id), json!(key.xks_key_id), Value::Null),
    ]
    .map(|(name, declared, actual, usual)| Field { name, declared, actual, usual })
}

/// What the spec declares, and the key that was found does not have.
pub fn mismatches(key: &KmsKey, found: &KeyMetadata) -> Vec<Problem> {
    let reason = if key.spec.common.observe_only { Reason::Drifted } else { Reason::InvalidSpec };
    let describe = |field, actual: &str, declared: &str| {
        Problem::new(field, reason, format!("the key has {actual}, not {declared}, and that cannot change."))
            .advise(Advice::spec("Create the object again with the key's value, or under another name."))
    };
    let text = |value: Value| match value {
        Value::String(text) => text,
        Value::Null => "none".to_owned(),
        other => other.to_string(),
    };
    let differs = |field: &Field| !field.declared.is_null() && field.declared != field.actual;
    let differing = fields(&key.spec, found).into_iter().filter(differs);
    let mut problems: Vec<_> =
        differing.map(|field| describe(field.name, &text(field.actual), &text(field.declared))).collect();

    // Only the id is compared, since a failover makes a replica the primary.
    if let Some(Ok(primary)) = Primary::of(&key.spec, &key.request)
        && id_in(&primary.arn) != found.id
    {
        let [actual, declared] = [&found.id, &primary.arn].map(|key| format!("the key material of {key}"));
        problems.push(describe(PRIMARY, &actual, &declared));
    }
    problems
}

/// For `settle plan`: what the spec fixes in a new key.
pub fn changes(spec: &KmsKeySpec, primary: Option<&Primary>) -> Vec<ItemChange> {
    let change = |setting, after: Value| {
        let warning = match setting {
            PRIMARY => Some("opens access: the replica can decrypt whatever its primary has encrypted"),
            _ => (after == json!(KeyOrigin::External)).then_some("key cannot be used until its material is imported"),
        };
        ItemChange { setting, item: Label::Field(String::new()), before: Value::Null, after, warning }
    };
    let fields = fields(spec, &KeyMetadata::default()).into_iter();
    let unusual = fields.filter(|field| !field.declared.is_null() && field.declared != field.usual);
    let of_replica = primary.map(|primary| change(PRIMARY, json!(primary.arn)));
    unusual.map(|field| change(field.name, field.declared)).chain(of_replica).collect()
}
