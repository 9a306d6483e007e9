//! Multi-region keys. The crash sweep has them too.

use crate::support::{estate::merged, iam, lifetime::*, teams::platform_and_team, *};

pub const FAR: &str = "us-west-2";

/// A primary and its replica, each with settings of its own, that go with their objects.
pub fn pair() -> Vec<Value> {
    let grantee = "arn:aws:iam::111122223333:role/restore";
    let grants = json!([{"name": "restore", "granteePrincipal": grantee, "operations": ["Decrypt"]}]);
    let admin = json!({"Sid": "Far", "Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"});
    let own = json!({"description": "far", "aliases": ["far"], "tags": {"side": "far"}, "grants": grants, "policy": {"Statement": [admin]}});
    [
        ("replica", merged(replica_of("primary"), &own)),
        ("primary", json!({"multiRegion": true, "enableKeyRotation": true})),
    ]
    .map(|(name, spec)| manifest(KmsKey, name, merged(spec, &json!({"deletionPolicy": "Delete"}))))
    .into()
}

fn replica_of(name: &str) -> Value {
    json!({"region": FAR, "primaryKeyRef": {"name": name}})
}

fn by_arn(arn: &Value) -> Value {
    json!({"region": FAR, "primaryKeyArn": arn, "deletionPolicy": "Delete"})
}

fn far(s: &Scenario, operation: &str, id: &Value) -> Value {
    s.aws.try_call("delegate", FAR, "kms", operation, json!({"KeyId": id})).unwrap()
}

/// The state of each key, as `region=state`.
fn states(s: &Scenario) -> Vec<String> {
    let keys = list(&s.aws.state()["keys"]).into_iter();
    let mut states: Vec<_> = keys.map(|key| format!("{}={}", text(&key["region"]), text(&key["state"]))).collect();
    states.sort();
    states
}

#[test]
fn a_replica_has_its_own_settings_and_its_primarys_material_and_rotation() {
    let (s, objects) = (Scenario::new(), pair());
    let planned = s.plan_text(&objects);
    assert_says(&planned, "Plan: 2 to create");
    assert_says(&planned, &format!("+ primaryKey: \"arn:aws:kms:{REGION}:"));
    s.aws.weather(json!({"lagSeconds": 0.5, "staleChance": 0.5}));
    s.start(&[]);
    s.baseline("main", json!({"enforced": {"kmsKey": {"enableKeyRotation": true}}}));
    s.apply_all(&objects[..1]);
    assert_says(&s.reconciling(KmsKey, "replica", "WaitingForReference"), "KmsKey \"primary\"");
    s.apply_all(&objects);

    let (primary, replica) = (s.ready(KmsKey, "primary"), s.ready(KmsKey, "replica"));
    let id = &replica["keyId"];
    assert_eq!(replica["arn"], text(&primary["arn"]).replace(REGION, FAR));
    let metadata = far(&s, "DescribeKey", &json!("alias/far"))["KeyMetadata"].take();
    assert_eq!((&metadata["KeyState"], &metadata["Description"]), (&json!("Enabled"), &json!("far")));
    assert_eq!(far(&s, "GetKeyRotationStatus", id)["KeyRotationEnabled"], true);
    assert_eq!(Vec::from_iter(Scenario::statements(&far(&s, "GetKeyPolicy", id)["Policy"]).into_keys()), ["Far"]);
    assert_eq!(far(&s, "ListGrants", id)["Grants"][0]["Name"], "restore");
    assert_says(&far(&s, "ListResourceTags", id).to_string(), &s.owner("replica"));
    assert_eq!(s.aws.kms("ListGrants", json!({"KeyId": id}))["Grants"], json!([]));
    assert_eq!((&replica["breaches"], &replica["warnings"]), (&Value::Null, &Value::Null));
    assert_eq!(["CreateKey", "ReplicateKey"].map(|operation| s.aws.applied(operation)), [1, 1]);
    // A plan reads each setting once, so a stale read would show as a change.
    s.aws.weather(json!({"staleChance": 0}));
    assert_says(&s.plan_text(&objects), "No changes.");

    let file = TempFile::holding(json!(objects).to_string());
    let narrowed = iam::allowed(&iam::policy(&["-f", file.path()]));
    assert_eq!(iam::missing(&s.aws.calls_after(0), &narrowed), iam::Actions::new());

    let imported = s.import(&["key", &text(&replica["arn"])]).objects;
    assert_eq!(imported[0]["spec"]["primaryKeyRef"]["name"], name_of(&imported[1]));
    assert_eq!(
        (&imported[0]["spec"]["multiRegion"], &imported[1]["spec"]["multiRegion"]),
        (&Value::Null, &json!(true))
    );
}

