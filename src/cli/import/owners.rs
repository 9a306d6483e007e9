//! The tags by which other tools mark what they own.

use serde_json::Value;

use crate::{api::Tags, reconcile::OWNER_TAG};

struct Tool {
    name: &'static str,
    /// How the keys of its tags start.
    marks: &'static [&'static str],
    /// Keys that it also sets, but that others may too.
    further: &'static [&'static str],
    advice: &'static str,
}

/// From ACK's guide to tags and its chart, EKS's guide to its managed ACK, crossplane-runtime, and CloudFormation's
/// guide to resource tags.
const TOOLS: [Tool; 4] = [
    Tool {
        name: "ACK",
        marks: &["services.k8s.aws/", "eks:controller-version", "eks:eks-capability-arn"],
        further: &["eks:kubernetes-", "app.kubernetes.io/managed-by", "kro.run/version"],
        advice: "Have ACK retain it and let go before you adopt it, or ACK undoes Settle's writes and may delete it",
    },
    Tool {
        name: "Crossplane",
        marks: &["crossplane-kind", "crossplane-name", "crossplane-providerconfig"],
        further: &["crossplane-namespace"],
        advice: "Have Crossplane orphan it before you adopt it, or Crossplane undoes Settle's writes and may delete it",
    },
    Tool {
        name: "CloudFormation",
        marks: &["aws:cloudformation:"],
        further: &[],
        advice: "Give it DeletionPolicy: Retain and take it out of its stack before you adopt it",
    },
    Tool {
        name: "a Settle object",
        marks: &[OWNER_TAG],
        further: &[],
        advice: "Any other object is NotOwned until it is handed over, unless that one is gone from the same namespace",
    },
];

/// Takes the other owners' tags out of the spec, and returns a warning for each, in words that follow the ARN.
pub fn take_out(tags: &Tags, spec: &mut Value) -> Vec<String> {
    let starts = |key: &str, starts: &[&str]| starts.iter().any(|start| key.starts_with(start));
    let mut warnings = Vec::new();
    for Tool { name, marks, further, advice } in TOOLS {
        let found: Vec<_> =
            tags.iter().filter(|(key, _)| starts(key, marks)).map(|(key, value)| format!("{key}={value}")).collect();
        if found.is_empty() {
            continue;
        }
        warnings.push(format!("belongs to {name}, by its tags ({}). {advice}.", found.join(", ")));
        if let Some(Value::Object(declared)) = spec.get_mut("tags") {
            declared.retain(|key, _| !starts(key, marks) && !starts(key, further));
        }
    }
    if let Some(fields) = spec.as_object_mut() {
        fields.retain(|name, value| name != "tags" || value.as_object().is_some_and(|tags| !tags.is_empty()));
    }
    warnings
}
