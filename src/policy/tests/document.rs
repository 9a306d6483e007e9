use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    api::Fingerprint,
    policy::{Document, Invalid, grants, placeholders, statement},
};

const SEEDS: u64 = 400;

fn canonical(document: &Document) -> Vec<(String, Fingerprint)> {
    document
        .statements
        .iter()
        .map(|(key, statement)| (key.clone(), Fingerprint::of(&statement::canonical(statement))))
        .collect()
}

fn declared(policy: &Value) -> Result<Document, Invalid> {
    Document::declared(&Document::decode(policy)?)
}

fn some(rng: &mut Rng, choices: &[&str]) -> Value {
    let count = rng.usize(1..=choices.len());
    json!(rng.choose_multiple(choices, count))
}

/// Every value is a list, and no two statements are alike.
fn random_policy(rng: &mut Rng) -> Value {
    let statements = (0..rng.u8(1..5)).map(|index| {
        let principals = ["111122223333", "arn:aws:iam::444455556666:root", "arn:aws:iam::111122223333:role/App"];
        let mut statement = json!({
            "Effect": rng.choice(["Allow", "Deny"]),
            rng.choice(["Principal", "NotPrincipal"]).unwrap(): if rng.bool() { json!("*") } else { json!({"AWS": some(rng, &principals)}) },
            rng.choice(["Action", "NotAction"]).unwrap(): some(rng, &["s3:GetObject", "s3:PutObject", "s3:List*"]),
            "Resource": [format!("arn:aws:s3:::b/Path{index}/${{aws:username}}")],
            "Condition": {"StringEquals": {"aws:SourceAccount": some(rng, &["111122223333", "444455556666"]), "s3:prefix": ["Home"]}, "Bool": {"aws:SecureTransport": ["true"]}},
        });
        if rng.bool() {
            statement["Sid"] = json!(format!("S{index}"));
        }
        statement
    });
    json!({"Version": "2012-10-17", "Statement": statements.collect::<Vec<_>>()})
}

/// Does at random what AWS may do. `parent` is the name of the member that holds the value.
fn respell(rng: &mut Rng, parent: &str, value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let mut respelled = Value::Object(Default::default());
            for (name, value) in members {
                let spelling = if name.contains(':') && rng.bool() { name.to_uppercase() } else { name.clone() };
                respelled[spelling] = respell(rng, name, value);
            }
            if parent == "Statement" && respelled["Sid"].is_null() && rng.bool() {
                respelled["Sid"] = json!("");
            }
            respelled
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| respell(rng, parent, item)).collect();
            if parent != "Statement" && rng.bool() {
                items.push(items[0].clone());
            }
            rng.shuffle(&mut items);
            if items.len() == 1 && rng.bool() { items.remove(0) } else { json!(items) }
        }
        _ if rng.bool() => value.clone(),
        _ => match (parent, value.as_str().unwrap()) {
            ("Principal" | "NotPrincipal", "*") => json!({"AWS": "*"}),
            ("AWS", "111122223333") => json!("arn:aws:iam::111122223333:root"),
            ("Action" | "NotAction", action) => json!(action.to_lowercase()),
            ("aws:SecureTransport", _) => json!(true),
            ("aws:SourceAccount", id) => json!(id.parse::<u64>().unwrap()),
            _ => value.clone(),
        },
    }
}

#[test]
fn any_respelling_that_aws_may_do_compares_equal() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let policy = random_policy(rng);
        let written = declared(&policy).unwrap();
        for stored in [format!("{:#}", respell(rng, "", &policy)), written.to_json()] {
            assert_eq!(canonical(&Document::stored(&stored).unwrap()), canonical(&written), "seed {seed}: {stored}");
        }
    }
}

