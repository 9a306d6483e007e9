//! The statements that presets and `allow` stand for.

use serde_json::{Value, json};

use crate::{
    api::{
        bucket_policy::{Allow, Preset},
        ledger::{DefaultEncryption, Statements},
    },
    policy::{
        access, delivery,
        document::by_key,
        evaluate::{Access, Answer::*, Principal, allows},
        grants,
        lockout::{Caller, locks_out},
        presets::{self, Bucket},
        statement::{is_public, normalize},
        trust,
    },
};

const ACCOUNT: &str = "111122223333";
const BUCKET: &str = "arn:aws:s3:::b";
const KEY: &str = "arn:aws:kms:eu-west-1:111122223333:key/1";

fn of_presets(names: &[Preset], algorithm: &str, key: &str) -> Statements {
    let encryption = DefaultEncryption { algorithm: algorithm.into(), key: key.into(), has_bucket_key: false };
    let (organization, encryption) = (Some("o-own"), Some(&encryption));
    let bucket =
        Bucket { arn: BUCKET, partition: "aws", region: "eu-west-1", account: ACCOUNT, organization, encryption };
    names.iter().flat_map(|preset| presets::statements(preset, bucket).unwrap()).collect()
}

fn of_allow(access: &str, prefix: Value) -> Statements {
    let entry = json!({"principals": [format!("arn:aws:iam::{ACCOUNT}:role/app")], "access": access, "prefix": prefix});
    let entry: Allow = serde_json::from_value(entry).unwrap();
    let policy = access::on_bucket(&[entry]).to_string().replace("$(bucketArn)", BUCKET);
    let policy: Value = serde_json::from_str(&policy).unwrap();
    by_key(policy["Statement"].as_array().unwrap().iter().map(|one| normalize(one).unwrap()).collect())
}

#[test]
fn no_preset_locks_settle_out_stops_a_delivery_or_lets_in_another_account() {
    for (algorithm, key) in [("AES256", ""), ("aws:kms", ""), ("aws:kms", KEY), ("aws:kms:dsse", "alias/data")] {
        let mut policy = of_presets(Preset::KNOWN, algorithm, key);
        for statement in policy.values() {
            let role = Some("arn:aws:sts::111122223333:assumed-role/settle/session");
            for (arn, organization) in [(role, Some("o-own")), (role, Some("o-next")), (None, None)] {
                assert_eq!(
                    locks_out(statement, BUCKET, Caller { account: ACCOUNT, arn, organization }),
                    No,
                    "{statement}"
                );
            }
            assert_eq!(trust::outsider(statement, &|account| account == ACCOUNT), None, "{statement}");
            assert!(!is_public(statement), "{statement}");
        }
        policy.extend(grants::trail_on_bucket(
            "arn:aws:cloudtrail:eu-west-1:444455556666:trail/t",
            BUCKET,
            "",
            Some("o-own"),
        ));
        policy.extend(grants::logging_on_bucket("arn:aws:s3:::source", ACCOUNT, BUCKET, "access/"));
        assert_eq!(delivery::obstacles(&policy, BUCKET), []);

        // The same check fails once the services' exemption is gone.
        policy
            .values_mut()
            .filter_map(|one| one["Condition"].as_object_mut())
            .for_each(|one| drop(one.remove("BoolIfExists")));
        assert_ne!(delivery::obstacles(&policy, BUCKET), []);
    }
}

#[test]
fn a_prefix_is_plain_text() {
    let reader = || Principal::Iam { account: ACCOUNT.into(), name: Some("role/app".into()) };
    for (prefix, inside, outside) in [
        ("in/", "in/a", "input"),
        ("a*b/", "a*b/c", "axb/c"),
        ("a?/", "a?/c", "ab/c"),
        ("${aws:username}/", "${aws:username}/c", "app/c"),
    ] {
        let policy = of_allow("Read", json!(prefix));
        let may_get =
            |key: &str| allows(policy.values(), &Access::new(reader(), "s3:GetObject", &format!("{BUCKET}/{key}")));
        assert_eq!((may_get(inside), may_get(outside)), (Yes, No), "{prefix}");
    }
}

#[test]
fn a_key_gets_statements_only_for_this_buckets_objects() {
    let statements = of_allow("ReadWrite", Value::Null);
    let on_key = access::on_key(&statements, BUCKET, "eu-west-1");
    assert!(on_key.len() == 2 && on_key.values().all(access::outlives_its_source));
    assert!(access::on_key(&statements, "arn:aws:s3:::other", "eu-west-1").is_empty());
    assert!(access::on_key(&of_presets(Preset::KNOWN, "aws:kms", KEY), BUCKET, "eu-west-1").is_empty());
}

#[test]
fn a_wider_statement_under_the_same_sid_does_not_pass_for_one_of_them() {
    let context = "/Condition/StringLike/kms:EncryptionContext:aws:s3:arn";
    for (path, wider) in [
        ("/Principal/AWS", json!("*")),
        ("/Action", json!("kms:*")),
        (context, json!(["*"])),
        (context, json!(["arn:aws:s3:::*", "arn:aws:s3:::*/*"])),
        (context, json!([BUCKET, "arn:aws:s3:::b/*", "arn:aws:s3:::other"])),
    ] {
        let (_, mut statement) =
            access::on_key(&of_allow("Read", Value::Null), BUCKET, "eu-west-1").pop_first().unwrap();
        *statement.pointer_mut(path).unwrap() = wider;
        assert!(!access::outlives_its_source(&statement), "{statement}");
    }
}

/// A changed Sid would leave the old statement behind in a rebuilt cluster.
#[test]
fn the_sids_never_change() {
    let allowed = of_allow("ReadWrite", json!("in/"));
    let all = [of_presets(Preset::KNOWN, "aws:kms", KEY), access::on_key(&allowed, BUCKET, "eu-west-1"), allowed];
    let sids: Vec<_> = all.iter().flat_map(Statements::keys).collect();
    assert_eq!(
        sids,
        [
            "SettleAcceptAccessLogs",
            "SettleAcceptFlowLogsAclCheck",
            "SettleAcceptFlowLogsWrite",
            "SettleAcceptLoadBalancerLogs",
            "SettleAcceptLoadBalancerLogsNetworkAclCheck",
            "SettleAcceptLoadBalancerLogsNetworkWrite",
            "SettleDenyInsecureTransport",
            "SettleDenyOtherKeysAlgorithm14b93f7b478333f4",
            "SettleDenyOtherKeysCustomer065594a93718a557",
            "SettleDenyOtherKeysKey791ccaffa72c4f8f",
            "SettleDenyOutsideOrganization",
            "SettleGrantThroughS345688669ec21ef39",
            "SettleGrantThroughS3d0271ca8bf664d34",
            "SettleAllowList42be7668f7645f09",
            "SettleAllowReadfe0c468e2fdba001",
            "SettleAllowWrite758f6840373eddd6"
        ]
    );
}
