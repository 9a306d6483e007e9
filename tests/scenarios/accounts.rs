//! AwsAccount: who may act where, and with which credentials.

use std::collections::BTreeSet;

use crate::support::*;

/// No drift check comes to the rescue.
const NO_RESYNC: [&str; 2] = ["--resync", "1h"];

fn count(s: &Scenario, operation: &str) -> usize {
    s.aws.calls_after(0).iter().filter(|call| call.operation == operation).count()
}

fn seconds_since(time: f64) -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() - time
}

fn bucket_in_aws(s: &Scenario, name: &str) -> Value {
    let name = s.bucket_name(name);
    list(&s.aws.state()["buckets"]).into_iter().find(|bucket| bucket["name"] == name).unwrap()
}

#[test]
fn the_status_says_whether_the_role_can_be_assumed_with_its_external_id() {
    let s = Scenario::started();
    let role = format!("arn:aws:iam::{}:role/guarded", s.aws.account("member"));
    let apply = |external_id: Option<&str>| {
        let mut spec = json!({"roleArn": role, "namespaces": [s.kube.namespace]});
        external_id.into_iter().for_each(|id| spec["externalId"] = json!(id));
        s.apply_account("member", spec)
    };
    let account = apply(None);
    s.apply(Bucket, "data", json!({"accountRef": {"name": account}}));
    let message = s.stalled(AwsAccount, &account, "AccessDenied");
    assert!(message.starts_with("roleArn: AssumeRole answered AccessDenied") && message.contains(&role), "{message}");

    s.aws.control("POST", "/roles", json!({"account": "member", "name": "guarded", "externalId": "right"}));
    apply(Some("wrong"));
    assert!(s.stalled(AwsAccount, &account, "AccessDenied").contains("externalId"));
    assert!(s.stalled(Bucket, "data", "AccessDenied").starts_with("account: AssumeRole"));
    assert_eq!(s.aws.state()["buckets"], json!([]));

    apply(Some("right"));
    assert_eq!(s.ready(AwsAccount, &account)["accountId"], s.aws.account("member"));
    assert_eq!(bucket_in_aws(&s, "data")["account"], s.aws.account("member"));
}

#[test]
fn an_account_admits_nobody_by_default_and_then_only_those_listed() {
    let s = Scenario::new();
    s.start(&NO_RESYNC);
    let role = s.aws.role("member");
    s.apply(Bucket, "data", json!({"accountRef": {"name": format!("member-{}", s.kube.namespace)}}));
    assert!(s.reconciling(Bucket, "data", "WaitingForReference").contains("does not exist"));
    let account = s.apply_account("member", json!({"roleArn": role}));
    assert!(s.stalled(Bucket, "data", "NotAllowed").contains(&s.kube.namespace));

    s.apply_account("member", json!({"roleArn": role, "namespaces": ["elsewhere"]}));
    s.apply(KmsKey, "key", json!({"accountRef": {"name": account}}));
    s.stalled(KmsKey, "key", "NotAllowed");
    assert_eq!((count(&s, "AssumeRole"), s.aws.writes_after(0)), (0, vec![]));

    s.admitted("member");
    assert_eq!(bucket_in_aws(&s, "data")["account"], s.aws.account("member"));
    s.ready(KmsKey, "key");
    assert_eq!(s.aws.live_keys()[0]["account"], s.aws.account("member"));
}

/// `admit` lets the namespace in or shuts it out.
fn assert_withdrawal_takes_effect(s: &Scenario, account: &str, admit: impl Fn(bool)) {
    let spec = json!({"accountRef": {"name": account}, "deletionPolicy": "Delete"});
    s.apply(Bucket, "data", spec.clone());
    s.stalled(Bucket, "data", "NotAllowed");
    admit(true);
    s.ready(AwsAccount, account);
    let bucket = bucket_in_aws(s, "data");
    // Once its calls have stopped, only the withdrawal can cause another look.
    wait_until("rest", || seconds_since(s.aws.calls_after(0).last().unwrap().at) > WINDOW.as_secs_f64() / 3.0);

    admit(false);
    s.stalled(Bucket, "data", "NotAllowed");
    let mark = s.aws.mark();
    s.kube.delete(Bucket, "data");
    wait_until("a refused deletion", || s.stalled(Bucket, "data", "NotAllowed").contains("Retain"));
    assert!(s.aws.calls_after(mark).iter().all(|call| call.service == "sts"));
    assert_eq!(s.aws.state()["buckets"], json!([bucket]));

    admit(true);
    s.gone(Bucket, "data");
    assert_eq!(s.aws.state()["buckets"], json!([]));
}

