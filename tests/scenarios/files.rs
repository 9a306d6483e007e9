//! How manifests are read. `validation.rs` compares the verdicts with the API server's.

use std::{fs, path::Path, process::Command};

use crate::support::*;

const HEAD: &str = "apiVersion: aws.settle.dev/v1alpha1\nkind: Bucket\n";
const CLEAN: &str = r#"apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: data
spec:
  versioning:
    status: Enabled
  tags:
    team: Zoë
    cost: "0123"
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: logs
spec:
  tags:
    team: Zoë
    cost: "7"
"#;
const ANCHORED: &str = r#"kind: List
items:
  - &bucket
    apiVersion: aws.settle.dev/v1alpha1
    kind: Bucket
    metadata: {name: data}
    spec:
      versioning: {status: Enabled}
      tags: &tags {team: Zoë, cost: "0123"}
  - <<: *bucket
    metadata: {name: logs}
    spec:
      tags: {cost: "7", <<: *tags}
"#;
const OTHERS: &str = "---
apiVersion: source.toolkit.fluxcd.io/v1
kind: Bucket
metadata: {name: data}
spec: {interval: 5m}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: data}
data: {8080: web}
---
replicas: 2
";

/// The plan's objects, which show every value that was read, without the files that they came from.
#[track_caller]
fn planned(mut plan: Command) -> Vec<Value> {
    let output = plan.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    let mut objects = list(&serde_json::from_slice::<Value>(&output.stdout).unwrap()["objects"]);
    objects.iter_mut().for_each(|object| object["file"] = Value::Null);
    objects
}

fn plan(s: &Scenario, path: &Path) -> Command {
    let mut command = s.cli_command(&["plan", "--cluster-name", CLUSTER_NAME, "-n", &s.kube.namespace, "-o", "json"]);
    command.arg("-f").arg(path);
    command
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn files_as_people_save_them_give_the_plan_of_the_clean_form() {
    let (s, folder) = (Scenario::new(), tempfile::tempdir().unwrap());
    let file = folder.path().join("saved");
    fs::write(&file, CLEAN).unwrap();
    let clean = planned(plan(&s, &file));
    assert_eq!(clean.len(), 2);
    assert!(["Zoë", "0123", "Enabled"].iter().all(|value| clean[0].to_string().contains(value)), "{clean:?}");

    let mut piped = plan(&s, Path::new("-"));
    piped.stdin(fs::File::open(&file).unwrap());
    assert_eq!(planned(piped), clean, "standard input");

    let objects = manifests(CLEAN);
    s.apply_all(&objects);
    let status = r#"{"status": {"region": "eu-west-1"}}"#;
    s.kube.kubectl(&["patch", "s3bucket", "data", "--subresource=status", "--type=merge", "-p", status]);
    let got = |format| s.kube.kubectl(&["get", "s3bucket", "--show-managed-fields", "-o", format]).into_bytes();
    let crlf = CLEAN.replace('\n', "\r\n");
    let forms: [(&str, Vec<u8>); 14] = [
        ("CRLF", crlf.clone().into()),
        ("a byte order mark", format!("\u{feff}{CLEAN}").into()),
        ("joined files with marks", format!("\u{feff}{}", CLEAN.replace("---\n", "---\n\u{feff}")).into()),
        ("UTF-16 LE", utf16(&crlf, u16::to_le_bytes)),
        ("UTF-16 BE", utf16(CLEAN, u16::to_be_bytes)),
        ("empty documents", format!("---\n---\n# Source: empty.yaml\n---\n{CLEAN}...\n---\n").into()),
        ("comments", CLEAN.replace('\n', "  # a: note\n").into()),
        ("anchors and merge keys", ANCHORED.into()),
        ("a stream of JSON", format!("{:#}\n{}", objects[0], objects[1]).into()),
        ("a JSON array with tabs", format!("{:#}", json!(objects)).replace("  ", "\t").into()),
        ("a JSON List", format!("\u{feff}{}", json!({"apiVersion": "v1", "kind": "List", "items": objects})).into()),
        ("kubectl's YAML", got("yaml")),
        ("kubectl's JSON", got("json")),
        ("other kinds", format!("{CLEAN}{OTHERS}").into()),
    ];
    for (form, bytes) in forms {
        fs::write(&file, bytes).unwrap();
        assert_eq!(planned(plan(&s, &file)), clean, "{form}");
    }

    let (data, logs) = CLEAN.split_once("---\n").unwrap();
    for (name, content) in [("a.YML", data), ("b/c/logs.yaml", logs), (".git/old.yaml", data), ("README.md", "`{")] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    std::os::unix::fs::symlink(folder.path(), folder.path().join("loop")).unwrap();
    assert_eq!(planned(plan(&s, folder.path())), clean, "a folder");
}

/// What is said about a file called app.yaml.
#[track_caller]
fn refusal(content: impl AsRef<[u8]>) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.yaml"), content).unwrap();
    let output = Controller::binary().args(["iam-policy", "-f", "app.yaml"]).current_dir(&folder).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0), "{said}");
    assert!(said.lines().all(|line| line.starts_with("error: app.yaml: ")), "{said}");
    said
}

