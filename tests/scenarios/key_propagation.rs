//! KMS shows a change late, flaps between old and new, and respells policies.

use crate::support::*;

/// Written so that AWS respells it: no Version, a bare account id, lists of one, a boolean, a repeated principal.
fn policy(s: &Scenario, actions: &[&str]) -> Value {
    let (own, other) = (s.aws.account("delegate"), s.aws.account("member"));
    json!({"Statement": [
        {"Sid": "Admin", "Effect": "Allow", "Principal": {"AWS": [own]}, "Action": ["kms:*"], "Resource": ["*"]},
        {"Sid": "Use", "Effect": "Allow", "Principal": {"AWS": [other, format!("arn:aws:iam::{own}:role/app"), format!("arn:aws:iam::{other}:root")]},
         "Action": actions, "Resource": "*"},
        {"Effect": "Deny", "Principal": "*", "Action": "kms:Decrypt", "Resource": "*", "Condition": {"Bool": {"aws:SecureTransport": false}}},
    ]})
}

#[test]
fn six_keys_become_ready_under_long_flapping_lag_with_one_key_each() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "20s"]);
    s.aws.weather(json!({"lagSeconds": 6, "staleChance": 0.8, "seed": 7}));
    let keys = [
        ("plain", ""),
        ("tags", "t"),
        ("rotation", "r"),
        ("rotation-policy", "rp"),
        ("rotation-tags", "rt"),
        ("all", "rpt"),
    ];
    for (name, has) in keys {
        let mut spec = json!({"description": name});
        let parts = [
            ('t', "tags", json!({"team": "a"})),
            ('r', "enableKeyRotation", json!(true)),
            ('p', "policy", policy(&s, &["kms:Encrypt"])),
        ];
        parts
            .into_iter()
            .filter(|(letter, ..)| has.contains(*letter))
            .for_each(|(_, field, value)| spec[field] = value);
        s.apply(KmsKey, name, spec);
    }

    for (name, has) in keys {
        let id = text(&s.ready(KmsKey, name)["keyId"]);
        let read = |operation| s.aws.kms(operation, json!({"KeyId": id}));
        assert_eq!(read("DescribeKey")["KeyMetadata"]["Description"], name);
        assert_eq!(read("GetKeyRotationStatus")["KeyRotationEnabled"], has.contains('r'), "{name}");
        assert_eq!(
            list(&read("ListResourceTags")["Tags"]).contains(&json!({"TagKey": "team", "TagValue": "a"})),
            has.contains('t'),
            "{name}"
        );
        assert_eq!(s.key_policy(&id).contains_key("Use"), has.contains('p'), "{name}");
    }
    assert_eq!(list(&s.aws.state()["keys"]).len(), 6);
    assert!(s.kube.history().iter().all(|object| condition(object, "Stalled").is_none()));
}

#[test]
fn a_respelled_policy_and_a_later_change_to_it_are_confirmed_and_the_wait_is_explained() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m"]);
    s.aws.weather(json!({"lagSeconds": 2, "staleChance": 0.7}));
    s.apply(KmsKey, "key", json!({"policy": policy(&s, &["kms:Encrypt"]).to_string()}));
    let id = text(&s.ready(KmsKey, "key")["keyId"]);
    assert_eq!(s.aws.applied("PutKeyPolicy"), 0, "the policy goes with CreateKey, and its respelling compares equal");

    s.aws.weather(json!({"lagSeconds": 0}));
    s.aws.fault(json!({"effect": "stale", "operation": "GetKeyPolicy"}));
    s.apply(KmsKey, "key", json!({"policy": policy(&s, &["kms:Encrypt", "kms:Decrypt"])}));
    let message = s.reconciling(KmsKey, "key", "Propagating");
    assert!(message.starts_with("policy: written at "), "{message}");
    assert!(
        message.contains(r#"Action of statement "Use" is "kms:encrypt", not ["kms:decrypt","kms:encrypt"]"#),
        "{message}"
    );
    assert_eq!(s.kube.get(KmsKey, "key").unwrap()["status"]["pending"][0]["setting"], "policy");

    s.aws.clear_faults();
    s.ready(KmsKey, "key");
    assert_eq!(list(&s.key_policy(&id)["Use"]["Action"]).len(), 2);
    assert_eq!(s.aws.applied("PutKeyPolicy"), 1);
    s.assert_silent(3);
}

#[test]
fn a_value_that_never_reads_back_is_diverged_and_recovers_by_itself() {
    let s = Scenario::started();
    s.aws.weather(json!({"unknownRewrite": true}));
    s.apply(KmsKey, "key", json!({"policy": policy(&s, &["kms:Encrypt"])}));
    let message = s.stalled(KmsKey, "key", "Diverged");
    assert!(message.starts_with("policy: ") && message.contains("statement"), "{message}");
    let was_reconciling = |status: &Value| {
        status["conditions"][1]["type"] == "Reconciling" && status["conditions"][1]["reason"] != "Applying"
    };
    assert!(s.kube.statuses(KmsKey, "key").iter().any(was_reconciling), "it may be lag at first");
    assert!(s.aws.applied("PutKeyPolicy") <= 7, "it is not rewritten at speed");

    s.aws.weather(json!({"unknownRewrite": false}));
    let id = text(&s.ready(KmsKey, "key")["keyId"]);
    assert_eq!((s.key_policy(&id).len(), s.aws.live_keys().len()), (3, 1));
}

#[test]
fn a_key_whose_creation_got_no_answer_is_found_and_not_made_twice() {
    let s = Scenario::started();
    s.aws.kms("CreateKey", json!({"Description": "somebody else's"}));
    s.aws.weather(json!({"lagSeconds": 2, "pageSize": 1}));
    s.aws.fault(json!({"effect": "loseReply", "operation": "CreateKey", "times": 1}));
    s.apply(KmsKey, "key", json!({}));
    s.ready(KmsKey, "key");
    assert_eq!((s.aws.applied("CreateKey"), list(&s.aws.state()["keys"]).len()), (1, 2));
}

#[test]
fn after_a_b_a_the_stale_read_of_the_first_a_is_not_believed() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m"]);
    s.apply(KmsKey, "key", json!({"description": "A"}));
    let id = text(&s.ready(KmsKey, "key")["keyId"]);
    s.aws.fault(json!({"effect": "stale", "operation": "DescribeKey"}));
    s.apply(KmsKey, "key", json!({"description": "B"}));
    s.reconciling(KmsKey, "key", "Propagating");
    s.apply(KmsKey, "key", json!({"description": "A"}));
    s.ready(KmsKey, "key");
    assert_eq!(s.aws.kms("DescribeKey", json!({"KeyId": id}))["KeyMetadata"]["Description"], "A");
}
