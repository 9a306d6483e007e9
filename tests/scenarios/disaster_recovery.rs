//! What replication and reports need in other policies, judged by whether the sandbox then copies an object.

use std::collections::BTreeMap;

use crate::support::{estate::merged, iam, lifetime::*, statements::role, teams::*, *};

const EXAMPLE: &str = include_str!("../../examples/disaster-recovery.yaml");
const FAR: &str = "eu-central-1";

/// The example, with this scenario's accounts.
fn example(s: &Scenario) -> Vec<Value> {
    let namespace = &s.kube.namespace;
    let mut yaml = EXAMPLE.replace("[records]", &format!("[{namespace}]"));
    for (name, id, account) in [("production", "111122223333", "delegate"), ("backup", "444455556666", "member")] {
        s.aws.role(account);
        yaml = yaml.replace(id, &s.aws.account(account));
        yaml = yaml.replace(&format!("name: {name}"), &format!("name: {name}-{namespace}"));
    }
    manifests(&yaml)
}

fn ledger(objects: &mut [Value]) -> &mut Value {
    &mut objects.iter_mut().find(|object| kind_of(object) == Bucket && name_of(object) == "ledger").unwrap()["spec"]
}

fn applied(s: &Scenario, objects: &[Value]) {
    s.apply_all(objects);
    s.all_ready(objects);
}

/// Creates the role as a person would, from the Bucket's status.
fn create_role(s: &Scenario, bucket: &str, without: Option<&str>) {
    let required = s.status_of(Bucket, bucket)["requiredRolePolicy"].take();
    let name = text(&required["roleArn"]).rsplit_once("role/").unwrap().1.to_owned();
    let mut role = json!({"account": "delegate", "name": name, "policy": required["policy"], "trustPolicy": required["trustPolicy"]});
    role.as_object_mut().unwrap().retain(|member, _| Some(member.as_str()) != without);
    s.aws.control("POST", "/roles", role);
}

/// Uploads a new object, and gives the reason if S3 could not copy it.
fn upload(s: &Scenario, bucket: &str, extra: Value) -> Result<String, String> {
    let (bucket, key) = (s.status_of(Bucket, bucket)["bucketName"].take(), format!("{:x}", fastrand::u64(..)));
    s.aws.s3("PutObject", merged(json!({"Bucket": bucket, "Key": key, "Body": "data"}), &extra));
    let attempts = list(&s.aws.control("GET", "/replications", Value::Null)["replications"]);
    let attempt = attempts.into_iter().find(|attempt| attempt["key"] == key).ok_or("no rule selects it")?;
    attempt["refused"].as_str().map_or(Ok(key), |cause| Err(cause.to_owned()))
}

fn policy_of(s: &Scenario, kind: Kind, name: &str) -> BTreeMap<String, Value> {
    let status = s.status_of(kind, name);
    let account = if status["accountId"] == s.aws.account("member") { "member" } else { "delegate" };
    let (service, operation, params) = match kind {
        Bucket => ("s3", "GetBucketPolicy", json!({"Bucket": status["bucketName"]})),
        _ => ("kms", "GetKeyPolicy", json!({"KeyId": status["keyId"]})),
    };
    let answer = s.aws.try_call(account, &text(&status["region"]), service, operation, params);
    Scenario::statements(&answer.unwrap_or_default()["Policy"])
}

/// The names of the grants in a policy, without their prefix and their hash.
fn grants_on(s: &Scenario, kind: Kind, name: &str) -> Vec<String> {
    let sids = policy_of(s, kind, name).into_keys();
    sids.filter_map(|sid| Some(sid[..sid.len().saturating_sub(16)].strip_prefix("SettleGrant")?.to_owned())).collect()
}

fn required(s: &Scenario, name: &str) -> BTreeMap<String, Value> {
    let entries = list(&s.ready(Bucket, name)["requiredStatements"]).into_iter();
    entries
        .map(|entry| (text(&entry["resource"]), serde_json::from_str(&text(&entry["statements"])).unwrap()))
        .collect()
}

fn admin() -> Value {
    json!({"Sid": "Admin", "Effect": "Allow", "Principal": {"AWS": "$(accountId)"}, "Action": "kms:*", "Resource": "*"})
}