#[test]
fn a_rebuilt_cluster_finds_the_replica_without_its_primary_and_follows_a_failover() {
    let objects = pair();
    let old = settled(&objects);
    let (aws, namespace, replica) = (old.aws.clone(), old.kube.namespace.clone(), old.ready(KmsKey, "replica"));
    drop(old);

    let (mark, s) = (aws.mark(), Scenario::with(aws, Cluster::private(&namespace, true)));
    s.start(&[]);
    s.apply_all(&objects[..1]);
    assert_eq!(s.ready(KmsKey, "replica")["arn"], replica["arn"]);
    let calls = s.aws.calls_after(mark).into_iter();
    assert!(calls.filter(|call| call.service == "kms").all(|call| call.region == FAR));

    s.apply_all(&objects);
    s.all_ready(&objects);
    s.assert_silent(2);
    assert_eq!(s.aws.writes_after(mark), [""; 0]);

    // The old primary now holds nothing, and the old replica is held by it.
    s.aws.control("POST", &format!("/keys/{}/{FAR}/promote", text(&replica["keyId"])), json!({}));
    s.all_ready(&objects);
    s.assert_silent(2);
    s.kube.delete(KmsKey, "replica");
    assert_says(&s.reconciling(KmsKey, "replica", "InUse"), &format!("its replica arn:aws:kms:{REGION}:"));
    remove(&s, &objects[1..]);
    s.gone(KmsKey, "replica");
    assert_eq!(states(&s), ["eu-west-1=PendingDeletion", "us-west-2=PendingReplicaDeletion"]);
}

#[test]
fn a_promoted_replica_gets_the_rotation_once_its_object_is_applied_again_as_a_primary() {
    let s = settled(&pair());
    let replica = s.ready(KmsKey, "replica");
    s.aws.control("POST", &format!("/keys/{}/{FAR}/promote", text(&replica["keyId"])), json!({}));
    patch_spec(&s, KmsKey, "primary", json!({"rotationPeriodInDays": 100}));
    assert_says(&s.held_up(KmsKey, "primary", "Rejected"), "names no primary");

    patch_spec(&s, KmsKey, "replica", json!({"deletionPolicy": "Retain"}));
    s.kube.delete(KmsKey, "replica");
    s.gone(KmsKey, "replica");
    let promoted = json!({"region": FAR, "multiRegion": true, "enableKeyRotation": true, "rotationPeriodInDays": 100});
    s.apply(KmsKey, "replica", promoted);
    assert_eq!(s.ready(KmsKey, "replica")["arn"], replica["arn"]);
    assert_eq!(far(&s, "GetKeyRotationStatus", &replica["keyId"])["RotationPeriodInDays"], 100);
    s.ready(KmsKey, "primary");
    s.kube.delete(KmsKey, "primary");
    s.gone(KmsKey, "primary");
    assert_eq!(states(&s), ["eu-west-1=PendingDeletion", "us-west-2=Enabled"]);
}