#[test]
fn any_change_of_meaning_compares_unequal() {
    fn rename(statement: &mut Value, from: &str, to: &str) {
        let (from, to) = if statement[from].is_null() { (to, from) } else { (from, to) };
        statement[to] = statement.as_object_mut().unwrap().remove(from).unwrap();
    }
    fn member<'a>(statement: &'a mut Value, name: &str) -> &'a mut Value {
        let name = if statement[name].is_null() { format!("Not{name}") } else { name.to_owned() };
        &mut statement[name]
    }
    let changes: [fn(&mut Value); 14] = [
        |s| s["Effect"] = json!(if s["Effect"] == "Allow" { "Deny" } else { "Allow" }),
        |s| rename(s, "Action", "NotAction"),
        |s| rename(s, "Principal", "NotPrincipal"),
        |s| rename(s, "Resource", "NotResource"),
        |s| member(s, "Action").as_array_mut().unwrap().push(json!("s3:DeleteObject")),
        |s| *member(s, "Principal") = json!({"AWS": "arn:aws:iam::111122223333:role/app"}),
        |s| *member(s, "Principal") = json!({"AWS": "AROAEXAMPLEEXAMPLE123"}),
        |s| *member(s, "Principal") = json!({"Service": "*"}),
        |s| s["Resource"][0] = json!(s["Resource"][0].as_str().unwrap().to_lowercase()),
        |s| s["Condition"]["StringEquals"]["s3:prefix"] = json!("home"),
        |s| s["Condition"]["StringEquals"]["S3:PREFIX"] = json!("Other"),
        |s| s["Condition"]["StringEquals"]["aws:SourceAccount"] = json!("arn:aws:iam::111122223333:root"),
        |s| rename(&mut s["Condition"], "StringEquals", "StringNotEquals"),
        |s| s["Condition"]["Bool"]["aws:SecureTransport"] = json!(false),
    ];
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let policy = random_policy(rng);
        let mut changed = policy.clone();
        let index = rng.usize(..policy["Statement"].as_array().unwrap().len());
        match changes.get(seed as usize % (changes.len() + 2)) {
            Some(change) => change(&mut changed["Statement"][index]),
            None if seed % 2 == 0 => drop(changed["Statement"].as_array_mut().unwrap().remove(index)),
            // There, ${aws:username} is plain text.
            None => changed["Version"] = json!("2008-10-17"),
        }
        assert_ne!(
            canonical(&Document::stored(&changed.to_string()).unwrap()),
            canonical(&declared(&policy).unwrap()),
            "seed {seed}: {changed}"
        );
    }
}

#[test]
fn a_policy_is_taken_as_people_write_it() {
    let clean = json!({"Version": "2012-10-17", "Statement": [{
        "Effect": "Allow", "Principal": {"AWS": "arn:aws:iam::111122223333:root"}, "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::b",
        "Condition": {"Bool": {"aws:SecureTransport": "true"}, "NumericLessThan": {"s3:max-keys": "10"}},
    }]});
    let with = |change: fn(&mut Value)| {
        let mut policy = clean.clone();
        change(&mut policy);
        policy
    };
    for policy in [
        json!(clean.to_string()),
        json!(format!("\u{feff}\r\n{:#}\r\n", clean).replace('\n', "\r\n").replace("  ", "\t")),
        with(|p| p["Statement"] = p["Statement"][0].clone()),
        with(|p| drop(p.as_object_mut().unwrap().remove("Version"))),
        with(|p| p["Version"] = json!("2008-10-17")),
        with(|p| p["Version"] = json!("2012-10-17T00:00:00Z")),
        with(|p| p["Id"] = json!("Anything")),
        with(|p| p["Statement"][0]["Sid"] = json!("")),
        with(|p| p["Statement"][0]["Principal"]["AWS"] = json!(["111122223333"])),
        with(|p| p["Statement"][0]["Principal"]["AWS"] = json!(111122223333_u64)),
        with(|p| {
            p["Statement"][0]["Condition"] =
                json!({"Bool": {"aws:SecureTransport": true}, "NumericLessThan": {"s3:max-keys": [10]}})
        }),
    ] {
        assert_eq!(canonical(&declared(&policy).unwrap()), canonical(&declared(&clean).unwrap()), "{policy}");
    }
}

