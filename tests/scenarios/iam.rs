//! `settle iam-policy`. Every scenario is also held to the whole policy when it ends.

use crate::support::{iam::*, lifetime::settled, *};

fn narrowed_to(objects: &[Value]) -> Value {
    let file = TempFile::holding(json!(objects).to_string());
    policy(&["-f", file.path()])
}

fn writes(actions: &Actions) -> Vec<&String> {
    let is_read = |action: &str| [":Get", ":List", ":Describe"].iter().any(|verb| action.contains(verb));
    actions.iter().filter(|action| !is_read(action) && !action.starts_with("sts:")).collect()
}

#[track_caller]
fn assert_fits(s: &Scenario, path: &str, unrelated: &[&str]) {
    let allowed = allowed(&policy(&["-f", path]));
    assert_eq!(missing(&s.aws.calls_after(0), &allowed), Actions::new());
    let extra: Vec<_> = allowed.iter().filter(|action| unrelated.iter().any(|word| action.contains(word))).collect();
    assert!(extra.is_empty(), "{extra:?}");
}

#[test]
fn the_audit_trail_needs_only_its_narrowed_policy_and_more_than_reads() {
    let s = settled(&manifests(AUDIT_TRAIL));
    s.wait_for_checks(1);
    let unrelated = ["Website", "Replication", "DeleteObject", "DeleteTrail", "PassRole", "AssumeRole"];
    assert_fits(&s, "examples/audit-trail.yaml", &unrelated);

    let beyond_reads = missing(&s.aws.calls_after(0), &allowed(&policy(&["--read-only"])));
    for action in ["s3:CreateBucket", "s3:TagResource", "kms:TagResource", "cloudtrail:AddTags", "iam:GetRole"] {
        assert!(beyond_reads.contains(action), "{action} is not in {beyond_reads:?}");
    }
}

#[test]
fn the_preview_namespace_comes_and_goes_within_its_narrowed_policy() {
    let (s, path) = (Scenario::started(), "examples/preview-namespace.yaml");
    s.kube.kubectl(&["apply", "-f", path]);
    let bucket = s.bucket_name("preview");
    s.aws.s3("PutObject", json!({"Bucket": bucket, "Key": "upload", "Body": "data"}));
    s.aws.s3("CreateMultipartUpload", json!({"Bucket": bucket, "Key": "unfinished"}));
    s.kube.kubectl(&["delete", "-f", path, "--timeout=90s"]);
    assert_eq!((list(&s.aws.state()["buckets"]), s.aws.live_keys()), (vec![], vec![]));
    // DescribeTrails stays: a deletion first asks whether a trail uses the resource.
    assert_fits(&s, path, &["CreateTrail", "GetTrail", "iam:", "Lifecycle", "CORS"]);
}

#[test]
fn a_key_is_restored_within_its_narrowed_policy() {
    let objects = [manifest(KmsKey, "logs", json!({}))];
    let s = settled(&objects);
    s.aws.kms("ScheduleKeyDeletion", json!({"KeyId": lifetime::only(&s.aws, KmsKey)}));
    wait_until("the key to be restored", || s.aws.applied("EnableKey") > 0);
    assert_eq!(missing(&s.aws.calls_after(0), &allowed(&narrowed_to(&objects))), Actions::new());
}

#[test]
fn observed_objects_and_the_read_only_policy_get_no_write() {
    let observed = narrowed_to(&[
        manifest(
            Bucket,
            "seen",
            json!({"observeOnly": true, "bucketName": "seen", "versioning": {"status": "Enabled"}}),
        ),
        manifest(KmsKey, "seen", json!({"observeOnly": true, "keyId": "1234abcd-12ab-34cd-56ef-1234567890ab"})),
        manifest(OrgTrail, "seen", json!({"observeOnly": true})),
    ]);
    for policy in [observed, policy(&["--read-only"]), policy(&["--read-only", "-f", "examples/audit-trail.yaml"])] {
        let allowed = allowed(&policy);
        assert_eq!(writes(&allowed), [""; 0]);
        for read in ["s3:GetBucketVersioning", "kms:DescribeKey", "cloudtrail:GetTrail"] {
            assert!(allowed.contains(read), "{read}");
        }
    }
}

#[test]
fn a_setting_that_is_declared_absent_gets_no_right_to_pass_roles() {
    let without_logs = json!({"s3BucketName": "logs", "cloudWatchLogsRoleArn": "", "cloudWatchLogsLogGroupArn": ""});
    for object in
        [manifest(Bucket, "a", json!({"replication": {"rules": []}})), manifest(OrgTrail, "trail", without_logs)]
    {
        assert!(!allowed(&narrowed_to(&[object])).contains("iam:PassRole"));
    }
}

#[test]
fn roles_are_named_when_the_files_give_them_all() {
    let resource = |policy: Value, sid: &str| {
        list(&policy["Statement"]).into_iter().find(|statement| statement["Sid"] == sid).unwrap()["Resource"].take()
    };
    assert_eq!(
        resource(policy(&["-f", "examples/replicated-pair.yaml"]), "PassRoles"),
        json!(["arn:aws:iam::111122223333:role/s3-replication"])
    );
    let mut objects = manifests(include_str!("../../examples/two-accounts.yaml"));
    assert_eq!(
        resource(narrowed_to(&objects), "AssumeRoles"),
        json!(["arn:aws:iam::111122223333:role/settle", "arn:aws:iam::444455556666:role/settle"])
    );
    objects.push(manifest(Bucket, "third", json!({"accountRef": {"name": "not-in-the-files"}})));
    assert_eq!(resource(narrowed_to(&objects), "AssumeRoles"), "*");
}

#[test]
fn each_service_linked_role_is_allowed_only_where_it_may_be_made() {
    let services = |policy: Value| -> Vec<Value> {
        let named = list(&policy["Statement"])
            .into_iter()
            .map(|mut statement| statement["Condition"]["StringEquals"]["iam:AWSServiceName"].take());
        named.filter(|service| !service.is_null()).collect()
    };
    let key = |spec| narrowed_to(&[manifest(KmsKey, "key", spec)]);
    assert_eq!(services(policy(&[])), ["cloudtrail.amazonaws.com", "mrk.kms.amazonaws.com"]);
    assert_eq!(services(policy(&["-f", "examples/audit-trail.yaml"])), ["cloudtrail.amazonaws.com"]);
    assert_eq!(services(key(json!({"multiRegion": true}))), ["mrk.kms.amazonaws.com"]);
    assert_eq!(services(key(json!({"multiRegion": false}))), [""; 0]);
}