#[test]
fn withdrawing_a_namespace_from_the_list_takes_effect_at_once() {
    let s = Scenario::new();
    s.start(&NO_RESYNC);
    let role = s.aws.role("member");
    let apply = |is_admitted: bool| {
        let namespace = if is_admitted { &s.kube.namespace } else { "elsewhere" };
        s.apply_account("member", json!({"roleArn": role, "namespaces": [namespace]}))
    };
    assert_withdrawal_takes_effect(&s, &apply(false), |is_admitted| drop(apply(is_admitted)));
}

#[test]
fn withdrawing_a_namespace_by_its_label_takes_effect_at_once() {
    let s = Scenario::new();
    s.start(&NO_RESYNC);
    let team = &s.kube.namespace;
    let selector =
        json!({"matchLabels": {"team": team}, "matchExpressions": [{"key": "frozen", "operator": "DoesNotExist"}]});
    let account = s.apply_account("member", json!({"roleArn": s.aws.role("member"), "namespaceSelector": selector}));
    assert_withdrawal_takes_effect(&s, &account, |is_admitted| {
        s.kube.label_namespace(if is_admitted { json!({"team": team}) } else { json!({"team": team, "frozen": "yes"}) })
    });
}

#[test]
fn only_the_account_can_allow_adoption_in_it() {
    let s = Scenario::new();
    s.start(&["--allow-adoption", "--resync", "1h"]);
    let (account, name) = (s.admitted("member"), &s.kube.namespace);
    s.aws.create_bucket("member", REGION, name);
    s.apply(Bucket, "old", json!({"accountRef": {"name": account}, "bucketName": name, "adopt": true}));
    assert!(s.stalled(Bucket, "old", "NotAllowed").contains("allowAdoption"));
    assert_eq!(s.aws.writes_after(0), [""; 0]);

    s.apply_account("member", json!({"roleArn": s.aws.role("member"), "namespaces": [name], "allowAdoption": true}));
    s.ready(Bucket, "old");
    let tags = s.aws.call("member", "s3", "GetBucketTagging", json!({"Bucket": name}));
    assert_eq!(tags["TagSet"], json!([{"Key": "settle.dev/owner", "Value": s.owner("old")}]));
}

#[test]
fn require_account_ref_keeps_every_kind_from_the_controllers_own_identity() {
    let s = Scenario::new();
    s.start(&["--require-account-ref"]);
    for (kind, spec) in [(Bucket, json!({})), (KmsKey, json!({})), (OrgTrail, json!({"s3BucketName": "logs"}))] {
        s.apply(kind, "bare", spec);
        assert!(s.stalled(kind, "bare", "NotAllowed").contains("--require-account-ref"));
    }
    s.apply(Bucket, "data", json!({"accountRef": {"name": s.admitted("member")}}));
    assert_eq!(bucket_in_aws(&s, "data")["account"], s.aws.account("member"));
    assert!(s.aws.calls_after(0).iter().all(|call| call.service == "sts" || call.role.is_some()));
}

#[test]
fn the_region_is_the_objects_then_the_accounts_then_the_controllers_and_stays() {
    let s = Scenario::started();
    let (role, namespaces) = (s.aws.role("member"), [&s.kube.namespace]);
    let apply = |region| s.apply_account("far", json!({"roleArn": role, "namespaces": namespaces, "region": region}));
    let (far, near) = (apply("ap-south-1"), s.admitted("member"));
    let cases = [
        ("own", json!({"accountRef": {"name": far}, "region": "us-east-1"}), "us-east-1"),
        ("far", json!({"accountRef": {"name": far}}), "ap-south-1"),
        ("near", json!({"accountRef": {"name": near}}), REGION),
        ("plain", json!({}), REGION),
    ];
    for (name, spec, _) in &cases {
        s.apply(Bucket, name, spec.clone());
        s.apply(KmsKey, name, spec.clone());
    }
    for (name, _, region) in cases {
        assert_eq!(bucket_in_aws(&s, name)["region"], region);
        let id = s.ready(KmsKey, name)["keyId"].clone();
        assert!(s.aws.live_keys().iter().any(|key| key["id"] == id && key["region"] == region), "{name}");
    }

    let before = s.aws.state();
    apply("eu-north-1");
    s.ready(AwsAccount, &far);
    s.wait_for_checks(2);
    assert_eq!((s.aws.state(), &s.ready(Bucket, "far")["region"]), (before, &json!("ap-south-1")));
}

