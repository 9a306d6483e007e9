//! A history as text that a person can read and edit. Objects are named like `namespace/Kind/name`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use settle::api::Reason;

use crate::{checks::Violation, merge::Edits, run::run, world::Weather};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum Step {
    /// As `kubectl apply`, which only edits an object that is being deleted.
    Apply(String, Value),
    /// Applies so many objects, this many milliseconds apart. `#` in the name and the spec stands for each one's number.
    ApplyMany(usize, u64, String, Value),
    Delete(String),
    /// Plans these edits, applies and prunes them, rests, and checks that the plan came true. `null` prunes an object.
    Merge(Edits),
    /// As `kubectl replace` with the same spec, which drops the finalizer.
    Replace(String),
    /// As `kubectl replace --force`: deletes the object, and creates it again once it is gone.
    Recreate(String),
    /// A new cluster gets every object's spec, and none of their statuses.
    Rebuild,
    /// Sets this namespace's label `tier`, which at first is `app` for `b`.
    Label(String, String),
    /// The controller dies now.
    Crash,
    Weather(Weather),
    /// In seconds.
    Wait(u64),
    /// Calms the weather, waits until nothing happens any more, and checks what must hold then.
    Rest,

    /// An outsider tags the object's resource as another cluster's.
    HandOver(String),
    /// An outsider sets a field of the object's resource.
    Drift(String, String, String),
    /// An outsider creates this bucket.
    CreateBucket(String),
    /// An outsider adds this statement to this bucket's policy.
    AddStatement(String, Value),
    /// An outsider gives this object's key a KMS grant of this name, for a grantee of its own.
    AddKmsGrant(String, String),
    /// Whether this bucket holds objects.
    Fill(String, bool),
    /// Whether every call about this bucket is denied.
    Deny(String, bool),
    /// Whether this role exists. One that comes back has another id.
    Role(String, bool),

    /// The reason that the object must have now, or `null` if it must be gone.
    Expect(String, Option<Reason>),
    /// This bucket's policy must have a statement with this Sid now.
    ExpectStatement(String, String),
    /// This bucket's policy must have no statement with this Sid now.
    ExpectNoStatement(String, String),
    /// This field of this bucket must have this value now.
    ExpectField(String, String, String),
    /// The most policies that may have been sent to AWS since the last such step.
    ExpectPolicyWrites(usize),
}

pub fn parse(text: &str) -> Vec<Step> {
    serde_json::from_value(serde_saphyr::from_str(text).unwrap()).unwrap()
}

pub fn print(steps: &[Step]) -> String {
    steps.iter().map(|step| format!("- {}\n", json!(step))).collect()
}

/// A shorter history that breaks the same promise.
pub fn shrink(mut steps: Vec<Step>, promise: &str) -> (Vec<Step>, Violation) {
    let broken = |steps: &[Step]| run(steps, false).err().filter(|violation| violation.promise == promise);
    let mut violation = broken(&steps).unwrap_or_else(|| panic!("{promise} is broken only sometimes in {steps:?}"));
    loop {
        let before = steps.clone();
        for index in (0..steps.len()).rev() {
            while let Some(step) = steps.get(index) {
                let with = |simpler: Option<Step>| [&steps[..index], simpler.as_slice(), &steps[index + 1..]].concat();
                let mut candidates = [None].into_iter().chain(simpler(step).into_iter().map(Some)).map(with);
                let Some(found) = candidates.find_map(|candidate| Some((broken(&candidate)?, candidate))) else {
                    break;
                };
                (violation, steps) = found;
            }
        }
        if steps == before {
            return (steps, violation);
        }
    }
}

/// The step without each one of its optional parts.
fn simpler(step: &Step) -> Vec<Step> {
    const REQUIRED: [&str; 14] = [
        "bucketName",
        "bucketRef",
        "policy",
        "s3BucketRef",
        "keyId",
        "multiRegion",
        "primaryKeyArn",
        "primaryKeyRef",
        "region",
        "accountRef",
        "roleArn",
        "mode",
        "namespaces",
        "namespaceSelector",
    ];
    let without_each = |value: &Value| {
        let members = value.as_object().unwrap();
        let without = |name: &String| members.clone().into_iter().filter(|(other, _)| other != name).collect();
        members.keys().filter(|name| !REQUIRED.contains(&name.as_str())).map(without).collect::<Vec<Value>>()
    };
    match step {
        Step::Apply(object, spec) => {
            let mut specs = without_each(spec);
            let statements = spec["policy"]["Statement"].as_array().filter(|statements| statements.len() > 1);
            for index in 0..statements.map_or(0, Vec::len) {
                specs.push(spec.clone());
                specs.last_mut().unwrap()["policy"]["Statement"].as_array_mut().unwrap().remove(index);
            }
            specs.into_iter().map(|spec| Step::Apply(object.clone(), spec)).collect()
        }
        Step::Merge(edits) => {
            let mut all = Vec::new();
            for (name, spec) in edits {
                let others: Edits = edits.clone().into_iter().filter(|(other, _)| other != name).collect();
                let specs = if spec.is_null() { Vec::new() } else { without_each(spec) };
                all.push(others.clone());
                all.extend(
                    specs.into_iter().map(|spec| others.clone().into_iter().chain([(name.clone(), spec)]).collect()),
                );
            }
            all.into_iter().map(Step::Merge).collect()
        }
        Step::Weather(weather) => {
            let calmer = without_each(&json!(weather)).into_iter();
            calmer.map(|weather| Step::Weather(serde_json::from_value(weather).unwrap())).collect()
        }
        _ => Vec::new(),
    }
}