/// It lets Settle manage the key, and nobody use it.
fn only_manage() -> Value {
    merged(
        admin(),
        &json!({"Action": ["kms:*Key*", "kms:*Alias*", "kms:*Resource*"], "Condition": {"Null": {"kms:ViaService": "true"}}}),
    )
}

#[test]
fn the_example_copies_an_object_and_does_not_without_any_one_of_its_parts() {
    let s = Scenario::new();
    let objects = example(&s);
    let role = format!("arn:aws:iam::{}:role/ledger-replication", s.aws.account("delegate"));
    s.aws.weather(json!({"invalidPrincipals": [role], "lagSeconds": 0.4, "staleChance": 0.5}));
    s.start(&["--resync", "1h"]);
    applied(&s, &objects);
    let backup = s.bucket_name("ledger-backup");
    assert_eq!((required(&s, "ledger"), &s.ready(Bucket, "ledger")["warnings"]), (BTreeMap::new(), &Value::Null));

    // Each policy was written by its own account, and before the rule.
    let writes: Vec<_> = s.aws.calls_after(0).into_iter().filter(|call| call.applied).collect();
    let before_the_rule = writes.iter().take_while(|call| call.operation != "PutBucketReplication");
    let mut policies: Vec<_> = before_the_rule.filter(|call| call.operation.ends_with("Policy")).collect();
    policies.sort_by_key(|call| (call.region.clone(), call.operation.clone()));
    policies.dedup_by_key(|call| call.resource.clone());
    let [production, member] = ["delegate", "member"].map(|account| s.aws.account(account));
    assert_eq!(
        Vec::from_iter(policies.iter().map(|call| (call.operation.as_str(), &call.account))),
        [("PutBucketPolicy", &member), ("PutKeyPolicy", &member), ("PutKeyPolicy", &production)]
    );
    let narrowed = iam::allowed(&iam::policy(&["-f", "examples/disaster-recovery.yaml"]));
    assert_eq!(iam::missing(&s.aws.calls_after(0), &narrowed), iam::Actions::new());

    s.kill();
    assert_says(&upload(&s, "ledger", json!({})).unwrap_err(), "sts:AssumeRole");
    create_role(&s, "ledger", Some("policy"));
    assert_says(&upload(&s, "ledger", json!({})).unwrap_err(), "by the role's policy");
    create_role(&s, "ledger", None);
    let copied = upload(&s, "ledger", json!({})).unwrap();
    let there = |service, operation, params| s.aws.try_call("member", FAR, service, operation, params).unwrap();
    let versions = list(&there("s3", "ListObjectVersions", json!({"Bucket": backup}))["Versions"]);
    assert_eq!(Vec::from_iter(versions.iter().map(|version| text(&version["Key"]))), [copied]);

    let key = s.status_of(KmsKey, "ledger-backup")["keyId"].take();
    let default = policy_of(&s, KmsKey, "ledger-backup").into_iter().filter(|(sid, _)| !sid.starts_with("Settle"));
    let default = json!({"Statement": Vec::from_iter(default.map(|(_, statement)| statement))}).to_string();
    there("kms", "PutKeyPolicy", json!({"KeyId": key, "Policy": default}));
    assert_says(&upload(&s, "ledger", json!({})).unwrap_err(), &format!("key/{}, by its own policy", text(&key)));
    s.start(&[]);
    eventually(|| upload(&s, "ledger", json!({})));

    s.kill();
    there("s3", "DeleteBucketPolicy", json!({"Bucket": backup}));
    assert_says(
        &upload(&s, "ledger", json!({})).unwrap_err(),
        &format!("s3:ReplicateObject on arn:aws:s3:::{backup}/"),
    );
    s.start(&[]);
    eventually(|| upload(&s, "ledger", json!({})));

    // Another role of the same account gets nothing.
    let context = json!({"aws:PrincipalArn": role.replace("ledger", "other")});
    let (root, object) = (format!("arn:aws:iam::{production}:root"), format!("arn:aws:s3:::{backup}/a"));
    let policy = policy_of(&s, Bucket, "ledger-backup");
    assert_eq!(decision(&policy, &root, "s3:ReplicateObject", &object, context), "implicitDeny");
    assert_eq!(
        decision(&policy, &root, "s3:ReplicateDelete", &object, json!({"aws:PrincipalArn": role})),
        "implicitDeny"
    );
}

