//! The grants for replicas and reports, and whether other statements cover them.

use serde_json::{Value, json};

use crate::{
    api::{
        Purpose::{Encryption, Replication, Reports},
        ledger::Statements,
    },
    policy::{
        coverage, grants,
        replication::{Role, Writes, destination_of},
        statement::normalize,
    },
};

const ACCOUNT: &str = "111122223333";
const ROLE: &str = "arn:aws:iam::111122223333:role/service/copier";
const SOURCE: &str = "arn:aws:s3:::from";
const BUCKET: &str = "arn:aws:s3:::to";

fn role() -> Role<'static> {
    Role::parse(ROLE, SOURCE).unwrap()
}

fn only(statements: Statements) -> Value {
    assert_eq!(statements.len(), 1);
    statements.into_values().next().unwrap()
}

/// A rebuilt cluster knows the grants by their Sids and shapes, so neither may change.
#[test]
fn each_grant_has_its_sid_and_a_wider_one_is_no_grant() {
    let all = [
        role().on_destination(BUCKET, Writes::default()),
        role().on_destination(BUCKET, Writes { delete_markers: true, changes_owner: true }),
        role().on_source_key("eu-west-1"),
        role().on_replica_key("eu-central-1", BUCKET),
        grants::reports_on_bucket(grants::INVENTORY, SOURCE, ACCOUNT, BUCKET, "a*"),
        grants::reports_on_key(grants::ANALYTICS, SOURCE, ACCOUNT),
    ]
    .map(only);
    let sids = [
        "SettleGrantReplicationWrite59a970e3cbc3085e",
        "SettleGrantReplicationWrite59a970e3cbc3085e",
        "SettleGrantReplicationDecrypt943c50c3625751db",
        "SettleGrantReplicationEncrypt59a970e3cbc3085e",
        "SettleGrantInventoryWritecfa1500a0a5c1924",
        "SettleGrantAnalyticsEncrypte3b8437e5d69d4c1",
    ];
    assert_eq!(all.each_ref().map(|grant| grant["Sid"].as_str().unwrap()), sids);

    // Consent is checked by what a grant's Sid says that it is for.
    let purposes = [Replication, Replication, Encryption, Encryption, Reports, Encryption].map(Some);
    assert_eq!(sids.map(grants::purpose), purposes);
    assert_eq!(all.each_ref().map(destination_of), [None, None, None, Some(BUCKET), None, None]);

    for grant in all {
        assert!(grants::is_grant(&grant), "{grant}");
        let anybody = json!({"StringLike": {"aws:PrincipalArn": "*"}});
        for (member, wider) in [("Principal", json!("*")), ("Action", json!("*")), ("Condition", anybody)] {
            let mut forged = grant.clone();
            forged[member] = wider;
            assert!(!grants::is_grant(&forged), "{forged}");
        }
    }
}

#[test]
fn a_role_is_exactly_one_role() {
    for resource in ["root", "user/a", "role/*", "role/a?", "role/${aws:username}"] {
        assert!(Role::parse(&format!("arn:aws:iam::{ACCOUNT}:{resource}"), SOURCE).is_none(), "{resource}");
    }
    assert!(Role::parse("arn:aws:iam::*:role/a", SOURCE).is_none());
}

#[test]
fn a_statement_covers_or_denies_a_grant_only_if_it_certainly_applies() {
    let grant = only(role().on_destination(BUCKET, Writes::default()));
    let plain = json!({"Principal": {"AWS": ROLE}, "Action": "s3:Replicate*", "Resource": format!("{BUCKET}/*")});
    // The change to the plain statement, whether it covers the grant as an Allow, and whether it stops it as a Deny.
    for (change, covers, denies) in [
        (json!({}), true, true),
        (json!({"Principal": {"AWS": ACCOUNT}}), true, true),
        (json!({"Action": "s3:ReplicateObject"}), false, true),
        (json!({"Principal": {"AWS": format!("arn:aws:iam::{ACCOUNT}:role/other")}}), false, false),
        (json!({"Resource": format!("{BUCKET}/part/*")}), false, false),
        (json!({"Condition": {"Bool": {"aws:SecureTransport": "false"}}}), false, false),
        (json!({"Condition": {"StringEquals": {"aws:SourceVpc": "vpc-1"}}}), false, false),
    ] {
        let (sid, with) = ("S".to_owned(), |effect: &str| {
            let mut statement = plain.clone();
            statement.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
            statement["Effect"] = json!(effect);
            normalize(&statement).unwrap()
        });
        assert_eq!(coverage::is_covered(&grant, BUCKET, &[(&sid, &with("Allow"))]), covers, "{change}");
        assert_eq!(coverage::denial(&grant, BUCKET, &[(&sid, &with("Deny"))]).is_some(), denies, "{change}");
    }
}
