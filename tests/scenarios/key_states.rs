//! Keys that are neither plainly enabled nor plainly disabled, or that are not wholly the account's to change.

use crate::support::{lifetime::patch_spec, *};

fn adopting() -> Scenario {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    s
}

fn create(s: &Scenario, params: Value) -> String {
    text(&s.aws.kms("CreateKey", params)["KeyMetadata"]["KeyId"])
}

fn set_state(s: &Scenario, id: &str, state: &str) {
    s.aws.control("PUT", &format!("/keys/{id}"), json!({"state": state}));
}

fn state(s: &Scenario, id: &str) -> Value {
    s.aws.kms("DescribeKey", json!({"KeyId": id}))["KeyMetadata"]["KeyState"].take()
}

fn switches(s: &Scenario) -> Vec<String> {
    s.aws.writes_after(0).into_iter().filter(|write| write.ends_with("ableKey")).collect()
}

#[test]
fn a_key_imported_in_another_state_is_not_disabled_once_it_works() {
    let s = adopting();
    for (passing, params) in [
        ("PendingImport", json!({"Origin": "EXTERNAL"})),
        ("Updating", json!({"MultiRegion": true})),
        ("Unavailable", json!({"Origin": "AWS_CLOUDHSM", "CustomKeyStoreId": "cks-1"})),
    ] {
        let id = create(&s, params);
        set_state(&s, &id, passing);
        let imported = s.import(&["key", &id, "--adopt"]);
        assert_eq!(imported.objects[0]["spec"].get("enabled"), None);
        assert_says(&imported.notes, &format!("without enabled: the key is {passing}"));
        imported.apply(&s);
        set_state(&s, &id, "Enabled");
    }
    s.wait_for_checks(2);
    assert_eq!(switches(&s), [""; 0]);
}

#[test]
fn a_key_that_should_be_enabled_waits_out_such_a_state_and_says_what_for() {
    let s = adopting();
    let id = create(&s, json!({"Origin": "EXTERNAL"}));
    s.apply(KmsKey, "key", json!({"keyId": id, "adopt": true, "enabled": true}));
    for (passing, reason, advice) in [
        ("PendingImport", "WaitingForResource", "aws kms import-key-material"),
        ("Unavailable", "WaitingForResource", "aws kms connect-custom-key-store"),
        ("Updating", "Conflict", "nothing to do"),
    ] {
        set_state(&s, &id, passing);
        assert_says(&s.reconciling(KmsKey, "key", reason), advice);
        set_state(&s, &id, "Enabled");
        s.ready(KmsKey, "key");
    }
    assert_eq!(switches(&s), [""; 0]);
}

#[test]
fn a_key_for_outside_material_is_made_and_says_what_it_awaits() {
    let s = Scenario::started();
    s.aws.weather(json!({"disconnectedKeyStores": ["cks-1"]}));
    let external = json!({"origin": "EXTERNAL", "multiRegion": true, "aliases": ["mine"]});
    assert_says(&s.plan_text(&[manifest(KmsKey, "key", external.clone())]), "until its material is imported");
    let in_store = json!({"origin": "EXTERNAL_KEY_STORE", "customKeyStoreId": "cks-1", "xksKeyId": "theirs"});
    s.apply(KmsKey, "key", external);
    s.apply(KmsKey, "replica", json!({"region": "us-west-2", "primaryKeyRef": {"name": "key"}}));
    s.apply(KmsKey, "stored", in_store.clone());

    let message = s.reconciling(KmsKey, "key", "WaitingForResource");
    let id = text(&s.aws.kms("DescribeKey", json!({"KeyId": "alias/mine"}))["KeyMetadata"]["KeyId"]);
    for command in ["get-parameters-for-import", "import-key-material"] {
        assert_says(&message, &format!("aws kms {command} --region {REGION} --key-id {id} "));
    }
    s.apply(KmsKey, "seen", json!({"keyId": id, "observeOnly": true}));
    assert_says(&s.warnings(KmsKey, "seen", 1)[0], "aws kms import-key-material");
    set_state(&s, &id, "Enabled");
    s.ready(KmsKey, "key");
    wait_until("the replica awaits the same", || {
        s.status_of(KmsKey, "replica")["pending"].to_string().contains("wrap its primary's key material")
    });

    assert_says(&s.held_up(KmsKey, "stored", "Rejected"), "Connect the custom key store.");
    s.aws.weather(json!({"disconnectedKeyStores": []}));
    let stored = text(&s.ready(KmsKey, "stored")["keyId"]);
    let imported = s.import(&["key", &stored]).objects[0]["spec"].take();
    assert_eq!(estate::merged(imported.clone(), &in_store), imported);
    s.apply(KmsKey, "wrong", json!({"keyId": stored, "observeOnly": true, "origin": "EXTERNAL"}));
    assert_says(&s.stalled(KmsKey, "wrong", "Drifted"), "has EXTERNAL_KEY_STORE, not EXTERNAL");
}

