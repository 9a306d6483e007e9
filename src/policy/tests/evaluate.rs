use fastrand::Rng;
use serde_json::{Value, json};

use crate::policy::{
    evaluate::{
        Access,
        Answer::{self, *},
        Principal, allows, applies,
    },
    principals, statement, wildcard,
};

const SEEDS: u64 = 2000;
const ACCOUNT: &str = "111122223333";
const ROLES: [&str; 2] = ["role/app", "role/ci"];
const KEYS: [&str; 2] = ["aws:SourceVpc", "s3:TlsVersion"];
const VALUES: [&str; 3] = ["1", "2", "x"];

fn pick<T, const N: usize>(rng: &mut Rng, choices: [T; N]) -> T {
    rng.choice(choices).unwrap()
}

fn some(rng: &mut Rng, choices: &[&str]) -> Value {
    let count = rng.usize(1..=choices.len().min(2));
    json!(rng.choose_multiple(choices, count))
}

fn random_statement(rng: &mut Rng) -> Value {
    let arns = ["root", ROLES[0], ROLES[1]].map(|name| format!("arn:aws:iam::{ACCOUNT}:{name}"));
    let principal = match rng.u8(..4) {
        0 => json!("*"),
        1 => json!({"Service": "cloudtrail.amazonaws.com", "AWS": "AROAGONE"}),
        _ => json!({"AWS": some(rng, &[&arns[0], &arns[1], &arns[2], "444455556666", "AROAGONE"])}),
    };
    let mut statement = json!({
        "Effect": pick(rng, ["Allow", "Deny"]),
        pick(rng, ["Principal", "Principal", "NotPrincipal"]): principal,
        pick(rng, ["Action", "Action", "NotAction"]): some(rng, &["s3:*", "S3:GET*", "s3:PutObject"]),
        pick(rng, ["Resource", "Resource", "NotResource"]): some(rng, &["*", "b/*", "b/a?", "b"]),
    });
    for _ in 0..rng.u8(..3) {
        let name =
            pick(rng, ["StringEquals", "StringNotEquals", "StringNotLike", "NumericLessThan", "NumericNotEquals"]);
        let operator =
            format!("{}{name}{}", pick(rng, ["", "", "ForAnyValue:", "ForAllValues:"]), pick(rng, ["", "IfExists"]));
        statement["Condition"][operator][pick(rng, KEYS)] = some(rng, &VALUES);
    }
    statement::normalize(&statement).unwrap()
}

/// Everything about it is known.
fn random_access(rng: &mut Rng) -> Access {
    let principal = match rng.u8(..3) {
        0 => Principal::Service("cloudtrail.amazonaws.com".into()),
        _ => Principal::Iam { account: ACCOUNT.into(), name: Some(pick(rng, ROLES).into()) },
    };
    let access = Access::new(principal, pick(rng, ["s3:GetObject", "s3:PutObject"]), pick(rng, ["b", "b/ab", "b/c"]));
    KEYS.iter().fold(access, |access, key| {
        let count = rng.usize(..2);
        access.with(key, &rng.choose_multiple(VALUES, count))
    })
}

fn cases() -> impl Iterator<Item = (Rng, Vec<Value>, Access)> {
    (0..SEEDS).map(Rng::with_seed).map(|mut rng| {
        let policy = (0..rng.u8(1..4)).map(|_| random_statement(&mut rng)).collect();
        let access = random_access(&mut rng);
        (rng, policy, access)
    })
}

#[test]
fn knowing_less_never_gives_another_certain_answer() {
    let mut answers = Vec::new();
    for (mut rng, policy, known) in cases() {
        let mut vague = known.clone();
        let key = pick(&mut rng, KEYS).to_lowercase();
        match (rng.u8(..3), &mut vague.principal) {
            (0, Principal::Iam { name, .. }) => *name = None,
            (1, _) => vague.context.get_mut(&key).unwrap().push(rng.bool().then(|| pick(&mut rng, VALUES).into())),
            _ => drop(vague.context.remove(&key)),
        }
        let answer = allows(policy.iter(), &vague);
        assert!(answer == Maybe || answer == allows(policy.iter(), &known), "{policy:?} on {known:?} and {vague:?}");
        answers.push(answer);
    }
    for answer in [No, Maybe, Yes] {
        assert!(answers.iter().filter(|given| **given == answer).count() > 50, "hardly any case gives {answer:?}");
    }
}

