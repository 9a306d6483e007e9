//! What every status that the controller ever writes must satisfy.

use super::{Value, list, text};

const ALWAYS_RECONCILING: [&str; 10] = [
    "Applying",
    "Propagating",
    "Conflict",
    "Throttled",
    "Unavailable",
    "Deleting",
    "WaitingForResource",
    "WaitingForReference",
    "InUse",
    "Suspended",
];
const EITHER: [&str; 4] = ["AccessDenied", "Rejected", "Diverged", "NotDelivering"];
const ALWAYS_STALLED: [&str; 7] = ["InvalidSpec", "NotOwned", "NameTaken", "NotAllowed", "NotEmpty", "Gone", "Drifted"];

pub fn check(object: &Value) {
    let status = &object["status"];
    let (conditions, pending) = (list(&status["conditions"]), list(&status["pending"]));
    let observed =
        status["observedGeneration"].as_i64().unwrap_or_else(|| panic!("kstatus would call this healthy: {object:#}"));
    if observed == -1 {
        return assert!(conditions.is_empty(), "{object:#}");
    }
    assert!(observed <= object["metadata"]["generation"].as_i64().unwrap(), "{object:#}");

    let states: Vec<_> = conditions
        .iter()
        .map(|condition| format!("{}={}", text(&condition["type"]), text(&condition["status"])))
        .collect();
    let reason = text(&conditions[0]["reason"]);
    let may_be = |own: &[&str]| {
        own.iter().chain(&EITHER).any(|allowed| *allowed == reason)
            && pending.iter().any(|entry| entry["reason"] == reason)
    };
    let is_coherent = match states.join(" ").as_str() {
        "Ready=True" => reason == "Settled" && pending.is_empty(),
        "Ready=False Reconciling=True" => may_be(&ALWAYS_RECONCILING),
        "Ready=False Stalled=True" => may_be(&ALWAYS_STALLED),
        _ => false,
    };
    assert!(is_coherent, "{object:#}");
    for condition in &conditions {
        assert!(
            condition["reason"] == reason && condition["observedGeneration"] == observed && condition["message"] != "",
            "{object:#}"
        );
    }
    let has_resource = ["Bucket", "KmsKey", "OrgTrail"].contains(&text(&object["kind"]).as_str());
    assert!(reason != "Settled" || !has_resource || status["arn"].is_string(), "Ready without an ARN: {object:#}");
    assert!(reason != "NotOwned" || status["arn"].is_null(), "NotOwned with an ARN: {object:#}");
}