#[test]
fn without_grant_access_nothing_is_opened_and_pasting_what_is_missing_makes_it_work() {
    let s = Scenario::started();
    let mut objects = example(&s);
    ledger(&mut objects)["replication"].as_object_mut().unwrap().remove("grantAccess");
    applied(&s, &objects);
    create_role(&s, "ledger", None);
    assert!(!s.aws.writes_after(0).iter().any(|write| write.ends_with("Policy")));
    upload(&s, "ledger", json!({})).unwrap_err();

    // The source's key has the default policy, under which the role's own is enough.
    let [bucket, key] = [Bucket, KmsKey].map(|kind| text(&s.ready(kind, "ledger-backup")["arn"]));
    let missing = required(&s, "ledger");
    assert_eq!(Vec::from_iter(missing.keys()), [&key, &bucket]);
    s.apply(
        BucketPolicy,
        "replicas",
        json!({"bucketRef": {"name": "ledger-backup"}, "policy": {"Statement": missing[&bucket]}}),
    );
    patch_spec(&s, KmsKey, "ledger-backup", json!({"policy": {"Statement": [admin(), missing[&key][0]]}}));
    wait_until("nothing is missing", || required(&s, "ledger").is_empty());
    upload(&s, "ledger", json!({})).unwrap();

    patch_spec(&s, KmsKey, "ledger", json!({"policy": {"Statement": [only_manage()]}}));
    let source_key = text(&s.ready(KmsKey, "ledger")["arn"]);
    wait_until("the source's key is missing one", || {
        Vec::from_iter(required(&s, "ledger").into_keys()) == [&*source_key]
    });
    assert_says(&upload(&s, "ledger", json!({})).unwrap_err(), &format!("kms:Decrypt on {source_key}"));
    // The policy stays when its field goes.
    patch_spec(&s, KmsKey, "ledger", json!({"policy": null}));
    s.ready(KmsKey, "ledger");
    s.wait_for_checks(3);
    assert_eq!(Vec::from_iter(required(&s, "ledger").into_keys()), [&*source_key]);
    patch_spec(&s, Bucket, "ledger", json!({"replication": {"grantAccess": true}}));
    assert_eq!(required(&s, "ledger"), BTreeMap::new());
    upload(&s, "ledger", json!({})).unwrap();
}

#[test]
fn the_old_roles_grants_stay_for_as_long_as_aws_uses_them_and_all_go_with_grant_access() {
    let s = Scenario::started();
    let mut objects = example(&s);
    ledger(&mut objects)["encryption"]["bucketKeyEnabled"] = json!(false);
    applied(&s, &objects);
    create_role(&s, "ledger", None);

    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketReplication"}));
    let mut rules = ledger(&mut objects)["replication"]["rules"].take();
    rules[0]["destination"]["accessControlTranslation"] = json!({"owner": "Destination"});
    patch_spec(&s, Bucket, "ledger", json!({"replication": {"roleArn": role(&s, "path/next"), "rules": rules}}));
    // That takes a whole window.
    s.stalled(Bucket, "ledger", "AccessDenied");
    s.wait_for_checks(2);
    upload(&s, "ledger", json!({})).unwrap();
    assert_eq!(grants_on(&s, Bucket, "ledger-backup"), ["ReplicationWrite"; 2]);

    create_role(&s, "ledger", None);
    s.aws.clear_faults();
    let count = || {
        [(Bucket, "ledger-backup"), (KmsKey, "ledger-backup"), (KmsKey, "ledger")]
            .map(|(kind, name)| grants_on(&s, kind, name).len())
    };
    wait_until("the old role's grants go", || count() == [1; 3]);
    upload(&s, "ledger", json!({})).unwrap();

    patch_spec(&s, Bucket, "ledger", json!({"replication": {"grantAccess": null}}));
    assert_eq!(required(&s, "ledger").len(), 2);
    wait_until("all grants go", || count() == [0; 3]);
    patch_spec(&s, Bucket, "ledger", json!({"replication": null}));
    let status = s.ready(Bucket, "ledger");
    assert_eq!((&status["requiredStatements"], &status["requiredRolePolicy"]), (&Value::Null, &Value::Null));
}