#[test]
fn a_deny_never_opens_access_and_an_allow_never_closes_it() {
    for (mut rng, policy, access) in cases() {
        let added = random_statement(&mut rng);
        let (before, after) = (allows(policy.iter(), &access), allows(policy.iter().chain([&added]), &access));
        assert!(if added["Effect"] == "Deny" { after <= before } else { after >= before }, "{policy:?} and {added}");
    }
}

#[test]
fn leaving_out_a_deleted_principal_changes_nobodys_access() {
    let mut trimmed_some = 0;
    for (_, policy, access) in cases() {
        let trimmed: Vec<_> =
            policy.iter().filter_map(|statement| principals::trim(statement, |id| id == "AROAGONE")).collect();
        assert_eq!(allows(trimmed.iter(), &access), allows(policy.iter(), &access), "{policy:?} on {access:?}");
        assert!(!json!(trimmed).to_string().contains("AROA"), "{trimmed:?}");
        trimmed_some += usize::from(trimmed != policy);
    }
    assert!(trimmed_some > 500);
}

#[test]
fn a_pattern_matches_as_the_same_regular_expression_does() {
    for mut rng in (0..SEEDS).map(Rng::with_seed) {
        let parts = [("a", "a"), ("é", "é"), ("*", ".*"), ("?", "."), ("${*}", r"\*"), ("${aws:username}", ".*")];
        let (pattern, regex): (String, String) = (0..rng.u8(..6)).map(|_| pick(&mut rng, parts)).unzip();
        let text: String = (0..rng.u8(..6)).map(|_| pick(&mut rng, ['a', 'é', '*'])).collect();
        let expected = regex::Regex::new(&format!("^{regex}$")).unwrap().is_match(&text);
        assert_eq!(wildcard::matches(&pattern, &text), expected, "{pattern} on {text}");
        assert!(wildcard::matches(&pattern, &wildcard::example(&pattern, "aa")), "{pattern}");
    }
}

#[test]
fn conditions_follow_the_iam_guide() {
    let cases: [(&str, &str, Option<&[&str]>, Answer); 15] = [
        ("StringEquals", "a", Some(&["a"]), Yes),
        ("StringEquals", "a", Some(&["A"]), No),
        ("StringEquals", "a", Some(&[]), No),
        ("StringEquals", "a", Some(&["a", "b"]), Maybe),
        ("StringEquals", "a", None, Maybe),
        ("StringEquals", "${aws:username}", Some(&["a"]), Maybe),
        ("StringEqualsIfExists", "a", Some(&[]), Yes),
        ("StringNotEquals", "a", Some(&[]), Yes),
        ("ForAnyValue:StringNotEquals", "a", Some(&[]), No),
        ("ForAllValues:StringEquals", "a", Some(&[]), Yes),
        ("ArnNotLike", "arn:*:role/a*", Some(&["arn:aws:role/ab"]), No),
        ("Null", "true", Some(&[]), Yes),
        ("Null", "true", Some(&["a"]), No),
        ("NumericLessThan", "1.2", Some(&["1.2", "1.3"]), No),
        ("DateLessThan", "2030-01-01", Some(&["2020-01-01"]), Maybe),
    ];
    for (operator, wanted, values, answer) in cases {
        let statement =
            json!({"Principal": "*", "Action": "*", "Resource": "*", "Condition": {operator: {"Key": wanted}}});
        let access = Access::new(Principal::Service(String::new()), "s3:GetObject", "b");
        let access = values.map_or(access.clone(), |values| access.with("key", values));
        assert_eq!(applies(&statement, &access), answer, "{operator} {wanted} on {values:?}");
    }
}
