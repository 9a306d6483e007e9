//! `settle plan`.

use std::process::{Command, Stdio};

use crate::support::{lifetime::settled, *};

/// The exit code, and everything that was printed.
#[track_caller]
fn plan(s: &Scenario, objects: &[Value], flags: &[&str]) -> (i32, String) {
    let plan = s.plan(objects, flags);
    (plan.code, plan.text)
}

#[track_caller]
fn plan_with_cluster(s: &Scenario, objects: &[Value]) -> (i32, String) {
    let (context, before) = (s.kube.kubectl(&["config", "current-context"]), s.kube.objects());
    let planned = plan(s, objects, &["--context", context.trim()]);
    assert_eq!(s.kube.objects(), before);
    planned
}

#[track_caller]
fn assert_says((code, said): (i32, String), expected_code: i32, expected: &[&str]) -> String {
    assert_eq!(code, expected_code, "{said}");
    for words in expected {
        assert!(said.contains(words), "{words:?} is missing from:\n{said}");
    }
    said
}

#[test]
fn a_new_stack_is_shown_with_its_grants_and_afterwards_nothing_is() {
    let (s, objects) = (Scenario::new(), manifests(AUDIT_TRAIL));
    let expected = [
        "/org-cloudtrail: create",
        r#"+ versioning.status: "Enabled""#,
        r#"+ lifecycle.rules["archive"].expiration.days: 2555"#,
        "! warning: this expires data",
        "+ policy statement \"TlsOnly\"\n  +     Action: \"s3:*\"",
        r#"+ tag "env": "prod""#,
        "Plan: 3 to create, 1 warning.",
        "Without --context, the plan cannot show resets",
    ];
    let said = assert_says(plan(&s, &objects, &["--default-tag", "env=prod"]), 2, &expected);
    assert!(!said.contains('\x1b'), "no colour in a pipe");

    s.start(&["--default-tag", "env=prod"]);
    s.apply_all(&objects);
    s.all_ready(&objects);
    let (bucket, key) = (s.bucket_name("audit-logs"), text(&s.ready(KmsKey, "audit-logs")["keyId"]));
    let grants: Vec<_> = s
        .bucket_policy(&bucket)
        .into_keys()
        .chain(s.key_policy(&key).into_keys())
        .filter(|sid| sid.starts_with("SettleGrant"))
        .collect();
    assert!(grants.len() == 5 && grants.iter().all(|sid| said.contains(sid)) && said.contains(&bucket), "{grants:?}");
    assert_says(plan(&s, &objects, &["--default-tag", "env=prod"]), 0, &["No changes."]);
}