#[test]
fn grants_that_are_no_longer_asked_for_go_despite_edits_and_other_entries_troubles() {
    let s = Scenario::started();
    let entry = |name: &str| inventory_to(name, json!({"bucketRef": {"name": name}}));
    ["a", "b", "c"].iter().for_each(|name| s.apply(Bucket, name, json!({})));
    s.data_bucket(json!({"inventory": [entry("a"), entry("b")]}));
    let granted = || ["a", "b", "c"].map(|name| grants_on(&s, Bucket, name).len());
    assert_eq!(granted(), [1, 1, 0]);

    // AWS goes on sending the reports of the refused entry to their old bucket.
    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketInventoryConfiguration"}));
    patch_spec(&s, Bucket, "data", json!({"inventory": [merged(entry("c"), &json!({"id": "a"}))]}));
    wait_until("the deleted entry's grant goes", || {
        patch_spec(&s, Bucket, "data", json!({"tags": {"edit": fastrand::u32(..).to_string()}}));
        granted() == [1, 0, 1]
    });

    let unresolved = merged(entry("missing"), &json!({"grantAccess": false}));
    patch_spec(&s, Bucket, "data", json!({"inventory": [unresolved]}));
    wait_until("all grants go", || granted() == [0; 3]);
}

#[test]
fn a_grant_that_a_retained_bucket_leaves_is_warned_of_until_somebody_removes_it() {
    let s = Scenario::started();
    let objects = example(&s);
    applied(&s, &objects);
    s.kube.delete(Bucket, "ledger");
    for (kind, name) in [(Bucket, "ledger-backup"), (KmsKey, "ledger-backup"), (KmsKey, "ledger")] {
        assert_says(&s.warnings(kind, name, 1)[0], "role/ledger-replication to replicate, and no object asks");
    }
    let bucket = json!({"Bucket": s.bucket_name("ledger-backup")});
    s.aws.try_call("member", FAR, "s3", "DeleteBucketPolicy", bucket).unwrap();
    s.warnings(Bucket, "ledger-backup", 0);
    s.apply_all(&objects);
    s.warnings(KmsKey, "ledger", 0);
}

#[test]
fn reports_to_a_bucket_that_already_gets_replicas_do_not_wait_for_its_next_check() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let (versioned, to) = (json!({"versioning": {"status": "Enabled"}}), json!({"bucketRef": {"name": "to"}}));
    s.apply(KmsKey, "key", json!({}));
    s.apply(Bucket, "to", merged(versioned.clone(), &json!({"encryption": {"kmsKeyRef": {"name": "key"}}})));
    let replication = json!({"replication": {"roleArn": role(&s, "copy"), "rules": [{"destination": to}]}});
    s.data_bucket(merged(versioned, &replication));
    // A restart puts an end to the second look at what was just written.
    s.start(&["--resync", "1h"]);
    patch_spec(&s, Bucket, "data", json!({"inventory": [inventory_to("a", to)]}));
    s.ready(Bucket, "data");
    assert_eq!(grants_on(&s, KmsKey, "key"), ["InventoryEncrypt"]);
}

