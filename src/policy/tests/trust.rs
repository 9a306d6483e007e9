use serde_json::{Value, json};

use crate::policy::{statement::normalize, trust::outsider};

const IN: &str = "111122223333";
const OUT: &str = "999999999999";

#[test]
fn an_allow_is_inside_only_where_nobody_outside_can_meet_it() {
    let role = |account: &str| format!("arn:aws:iam::{account}:role/app");
    let when = |operator: &str, key: &str, value: Value| json!({operator: {key: value}});
    let (everybody, service) = (json!("*"), json!({"Service": "sns.amazonaws.com"}));
    for (principal, condition, is_inside) in [
        (json!({"AWS": [IN, role(IN)]}), json!({}), true),
        (json!({"AWS": [IN, role(OUT)]}), json!({}), false),
        (json!({"AWS": role(OUT)}), when("StringEquals", "aws:SourceAccount", json!(IN)), false),
        (json!({"AWS": "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E1"}), json!({}), false),
        (json!({"Federated": "accounts.google.com"}), json!({}), false),
        (everybody.clone(), json!({}), false),
        (everybody.clone(), when("StringEquals", "AWS:PrincipalAccount", json!(IN)), true),
        (everybody.clone(), when("StringEquals", "kms:CallerAccount", json!([IN, OUT])), false),
        (everybody.clone(), when("StringEqualsIfExists", "aws:PrincipalAccount", json!(IN)), false),
        (everybody.clone(), when("ForAllValues:StringEquals", "aws:PrincipalAccount", json!(IN)), false),
        (everybody.clone(), when("StringNotEquals", "aws:PrincipalAccount", json!(IN)), false),
        (everybody.clone(), when("StringLike", "aws:PrincipalAccount", json!("1111*")), false),
        (everybody.clone(), when("StringEquals", "aws:PrincipalOrgID", json!("o-own")), false),
        (everybody.clone(), when("StringEquals", "aws:ResourceAccount", json!(IN)), false),
        (everybody.clone(), when("ArnLike", "aws:PrincipalArn", json!(format!("arn:*:iam::{IN}:role/*"))), true),
        (everybody.clone(), when("StringLike", "aws:PrincipalArn", json!(format!("arn:*:iam::{IN}:role/*"))), false),
        (everybody.clone(), when("ArnLike", "aws:PrincipalArn", json!(role("*"))), false),
        (everybody, when("StringEquals", "aws:PrincipalAccount", json!("${aws:PrincipalAccount}")), false),
        (service.clone(), json!({}), false),
        (service.clone(), when("StringEquals", "aws:SourceAccount", json!(IN)), true),
        (service.clone(), when("StringEquals", "aws:PrincipalAccount", json!(IN)), false),
        (service.clone(), when("ArnLike", "aws:SourceArn", json!(format!("arn:aws:sns:*:{IN}:*"))), true),
        (service, when("ArnLike", "aws:SourceArn", json!("arn:aws:s3:::bucket")), false),
    ] {
        let mut statement = json!({"Effect": "Allow", "Principal": principal, "Action": "s3:*", "Resource": "*", "Condition": condition});
        let judge = |statement: &Value| outsider(&normalize(statement).unwrap(), &|account| account == IN);
        assert_eq!(judge(&statement).is_none(), is_inside, "{statement}");
        statement["Effect"] = json!("Deny");
        assert_eq!(judge(&statement), None);
    }
    let all_but = json!({"Effect": "Allow", "NotPrincipal": {"AWS": IN}, "Action": "s3:*", "Resource": "*"});
    assert_eq!(outsider(&all_but, &|account| account == IN).as_deref(), Some("everybody"));
}
