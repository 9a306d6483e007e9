//! Settle touches only what it owns.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::*;

const OWNER: &str = "settle.dev/owner";
const KINDS: [Kind; 3] = [Bucket, KmsKey, OrgTrail];

/// A bucket, a key and a trail in AWS.
struct Estate {
    aws: World,
    bucket: String,
    key: String,
    trail: String,
}

impl Estate {
    /// Made by a person, with none of Settle's defaults: an open bucket, a disabled key, a stopped trail.
    fn unmanaged(s: &Scenario) -> Self {
        let (aws, bucket) = (s.aws.clone(), s.kube.namespace.clone());
        aws.create_bucket("delegate", REGION, &bucket);
        aws.s3("DeletePublicAccessBlock", json!({"Bucket": bucket}));
        let policy = json!({"Version": "2012-10-17", "Statement": [{
            "Sid": "Trail", "Effect": "Allow", "Principal": {"Service": "cloudtrail.amazonaws.com"}, "Action": "s3:*",
            "Resource": [format!("arn:aws:s3:::{bucket}"), format!("arn:aws:s3:::{bucket}/*")],
        }]});
        aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": policy.to_string()}));
        let key = text(&aws.kms("CreateKey", json!({}))["KeyMetadata"]["KeyId"]);
        aws.kms("DisableKey", json!({"KeyId": key}));
        let trail =
            aws.cloudtrail("CreateTrail", json!({"Name": "main", "S3BucketName": bucket, "IsOrganizationTrail": true}));
        let estate = Self { aws, bucket, key, trail: text(&trail["TrailARN"]) };
        KINDS.into_iter().for_each(|kind| estate.tag(kind, "team", Some("theirs")));
        estate
    }

    /// Made by three objects named "main".
    fn managed(s: &Scenario, extra: Value) -> Self {
        apply_main(s, extra);
        let [bucket, key, trail] = KINDS.map(|kind| s.ready(kind, "main"));
        s.wait_for_checks(1);
        Self {
            aws: s.aws.clone(),
            bucket: text(&bucket["bucketName"]),
            key: text(&key["keyId"]),
            trail: text(&trail["arn"]),
        }
    }

    /// Applies three objects that name these resources.
    fn claim(&self, s: &Scenario, name: &str, extra: Value) {
        s.apply(Bucket, name, merged(json!({"bucketName": self.bucket}), &extra));
        s.apply(KmsKey, name, merged(json!({"keyId": self.key}), &extra));
        s.apply(OrgTrail, name, merged(json!({"trailName": "main", "s3BucketName": self.bucket}), &extra));
    }

    fn tags(&self, kind: Kind) -> BTreeMap<String, String> {
        let (tags, key, value) = match kind {
            Bucket => {
                let read =
                    self.aws.try_call("delegate", REGION, "s3", "GetBucketTagging", json!({"Bucket": self.bucket}));
                (read.unwrap_or_default()["TagSet"].take(), "Key", "Value")
            }
            KmsKey => {
                (self.aws.kms("ListResourceTags", json!({"KeyId": self.key}))["Tags"].take(), "TagKey", "TagValue")
            }
            _ => {
                let read = self.aws.cloudtrail("ListTags", json!({"ResourceIdList": [self.trail]}));
                (read["ResourceTagList"][0]["TagsList"].clone(), "Key", "Value")
            }
        };
        list(&tags).iter().map(|tag| (text(&tag[key]), text(&tag[value]))).collect()
    }

