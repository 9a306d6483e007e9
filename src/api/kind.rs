//! The kinds, and what the shared layers and the commands need to know about each.

use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const GROUP: &str = "aws.settle.dev";
pub const VERSION: &str = "v1alpha1";

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    AwsAccount,
    Baseline,
    Bucket,
    BucketPolicy,
    KmsKey,
    OrgTrail,
}

/// Each kind defines its own, beside its spec. Fields of the status are named as in JSON.
pub struct KindInfo {
    pub(super) name: &'static str,
    pub(super) plural: &'static str,
    pub(super) short_names: &'static [&'static str],
    pub(super) is_namespaced: bool,
    /// Whether the controller runs without the kind's CRD, which an upgrade need not install.
    pub is_optional: bool,
    pub has_finalizer: bool,
    pub(super) spec_schema: fn() -> Value,
    pub(super) is_spec_required: bool,
    /// CEL rules on the whole object. Only these can see `metadata.name` and the status.
    pub(super) root_rules: fn() -> Vec<Value>,
    /// The printer columns of its own: each one's heading, type and status field.
    pub(super) columns: &'static [(&'static str, &'static str, &'static str)],
    /// The status fields that it sets, besides its columns and those of every kind.
    pub(super) status_fields: &'static [&'static str],
    /// What `exportTo` puts in the ConfigMap: each key, and its status field.
    pub exports: &'static [(&'static str, &'static str)],
    /// Whether `deletionPolicy` defaults to `Delete` rather than `Retain`.
    pub deletes_by_default: bool,
    /// `$(this:NAME)` in a policy stands for the ARN of the object with that name.
    pub arn_placeholder: Option<&'static str>,
    /// The JSON pointer to the policy document in its spec.
    pub policy: Option<&'static str>,
    /// JSON pointers to the fields of its spec that hand a role to AWS, each with the service that gets it.
    pub passed_roles: &'static [(&'static str, &'static str)],
    /// The fields of its spec that name a destination by its ARN and have no reference, each after the path to it.
    pub sends_to: &'static [(&'static [&'static str], &'static str)],
    pub service_linked_role: Option<ServiceLinkedRole>,
}

/// A role that AWS makes in the caller's name.
pub struct ServiceLinkedRole {
    /// The Sid of the statement that lets it be created.
    pub sid: &'static str,
    pub service: &'static str,
    pub is_needed_by: fn(spec: &Value) -> bool,
}

impl KindInfo {
    pub(super) const fn new(name: &'static str, plural: &'static str, spec_schema: fn() -> Value) -> Self {
        Self {
            name,
            plural,
            short_names: &[],
            is_namespaced: true,
            is_optional: false,
            has_finalizer: true,
            spec_schema,
            is_spec_required: true,
            root_rules: Vec::new,
            columns: &[],
            status_fields: &[],
            exports: &[],
            deletes_by_default: false,
            arn_placeholder: None,
            policy: None,
            passed_roles: &[],
            sends_to: &[],
            service_linked_role: None,
        }
    }
}

/// Generates the JSON schema of a spec or status, with every subschema inlined, as a CRD needs it.
pub(super) fn schema<T: schemars::JsonSchema>() -> Value {
    let settings = schemars::generate::SchemaSettings::openapi3().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