#[test]
fn the_two_are_deleted_in_any_order_and_restored_when_applied_again() {
    let objects = pair();
    let s = settled(&objects);
    let deleted = ["eu-west-1=PendingReplicaDeletion", "us-west-2=PendingDeletion"];
    s.kube.delete(KmsKey, "primary");
    assert_says(&s.reconciling(KmsKey, "primary", "InUse"), "KmsKey \"replica\" refers to it");
    assert_eq!(states(&s), ["eu-west-1=Enabled", "us-west-2=Enabled"]);
    remove(&s, &objects[..1]);
    s.gone(KmsKey, "primary");
    assert_eq!(states(&s), deleted);

    for together in [false, true] {
        s.apply_all(&objects);
        s.all_ready(&objects);
        assert_eq!(states(&s), ["eu-west-1=Enabled", "us-west-2=Enabled"]);
        match together {
            true => remove(&s, &[objects[1].clone(), objects[0].clone()]),
            false => objects.chunks(1).for_each(|one| remove(&s, one)),
        }
        assert_eq!(states(&s), deleted);
    }
    assert_eq!(["CreateKey", "ReplicateKey"].map(|operation| s.aws.applied(operation)), [1, 1]);
}

#[test]
fn a_replica_that_no_object_refers_from_holds_its_primary_until_it_is_scheduled_or_that_is_forced() {
    let s = Scenario::started();
    let ids = ["scheduled", "forced"].map(|name| {
        s.apply(KmsKey, name, json!({"multiRegion": true, "deletionPolicy": "Delete"}));
        let id = s.ready(KmsKey, name)["keyId"].take();
        s.aws.kms("ReplicateKey", json!({"KeyId": id, "ReplicaRegion": FAR}));
        s.kube.delete(KmsKey, name);
        assert_says(&s.reconciling(KmsKey, name, "InUse"), "is not pending deletion");
        id
    });
    assert_eq!(s.aws.applied("ScheduleKeyDeletion"), 0);
    far(&s, "ScheduleKeyDeletion", &ids[0]);
    patch_spec(&s, KmsKey, "forced", json!({"forceDestroy": true}));
    ["scheduled", "forced"].iter().for_each(|name| s.gone(KmsKey, name));
    // A new replica is Creating at first.
    wait_until("the replica", || far(&s, "DescribeKey", &ids[1])["KeyMetadata"]["KeyState"] == "Enabled");
}

#[test]
fn only_the_primarys_own_namespace_can_replicate_it_or_adopt_its_replica() {
    let (platform, team) = platform_and_team();
    platform.apply(KmsKey, "central", json!({"multiRegion": true, "sharedWith": team.may(&["Encryption"])}));
    let central = platform.ready(KmsKey, "central");
    team.apply(KmsKey, "seen", json!({"keyId": central["keyId"], "observeOnly": true}));
    for (name, spec) in [("by-arn", by_arn(&central["arn"])), ("by-copy", replica_of("seen"))] {
        team.apply(KmsKey, name, spec.clone());
        assert_says(&team.stalled(KmsKey, name, "NotOwned"), &platform.owner("central"));
        assert_says(&team.plan_text(&[manifest(KmsKey, "planned", spec)]), "NotOwned: primaryKey");
    }
    let across = json!({"region": FAR, "primaryKeyRef": platform.reference("central")});
    team.kube.apply(&manifest(KmsKey, "across", across)).unwrap_err();

    // Its tag may not show yet.
    platform.aws.kms("UntagResource", json!({"KeyId": central["keyId"], "TagKeys": [estate::OWNER]}));
    team.apply(KmsKey, "untagged", by_arn(&central["arn"]));
    assert_says(&team.stalled(KmsKey, "untagged", "NotOwned"), "another namespace");
    assert_eq!(platform.aws.applied("ReplicateKey"), 0);

    platform.aws.kms("ReplicateKey", json!({"KeyId": central["keyId"], "ReplicaRegion": FAR}));
    team.apply(KmsKey, "adopted", merged(by_arn(&central["arn"]), &json!({"adopt": true})));
    team.stalled(KmsKey, "adopted", "NotOwned");
    team.apply(KmsKey, "by-id", json!({"region": FAR, "keyId": central["keyId"], "adopt": true}));
    assert_says(&team.stalled(KmsKey, "by-id", "NotOwned"), "another namespace");
    platform.apply(KmsKey, "replica", replica_of("central"));
    assert_says(&platform.stalled(KmsKey, "replica", "NotOwned"), "Settle did not create it");
    patch_spec(&platform, KmsKey, "replica", json!({"adopt": true}));
    platform.ready(KmsKey, "replica");

    team.kube.delete(KmsKey, "by-arn");
    team.gone(KmsKey, "by-arn");
    assert_eq!(platform.aws.applied("ScheduleKeyDeletion"), 0);
}