    /// Sets or removes one tag.
    fn tag(&self, kind: Kind, key: &str, value: Option<&str>) {
        let (aws, id, arn) = (&self.aws, &self.key, &self.trail);
        match (kind, value) {
            (Bucket, _) => {
                let mut tags = self.tags(Bucket);
                tags.remove(key);
                tags.extend(value.map(|value| (key.to_owned(), value.to_owned())));
                let set: Vec<_> = tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
                match set.is_empty() {
                    true => aws.s3("DeleteBucketTagging", json!({"Bucket": self.bucket})),
                    false => aws.s3("PutBucketTagging", json!({"Bucket": self.bucket, "Tagging": {"TagSet": set}})),
                }
            }
            (KmsKey, Some(_)) => {
                aws.kms("TagResource", json!({"KeyId": id, "Tags": [{"TagKey": key, "TagValue": value}]}))
            }
            (KmsKey, None) => aws.kms("UntagResource", json!({"KeyId": id, "TagKeys": [key]})),
            (_, Some(_)) => {
                aws.cloudtrail("AddTags", json!({"ResourceId": arn, "TagsList": [{"Key": key, "Value": value}]}))
            }
            (_, None) => aws.cloudtrail("RemoveTags", json!({"ResourceId": arn, "TagsList": [{"Key": key}]})),
        };
    }

    /// Does what the command in a NotOwned message does.
    fn run_handover(&self, message: &str) {
        let command = message.split_once("run: ").unwrap().1;
        let words: Vec<_> = command.split(' ').map(|word| word.trim_matches('\'')).collect();
        let tags: Value = serde_json::from_str(words[words.len() - 1]).unwrap();
        match words[..words.len() - 1] {
            ["aws", "kms", "tag-resource", "--region", REGION, "--key-id", id, "--tags"] => {
                self.aws.kms("TagResource", json!({"KeyId": id, "Tags": tags}));
            }
            ["aws", "cloudtrail", "add-tags", "--region", REGION, "--resource-id", arn, "--tags-list"] => {
                self.aws.cloudtrail("AddTags", json!({"ResourceId": arn, "TagsList": tags}));
            }
            // The control API has no client for S3 Control.
            [
                "aws",
                "s3control",
                "tag-resource",
                "--region",
                REGION,
                "--account-id",
                id,
                "--resource-arn",
                arn,
                "--tags",
            ] => {
                assert_eq!([id, arn], [self.aws.account("delegate"), format!("arn:aws:s3:::{}", self.bucket)]);
                self.tag(Bucket, &text(&tags[0]["Key"]), tags[0]["Value"].as_str());
            }
            _ => panic!("{command}"),
        }
    }

