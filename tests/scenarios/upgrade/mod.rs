//! The current build, started on what a release left in etcd and in AWS. The files in `tests/upgrade/`
//! were captured from running releases: add to them, and never change one.

mod capture;

use crate::support::{lifetime::patch_spec, *};

macro_rules! cases {
    ($($test:ident: $case:literal,)*) => {
        const CASES: [&str; [$($case),*].len()] = [$($case),*];
        $(
            #[test]
            fn $test() {
                let releases = std::fs::read_dir("tests/upgrade").unwrap().map(|release| release.unwrap().path());
                let files: Vec<_> =
                    releases.map(|release| release.join(concat!($case, ".json"))).filter(|file| file.exists()).collect();
                assert!(!files.is_empty());
                for file in files {
                    upgrade(&serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap());
                }
            }
        )*
    };
}

cases! {
    from_the_app_bucket: "app-bucket",
    from_the_audit_trail: "audit-trail",
    from_the_locked_archive: "locked-archive",
    from_the_preview_namespace: "preview-namespace",
    from_the_replicated_pair: "replicated-pair",
    from_the_static_website: "static-website",
    from_two_accounts: "two-accounts",
    from_an_adopted_stack: "adopted",
    from_statements_without_a_sid: "sidless",
    from_a_deletion_under_way: "deleting",
    from_recent_edits: "edited",
}

/// No release can run these yet. Capture them with the next.
const UNRELEASED: [&str; 2] = ["disaster-recovery", "platform"];

#[test]
fn every_example_is_a_case() {
    for example in std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path()) {
        let name = example.file_stem().unwrap().to_str().unwrap();
        assert!(CASES.contains(&name) != UNRELEASED.contains(&name), "{example:?}");
    }
}

fn upgrade(captured: &Value) {
    let s = Scenario::with(World::restored(&captured["aws"]), Cluster::shared_as(&text(&captured["namespace"])));
    let mut objects = list(&captured["objects"]);
    objects.iter().for_each(|object| s.kube.store(object));
    objects.retain(|object| object["kind"] != "ConfigMap");
    let (deleting, live): (Vec<_>, Vec<_>) =
        objects.into_iter().partition(|object| object["metadata"]["deletionTimestamp"].is_string());

    s.start(&["--allow-adoption"]);
    if deleting.is_empty() {
        s.wait_for_checks(3);
        s.assert_silent(1);
        assert_eq!(s.aws.writes_after(0), [""; 0]);
        assert_eq!(s.aws.snapshot(), captured["aws"]);
    } else {
        deletion_goes_on(&s);
    }
    for object in live.iter().filter(|object| condition(object, "Ready").unwrap()["status"] == "True") {
        let statuses = s.kube.statuses(kind_of(object), &name_of(object));
        assert!(statuses.iter().all(|status| status["pending"].is_null()), "{}: {statuses:#?}", name_of(object));
    }

    let live = s.kube.objects();
    edit(&s, &live);
    revoke(&s, &live);
    delete(&s, &live);
}

/// Only what the release had begun is written, and what held it still does.
fn deletion_goes_on(s: &Scenario) {
    s.gone(BucketPolicy, "readers");
    assert!(s.bucket_policy(&s.bucket_name("kept")).is_empty());
    s.wait_for_checks(2);
    s.stalled(Bucket, "audit-logs", "NotEmpty");
    s.reconciling(KmsKey, "audit-logs", "InUse");
    let applied = s.aws.calls_after(0).into_iter().filter(|call| call.applied).map(|call| call.operation);
    assert_eq!(applied.collect::<Vec<_>>(), ["DeleteBucketPolicy"]);

    // The guard rail could not be Ready once its Bucket has gone.
    s.kube.delete(BucketPolicy, "audit-logs-tls-only");
    s.gone(BucketPolicy, "audit-logs-tls-only");
    patch_spec(s, Bucket, "audit-logs", json!({"forceDestroy": true}));
    s.gone(Bucket, "audit-logs");
    s.gone(KmsKey, "audit-logs");
}

/// All that AWS has of the object's resource, as text.
fn in_aws(s: &Scenario, object: &Value) -> String {
    let (snapshot, status) = (s.aws.snapshot(), &object["status"]);
    let (plural, pointer, id) = match kind_of(object) {
        KmsKey => ("keys", "/fields/id", &status["keyId"]),
        OrgTrail => ("trails", "/arn", &status["arn"]),
        _ => ("buckets", "/name", &status["bucketName"]),
    };
    list(&snapshot[plural]).iter().find(|resource| resource.pointer(pointer) == Some(id)).unwrap().to_string()
}

/// Adds a tag, and removes the fields whose reset rests on the stored ledger.
fn edit(s: &Scenario, objects: &[Value]) {
    let resets = [
        ("lifecycle", "<LifecycleConfiguration"),
        ("website", "<WebsiteConfiguration"),
        ("replication", "<ReplicationConfiguration"),
        ("notification", "<QueueConfiguration"),
        ("aliases", "alias/audit-logs"),
        ("insightSelectors", "ApiErrorRateInsight"),
    ];
    for object in lifetime::of_kinds(objects, &estate::KINDS) {
        let (kind, name) = (kind_of(&object), name_of(&object));
        let removed: Vec<_> = resets.iter().filter(|(field, _)| !object["spec"][field].is_null()).collect();
        let mut patch: Value = removed.iter().map(|(field, _)| (*field, Value::Null)).collect();
        patch["tags"] = json!({"upgraded": "yes", "team": null});
        let before = in_aws(s, &object);
        patch_spec(s, kind, &name, patch);
        s.ready(kind, &name);

        let after = in_aws(s, &object);
        assert!(after.contains("upgraded") && !after.contains("team"), "{after}");
        for (field, sign) in removed {
            assert!(before.contains(sign) && !after.contains(sign), "{field} of {name}: {after}");
        }
    }
}

fn statement_count(s: &Scenario, policy: &Value) -> usize {
    let bucket: Value = serde_json::from_str(&in_aws(s, policy)).unwrap();
    let document = bucket["settings"]["policy"]["text"].as_str().unwrap_or("{}");
    list(&serde_json::from_str::<Value>(document).unwrap()["Statement"]).len()
}

/// Each BucketPolicy takes its own statements with it, and no others.
fn revoke(s: &Scenario, objects: &[Value]) {
    for policy in lifetime::of_kinds(objects, &[BucketPolicy]) {
        let (before, own) = (statement_count(s, &policy), list(&policy["spec"]["policy"]["Statement"]).len());
        patch_spec(s, BucketPolicy, &name_of(&policy), json!({"deletionPolicy": "Delete"}));
        lifetime::remove(s, std::slice::from_ref(&policy));
        assert_eq!(statement_count(s, &policy), before - own, "{}", name_of(&policy));
    }
}

fn delete(s: &Scenario, objects: &[Value]) {
    let resources = lifetime::of_kinds(objects, &estate::KINDS);
    for object in &resources {
        let force = (kind_of(object) == Bucket).then_some(true);
        patch_spec(s, kind_of(object), &name_of(object), json!({"deletionPolicy": "Delete", "forceDestroy": force}));
    }
    lifetime::remove(s, &resources);
    let state = s.aws.state();
    assert_eq!((list(&state["buckets"]), list(&state["trails"]), s.aws.live_keys()), (vec![], vec![], vec![]));
}