#[test]
fn a_primary_that_cannot_be_replicated_is_named_with_the_cause() {
    let s = Scenario::started();
    let foreign = s.aws.kms("CreateKey", json!({"MultiRegion": true}))["KeyMetadata"]["Arn"].take();
    s.aws.kms("ReplicateKey", json!({"KeyId": foreign, "ReplicaRegion": "us-east-2"}));
    s.apply(KmsKey, "single", json!({}));
    s.apply(KmsKey, "off", json!({"multiRegion": true, "enabled": false}));
    let edited = |from: &str, to: &str| by_arn(&json!(text(&foreign).replace(from, to)));
    let (own, member) = (s.aws.account("delegate"), s.aws.account("member"));
    let cases = [
        ("of-single", replica_of("single"), "InvalidSpec", "is not a multi-region key"),
        ("of-off", replica_of("off"), "WaitingForResource", "replicates only a key that is"),
        ("beside", json!({"region": REGION, "primaryKeyRef": {"name": "off"}}), "InvalidSpec", "another region"),
        ("elsewhere", edited(&own, &member), "InvalidSpec", "is not in account"),
        ("absent", edited("mrk-", "mrk-0"), "WaitingForResource", "KMS has no key"),
        ("unowned", by_arn(&foreign), "NotAllowed", "--allow-adoption"),
    ];
    s.ready(KmsKey, "off");
    cases.iter().for_each(|(name, spec, ..)| s.apply(KmsKey, name, spec.clone()));
    cases.iter().for_each(|(name, _, reason, cause)| assert_says(&s.held_up(KmsKey, name, reason), cause));
    assert_eq!(s.aws.applied("ReplicateKey"), 0);

    s.start(&["--allow-adoption"]);
    s.apply(KmsKey, "of-replica", merged(edited(REGION, "us-east-2"), &json!({"region": "eu-north-1"})));
    assert_says(&s.stalled(KmsKey, "of-replica", "InvalidSpec"), &format!("its primary is {}", text(&foreign)));
    patch_spec(&s, KmsKey, "off", json!({"enabled": true}));
    ["unowned", "of-off"].iter().for_each(|name| drop(s.ready(KmsKey, name)));

    // The alias leads a new object of this name to the replica of another key.
    s.kube.delete(KmsKey, "of-off");
    s.gone(KmsKey, "of-off");
    s.apply(KmsKey, "of-off", by_arn(&foreign));
    assert_says(&s.stalled(KmsKey, "of-off", "InvalidSpec"), "has the key material of mrk-");
}

#[test]
fn a_lost_reply_makes_one_replica_and_one_that_is_gone_is_not_made_again() {
    let s = Scenario::new();
    s.aws.weather(json!({"lagSeconds": 1}));
    s.aws.fault(json!({"effect": "loseReply", "operation": "ReplicateKey", "how": "reset", "times": 1}));
    s.start(&[]);
    s.apply_all(&pair());
    let id = text(&s.ready(KmsKey, "replica")["keyId"]);
    assert_eq!(states(&s), ["eu-west-1=Enabled", "us-west-2=Enabled"]);

    s.aws.control("DELETE", &format!("/keys/{id}/{FAR}"), Value::Null);
    s.stalled(KmsKey, "replica", "Gone");
    remove(&s, &pair());
    assert_eq!((states(&s), s.aws.applied("ReplicateKey")), (vec!["eu-west-1=PendingDeletion".to_owned()], 1));
}

#[test]
fn a_bucket_that_names_a_multi_region_key_by_its_id_holds_only_the_one_in_its_region() {
    let objects = pair();
    let s = settled(&objects);
    s.data_bucket(json!({"encryption": {"kmsKeyId": s.ready(KmsKey, "primary")["keyId"]}}));
    remove(&s, &objects[..1]);
    s.kube.delete(KmsKey, "primary");
    assert_says(&s.reconciling(KmsKey, "primary", "InUse"), "the bucket");
}