    fn aliases(&self) -> Vec<String> {
        let aliases = list(&self.aws.kms("ListAliases", json!({"KeyId": self.key}))["Aliases"]);
        aliases.iter().map(|alias| text(&alias["AliasName"])).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Turns off what `apply_main` turns on.
    fn weaken(&self) {
        self.aws.s3(
            "PutBucketVersioning",
            json!({"Bucket": self.bucket, "VersioningConfiguration": {"Status": "Suspended"}}),
        );
        self.aws.kms("DisableKeyRotation", json!({"KeyId": self.key}));
        self.aws.cloudtrail("StopLogging", json!({"Name": self.trail}));
    }

    fn protections(&self) -> [bool; 3] {
        [
            self.aws.s3("GetBucketVersioning", json!({"Bucket": self.bucket}))["Status"] == "Enabled",
            self.aws.kms("GetKeyRotationStatus", json!({"KeyId": self.key}))["KeyRotationEnabled"] == true,
            self.aws.cloudtrail("GetTrailStatus", json!({"Name": self.trail}))["IsLogging"] == true,
        ]
    }

    fn assert_owned_by(&self, owner: &str) {
        assert_eq!(KINDS.map(|kind| self.tags(kind)[OWNER].clone()), [owner; 3]);
    }
}

fn merged(mut spec: Value, extra: &Value) -> Value {
    spec.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    spec
}

fn apply_main(s: &Scenario, extra: Value) {
    s.apply(Bucket, "main", merged(json!({"versioning": {"status": "Enabled"}}), &extra));
    s.apply(KmsKey, "main", merged(json!({"enableKeyRotation": true, "aliases": ["main"]}), &extra));
    s.apply(OrgTrail, "main", merged(json!({"s3BucketRef": {"name": "main"}, "kmsKeyRef": {"name": "main"}}), &extra));
}

fn delete(s: &Scenario, name: &str) {
    KINDS.into_iter().for_each(|kind| s.kube.delete(kind, name));
    KINDS.into_iter().for_each(|kind| s.gone(kind, name));
}

/// Waits for a Drifted warning that says all these things.
#[track_caller]
fn warned_of_drift(s: &Scenario, kind: Kind, says: &[&str]) {
    eventually(|| {
        let is_it = |event: &Value| {
            event["type"] == "Warning" && event["reason"] == "Drifted" && kind_of(&event["regarding"]) == kind
        };
        let notes: Vec<_> = s.kube.events().into_iter().filter(is_it).map(|event| text(&event["note"])).collect();
        let is_said = notes.iter().any(|note| says.iter().all(|part| note.contains(part)));
        is_said.then_some(()).ok_or(format!("no warning about {kind} says {says:?}: {notes:#?}"))
    });
}

#[test]
fn an_untagged_resource_is_not_owned_publishes_no_arn_and_is_never_deleted() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let (estate, before) = (Estate::unmanaged(&s), s.aws.state());
    s.apply(Bucket, "mine", json!({"bucketName": estate.bucket, "deletionPolicy": "Delete", "forceDestroy": true}));
    s.apply(OrgTrail, "mine", json!({"trailName": "main", "s3BucketName": estate.bucket, "deletionPolicy": "Delete"}));
    // Without adopt, a key is only ever found by Settle's alias.
    s.aws.kms(
        "CreateAlias",
        json!({"AliasName": format!("alias/settle/{}", s.owner("mine")), "TargetKeyId": estate.key}),
    );
    s.apply(KmsKey, "mine", json!({"deletionPolicy": "Delete", "forceDestroy": true}));
    for kind in KINDS {
        assert!(s.stalled(kind, "mine", "NotOwned").contains("Set adopt: true"));
        assert!(s.kube.statuses(kind, "mine").iter().all(|status| status["arn"].is_null()));
    }
    delete(&s, "mine");
    let after = s.aws.state();
    assert_eq!((&after["buckets"], &after["trails"]), (&before["buckets"], &before["trails"]));
    assert_eq!((&after["keys"][0]["state"], s.aws.writes_after(0)), (&json!("Disabled"), vec![]));
}

#[test]
fn adoption_must_be_allowed_and_writes_only_the_owner_tag_and_the_keys_alias() {
    let s = Scenario::started();
    let estate = Estate::unmanaged(&s);
    estate.claim(&s, "mine", json!({"adopt": true}));
    for kind in KINDS {
        assert!(s.stalled(kind, "mine", "NotAllowed").contains("--allow-adoption"));
        assert_eq!(s.kube.get(kind, "mine").unwrap()["status"]["arn"], Value::Null);
    }
    assert_eq!(s.aws.writes_after(0), [""; 0]);

    s.start(&["--allow-adoption"]);
    for kind in KINDS {
        s.ready(kind, "mine");
        assert_eq!(estate.tags(kind), [(OWNER.into(), s.owner("mine")), ("team".into(), "theirs".into())].into());
    }
    s.wait_for_checks(2);
    let mut writes = s.aws.writes_after(0);
    writes.sort();
    assert_eq!(writes, ["AddTags", "CreateAlias", "PutBucketTagging", "TagResource"]);
    assert_eq!(estate.aliases(), [format!("alias/settle/{}", s.owner("mine"))]);
    let state = s.aws.state();
    assert_eq!((&state["keys"][0]["state"], &state["trails"][0]["isLogging"]), (&json!("Disabled"), &json!(false)));
}

#[test]
fn adopt_and_observe_only_never_create() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let key = "1234abcd-12ab-34cd-56ef-1234567890ab".into();
    let missing = Estate { aws: s.aws.clone(), bucket: s.kube.namespace.clone(), key, trail: String::new() };
    for (name, extra) in [("adopter", json!({"adopt": true})), ("observer", json!({"observeOnly": true}))] {
        missing.claim(&s, name, extra);
        KINDS.into_iter().for_each(|kind| drop(s.reconciling(kind, name, "WaitingForResource")));
    }
    assert_eq!(s.aws.writes_after(0), [""; 0]);
}