/// Earlier releases imported such a key with `enabled: false`, and a new import drops that.
#[test]
fn dropping_enabled_from_a_key_without_material_writes_nothing() {
    let s = adopting();
    let id = create(&s, json!({"Origin": "EXTERNAL"}));
    s.apply(KmsKey, "key", json!({"keyId": id, "adopt": true, "enabled": false}));
    s.ready(KmsKey, "key");
    patch_spec(&s, KmsKey, "key", json!({"enabled": null}));
    s.ready(KmsKey, "key");
    assert_eq!(switches(&s), [""; 0]);
}

#[test]
fn a_replicas_rotation_belongs_to_its_primary() {
    let s = adopting();
    let id = create(&s, json!({"MultiRegion": true}));
    s.aws.kms("EnableKeyRotation", json!({"KeyId": id}));
    let replica = s.aws.kms("ReplicateKey", json!({"KeyId": id, "ReplicaRegion": "us-west-2"}));
    let primary = s.import(&["key", &id]);
    assert_eq!(primary.objects[0]["spec"]["enableKeyRotation"], true);
    assert_says(&primary.notes, "has the replica arn:aws:kms:us-west-2:");

    let imported = s.import(&["key", &text(&replica["ReplicaKeyMetadata"]["Arn"])]);
    assert_eq!(imported.objects[0]["spec"].get("enableKeyRotation"), None);
    s.apply(KmsKey, &id, json!({"keyId": id, "region": "us-west-2", "adopt": true}));
    s.ready(KmsKey, &id);

    patch_spec(&s, KmsKey, &id, json!({"enableKeyRotation": true, "rotationPeriodInDays": 90}));
    assert_says(&s.held_up(KmsKey, &id, "Rejected"), &format!("rotates as arn:aws:kms:{REGION}:"));
    s.aws.kms("EnableKeyRotation", json!({"KeyId": id, "RotationPeriodInDays": 90}));
    s.ready(KmsKey, &id);
    assert!(!s.aws.writes_after(0).contains(&"EnableKeyRotation".into()));
}

#[test]
fn a_key_that_aws_manages_can_be_observed_but_not_adopted() {
    let s = adopting();
    s.aws.create_bucket("delegate", REGION, &s.kube.namespace);
    let rules = json!({"Rules": [{"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms"}}]});
    s.aws.s3("PutBucketEncryption", json!({"Bucket": s.kube.namespace, "ServerSideEncryptionConfiguration": rules}));
    let id = s.aws.kms("ListKeys", json!({}))["Keys"][0]["KeyId"].take();

    s.apply(KmsKey, "taken", json!({"keyId": id, "adopt": true, "deletionPolicy": "Delete"}));
    s.apply(KmsKey, "seen", json!({"keyId": id, "observeOnly": true}));
    assert_says(&s.stalled(KmsKey, "taken", "InvalidSpec"), "cannot be adopted");
    s.ready(KmsKey, "seen");
    s.kube.delete(KmsKey, "taken");
    s.gone(KmsKey, "taken");
    assert_eq!(s.aws.writes_after(0), [""; 0]);
}

#[test]
fn adopting_a_key_that_is_pending_deletion_restores_it_and_finishes() {
    let s = adopting();
    let [plain, primary, tagged, refused] =
        [false, true, false, false].map(|is_multi| create(&s, json!({"MultiRegion": is_multi})));
    s.aws.kms("ReplicateKey", json!({"KeyId": primary, "ReplicaRegion": "us-west-2"}));
    s.aws.kms(
        "TagResource",
        json!({"KeyId": tagged, "Tags": [{"TagKey": estate::OWNER, "TagValue": s.owner("tagged")}]}),
    );
    for id in [&plain, &primary, &tagged, &refused] {
        s.aws.kms("ScheduleKeyDeletion", json!({"KeyId": id}));
    }
    s.aws.weather(json!({"lagSeconds": 1, "staleChance": 0.5}));

    s.apply(KmsKey, "refused", json!({"keyId": refused}));
    for (name, id, enabled) in
        [("plain", &plain, Some(true)), ("primary", &primary, None), ("tagged", &tagged, Some(true))]
    {
        s.apply(KmsKey, name, json!({"keyId": id, "adopt": true, "enabled": enabled}));
    }
    for (name, id, restored) in
        [("plain", &plain, "Enabled"), ("primary", &primary, "Disabled"), ("tagged", &tagged, "Enabled")]
    {
        s.ready(KmsKey, name);
        assert_eq!(state(&s, id), restored);
        assert_says(&s.aws.kms("ListResourceTags", json!({"KeyId": id})).to_string(), &s.owner(name));
    }
    s.stalled(KmsKey, "refused", "NotOwned");
    assert_eq!(state(&s, &refused), "PendingDeletion");
}