#[test]
fn an_error_names_the_file_the_object_and_the_field() {
    let spec = |spec: &str| format!("{HEAD}metadata: {{name: data}}\nspec: {spec}\n");
    let metadata = |more: &str| format!("{HEAD}metadata: {{name: data, {more}}}\n");
    let cases = [
        (spec("{versoning: {}}"), "spec.versoning: there is no such field; did you mean versioning?"),
        (spec("{force_destroy: true}"), "spec.force_destroy: there is no such field; did you mean forceDestroy?"),
        (
            spec("{lifecycle: {rules: [{id: a, expiration: {day: 1}}]}}"),
            "spec.lifecycle.rules[0].expiration.day: there is no such field; did you mean days?",
        ),
        (spec("{tags: {backup: yes}}"), "spec.tags.backup: it must be a string, but YAML reads it as true"),
        (spec("{versioning: {status: enabled}}"), r#"spec.versioning.status: "enabled" is not one of"#),
        (spec("{}").replace("spec", "sepc"), "sepc: there is no such field; did you mean spec?"),
        (spec("{}").replace("settle", "setle"), "apiVersion: it is"),
        (metadata("namespce: a"), "metadata.namespce: there is no such field; did you mean namespace?"),
        (metadata("namespace: 2024"), "metadata.namespace: it must be a string"),
        (metadata("labels: {version: 2}"), "metadata.labels.version: it must be a string"),
    ];
    for (content, expected) in cases {
        let said = refusal(&content);
        assert!(said.contains(&format!("Bucket \"data\": {expected}")), "{content}{said}");
    }
    for (content, expected) in [
        (HEAD.to_owned(), "metadata.name: it is required"),
        (spec("{}").replace("Bucket", "Buckt"), "did you mean Bucket?"),
        (format!("{CLEAN}---\n{CLEAN}"), "it is also in app.yaml"),
        (spec("{tags: {a: b, a: c}}"), "duplicate mapping key: a at line 4"),
        (spec("\n\ttags: {}"), "line 5"),
    ] {
        let said = refusal(&content);
        assert!(said.contains(expected), "{content}{said}");
    }
    assert!(refusal(b"# Zo\xeb\n").contains("save it as UTF-8"));
    assert_eq!(refusal(CLEAN.replace("tags", "tag")).lines().count(), 2, "every object's errors are given at once");
}

/// Unchecked, these would overflow the stack or take gigabytes.
#[test]
fn input_past_a_limit_is_refused_with_that_limit() {
    let doubling: String = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    for (content, expected) in [
        ("#".repeat(64 * 1024 * 1024 + 1), "larger than 64 MiB"),
        ("[".repeat(100_000), "more than 100 levels deep"),
        ("- ".repeat(100_000), "more than 100 levels deep"),
        (format!("{}1{}", r#"{"a":"#.repeat(101), "}".repeat(101)), "more than 100 levels deep"),
        (format!("a0: &a0 [x]\n{doubling}"), "aliases expand to more than"),
        (format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(5000)), "aliases expand to more than"),
    ] {
        let said = refusal(content);
        assert!(said.contains(expected), "{expected}: {said}");
    }
}
