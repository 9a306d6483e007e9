//! What statements do to Settle and to the delivery of logs, and what AWS does to their principals.

use serde_json::{Value, json};

use crate::policy::{
    delivery,
    evaluate::Answer::*,
    grants,
    lockout::{Caller, locks_out},
    principals::may_be_respelling,
    statement::{is_public, normalize},
};

const BUCKET: &str = "arn:aws:s3:::b";
const TRAIL: &str = "arn:aws:cloudtrail:eu-west-1:111122223333:trail/audit";

fn role(name: &str) -> String {
    format!("arn:aws:iam::111122223333:role/{name}")
}

/// A Deny of everything to everybody, but for these members.
fn deny(members: Value) -> Value {
    let mut statement =
        json!({"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": [BUCKET, format!("{BUCKET}/*")]});
    for (name, value) in members.as_object().unwrap() {
        statement.as_object_mut().unwrap().remove(name.trim_start_matches("Not"));
        statement[name] = value.clone();
    }
    normalize(&statement).unwrap()
}

fn when(operator: &str, key: &str, value: impl Into<Value>) -> Value {
    json!({"Condition": {operator: {key: value.into()}}})
}

#[test]
fn a_lockout_is_certain_only_where_nothing_unknown_could_spare_settle() {
    let unless_arn = |arn: String| when("ArnNotLike", "aws:PrincipalArn", arn);
    for (members, answer) in [
        (json!({}), Yes),
        (json!({"Action": "s3:PutBucketPolicy"}), Yes),
        (json!({"NotAction": "s3:*Object"}), Yes),
        (json!({"Principal": {"AWS": "111122223333"}}), Yes),
        (json!({"Principal": {"AWS": role("platform/settle")}}), Yes),
        (json!({"NotPrincipal": {"AWS": role("admin")}}), Yes),
        (unless_arn(role("admin*")), Yes),
        (when("StringNotEquals", "aws:PrincipalOrgID", "o-other"), Yes),
        (when("StringNotEquals", "aws:SourceArn", "arn:aws:cloudfront::1:distribution/E"), Yes),
        (when("NotIpAddress", "aws:SourceIp", "203.0.113.0/24"), Maybe),
        (when("StringNotEquals", "aws:SourceVpce", "vpce-1"), Maybe),
        (json!({"NotPrincipal": {"AWS": role("settle")}}), Maybe),
        (unless_arn(role("platform/*")), Maybe),
        (json!({"Effect": "Allow"}), No),
        (json!({"Action": ["s3:DeleteBucket", "s3:DeleteBucketPolicy"]}), No),
        (json!({"Resource": format!("{BUCKET}/*")}), No),
        (json!({"Principal": {"AWS": ["444455556666", role("app")]}}), No),
        (unless_arn(role("settle")), No),
        (unless_arn(role("platform/settle")), No),
        (unless_arn("arn:aws:iam::*:role/set*".into()), No),
        (when("Bool", "aws:SecureTransport", false), No),
        (when("NumericLessThan", "s3:TlsVersion", 1.2), No),
        (when("StringNotEquals", "aws:PrincipalOrgID", "o-own"), No),
    ] {
        let arn = Some("arn:aws:sts::111122223333:assumed-role/settle/session");
        let caller = Caller { account: "111122223333", arn, organization: Some("o-own") };
        assert_eq!(locks_out(&deny(members.clone()), BUCKET, caller), answer, "{members}");
    }
}