#[test]
fn the_grants_survive_a_rebuild_under_whole_policies_and_go_with_their_bucket() {
    let old = Scenario::started();
    let mut objects = example(&old);
    ledger(&mut objects)["deletionPolicy"] = json!("Delete");
    for key in objects.iter_mut().filter(|object| kind_of(object) == KmsKey) {
        key["spec"]["policy"] = json!({"Statement": [admin()]});
    }
    let exclusive =
        json!({"bucketRef": {"name": "ledger-backup"}, "exclusive": true, "presets": ["DenyInsecureTransport"]});
    objects.push(manifest(BucketPolicy, "only", exclusive));
    applied(&old, &objects);
    let (aws, namespace) = (old.aws.clone(), old.kube.namespace.clone());
    drop(old);

    let (mark, s) = (aws.mark(), Scenario::with(aws, Cluster::private(&namespace, true)));
    s.start(&[]);
    let is_source = |object: &Value| kind_of(object) == Bucket && name_of(object) == "ledger";
    let (source, others): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_source);
    applied(&s, &others);
    s.wait_for_checks(2);
    applied(&s, &source);
    assert_eq!(s.aws.writes_after(mark), [""; 0]);
    assert_eq!(s.ready(Bucket, "ledger-backup")["undeclaredStatements"], Value::Null);

    remove(&s, &source);
    for (kind, name) in [(Bucket, "ledger-backup"), (KmsKey, "ledger-backup"), (KmsKey, "ledger")] {
        assert_eq!(grants_on(&s, kind, name), [""; 0], "{kind} {name}");
    }
}

#[test]
fn a_trails_logs_are_copied_although_they_have_a_key_of_their_own() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let mut objects = example(&s);
    applied(&s, &objects);
    let account = ledger(&mut objects)["accountRef"].take();
    s.apply(KmsKey, "trail", json!({"accountRef": account, "policy": {"Statement": [only_manage()]}}));
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": {"name": "ledger"}, "kmsKeyRef": {"name": "trail"}}));
    let under_it = json!({"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": s.ready(KmsKey, "trail")["arn"]});
    eventually(|| {
        create_role(&s, "ledger", None);
        upload(&s, "ledger", under_it.clone())
    });
}

#[test]
fn plan_shows_the_grants_and_what_stops_the_copies_is_warned_of() {
    let s = Scenario::started();
    let mut objects = example(&s);
    let planned = s.plan_text(&objects);
    assert_says(&planned, "Plan: 4 to create");
    for sid in ["ReplicationWrite", "ReplicationDecrypt", "ReplicationEncrypt"] {
        let (_, rest) = planned.split_once(&format!("SettleGrant{sid}")).unwrap_or_else(|| panic!("{planned}"));
        assert!(rest.lines().find(|line| line.contains(" ! ")).unwrap().ends_with("this opens access"), "{planned}");
    }

    let deny = json!({"Sid": "NoCopies", "Effect": "Deny", "Principal": "*", "Action": "s3:Replicate*", "Resource": "$(bucketArn)/*"});
    objects.push(manifest(
        BucketPolicy,
        "deny",
        json!({"bucketRef": {"name": "ledger-backup"}, "policy": {"Statement": [deny]}}),
    ));
    ledger(&mut objects)["replication"]["rules"][0]["destination"]["kmsKeyRef"]["name"] = json!("ledger");
    applied(&s, &objects);
    let warnings = s.warnings(Bucket, "ledger", 2).join("\n");
    assert_says(&warnings, "\"NoCopies\" in the policy of");
    assert_says(&warnings, "is in eu-west-1, and the destination in eu-central-1");
    patch_spec(&s, Bucket, "ledger-backup", json!({"versioning": {"status": "Suspended"}}));
    assert_says(&s.warnings(Bucket, "ledger", 3).join("\n"), "has its versioning suspended");

    for role in [format!("arn:aws:iam::{}:role/a", s.aws.account("outsider")), role(&s, "${aws:username}")] {
        patch_spec(&s, Bucket, "ledger", json!({"replication": {"roleArn": role}}));
        assert_says(&s.stalled(Bucket, "ledger", "InvalidSpec"), "a role in this bucket's account");
    }
}

fn inventory_to(id: &str, destination: Value) -> Value {
    let to = merged(json!({"format": "CSV"}), &destination);
    json!({"id": id, "grantAccess": true, "includedObjectVersions": "All", "schedule": {"frequency": "Daily"}, "destination": {"s3BucketDestination": to}})
}

