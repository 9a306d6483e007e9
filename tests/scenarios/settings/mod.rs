//! Every setting goes through the same life. `rows/` has a table for each kind.

mod commands;
mod row;
mod rows;
pub mod stage;

use std::collections::BTreeSet;

use row::{Removed, Row};
use rows::rows_of;
use stage::{Stage, Subject, yaml};

use crate::support::*;

/// Fields that name the resource, are fixed at creation, or say how Settle treats it.
const NOT_SETTINGS: [&str; 26] = [
    "region",
    "accountRef",
    "deletionPolicy",
    "adopt",
    "observeOnly",
    "suspend",
    "interval",
    "exportTo",
    "sharedWith",
    "forceDestroy",
    "bucketName",
    "bucketNamePrefix",
    "keyId",
    "keySpec",
    "keyUsage",
    "multiRegion",
    "primaryKeyRef",
    "primaryKeyArn",
    "origin",
    "customKeyStoreId",
    "xksKeyId",
    "bypassPolicyLockoutSafetyCheck",
    "pendingWindowInDays",
    "trailName",
    "isOrganizationTrail",
    "grantAccess",
];

/// Members that need more than a row has, by the end of their path, each with the scenarios that cover it.
const ELSEWHERE: [(&str, &str); 4] = [
    ("Ref.namespace", "sharing.rs"),
    (".grantAccess", "disaster_recovery.rs"),
    ("ServicePrincipal", "key_grants.rs"),
    ("grantee.id", "acls.rs"),
];

#[test]
fn every_member_of_every_setting_is_in_a_row() {
    for kind in [Bucket, KmsKey, OrgTrail] {
        let mut schema = settle::api::crd::root_schema(kind)["properties"]["spec"].take();
        schema["properties"].as_object_mut().unwrap().retain(|field, _| !NOT_SETTINGS.contains(&field.as_str()));
        let specs: Vec<_> = rows_of(kind).flat_map(|row| row.values).map(|(spec, _)| yaml(spec)).collect();
        let mut unused = unused_members("spec", &schema, &specs);
        unused.retain(|path| ELSEWHERE.iter().all(|(end, _)| !path.ends_with(end)));
        assert_eq!(unused, BTreeSet::new(), "no row of {kind} has these");
    }
}

fn unused_members(path: &str, schema: &Value, values: &[Value]) -> BTreeSet<String> {
    if values.is_empty() {
        return [path.to_owned()].into();
    }
    if schema["type"] == "array" {
        return unused_members(path, &schema["items"], &values.iter().flat_map(list).collect::<Vec<_>>());
    }
    let members = schema["properties"].as_object().into_iter().flatten();
    members
        .flat_map(|(name, member)| {
            let used: Vec<_> = values.iter().map(|value| value[name].clone()).filter(|used| !used.is_null()).collect();
            unused_members(&format!("{path}.{name}"), member, &used)
        })
        .collect()
}

#[test]
fn each_bucket_setting_is_created_changed_repaired_emptied_and_removed() {
    live(Bucket);
}

#[test]
fn each_key_setting_is_created_changed_repaired_emptied_and_removed() {
    live(KmsKey);
}

#[test]
fn each_trail_setting_is_created_changed_repaired_emptied_and_removed() {
    live(OrgTrail);
}

fn live(kind: Kind) {
    let s = Scenario::new();
    s.aws.weather(json!({"pageSize": 2}));
    s.start(&["--resync", "3s"]);
    let stage = Stage::set(&s, kind);
    let subjects: Vec<_> = rows_of(kind).map(|row| stage.subject(row, row.name)).collect();
    let side_by_side = |step: &(dyn Fn(&Subject) + Sync)| {
        std::thread::scope(|scope| {
            for subject in &subjects {
                let thread = std::thread::Builder::new().name(subject.name.clone());
                thread.spawn_scoped(scope, move || step(subject)).unwrap();
            }
        });
    };
    let bare_row = Row { kind, name: "bare", ..row::ROW };
    let bare = stage.subject(&bare_row, "bare");
    bare.declare("{}");

    side_by_side(&|subject| subject.reach(subject.row.values[0]));
    s.assert_silent(1);

    side_by_side(&|subject| {
        let row = subject.row;
        subject.act_outside(row.others);
        row.values[1..].iter().for_each(|value| subject.reach(*value));
        equals_one_created_fresh(&stage, subject);
        drift_is_repaired(&s, subject);
    });
    comes_to_rest(&s);

    rows_of(kind).for_each(|row| bare.act_outside(row.others));
    side_by_side(&|subject| {
        let (row, last) = (subject.row, subject.row.last());
        if let Some(empty) = row.empty {
            subject.reach(empty);
            subject.reach(last);
        }
        match row.removed {
            Removed::Kept => subject.reach(("{}", last.1)),
            Removed::Reset(default) => {
                subject.reach(("{}", default));
                assert_eq!(subject.read(row), bare.read(row), "{}: removed, and never declared", row.name);
            }
        }
    });
    comes_to_rest(&s);
    for subject in subjects.iter().filter(|subject| matches!(subject.row.removed, Removed::Kept)) {
        subject.assert_shows(subject.row.last().1, "some checks after its removal");
    }
}

/// The grant for a place that logs no longer go to stays for a window, and taking it back is a write.
fn comes_to_rest(s: &Scenario) {
    let has_old_grant = |object: &Value| {
        let offers = list(&object["status"]["ledger"]["offers"]);
        offers.iter().any(|offer| offer["superseded"].as_object().is_some_and(|old| !old.is_empty()))
    };
    s.wait_for_checks(1);
    wait_until("old grants are withdrawn", || !s.kube.objects().iter().any(has_old_grant));
    s.wait_for_checks(1);
    s.assert_silent(1);
}

/// Every setting of the kind is compared, so that an edit which disturbs another one shows.
fn equals_one_created_fresh(stage: &Stage, edited: &Subject) {
    let row = edited.row;
    let fresh = stage.subject(row, &format!("{}-fresh", row.name));
    fresh.declare(row.last().0);
    fresh.act_outside(row.others);
    for other in rows_of(row.kind) {
        let created = fresh.read(other).to_string().replace(&fresh.name, &edited.name);
        assert_eq!(edited.read(other).to_string(), created, "{} of {}: edited, and fresh", other.name, row.name);
    }
}

fn drift_is_repaired(s: &Scenario, subject: &Subject) {
    let row = subject.row;
    subject.act_outside(&[row.drift]);
    wait_until(&format!("{} is repaired", row.name), || subject.read(row) == subject.fill(row.last().1));
    // The event proves that the call changed something, which a read could be too late to see.
    let setting =
        settle::kinds::reconciler(row.kind).setting_changed_by(row.drift.0).expect("EVENT_NAMES has the call");
    let is_warning = |event: &Value| {
        event["reason"] == "Drifted"
            && event["regarding"]["name"] == subject.name
            && text(&event["note"]).starts_with(&format!("{setting}:"))
    };
    wait_until(&format!("{} reports drift", row.name), || s.kube.events().iter().any(is_warning));
    s.ready(row.kind, &subject.name);
}