#[test]
fn observe_only_reports_differences_can_be_referred_to_and_never_writes_or_deletes() {
    let s = Scenario::started();
    let estate = Estate::unmanaged(&s);
    estate.claim(&s, "seen", json!({"observeOnly": true, "deletionPolicy": "Delete", "tags": {"team": "ours"}}));
    for kind in KINDS {
        let message = s.stalled(kind, "seen", "Drifted");
        assert!(message.contains("theirs") && message.contains("ours"), "{message}");
        estate.tag(kind, "team", Some("ours"));
        s.ready(kind, "seen");
    }
    assert_eq!(s.aws.writes_after(0), [""; 0]);

    s.aws.kms("EnableKey", json!({"KeyId": estate.key}));
    s.apply(Bucket, "user", json!({"encryption": {"kmsKeyRef": {"name": "seen"}}}));
    s.apply(OrgTrail, "user", json!({"s3BucketRef": {"name": "seen"}}));
    let user = s.bucket_name("user");
    assert!(s.aws.s3("GetBucketEncryption", json!({"Bucket": user})).to_string().contains(&estate.key));
    let trail = s.ready(OrgTrail, "user");
    assert_eq!(s.aws.cloudtrail("GetTrail", json!({"Name": trail["arn"]}))["Trail"]["S3BucketName"], estate.bucket);
    assert!(trail["requiredStatements"].to_string().contains("s3:PutObject"));

    let before = s.aws.state();
    delete(&s, "seen");
    assert_eq!(s.aws.state(), before);
    let observed = [&estate.bucket, &estate.key, &estate.trail];
    assert!(!s.aws.calls_after(0).iter().any(|call| call.write && observed.contains(&&call.resource)));
}

#[test]
fn suspend_stops_every_call_until_it_is_unset() {
    let s = Scenario::started();
    let estate = Estate::managed(&s, json!({}));
    apply_main(&s, json!({"suspend": true, "tags": {"new": "tag"}}));
    KINDS.into_iter().for_each(|kind| drop(s.reconciling(kind, "main", "Suspended")));
    let mark = s.aws.mark();
    estate.weaken();
    // Another object's drift checks show that time has passed.
    s.apply(Bucket, "clock", json!({}));
    let clock = s.bucket_name("clock");
    wait_until("drift checks", || {
        s.aws.calls_after(mark).iter().filter(|call| call.operation == "GetBucketTagging").count() > 6
    });
    assert!(s.aws.calls_after(mark).iter().all(|call| call.resource == clock));

    apply_main(&s, json!({"tags": {"new": "tag"}}));
    wait_until("the repair", || estate.protections() == [true; 3]);
    wait_until("the tag", || KINDS.into_iter().all(|kind| estate.tags(kind).contains_key("new")));
}

#[test]
fn the_suspend_tag_stops_repairs_and_deletion_until_it_is_removed() {
    let s = Scenario::started();
    let estate = Estate::managed(&s, json!({"deletionPolicy": "Delete"}));
    for kind in KINDS {
        estate.tag(kind, "settle.dev/suspend", Some("incident"));
        assert!(s.reconciling(kind, "main", "Suspended").contains("Remove the tag"));
    }
    let mark = s.aws.mark();
    estate.weaken();
    s.wait_for_checks(2);
    for kind in KINDS {
        s.kube.delete(kind, "main");
        wait_until("a held deletion", || s.reconciling(kind, "main", "Suspended").contains("Retain"));
    }
    assert_eq!((estate.protections(), s.aws.writes_after(mark)), ([false; 3], vec![]));

    KINDS.into_iter().for_each(|kind| estate.tag(kind, "settle.dev/suspend", None));
    KINDS.into_iter().for_each(|kind| s.gone(kind, "main"));
    let state = s.aws.state();
    assert_eq!((&state["buckets"], &state["trails"], s.aws.live_keys()), (&json!([]), &json!([]), vec![]));
}