#[test]
fn reports_and_logs_to_one_bucket_each_keep_their_own_grants() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let reports = json!({"name": "reports"});
    let under_own_key = json!({"ssekms": {"kmsKeyRef": {"name": "lists"}}});
    let inventory = [
        inventory_to("a", json!({"bucketRef": reports, "prefix": "lists/a", "encryption": under_own_key})),
        inventory_to("b", json!({"bucketRef": reports, "prefix": "lists/b", "encryption": {"sses3": {}}})),
        inventory_to("c", json!({"bucket": "elsewhere"})),
    ];
    let export = json!({"destination": {"s3BucketDestination": {"bucketRef": reports, "prefix": "use*"}}});
    let analytics = json!([{"id": "a", "grantAccess": true, "storageClassAnalysis": {"dataExport": export}}]);
    s.apply(
        Bucket,
        "data",
        json!({"inventory": inventory, "analytics": analytics, "logging": {"targetBucketRef": reports}}),
    );
    s.apply(Bucket, "reports", json!({"encryption": {"kmsKeyRef": {"name": "default"}}}));
    ["lists", "default"].iter().for_each(|name| s.apply(KmsKey, name, json!({})));

    assert_eq!(Vec::from_iter(required(&s, "data").into_keys()), ["arn:aws:s3:::elsewhere"]);
    let (source, target) = (s.ready(Bucket, "data"), text(&s.ready(Bucket, "reports")["arn"]));
    let allows = |kind, name, action, resource: &str, source_arn: &Value| {
        let context = json!({"aws:SourceArn": source_arn, "aws:SourceAccount": source["accountId"], "s3:x-amz-acl": "bucket-owner-full-control"});
        decision(&policy_of(&s, kind, name), "s3.amazonaws.com", action, resource, context) == "allowed"
    };
    for (path, is_allowed) in [("lists/a/1", true), ("lists/b/1", true), ("other", false), ("user", false)] {
        assert_eq!(
            allows(Bucket, "reports", "s3:PutObject", &format!("{target}/{path}"), &source["arn"]),
            is_allowed,
            "{path}"
        );
    }
    assert!(!allows(Bucket, "reports", "s3:PutObject", &format!("{target}/lists/a/1"), &json!("arn:aws:s3:::other")));
    assert!(["lists", "default"].iter().all(|key| allows(KmsKey, key, "kms:GenerateDataKey", "key", &source["arn"])));
    assert_eq!(grants_on(&s, Bucket, "reports"), ["AccessLogs", "AnalyticsWrite", "InventoryWrite"]);
    assert_eq!(grants_on(&s, KmsKey, "default"), ["AnalyticsEncrypt"]);

    patch_spec(&s, Bucket, "data", json!({"inventory": null}));
    wait_until("the inventory's grants go", || {
        grants_on(&s, Bucket, "reports") == ["AccessLogs", "AnalyticsWrite"]
            && grants_on(&s, KmsKey, "lists").is_empty()
    });
    assert_eq!(required(&s, "data"), BTreeMap::new());
    patch_spec(&s, Bucket, "data", json!({"logging": null}));
    wait_until("the grant for logs goes", || grants_on(&s, Bucket, "reports") == ["AnalyticsWrite"]);
}

