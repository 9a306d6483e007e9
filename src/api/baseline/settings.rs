//! The tags and settings that a Baseline can give, in a form in which two specs can be compared and merged.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::api::{
    Kind, Tags,
    bucket::{Encryption, EncryptionType, Logging, NOT_IN_TAGS, ObjectOwnership, PublicAccessBlock, Switch},
    common::tag_rules,
    kms_key::{DEFAULT_ROTATION_DAYS, period_needs_rotation},
    rules::rule,
};

/// The fields of a spec that declare one setting. A field that is `null` is absent.
pub type Fields = Map<String, Value>;
/// By the setting's name, with Settle's defaults filled in, so that two values which mean the same are equal.
pub type Settings = BTreeMap<String, Fields>;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Values {
    /// Tags for every bucket, key and trail.
    #[schemars(extend(
        "maxProperties" = 40,
        "additionalProperties" = {"type": "string", "maxLength": 256},
        "x-kubernetes-validations" = rules_for_any_resource(),
    ))]
    pub tags: Tags,
    /// Settings for every bucket.
    pub bucket: BucketSettings,
    /// Settings for every key.
    pub kms_key: KeySettings,
}

fn rules_for_any_resource() -> Vec<Value> {
    let for_buckets = rule(
        &format!("self.all(k, !k.matches('{NOT_IN_TAGS}') && !self[k].matches('{NOT_IN_TAGS}'))"),
        "a bucket's tags have only letters, digits, spaces and _ . : / = + @ -: remove the other characters",
    );
    tag_rules().into_iter().chain([for_buckets]).collect()
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BucketSettings {
    /// Object versioning.
    versioning: Option<Switch>,
    /// Default encryption. As a default, it never replaces another KMS key.
    encryption: Option<Encryption>,
    /// The public access block; {} is all four true.
    public_access_block: Option<PublicAccessBlock>,
    /// Who owns uploaded objects, and whether ACLs apply.
    object_ownership: Option<ObjectOwnership>,
    /// Server access logging. The target itself does not get it.
    logging: Option<Logging>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [period_needs_rotation()]))]
pub struct KeySettings {
    /// Rotate the key material automatically, where the key can.
    enable_key_rotation: Option<bool>,
    /// Days between rotations. Default: 365.
    #[schemars(range(min = 90, max = 2560))]
    rotation_period_in_days: Option<i32>,
}

impl Values {
    /// The settings for an object of this kind. A reference that gives no namespace means the object's.
    pub fn settings(&self, kind: Kind, namespace: &str) -> Settings {
        match kind {
            Kind::Bucket => self.bucket.clone().into_settings(namespace),
            Kind::KmsKey => self.kms_key.clone().into_settings(),
            _ => Settings::new(),
        }
    }
}

/// Those of the settings that an object's own spec declares.
pub fn declared_settings(kind: Kind, namespace: &str, spec: &Value) -> Settings {
    let bucket = BucketSettings::deserialize(spec).unwrap_or_default();
    let kms_key = KeySettings::deserialize(spec).unwrap_or_default();
    Values { tags: Tags::new(), bucket, kms_key }.settings(kind, namespace)
}

impl BucketSettings {
    fn into_settings(mut self, namespace: &str) -> Settings {
        if let Some(encryption) = &mut self.encryption {
            encryption.sse_algorithm = Some(encryption.algorithm());
            encryption.kms_key_id.take_if(|id| id.is_empty());
            encryption.kms_key_ref.iter_mut().for_each(|key| drop(key.namespace.take_if(|own| own == namespace)));
            if let Some(blocked) = &mut encryption.blocked_encryption_types {
                blocked.retain(|blocked| *blocked != EncryptionType::None);
            }
        }
        if let Some(logging) = &mut self.logging {
            logging.normalize();
            logging.target_bucket_ref.iter_mut().for_each(|to| drop(to.namespace.take_if(|own| own == namespace)));
        }
        let declared = fields_of(&self).into_iter().filter(|(_, value)| !value.is_null());
        declared.map(|(name, value)| (name.clone(), Fields::from_iter([(name, value)]))).collect()
    }
}

impl KeySettings {
    fn into_settings(mut self) -> Settings {
        if self.enable_key_rotation == Some(true) {
            self.rotation_period_in_days.get_or_insert(DEFAULT_ROTATION_DAYS);
        }
        Settings::from_iter(self.enable_key_rotation.map(|_| ("rotation".to_owned(), fields_of(&self))))
    }
}

fn fields_of(settings: &impl Serialize) -> Fields {
    json!(settings).as_object().cloned().unwrap_or_default()
}