#[test]
fn the_command_in_the_message_hands_a_resource_over() {
    let s = Scenario::started();
    let estate = Estate::managed(&s, json!({"deletionPolicy": "Delete"}));
    estate.claim(&s, "heir", json!({"adopt": true}));
    for kind in [OrgTrail, Bucket, KmsKey] {
        let message = s.stalled(kind, "heir", "NotOwned");
        assert!(message.contains(&s.owner("main")), "{message}");
        estate.run_handover(&message);
        s.ready(kind, "heir");
        assert!(s.stalled(kind, "main", "NotOwned").contains(&s.owner("heir")));
    }
    let mark = s.aws.mark();
    delete(&s, "main");
    s.wait_for_checks(2);
    estate.assert_owned_by(&s.owner("heir"));
    assert_eq!(estate.aliases(), ["alias/main".to_owned(), format!("alias/settle/{}", s.owner("heir"))]);
    assert_eq!((estate.protections(), s.aws.writes_after(mark)), ([true; 3], vec![]));
    assert_eq!(s.aws.cloudtrail("GetTrailStatus", json!({"Name": estate.trail}))["LatestDeliveryError"], Value::Null);
}

#[test]
fn adopt_takes_over_after_a_rename_but_not_while_the_old_object_exists() {
    let s = Scenario::new();
    s.start(&["--allow-adoption"]);
    let estate = Estate::managed(&s, json!({}));
    estate.claim(&s, "renamed", json!({"adopt": true}));
    KINDS.into_iter().for_each(|kind| drop(s.stalled(kind, "renamed", "NotOwned")));
    estate.assert_owned_by(&s.owner("main"));

    delete(&s, "main");
    KINDS.into_iter().for_each(|kind| drop(s.ready(kind, "renamed")));
    estate.assert_owned_by(&s.owner("renamed"));
    assert_eq!(estate.aliases(), ["alias/main".to_owned(), format!("alias/settle/{}", s.owner("renamed"))]);
    assert_eq!(["CreateBucket", "CreateKey", "CreateTrail"].map(|operation| s.aws.applied(operation)), [1; 3]);
    s.aws.assert_delivers("delegate", REGION, &estate.trail);
}

#[test]
fn a_removed_owner_tag_or_alias_is_drift() {
    let s = Scenario::started();
    let (estate, alias) = (Estate::managed(&s, json!({})), format!("alias/settle/{}", s.owner("main")));
    KINDS.into_iter().for_each(|kind| estate.tag(kind, OWNER, None));
    s.aws.kms("DeleteAlias", json!({"AliasName": alias}));
    KINDS.into_iter().for_each(|kind| warned_of_drift(&s, kind, &[OWNER]));
    warned_of_drift(&s, KmsKey, &[&alias]);
    wait_until("the repair", || {
        estate.aliases().contains(&alias) && KINDS.into_iter().all(|kind| estate.tags(kind).contains_key(OWNER))
    });
    estate.assert_owned_by(&s.owner("main"));
    assert_eq!(s.aws.applied("CreateKey"), 1);
}

#[test]
fn drift_is_repaired_at_the_objects_interval_with_a_warning_that_says_what_had_changed() {
    let s = Scenario::new();
    s.start(&["--resync", "1h"]);
    let estate = Estate::managed(&s, json!({"interval": "2s"}));
    s.wait_for_checks(4);
    estate.weaken();
    // The check that finds it repairs it, so it is done by the time of the next.
    s.wait_for_checks(3);
    assert_eq!(estate.protections(), [true; 3]);
    warned_of_drift(&s, Bucket, &["versioning", "Suspended", "Enabled"]);
    warned_of_drift(&s, KmsKey, &["otation", "false"]);
    warned_of_drift(&s, OrgTrail, &["ogging", "false"]);
}

