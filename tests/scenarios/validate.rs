//! `settle validate` and `settle crds --json-schema`. They get no credentials, no endpoint and no cluster.

use std::{fs, process::Command};

use crate::support::{statements::*, *};

/// The exit code and the lines, each without the file's name.
#[track_caller]
fn validate(content: &str, flags: &[&str]) -> (i32, Vec<String>) {
    let file = TempFile::holding(content);
    let output = Controller::binary().args(["validate", "-f", file.path()]).args(flags).output().unwrap();
    assert!(output.stderr.is_empty(), "{output:?}");
    let said = String::from_utf8(output.stdout).unwrap();
    (output.status.code().unwrap(), said.lines().map(|line| line.replace(file.path(), "")).collect())
}

#[track_caller]
fn assert_finds((code, lines): (i32, Vec<String>), expected_code: i32, expected: &[(&str, &str)]) {
    let is_found = |(line, (start, words)): (&String, &(&str, &str))| line.starts_with(start) && line.contains(words);
    let is_right = lines.len() == expected.len() + 1 && lines.iter().zip(expected).all(is_found);
    assert!(code == expected_code && is_right, "exit code {code}, and {lines:#?}");
}

/// One object a line.
fn lines_of(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("{object}\n")).collect()
}

const BROKEN: &str = r#"# Line 1
---
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: data
  lables: {}
spec:
  versoning: {status: Enabled}
  adopt: true
  observeOnly: true
  lifecycle:
    rules:
      - {id: good, expiration: {days: 1}}
      - id: bad
        status: Sometimes
        expiration: {days: 1}
---
kind: List
items:
  - apiVersion: aws.settle.dev/v1alpha1
    kind: KmsKey
    metadata: {name: key}
    spec:
      tags:
        example.com/a: text
        example.com/a.b: 7
      policy: '{"Statement": [{"Effect": "Allow",}'
---
apiVersion: aws.settle.dev/v1alpha1
kind: OrgTrail
metadata: {name: trail}
spec:
  s3BucketRef: {name: data}
  kmsKeyRef: {name: elsewhere}
"#;