#[test]
fn with_a_context_it_shows_resets_revocations_and_other_objects_statements() {
    let mut objects = manifests(AUDIT_TRAIL);
    let s = settled(&objects);
    assert_says(plan_with_cluster(&s, &objects), 0, &["No changes."]);

    objects[2]["spec"]["lifecycle"].take();
    objects[1]["spec"]["policy"]["Statement"][0]["Sid"] = json!("Renamed");
    let without = assert_says(plan(&s, &objects, &[]), 2, &[r#"+ policy statement "Renamed""#]);
    assert!(!without.contains("lifecycle") && !without.contains("TlsOnly"), "{without}");
    let with = assert_says(
        plan_with_cluster(&s, &objects),
        2,
        &[r#"- lifecycle.rules["archive"]"#, r#"- policy statement "TlsOnly""#, "lifts or changes a Deny"],
    );
    assert!(!with.contains("Without --context"), "{with}");

    // Its Bucket and its sibling are only in the cluster.
    let mut exclusive = objects[1].clone();
    (exclusive["metadata"]["name"], exclusive["spec"]["exclusive"]) = (json!("second"), json!(true));
    let alone = assert_says(
        plan_with_cluster(&s, &[exclusive.clone()]),
        2,
        &["/audit-logs: change", r#"+ policy statement "Renamed""#],
    );
    assert!(!alone.contains("\n  - "), "{alone}");
    assert_says(plan(&s, &[exclusive], &[]), 1, &["/second: refused", r#"Bucket "audit-logs", which does not exist"#]);

    objects[2]["spec"]["region"] = json!("us-east-1");
    assert_says(plan_with_cluster(&s, &objects), 1, &[r#"Bucket "audit-logs": spec: region is fixed at creation"#]);
}

#[test]
fn it_warns_of_whatever_opens_access_expires_data_or_stops_logging() {
    let objects = manifests(AUDIT_TRAIL);
    let s = settled(&objects);
    let public = json!({"Statement": {"Sid": "All", "Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "$(bucketArn)/*"}});
    for (index, field, value, warning) in [
        (0, "isLogging", json!(false), "stops logging"),
        (0, "isMultiRegionTrail", json!(false), "stops logging some events"),
        (0, "eventSelectors", json!([{"readWriteType": "WriteOnly"}]), "stops logging whatever"),
        (1, "policy", public, "opens access to everyone"),
        (2, "publicAccessBlock", json!({"blockPublicPolicy": false}), "opens access"),
        (2, "versioning", json!({"status": "Suspended"}), "lets overwritten and deleted data go"),
        (2, "lifecycle", json!({"rules": [{"id": "archive", "expiration": {"days": 1}}]}), "expires data"),
        (3, "enabled", json!(false), "makes data under the key unreadable"),
        (3, "description", json!("harmless"), ""),
    ] {
        let mut edited = objects.clone();
        edited[index]["spec"][field] = value;
        let said = assert_says(plan(&s, &edited, &[]), 2, &["Plan: 1 to change"]);
        assert_eq!(said.contains(&format!("warning: this {warning}")), !warning.is_empty(), "{said}");
    }
}

#[test]
fn it_tells_adoption_observation_and_refusals_apart() {
    let s = Scenario::new();
    let (ours, theirs) = (format!("{}-ours", s.kube.namespace), format!("{}-theirs", s.kube.namespace));
    for (account, name) in [("delegate", &ours), ("outsider", &theirs)] {
        s.aws.create_bucket(account, REGION, name);
    }
    let bucket = |spec: Value| [manifest(Bucket, "b", spec)];
    assert_says(plan(&s, &bucket(json!({"bucketName": ours})), &[]), 1, &["/b: refused", "NotOwned", "adopt: true"]);
    assert_says(
        plan(&s, &bucket(json!({"bucketName": ours, "adopt": true})), &[]),
        2,
        &["/b: adopt", "settle.dev/owner"],
    );
    assert_says(plan(&s, &bucket(json!({"bucketName": ours, "observeOnly": true})), &[]), 0, &["No changes."]);
    let observed = bucket(json!({"bucketName": ours, "observeOnly": true, "versioning": {"status": "Enabled"}}));
    assert_says(plan(&s, &observed, &[]), 2, &["only observed", r#"status is "Suspended", not "Enabled""#]);
    assert_says(plan(&s, &bucket(json!({"bucketName": theirs})), &[]), 1, &["Another account may also have that name"]);
    assert_says(plan(&s, &bucket(json!({"suspend": true})), &[]), 0, &["Suspended"]);
    let rivals = ["a", "b"].map(|name| manifest(Bucket, name, json!({"bucketName": format!("{ours}-new")})));
    assert_says(plan(&s, &rivals, &[]), 1, &["/a: create", "/b: refused", "names the same resource"]);

    let role = s.aws.role("member");
    let account =
        manifest(AwsAccount, "member", json!({"roleArn": role, "namespaceSelector": {"matchLabels": {"team": "a"}}}));
    let key = manifest(KmsKey, "key", json!({"accountRef": {"name": "member"}}));
    assert_says(plan(&s, &[account, key], &[]), 2, &["/key: create", &s.aws.account("member")]);

    s.aws.fault(json!({"effect": "throttle", "operation": "GetBucketTagging", "times": 2}));
    assert_says(plan(&s, &bucket(json!({})), &[]), 2, &["/b: create"]);
    s.aws.fault(json!({"effect": "deny", "operation": "GetBucketVersioning"}));
    assert_says(plan(&s, &observed, &[]), 1, &["AccessDenied: versioning"]);
}

#[test]
fn json_and_markdown_keep_a_users_text_as_text() {
    let s = Scenario::new();
    let description = "```\n# \x1b[31m";
    let key = [manifest(KmsKey, "key", json!({"description": description}))];
    let printed: Value = serde_json::from_str(&assert_says(plan(&s, &key, &["-o", "json"]), 2, &[])).unwrap();
    let change = json!({"setting": "description", "item": "", "before": null, "after": description, "warning": null});
    assert!(
        printed["objects"][0]["action"] == "create" && list(&printed["objects"][0]["changes"]).contains(&change),
        "{printed:#}"
    );
    let markdown = assert_says(
        plan(&s, &key, &["-o", "markdown"]),
        2,
        &["/key`: create\n\n````diff\n", "\n````\n\n**Plan: 1 to create.**"],
    );
    assert!(!markdown.contains('\x1b') && !markdown.contains("\n# "), "{markdown}");
}

#[test]
fn a_terminal_gets_progress_and_colour_unless_no_color_is_set() {
    let s = Scenario::new();
    let on_terminal = |no_color: &str| {
        let plan = s.cli_command(&["plan", "--cluster-name", CLUSTER_NAME, "-f", "examples/audit-trail.yaml"]);
        let python = concat!(env!("CARGO_MANIFEST_DIR"), "/.dev/venv/bin/python");
        let mut command = Command::new(python);
        command.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(plan.get_program()).args(plan.get_args());
        command
            .env_clear()
            .envs(plan.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("NO_COLOR", no_color);
        String::from_utf8(command.stdin(Stdio::null()).output().unwrap().stdout).unwrap()
    };
    let (coloured, plain) = (on_terminal(""), on_terminal("1"));
    assert!(coloured.contains("Reading AWS") && coloured.contains("\x1b[32m  + versioning"), "{coloured}");
    assert!(plain.contains("\n  + versioning") && !plain.contains("\x1b[32m"), "{plain}");
}