#[test]
fn an_alias_on_someone_elses_key_is_reported_not_moved() {
    let s = Scenario::started();
    let estate = Estate::unmanaged(&s);
    s.aws.kms("CreateAlias", json!({"AliasName": "alias/shared", "TargetKeyId": estate.key}));
    s.apply(KmsKey, "mine", json!({"aliases": ["shared"]}));
    assert!(s.stalled(KmsKey, "mine", "NameTaken").contains(&estate.key));
    assert_eq!(estate.aliases(), ["alias/shared"]);

    s.aws.kms("DeleteAlias", json!({"AliasName": "alias/shared"}));
    let id = s.ready(KmsKey, "mine")["keyId"].clone();
    assert_eq!(s.aws.kms("DescribeKey", json!({"KeyId": "alias/shared"}))["KeyMetadata"]["KeyId"], id);
}

#[test]
fn changed_credentials_give_not_allowed_and_no_second_resource() {
    let s = Scenario::started();
    Estate::managed(&s, json!({}));
    let (before, mark) = (s.aws.state(), s.aws.mark());
    s.start_as("management", &[]);
    for kind in KINDS {
        let message = s.stalled(kind, "main", "NotAllowed");
        assert!(["delegate", "management"].iter().all(|name| message.contains(&s.aws.account(name))), "{message}");
    }
    s.start(&[]);
    KINDS.into_iter().for_each(|kind| drop(s.ready(kind, "main")));
    assert_eq!((s.aws.state(), s.aws.writes_after(mark)), (before, vec![]));
}

#[test]
fn every_s3_call_on_a_bucket_names_its_expected_owner() {
    let (s, mut objects) = (Scenario::started(), manifests(AUDIT_TRAIL));
    for object in &mut objects {
        object["spec"]["deletionPolicy"] = json!("Delete");
        if kind_of(object) == Bucket {
            object["spec"]["forceDestroy"] = json!(true);
        }
    }
    s.apply_all(&objects);
    s.all_ready(&objects);
    let bucket = s.bucket_name("audit-logs");
    s.aws.s3("PutObject", json!({"Bucket": bucket, "Key": "log", "Body": "text"}));
    s.aws.s3("CreateMultipartUpload", json!({"Bucket": bucket, "Key": "part"}));
    s.kube.kubectl(&["delete", "--wait=false", "-f", "examples/audit-trail.yaml"]);
    wait_until("the deletion", || s.kube.objects().is_empty());

    let calls = s.aws.calls_after(0).into_iter().filter(|call| call.service == "s3");
    let (guarded, bare): (Vec<_>, Vec<_>) =
        calls.partition(|call| call.params["expectedBucketOwner"] == s.aws.account("delegate"));
    let bare: BTreeSet<_> = bare.iter().map(|call| call.operation.as_str()).collect();
    assert_eq!(bare, ["CreateBucket", "HeadBucket"].into());
    for operation in ["PutBucketPolicy", "DeleteObjects", "AbortMultipartUpload", "DeleteBucket"] {
        assert!(guarded.iter().any(|call| call.operation == operation), "{operation}");
    }
}