#[test]
fn a_bad_policy_is_refused_with_its_cause() {
    let one = |members: Value| json!({"Statement": members});
    let many: Vec<_> =
        (0..1500).map(|index| json!({"Effect": "Deny", "Resource": format!("arn:aws:s3:::b/{index}")})).collect();
    for (policy, cause) in [
        (json!("{\n  \"Statement\": [,]\n}"), "line 2 column 17"),
        (json!(r#"{"Statement": {"Effect": "Deny", "Effect": "Allow"}}"#), r#""Effect" is given twice at line 1"#),
        (json!(7), "it is a number"),
        (json!([{"Effect": "Allow"}]), "put the statements under the key Statement"),
        (json!({"Statements": []}), r#""Statements" is not part of a policy"#),
        (json!({"Version": "2012-10-17"}), "no Statement"),
        (json!({"Statement": null}), "no Statement"),
        (json!({"Version": "2012-10-18", "Statement": []}), "Version must be"),
        (json!({"Version": "2008-10-17", "Statement": {"Effect": "Allow", "Resource": "${x}"}}), "starts a variable"),
        (one(json!({"Sid": "A", "Effect": "allow"})), r#"statement "A": Effect must be Allow or Deny"#),
        (one(json!({"Effect": "Allow", "Conditions": {}})), r#"statement 1: "Conditions" is not part of a statement"#),
        (one(json!({"Effect": "Allow", "Principal": {"AWS": 12345678901_u64}})), "put the id in quotes"),
        (
            one(json!({"Effect": "Allow", "Condition": {"StringEquals": {"aws:SourceAccount": [1402433619]}}})),
            "put the id in quotes",
        ),
        (one(json!({"Effect": "Allow", "Principal": "arn:aws:iam::111122223333:root"})), "Principal must be an object"),
        (one(json!({"Sid": "SettleGrantMine", "Effect": "Allow"})), "reserved"),
        (
            json!(format!(r#"{{"Statement": {}{}}}"#, "[".repeat(50_000), "]".repeat(50_000))),
            "must be an object, but is a list",
        ),
        (json!(" ".repeat(300_000)), "AWS takes at most"),
        (one(json!(many)), "AWS takes at most"),
    ] {
        let said = declared(&policy).unwrap_err().0;
        assert!(said.contains(cause), "{cause}: {said}");
    }
}

#[test]
fn placeholders_are_filled_in_as_text() {
    let expand = |text: &str| placeholders::expand(&json!(text), &mut |name| format!("<{name:?}$(region)>"));
    for (text, expanded) in [
        ("$(region)/$(bucketArn:a.b)", r#"<Region$(region)>/<ArnOf(Bucket, "a.b")$(region)>"#),
        ("$$(region) ${aws:username} {{ x }} $ ( $", "$(region) ${aws:username} {{ x }} $ ( $"),
    ] {
        assert_eq!(expand(text).unwrap(), expanded);
    }
    for text in ["$(regions)", "$(region", "$(kmsKeyArn)", "$(bucketArn:)", "$()"] {
        assert!(expand(text).is_err(), "{text}");
    }
}

#[test]
fn grants_keep_their_sids_and_are_known_by_their_exact_shape() {
    let trail = "arn:aws:cloudtrail:eu-west-1:111122223333:trail/org";
    let mut all = grants::trail_on_bucket(trail, "arn:aws:s3:::logs", "a*b", Some("o-example"));
    all.extend(grants::trail_on_key(trail, true));
    all.extend(grants::logging_on_bucket("arn:aws:s3:::app", "111122223333", "arn:aws:s3:::logs", "app/"));
    let sids = [
        "SettleGrantTrailAclCheck0991526d68693d4a",
        "SettleGrantTrailWrite79a73724e3a51797",
        "SettleGrantTrailEncrypt6593848eae4e8775",
        "SettleGrantTrailDescribe6593848eae4e8775",
        "SettleGrantTrailDecrypt6593848eae4e8775",
        "SettleGrantAccessLogsdc68a36994587eae",
    ];
    assert_eq!(all.keys().map(String::as_str).collect::<BTreeSet<_>>(), sids.into());
    assert!(json!(all).to_string().contains("arn:aws:s3:::logs/a${*}b/AWSLogs/o-example/*"), "a prefix is no wildcard");

    for grant in all.values() {
        assert!(grants::is_grant(grant), "{grant}");
        for (member, wider) in [
            ("Principal", json!("*")),
            ("Action", json!("*")),
            ("Sid", json!("Mine")),
            ("Condition", json!({"Null": {"aws:SourceArn": "false"}})),
        ] {
            let mut forged = grant.clone();
            forged[member] = wider;
            assert!(!grants::is_grant(&forged), "{forged}");
        }
    }
}
