//! AWS shows a deleted role as its unique id, and takes no policy that has the id or the ARN.

use crate::support::{statements::*, *};

#[test]
fn a_deleted_role_holds_up_no_grant_edit_or_revocation_and_heals_when_it_is_back() {
    let s = Scenario::started();
    let (bucket, gone, stays) = (s.data_bucket(json!({})), role(&s, "gone"), role(&s, "stays"));
    s.settled_policy("old", json!([allow("Alone", &*gone), allow("Shared", [&*gone, &*stays])]));
    s.settled_policy("revoked", allow("Revoked", &*stays));

    s.aws.weather(json!({"deletedPrincipals": [gone]}));
    s.kube.delete(BucketPolicy, "revoked");
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}}));
    s.settled_policy("new", allow("New", "333333333333"));
    s.ready(OrgTrail, "audit");
    s.gone(BucketPolicy, "revoked");
    let message = s.stalled(BucketPolicy, "old", "Rejected");
    assert!(message.contains(&gone) && !message.contains(&stays), "{message}");
    s.ready(Bucket, "data");
    let policy = s.bucket_policy(&bucket);
    assert_eq!(Vec::from_iter(policy.keys().filter(|sid| !sid.starts_with("SettleGrant"))), ["New", "Shared"]);
    assert_eq!(policy["Shared"]["Principal"], json!({"AWS": stays}));

    // A restart forgets what was read, and the next edit must still go through.
    s.start(&[]);
    s.settled_policy("new", allow("Edited", "333333333333"));
    s.aws.weather(json!({"deletedPrincipals": []}));
    s.ready(BucketPolicy, "old");
    assert_eq!(s.bucket_policy(&bucket)["Alone"]["Principal"], json!({"AWS": gone}));
    s.assert_silent(2);
}

#[test]
fn a_strangers_statement_loses_only_the_deleted_role_and_an_event_says_so() {
    let s = Scenario::started();
    let (bucket, gone, stays) = (s.data_bucket(json!({})), role(&s, "gone"), role(&s, "stays"));
    s.add_statement(&bucket, allow("Theirs", [&*gone, &*stays]));
    let mut all_but = deny("AllBut");
    all_but.as_object_mut().unwrap().remove("Principal");
    all_but["NotPrincipal"] = json!({"AWS": gone});
    s.add_statement(&bucket, all_but);

    s.aws.weather(json!({"deletedPrincipals": [gone]}));
    s.settled_policy("ours", allow("Ours", &*stays));
    let policy = s.bucket_policy(&bucket);
    assert_eq!(policy["Theirs"]["Principal"], json!({"AWS": stays}));
    assert_eq!((&policy["AllBut"]["Principal"], &policy["AllBut"]["NotPrincipal"]), (&json!("*"), &Value::Null));
    wait_until("an event for each", || s.warning_events("DeletedPrincipal").len() == 2);
}

#[test]
fn an_id_is_not_left_out_before_it_has_been_read_for_a_tenth_of_the_window() {
    let s = Scenario::new();
    s.start(&["--propagation-window", "10m"]);
    let (bucket, new) = (s.data_bucket(json!({})), role(&s, "new"));
    s.add_statement(&bucket, allow("Theirs", &*new));
    s.aws.weather(json!({"deletedPrincipals": [new]}));
    s.apply(BucketPolicy, "ours", on_data(deny("Ours")));
    assert_says(&s.reconciling(BucketPolicy, "ours", "Rejected"), "The policy has the id AROA");

    s.aws.weather(json!({"deletedPrincipals": []}));
    s.ready(BucketPolicy, "ours");
    assert_eq!(s.bucket_policy(&bucket)["Theirs"]["Principal"], json!({"AWS": new}));
}

#[test]
fn a_statement_with_no_sid_stays_its_objects_when_its_role_is_deleted() {
    let s = Scenario::started();
    let (bucket, gone, stays) = (s.data_bucket(json!({})), role(&s, "gone"), role(&s, "stays"));
    for is_trimmed_first in [false, true] {
        s.aws.weather(json!({"deletedPrincipals": []}));
        s.settled_policy("unnamed", allow("", [&*gone, &*stays]));
        s.aws.weather(json!({"deletedPrincipals": [gone]}));
        s.held_up(BucketPolicy, "unnamed", "Rejected");
        if is_trimmed_first {
            s.settled_policy("other", deny("Other"));
            assert_eq!(s.bucket_policy(&bucket)[""]["Principal"], json!({"AWS": stays}));
        }
        s.kube.delete(BucketPolicy, "unnamed");
        s.gone(BucketPolicy, "unnamed");
        assert!(!s.bucket_policy(&bucket).contains_key(""));
    }
}

#[test]
fn a_deleted_role_in_a_keys_own_policy_does_not_keep_a_trail_from_its_grants() {
    let s = Scenario::started();
    let gone = role(&s, "gone");
    let admin = |sid: &str, principal: &str| json!({"Sid": sid, "Effect": "Allow", "Principal": {"AWS": principal}, "Action": "kms:*", "Resource": "*"});
    s.apply(KmsKey, "key", json!({"policy": {"Statement": [admin("Root", "$(accountId)"), admin("Gone", &gone)]}}));
    let key = text(&s.ready(KmsKey, "key")["keyId"]);
    s.data_bucket(json!({}));

    s.aws.weather(json!({"deletedPrincipals": [gone]}));
    s.apply(OrgTrail, "audit", json!({"s3BucketRef": {"name": "data"}, "kmsKeyRef": {"name": "key"}}));
    s.aws.assert_delivers("delegate", REGION, &text(&s.ready(OrgTrail, "audit")["arn"]));
    assert_says(&s.stalled(KmsKey, "key", "Rejected"), &gone);
    assert!(s.key_policy(&key).contains_key("Root"));
}

#[test]
fn an_object_that_names_a_deleted_role_can_still_remove_its_other_statements() {
    let s = Scenario::started();
    let (bucket, gone) = (s.data_bucket(json!({})), role(&s, "gone"));
    let kept = allow("Kept", [&*gone, "333333333333"]);
    s.settled_policy("both", json!([kept, allow("Revoked", "333333333333")]));
    s.aws.weather(json!({"deletedPrincipals": [gone]}));
    s.apply(BucketPolicy, "both", on_data(kept));
    wait_until("the revocation", || s.sids(&bucket) == ["Kept"]);
    assert_says(&s.stalled(BucketPolicy, "both", "Rejected"), &gone);
}