#[test]
fn every_error_has_its_line_however_the_file_is_saved() {
    let expected = [
        (":8: error: ", "metadata.lables: there is no such field; did you mean labels?"),
        (":9: error: ", "adopt writes and observeOnly never does"),
        (":10: error: ", r#"Bucket "data": spec.versoning: there is no such field"#),
        (":17: error: ", r#"spec.lifecycle.rules[1].status: "Sometimes" is not one of"#),
        (":28: error: ", "put it in quotes"),
        (":29: error: ", r#"KmsKey "key": spec.policy: it is not valid JSON"#),
        (":36: note: ", r#"KmsKey "elsewhere" is not in these files"#),
    ];
    for content in [BROKEN.to_owned(), format!("\u{feff}{}", BROKEN.replace('\n', "\r\n"))] {
        assert_finds(validate(&content, &[]), 1, &expected);
    }
    let (good, bad) = (manifest(Bucket, "a", json!({})), manifest(Bucket, "b", json!({"tags": {"a": 1}})));
    assert_finds(
        validate(&format!("{good}\n\n{bad:#}\n{good}"), &[]),
        1,
        &[(":11: error: ", "quotes"), (":15: error: ", "it is also in")],
    );
    let mut labelled = manifest(BucketPolicy, "p", on_data(json!([deny("Good"), {"Effect": "Maybe"}])));
    labelled["metadata"]["labels"] = json!({"a b": "c", "example.com/Good_one.1": ""});
    let printed = format!("{labelled:#}");
    let line_of = |text: &str, above: usize| {
        format!(":{}: error: ", printed.lines().position(|line| line.contains(text)).unwrap() + 1 - above)
    };
    assert_finds(
        validate(&printed, &[]),
        1,
        &[(&line_of("a b", 0), "metadata.labels.a b"), (&line_of("Maybe", 1), "statement 2")],
    );
    assert_finds(validate("a: 1\nb: [\nc: }", &[]), 1, &[(":2: error: ", "it cannot be read as YAML")]);
}

#[test]
fn it_finds_what_the_controller_would_refuse_and_warn_of() {
    let reference = |name: &str, namespace: &str| json!({"name": name, "namespace": namespace});
    let mut shared = manifest(KmsKey, "shared", json!({}));
    shared["metadata"]["namespace"] = json!("platform");
    let objects = [
        manifest(
            Baseline,
            "main",
            json!({"mode": "Enforce", "namespaces": ["app"], "trustedAccounts": [], "enforced": {"bucket": {"versioning": {"status": "Enabled"}}}}),
        ),
        manifest(Bucket, "data", json!({"suspend": true, "versioning": {"status": "Suspended"}})),
        manifest(BucketPolicy, "first", on_data(json!([deny("Same")]))),
        manifest(BucketPolicy, "second", on_data(json!([allow("Same", "$(accountId)")]))),
        shared,
        manifest(Bucket, "unshared", json!({"encryption": {"kmsKeyRef": reference("shared", "platform")}})),
        manifest(KmsKey, "signing", json!({"keySpec": "RSA_2048", "keyUsage": "SIGN_VERIFY"})),
        manifest(
            Bucket,
            "signed",
            json!({"bucketName": "taken", "adopt": true, "encryption": {"kmsKeyRef": {"name": "signing"}}}),
        ),
        manifest(KmsKey, "off", json!({"enabled": false})),
        manifest(Bucket, "dark", json!({"encryption": {"kmsKeyRef": {"name": "off"}}})),
        // Its Bucket is outside the files, and it is checked all the same.
        manifest(
            BucketPolicy,
            "public",
            json!({"bucketRef": {"name": "outside"}, "policy": {"Statement": [allow("All", "*")]}}),
        ),
        manifest(
            Bucket,
            "far",
            json!({"accountRef": {"name": "outside"}, "encryption": {"kmsKeyRef": reference("key", "other")}}),
        ),
        manifest(Bucket, "one", json!({"bucketName": "twice"})),
        manifest(Bucket, "two", json!({"bucketName": "twice"})),
        manifest(KmsKey, "one", json!({"aliases": ["twice"]})),
        manifest(KmsKey, "two", json!({"aliases": ["alias/twice"]})),
    ];
    let expected = [
        (":2: error: ", r#"Baseline "main" does not allow this: it enforces another versioning"#),
        (":4: error: ", r#"the Sid "Same" belongs to BucketPolicy first"#),
        (":6: error: ", "is not shared with this namespace for Encryption"),
        (":8: error: ", "cannot encrypt data in S3"),
        (":9: warning: ", "this makes data under the key unreadable"),
        (":10: warning: ", r#"KmsKey "off" is not enabled"#),
        (":11: error: ", "admits everybody"),
        (":11: note: ", r#"Bucket "outside" is not in these files"#),
        (":12: note: ", r#"AwsAccount "outside" is not in these files"#),
        (":12: note: ", r#"KmsKey "other/key" is not in these files"#),
        (":14: error: ", "names the same resource"),
        (":16: error: ", "has alias/twice too"),
    ];
    assert_finds(validate(&lines_of(&objects), &["-n", "app"]), 1, &expected);
}

#[test]
fn what_depends_on_an_unknown_account_region_or_namespace_is_an_error_only_once_that_is_given() {
    let rules =
        json!({"mode": "Enforce", "namespaceSelector": {}, "trustedAccounts": [], "allowedRegions": ["eu-west-1"]});
    let policy = manifest(BucketPolicy, "read", on_data(json!([allow("Read", "arn:aws:iam::111122223333:role/app")])));
    let files = lines_of(&[manifest(Baseline, "main", rules), manifest(Bucket, "data", json!({})), policy]);
    let unknown = [
        (":2: note: ", "$(region) is not among its allowedRegions"),
        (":3: warning: ", "unless it is the object's own account"),
    ];
    assert_finds(validate(&files, &[]), 0, &unknown);
    let given = |account, region| validate(&files, &["--account-id", account, "--region", region]);
    assert_finds(given("111122223333", "eu-west-1"), 0, &[(":3: warning: ", r#"statement "Read" opens access"#)]);
    assert_finds(
        given("444455556666", "us-east-1"),
        1,
        &[(":2: error: ", "allowedRegions"), (":3: error: ", "trustedAccounts")],
    );

    let account =
        manifest(AwsAccount, "a", json!({"roleArn": "arn:aws:iam::111122223333:role/x", "namespaces": ["app"]}));
    let files = lines_of(&[account, manifest(Bucket, "data", json!({"accountRef": {"name": "a"}}))]);
    assert_finds(validate(&files, &[]), 0, &[(":2: warning: ", "give -n")]);
    assert_finds(validate(&files, &["-n", "other"]), 1, &[(":2: error: ", "does not admit")]);
    assert_finds(validate(&files, &["-n", "app"]), 0, &[]);
}

fn examples() -> Vec<String> {
    fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path().display().to_string()).collect()
}

#[test]
fn the_hook_passes_each_example_and_iam_policy_refuses_a_broken_policy() {
    let hooks = manifests(include_str!("../../.pre-commit-hooks.yaml")).remove(0);
    let entry = text(&hooks[0]["entry"]);
    let run_hook = |files: &[&str]| Controller::binary().args(entry.split(' ').skip(1)).args(files).output().unwrap();
    for example in examples() {
        let output = run_hook(&[&example]);
        assert!(output.status.success(), "{output:?}");
    }
    let broken = TempFile::holding(manifest(KmsKey, "key", json!({"policy": "{,}"})).to_string());
    assert_eq!(run_hook(&["examples/app-bucket.yaml", broken.path()]).status.code(), Some(1));
    let output = Controller::binary().args(["iam-policy", "-f", broken.path()]).output().unwrap();
    assert!(!output.status.success());
    assert_says(&String::from_utf8_lossy(&output.stderr), "spec.policy: it is not valid JSON");
}

/// It prints whether each object is valid, by the schema that kubeconform would look for.
const VALIDATOR: &str = r#"
import json, sys
from jsonschema import Draft7Validator
for one in json.load(open(sys.argv[2])):
    schema = json.load(open(f"{sys.argv[1]}/{one['kind'].lower()}_v1alpha1.json"))
    Draft7Validator.check_schema(schema)
    print(Draft7Validator(schema).is_valid(one))
"#;

#[test]
fn the_json_schemas_take_the_examples_and_refuse_mistakes() {
    let folder = tempfile::tempdir().unwrap();
    let schemas = folder.path().join("new/schemas");
    let output = Controller::binary().args(["crds", "--json-schema"]).arg(&schemas).output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");

    let mut good: Vec<_> = examples().iter().flat_map(|path| manifests(&fs::read_to_string(path).unwrap())).collect();
    good.retain(|object| text(&object["apiVersion"]).starts_with("aws.settle.dev"));
    good.push(manifest(Bucket, "nulls", json!({"versioning": null, "deletionPolicy": null})));
    let mut old = manifest(Bucket, "old", json!({}));
    old["apiVersion"] = json!("aws.settle.dev/v1");
    let bad = [
        manifest(Bucket, "typo", json!({"lifecycle": {"rules": [{"id": "a", "expiraton": {}}]}})),
        manifest(Bucket, "choice", json!({"versioning": {"status": "On"}})),
        manifest(KmsKey, "type", json!({"tags": {"a": 1}})),
        manifest(AwsAccount, "missing", json!({})),
        old,
    ];
    let file = TempFile::holding(json!([&good[..], &bad].concat()).to_string());
    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/.dev/venv/bin/python");
    let output = Command::new(python).args(["-c", VALIDATOR]).arg(&schemas).arg(file.path()).output().unwrap();
    let expected = "True\n".repeat(good.len()) + &"False\n".repeat(bad.len());
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", String::from_utf8_lossy(&output.stderr));
}