#[test]
fn another_namespace_gives_grants_only_with_consent_and_its_key_only_for_a_bucket_that_consents_too() {
    let (platform, team) = platform_and_team();
    let vault = |uses| json!({"versioning": {"status": "Enabled"}, "sharedWith": team.may(uses)});
    platform.apply(Bucket, "vault", vault(&["Replication", "Reports"]));
    platform.apply(
        KmsKey,
        "central",
        json!({"sharedWith": team.may(&["Encryption"]), "policy": {"Statement": [only_manage()]}}),
    );
    let (name, key) = (platform.bucket_name("vault"), platform.reference("central"));
    let replicate = |to: Value| {
        let rules = json!([{"destination": merged(json!({"kmsKeyRef": key}), &to)}]);
        let replication = json!({"roleArn": role(&team, "copy"), "grantAccess": true, "rules": rules});
        let inventory = [inventory_to("a", json!({"bucketRef": platform.reference("vault")}))];
        team.data_bucket(json!({"encryption": {"kmsKeyRef": key}, "replication": replication, "inventory": inventory}));
    };

    replicate(json!({"bucket": name}));
    assert_eq!(grants_on(&platform, KmsKey, "central"), ["ReplicationDecrypt"]);
    assert_eq!(grants_on(&platform, Bucket, "vault"), ["InventoryWrite"]);
    assert!(required(&team, "data").contains_key(&text(&platform.ready(KmsKey, "central")["arn"])));
    replicate(json!({"bucketRef": platform.reference("vault")}));
    create_role(&team, "data", None);
    upload(&team, "data", json!({})).unwrap();

    // Being suspended keeps no grant, and nor does going back to the literal.
    patch_spec(&team, Bucket, "data", json!({"suspend": true}));
    team.reconciling(Bucket, "data", "Suspended");
    platform.apply(Bucket, "vault", vault(&["Reports"]));
    wait_until("the grant goes", || grants_on(&platform, Bucket, "vault") == ["InventoryWrite"]);
    platform.kube.kubectl(&["annotate", "kmskey/central", "checked=now"]);
    wait_until("the key's grant for it goes", || grants_on(&platform, KmsKey, "central") == ["ReplicationDecrypt"]);
    patch_spec(&team, Bucket, "data", json!({"suspend": null}));
    assert_says(&team.stalled(Bucket, "data", "NotAllowed"), "shared with this namespace");
    platform.apply(Bucket, "next", vault(&["Replication"]));
    replicate(json!({"bucketRef": platform.reference("next")}));
    assert_eq!(grants_on(&platform, KmsKey, "central"), ["ReplicationDecrypt", "ReplicationEncrypt"]);
    replicate(json!({"bucket": name}));
    wait_until("the next one goes", || grants_on(&platform, KmsKey, "central") == ["ReplicationDecrypt"]);
    patch_spec(&platform, KmsKey, "central", json!({"sharedWith": null}));
    wait_until("the key's grants go", || grants_on(&platform, KmsKey, "central").is_empty());
}

#[test]
fn a_destination_outside_the_trusted_accounts_gets_no_grant() {
    let s = Scenario::started();
    s.baseline("main", json!({"trustedAccounts": [], "onlyIn": {"accounts": [s.aws.account("delegate")]}}));
    s.apply_all(&example(&s));
    assert_says(&s.stalled(Bucket, "ledger", "NotAllowed"), "not among its trustedAccounts");
    s.ready(Bucket, "ledger-backup");
    s.wait_for_checks(2);
    assert!(!s.aws.writes_after(0).iter().any(|write| write.ends_with("Policy") || write.ends_with("Replication")));
}

#[test]
fn a_trail_says_what_its_role_needs_before_cloudtrail_accepts_it() {
    let s = Scenario::started();
    let (role, group) =
        (role(&s, "logs"), format!("arn:aws:logs:{REGION}:{}:log-group:trail", s.aws.account("delegate")));
    s.aws.weather(json!({"invalidPrincipals": [role]}));
    s.data_bucket(json!({}));
    let to_logs = json!({"cloudWatchLogsRoleArn": role, "cloudWatchLogsLogGroupArn": format!("{group}:*")});
    s.apply(OrgTrail, "trail", merged(json!({"s3BucketRef": {"name": "data"}}), &to_logs));
    s.held_up(OrgTrail, "trail", "Rejected");

    let required = s.status_of(OrgTrail, "trail")["requiredRolePolicy"].take();
    let only = |member: &str, side: Value| {
        [(String::new(), merged(Scenario::statements(&required[member])[""].clone(), &side))].into()
    };
    let (own, trust) = (only("policy", json!({"Principal": "*"})), only("trustPolicy", json!({"Resource": "*"})));
    assert_eq!(required["roleArn"], role);
    assert_eq!(decision(&trust, "cloudtrail.amazonaws.com", "sts:AssumeRole", &role, json!({})), "allowed");
    for action in ["logs:CreateLogStream", "logs:PutLogEvents"] {
        let stream = format!("{group}:log-stream:{}_1_CloudTrail_{REGION}", s.aws.organization);
        assert_eq!(decision(&own, &role, action, &stream, json!({})), "allowed");
        assert_eq!(decision(&own, &role, action, &stream.replace(":trail:", ":trail2:"), json!({})), "implicitDeny");
    }
    s.apply(OrgTrail, "trail", json!({"s3BucketRef": {"name": "data"}}));
    assert_eq!(s.ready(OrgTrail, "trail")["requiredRolePolicy"], Value::Null);
}
