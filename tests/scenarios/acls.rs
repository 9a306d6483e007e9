//! A bucket's ACL among the settings that it depends on, and tags under ABAC.

use crate::support::{estate::merged, *};

fn public() -> Value {
    let block = json!({"blockPublicAcls": false, "ignorePublicAcls": false});
    json!({"acl": {"canned": "public-read"}, "objectOwnership": "ObjectWriter", "publicAccessBlock": block})
}

/// Each grant but the owner's, as the end of its grantee and its permission.
fn grants(s: &Scenario, bucket: &str) -> Vec<String> {
    let acl = s.aws.s3("GetBucketAcl", json!({"Bucket": bucket}));
    let (own, others): (Vec<_>, Vec<_>) =
        list(&acl["Grants"]).into_iter().partition(|grant| grant["Grantee"]["ID"] == acl["Owner"]["ID"]);
    assert_eq!(Vec::from_iter(own.iter().map(|grant| &grant["Permission"])), ["FULL_CONTROL"]);
    let line = |grant: &Value| {
        let grantee = text(grant["Grantee"].get("URI").unwrap_or(&grant["Grantee"]["ID"]));
        format!("{} {}", grantee.rsplit('/').next().unwrap(), text(&grant["Permission"]))
    };
    others.iter().map(line).collect()
}

fn ownership(s: &Scenario, bucket: &str) -> Value {
    s.aws.s3("GetBucketOwnershipControls", json!({"Bucket": bucket}))["OwnershipControls"]["Rules"][0]["ObjectOwnership"].take()
}

#[test]
fn one_edit_opens_or_closes_the_acl_with_no_refused_write() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    let closed = json!({"acl": {"canned": "private"}, "objectOwnership": "BucketOwnerEnforced"});
    for way_back in [json!({}), closed] {
        let mark = s.aws.mark();
        s.data_bucket(public());
        assert_eq!(grants(&s, &bucket), ["AllUsers READ"]);
        assert_eq!(s.aws.writes_after(mark), ["PutBucketOwnershipControls", "PutPublicAccessBlock", "PutBucketAcl"]);

        let mark = s.aws.mark();
        s.data_bucket(way_back);
        assert_eq!((grants(&s, &bucket), ownership(&s, &bucket)), (vec![], json!("BucketOwnerEnforced")));
        assert_eq!(s.aws.writes_after(mark), ["PutBucketAcl", "PutBucketOwnershipControls", "PutPublicAccessBlock"]);
    }

    assert_says(&s.plan_text(&[manifest(Bucket, "data", public())]), "this opens access to everyone");
    s.aws.weather(json!({"lagSeconds": 1, "staleChance": 0.6}));
    s.data_bucket(public());
    assert_eq!(grants(&s, &bucket), ["AllUsers READ"]);
}

#[test]
fn a_public_grant_that_the_block_hides_goes_before_acls_are_turned_off_or_the_block_is_lifted() {
    let lifted = json!({"publicAccessBlock": {"ignorePublicAcls": false}});
    for (edit, exposing) in [
        (json!({"objectOwnership": "BucketOwnerEnforced"}), "PutBucketOwnershipControls"),
        (lifted, "PutPublicAccessBlock"),
    ] {
        let s = Scenario::started();
        let bucket = s.data_bucket(merged(public(), &json!({"acl": null})));
        s.aws.s3("PutBucketAcl", json!({"Bucket": bucket, "ACL": "public-read"}));
        let hidden = json!({"objectOwnership": "ObjectWriter"});
        s.data_bucket(hidden.clone());
        assert_eq!(grants(&s, &bucket), ["AllUsers READ"]);

        let mark = s.aws.mark();
        s.data_bucket(merged(merged(hidden, &json!({"acl": {"canned": "private"}})), &edit));
        assert_eq!(grants(&s, &bucket), [""; 0]);
        let applied = s.aws.calls_after(mark).into_iter().filter(|call| call.applied).map(|call| call.operation);
        assert_eq!(Vec::from_iter(applied), ["PutBucketAcl", exposing]);
    }
}