/// `other` has the same AWS account and may adopt, and tries every field that names a resource.
fn assert_out_of_reach(s: &Scenario, other: &Scenario) {
    let estate = Estate::managed(s, json!({}));
    let (bucket, key) = (&estate.bucket, s.ready(KmsKey, "main")["arn"].clone());
    let snapshot = || {
        let policies = (s.bucket_policy(bucket), s.key_policy(&estate.key));
        (KINDS.map(|kind| estate.tags(kind)), policies, estate.aliases(), estate.protections())
    };
    let (before, mark) = (snapshot(), s.aws.mark());

    let destructive = json!({"deletionPolicy": "Delete", "tags": {"taken": "yes"}});
    let forceful = merged(json!({"forceDestroy": true}), &destructive);
    let statement =
        json!({"Sid": "In", "Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "$(bucketArn)/*"});
    for (name, terms, reason) in [
        ("plain", json!({}), "NotOwned"),
        ("main", json!({"adopt": true}), "NotOwned"),
        ("adopter", json!({"adopt": true}), "NotOwned"),
        ("observer", json!({"observeOnly": true}), "Drifted"),
    ] {
        let trail = json!({"trailName": "main", "s3BucketName": bucket, "isLogging": false});
        let mut specs = vec![
            (Bucket, merged(json!({"bucketName": bucket, "versioning": {"status": "Suspended"}}), &forceful)),
            (OrgTrail, merged(trail, &destructive)),
        ];
        if name != "plain" {
            let id = if name == "adopter" { key.clone() } else { json!(estate.key) };
            specs.push((KmsKey, merged(json!({"keyId": id, "enabled": false, "aliases": ["taken"]}), &forceful)));
        }
        specs.iter().for_each(|(kind, spec)| other.apply(*kind, name, merged(spec.clone(), &terms)));
        let policy = json!({"bucketRef": {"name": name}, "exclusive": true, "policy": {"Statement": [statement]}});
        other.apply(BucketPolicy, name, policy);
        specs.iter().for_each(|(kind, _)| drop(other.stalled(*kind, name, reason)));
    }
    other.stalled(BucketPolicy, "observer", "Drifted");
    other.reconciling(BucketPolicy, "adopter", "WaitingForReference");

    for (name, spec) in [
        ("via-observer", json!({"s3BucketRef": {"name": "observer"}, "kmsKeyRef": {"name": "observer"}})),
        ("via-adopter", json!({"s3BucketRef": {"name": "adopter"}, "kmsKeyRef": {"name": "adopter"}})),
        ("via-literals", json!({"s3BucketName": bucket, "kmsKeyId": key})),
    ] {
        other.apply(OrgTrail, name, merged(spec, &destructive));
    }
    other.apply(KmsKey, "aliased", merged(json!({"aliases": ["main"]}), &forceful));
    let own_alias = json!({"aliases": [format!("alias/settle/{}", s.owner("main"))]});
    assert!(other.kube.apply(&manifest(KmsKey, "refused", own_alias)).is_err());
    assert!(other.kube.apply(&manifest(Bucket, "refused", json!({"tags": {OWNER: s.owner("main")}}))).is_err());
    other.stalled(KmsKey, "aliased", "NameTaken");
    other.reconciling(OrgTrail, "via-adopter", "WaitingForReference");
    other.stalled(OrgTrail, "via-observer", "Rejected");
    other.stalled(OrgTrail, "via-literals", "Rejected");

    // What was only observed stays out of reach when the object asks for more.
    estate.claim(other, "observer", merged(json!({"adopt": true}), &destructive));
    KINDS.into_iter().for_each(|kind| drop(other.stalled(kind, "observer", "NotOwned")));

    other.kube.kubectl(&["delete", "--wait=false", "--all", "s3bucket,s3policy,kmskey,orgtrail"]);
    eventually(|| other.kube.objects().pop().map_or(Ok(()), |object| Err(format!("still there: {object:#}"))));
    s.wait_for_checks(1);
    assert_eq!(snapshot(), before);
    let theirs = [bucket, &estate.key, &estate.trail];
    let writes = s.aws.calls_after(mark).into_iter().filter(|call| call.write);
    let trespasses: Vec<_> = writes.filter(|call| theirs.iter().any(|id| call.resource.contains(*id))).collect();
    assert!(trespasses.is_empty(), "{trespasses:#?}");
    assert_eq!((s.aws.live_keys().len(), list(&s.aws.state()["trails"]).len()), (1, 1));
}

#[test]
fn another_namespace_cannot_write_to_grant_on_or_delete_a_resource() {
    let s = Scenario::new();
    let other = Scenario::with(s.aws.clone(), Cluster::shared());
    s.start(&["--allow-adoption", "--namespace", &s.kube.namespace, "--namespace", &other.kube.namespace]);
    assert_out_of_reach(&s, &other);
}

#[test]
fn another_cluster_cannot_either_though_its_namespace_and_names_are_the_same() {
    let s = Scenario::started();
    let other = Scenario::with(s.aws.clone(), Cluster::private(&s.kube.namespace, true));
    other.start(&["--allow-adoption", "--cluster-name", "other"]);
    assert_out_of_reach(&s, &other);
}