#[test]
fn the_audit_trail_works_in_other_partitions() {
    for (region, partition) in [("cn-north-1", "aws-cn"), ("us-gov-west-1", "aws-us-gov")] {
        let (s, mut objects) = (Scenario::new(), manifests(AUDIT_TRAIL));
        let mut command = Controller::command(&s.aws, &s.kube, "member", &[]);
        command.env("AWS_REGION", region);
        let _controller = Controller::start(command);
        let role = s.aws.control("POST", "/roles", json!({"account": "delegate", "name": "settle", "region": region}));
        let account = s.apply_account("security", json!({"roleArn": role["arn"], "namespaces": [s.kube.namespace]}));
        for object in objects.iter_mut().filter(|object| kind_of(object) != BucketPolicy) {
            object["spec"]["accountRef"] = json!({"name": account});
        }
        s.apply_all(&objects);
        s.all_ready(&objects);

        let arn = format!("arn:{partition}:cloudtrail:{region}:{}:trail/org-cloudtrail", s.aws.account("management"));
        s.aws.assert_delivers("delegate", region, &arn);
        for call in s.aws.calls_after(0) {
            assert!(call.region == region && !call.params.to_string().contains("arn:aws:"), "{call:?}");
        }
    }
}

#[test]
fn one_session_serves_many_objects_in_many_regions() {
    let s = Scenario::new();
    let account = s.admitted("member");
    let mut objects = Vec::new();
    for region in [REGION, "us-east-1", "ap-south-1"] {
        let spec = json!({"accountRef": {"name": account}, "region": region});
        objects.extend([Bucket, KmsKey].map(|kind| manifest(kind, region, spec.clone())));
    }
    s.apply_all(&objects);
    s.start(&[]);
    s.all_ready(&objects);
    s.wait_for_checks(1);
    assert_eq!((count(&s, "AssumeRole"), s.aws.applied("CreateBucket"), s.aws.live_keys().len()), (1, 3, 3));
}

#[test]
fn a_session_is_renewed_silently_before_it_expires() {
    let s = Scenario::started();
    s.aws.weather(json!({"sessionSeconds": 10}));
    s.apply(Bucket, "data", json!({"accountRef": {"name": s.admitted("member")}}));
    s.ready(Bucket, "data");
    s.assert_silent(9);
    let calls = s.aws.calls_after(0);
    let renewals: Vec<_> = calls.iter().filter(|call| call.operation == "AssumeRole").map(|call| call.at).collect();
    assert!(renewals.len() >= 2 && renewals.windows(2).all(|pair| pair[1] - pair[0] > 4.0), "{renewals:?}");
    assert!(!calls.iter().any(|call| call.code.as_ref().is_some_and(|code| code.starts_with("ExpiredToken"))));
}

#[test]
fn the_two_accounts_example_logs_and_each_account_writes_its_own_grants() {
    let s = Scenario::new();
    s.start_as("outsider", &["--require-account-ref"]);
    let namespace = &s.kube.namespace;
    let (security, archive) = (s.aws.account("delegate"), s.aws.account("member"));
    let roles = [s.aws.role("delegate"), s.aws.role("member")];
    let example = include_str!("../../examples/two-accounts.yaml")
        .replace("111122223333", &security)
        .replace("444455556666", &archive)
        .replace("[audit]", &format!("[{namespace}]"))
        .replace("name: security", &format!("name: security-{namespace}"))
        .replace("name: log-archive", &format!("name: log-archive-{namespace}"));
    let objects = manifests(&example);
    s.apply_all(&objects);
    s.all_ready(&objects);

    let (bucket, key) = (bucket_in_aws(&s, "trail-logs"), s.aws.live_keys().remove(0));
    assert_eq!((text(&bucket["account"]), text(&key["account"])), (archive.clone(), security.clone()));
    let arn = text(&s.ready(OrgTrail, "org-cloudtrail")["arn"]);
    let trail = &s.aws.cloudtrail("GetTrail", json!({"Name": arn}))["Trail"];
    assert_eq!((&trail["S3BucketName"], &trail["KmsKeyId"]), (&bucket["name"], &key["arn"]));
    s.aws.assert_delivers("delegate", REGION, &arn);

    let grants = s.aws.calls_after(0).into_iter().filter(|call| call.params.to_string().contains("SettleGrant"));
    let writers: BTreeSet<_> = grants.map(|call| (call.operation, call.account, call.role.unwrap())).collect();
    let [security_role, archive_role] = roles;
    assert_eq!(
        writers,
        [("PutBucketPolicy".into(), archive, archive_role), ("PutKeyPolicy".into(), security, security_role)].into()
    );
}