#[test]
fn a_list_may_name_other_accounts_and_the_owner_too() {
    let s = Scenario::started();
    let bucket = s.data_bucket(json!({}));
    let (own, other) = (s.aws.s3("GetBucketAcl", json!({"Bucket": bucket}))["Owner"]["ID"].take(), "ab".repeat(32));
    let acl = json!({"grants": [{"grantee": {"id": own}, "permission": "FULL_CONTROL"}, {"grantee": {"id": other}, "permission": "READ"}]});
    s.data_bucket(json!({"objectOwnership": "BucketOwnerPreferred", "acl": acl}));
    assert_eq!(grants(&s, &bucket), [format!("{other} READ")]);
    s.assert_silent(2);
    assert_eq!(s.import(&["bucket", &bucket]).objects[0]["spec"]["acl"], json!({"grants": [acl["grants"][1]]}));

    let only_the_owner = json!({"grants": [acl["grants"][0]]});
    s.data_bucket(json!({"objectOwnership": "BucketOwnerPreferred", "acl": only_the_owner}));
    assert_eq!(grants(&s, &bucket), [""; 0]);
}

#[test]
fn a_baseline_takes_back_what_it_rules_out_and_reports_an_undeclared_acl() {
    for (spec, cause) in [
        (json!({"enforced": {"bucket": {"objectOwnership": "BucketOwnerEnforced"}}}), "its objectOwnership rules out"),
        (json!({"enforced": {"bucket": {"publicAccessBlock": {}}}}), "its publicAccessBlock rules out"),
        (json!({"trustedAccounts": []}), "the ACL admits http://acs.amazonaws.com/groups/global/AllUsers"),
    ] {
        let s = Scenario::started();
        let bucket = s.data_bucket(public());
        let baseline = s.baseline("main", spec.clone());
        wait_until("the ACL is private", || grants(&s, &bucket).is_empty());
        wait_until(cause, || s.status_of(Bucket, "data")["pending"].to_string().contains(cause));
        s.counts(&baseline, (1, 1));
        if cause.contains("objectOwnership") {
            wait_until("ACLs are off", || ownership(&s, &bucket) == "BucketOwnerEnforced");
        } else if spec["trustedAccounts"].is_array() {
            s.data_bucket(merged(public(), &json!({"acl": {"canned": "log-delivery-write"}})));
            s.counts(&baseline, (1, 0));

            let name = format!("other-{}", s.kube.namespace);
            s.apply(Bucket, "other", merged(public(), &json!({"bucketName": name, "acl": null})));
            s.ready(Bucket, "other");
            s.aws.s3("PutBucketAcl", json!({"Bucket": name, "ACL": "public-read"}));
            assert_says(&s.warnings(Bucket, "other", 1)[0], "Settle leaves it there");
            s.counts(&baseline, (2, 1));
        }
    }
}

#[test]
fn tags_keep_working_under_abac_whoever_enabled_it() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let enabled = json!({"status": "Enabled"});
    let declared = s.data_bucket(json!({"tags": {"old": "1"}}));
    let mark = s.aws.mark();
    s.data_bucket(json!({"abac": enabled, "tags": {"a": "1", "b c": "2", "d/e": "3"}}));
    assert_eq!(s.aws.writes_after(mark), ["PutBucketTagging", "PutBucketAbac"]);

    let adopted = format!("adopted-{}", s.kube.namespace);
    s.aws.create_bucket("delegate", REGION, &adopted);
    s.aws.s3("PutBucketAbac", json!({"Bucket": adopted, "AbacStatus": {"Status": "Enabled"}}));
    s.aws.s3(
        "PutBucketTagging",
        json!({"Bucket": adopted, "Tagging": {"TagSet": [{"Key": "theirs", "Value": "kept"}]}}),
    );
    s.apply(Bucket, "adopted", json!({"bucketName": adopted, "adopt": true, "tags": {"a": "2"}}));
    s.data_bucket(json!({"abac": enabled, "tags": {"a": "2"}}));
    s.ready(Bucket, "adopted");
    let tags = |bucket| Vec::from_iter(s.tags_of(bucket).into_iter().map(|(key, value)| format!("{key}={value}")));
    assert_eq!(tags(&declared), ["a=2".to_owned(), format!("settle.dev/owner={}", s.owner("data"))]);
    assert_eq!(
        tags(&adopted),
        ["a=2".to_owned(), format!("settle.dev/owner={}", s.owner("adopted")), "theirs=kept".into()]
    );
}