#[test]
fn a_deny_is_an_obstacle_only_to_the_deliveries_that_it_covers() {
    let mut granted = grants::trail_on_bucket(TRAIL, BUCKET, "trail", Some("o-own"));
    granted.extend(grants::logging_on_bucket("arn:aws:s3:::source", "111122223333", BUCKET, "access/"));
    let mut exempting = when("StringNotEquals", "aws:PrincipalOrgID", "o-own");
    exempting["Condition"]["BoolIfExists"] = json!({"aws:PrincipalIsAWSService": false});
    for (members, expected) in [
        (when("StringNotEquals", "aws:PrincipalOrgID", "o-own"), [Yes, Yes]),
        (when("NotIpAddress", "aws:SourceIp", "203.0.113.0/24"), [Yes, Yes]),
        (json!({"Resource": format!("{BUCKET}/trail/*")}), [Yes, No]),
        (json!({"Resource": format!("{BUCKET}/access/*")}), [No, Yes]),
        (when("StringNotEquals", "aws:SourceArn", TRAIL), [No, Yes]),
        (when("StringNotEquals", "s3:x-amz-server-side-encryption", "aws:kms"), [Maybe, Maybe]),
        (when("Bool", "aws:SecureTransport", false), [No, No]),
        (json!({"Action": "s3:Delete*"}), [No, No]),
        (json!({"Principal": {"AWS": "111122223333"}}), [No, No]),
        (exempting, [No, No]),
    ] {
        let mut policy = granted.clone();
        policy.insert("Deny".into(), deny(members.clone()));
        let obstacles = delivery::obstacles(&policy, BUCKET);
        let answer = |arn| {
            obstacles.iter().find(|found| found.concerns(arn)).map_or(No, |found| Maybe.max(found.is_certain.into()))
        };
        assert_eq!([TRAIL, "arn:aws:s3:::source"].map(answer), expected, "{members}");
        assert_eq!(answer("arn:aws:s3:::another"), No, "{members}");
    }
}

#[test]
fn only_what_aws_may_do_to_a_principal_is_a_respelling() {
    let identity = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1";
    for (written, read, expected) in [
        (json!({"AWS": role("a")}), json!({"AWS": "AROAX"}), true),
        (json!({"AWS": [role("a"), role("b")]}), json!({"AWS": ["AROAX", role("b")]}), true),
        (json!({"AWS": role("app")}), json!({"AWS": role("team/App")}), true),
        (json!({"CanonicalUser": "ab"}), json!({"AWS": identity}), true),
        (json!({"AWS": role("a")}), json!({"AWS": role("b")}), false),
        (json!({"AWS": role("a")}), json!({"AWS": ["AROAX", "AROAY"]}), false),
        (json!({"AWS": [role("a"), role("b")]}), json!({"AWS": role("b")}), false),
        (json!({"AWS": "111122223333"}), json!({"AWS": "AROAX"}), false),
        (json!("*"), json!({"AWS": "AROAX"}), false),
    ] {
        let [one, other] = [&written, &read].map(|principal| deny(json!({"Principal": principal})));
        assert_eq!(may_be_respelling(&one, &other), expected, "{written} as {read}");
        assert!(!may_be_respelling(&one, &deny(json!({"Principal": read, "Action": "s3:GetObject"}))));
    }
}

#[test]
fn the_exemption_names_the_role_and_not_its_session() {
    let arn = Some("arn:aws:sts::111122223333:assumed-role/settle/session");
    assert!(Caller { arn, ..Caller::default() }.exemption().contains(&format!(" {}:", role("settle"))));
}

#[test]
fn a_statement_with_many_sources_is_followed_only_so_far() {
    let sources: Vec<_> = (0..1500).map(|number| format!("s{number}")).collect();
    let mut allow = deny(when("StringEquals", "aws:SourceArn", sources));
    (allow["Effect"], allow["Principal"]) = (json!("Allow"), json!({"Service": "logging.s3.amazonaws.com"}));
    let obstacles = delivery::obstacles(&[("A".into(), allow), ("D".into(), deny(json!({})))].into(), BUCKET);
    assert_eq!(obstacles.iter().map(|found| found.sources.len()).sum::<usize>(), 16);
}

#[test]
fn a_statement_is_public_only_where_no_condition_could_make_it_private() {
    for (members, expected) in [
        (json!({}), true),
        (when("Bool", "aws:SecureTransport", "true"), true),
        (when("StringLike", "aws:Referer", "https://example.com/*"), true),
        (json!({"Principal": {"AWS": "111122223333"}}), false),
        (when("StringEquals", "aws:PrincipalOrgID", "o-ours"), false),
        (when("StringEquals", "AWS:SourceVpce", "vpce-1"), false),
        (when("IpAddress", "aws:SourceIp", "203.0.113.0/24"), false),
        (when("StringEquals", "s3:DataAccessPointAccount", "111122223333"), false),
        (when("StringEquals", "s3:x-amz-server-side-encryption-aws-kms-key-id", "arn:aws:kms:::key/k"), false),
    ] {
        let mut statement = deny(members);
        assert!(!is_public(&statement), "{statement}");
        statement["Effect"] = json!("Allow");
        assert_eq!(is_public(&statement), expected, "{statement}");
    }
}
