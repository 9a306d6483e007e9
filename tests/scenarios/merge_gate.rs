//! `settle plan --base` and `--strict`. The simulation compares such plans with what then happens.

use crate::support::{estate::merged, lifetime::*, statements::*, *};

fn with(objects: &[Value], index: usize, fields: Value) -> Vec<Value> {
    let mut edited = objects.to_vec();
    edited[index]["spec"] = merged(edited[index]["spec"].take(), &fields);
    edited
}

fn renamed(object: &Value, name: &str) -> Value {
    let mut object = object.clone();
    object["metadata"]["name"] = json!(name);
    object
}

#[test]
fn a_removed_or_renamed_bucket_shows_what_pruning_destroys_and_pruning_then_does() {
    let armed = json!({"deletionPolicy": "Delete", "forceDestroy": true, "versioning": {"status": "Enabled"}});
    let base = [manifest(Bucket, "data", armed), manifest(Bucket, "kept", json!({}))];
    let s = settled(&base);
    let (data, kept) = (s.bucket_name("data"), s.bucket_name("kept"));
    for key in ["a", "b"] {
        s.aws.s3("PutObject", json!({"Bucket": data, "Key": key, "Body": ""}));
    }

    let destroyed = ["/data: delete\n", "destroys all its data, by forceDestroy: 2 object versions now", "1 to delete"];
    for flags in [&[][..], &["--context", "sandbox"]] {
        s.plan_change(&base, &base[1..], flags).says(2, &destroyed);
        s.plan_change(&base, &[], flags).says(2, &["/kept: retain\n", "Plan: 1 to delete, 1 to retain"]);
    }
    s.plan(&base[1..], &["--context", "sandbox"]).says(0, &["Without --base, the plan cannot show deletions."]);
    s.plan(&base, &["--strict"]).says(0, &["No changes."]);
    let suspended = with(&base, 0, json!({"suspend": true}));
    s.plan_change(&suspended, &base[1..], &[])
        .says(2, &["delete, which is held", "that depends on it, by forceDestroy"]);
    let namespace = [json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": s.kube.namespace}})];
    s.plan_change(&namespace, &[], &["--context", "sandbox"]).says(2, &destroyed);
    s.plan_change(&namespace, &[], &["--strict"]).says(1, &["deletes every object in it"]);
    s.plan_change(&base, &base[1..], &["--strict"]).says(1, &["--strict fails, since the change adds 1 warning."]);
    s.plan_change(&base, &base[..1], &["--strict"]).says(2, &["Plan: 1 to retain."]);

    let moved = [renamed(&base[0], "files"), base[1].clone()];
    let plan = s.plan_change(&base, &moved, &["-o", "json"]).json(2);
    let old = &plan["objects"][2];
    assert_eq!((&old["action"], &old["renamedTo"]), (&json!("delete"), &json!(format!("{}/files", s.kube.namespace))));
    assert_says(&old["addedWarnings"].to_string(), "first merge deletionPolicy: Retain");
    assert_eq!((&plan["objects"][0]["action"], list(&old["destroys"]).len()), (&json!("create"), 2));

    // The safe way to rename needs no warning. The same name under Delete gives a new, empty bucket.
    let adopter = manifest(Bucket, "new", json!({"bucketName": kept, "adopt": true}));
    s.plan_change(&base, &[base[0].clone(), adopter], &["--strict"]).says(2, &["/new: adopt", "a rename to"]);
    let successor = manifest(Bucket, "new", json!({"bucketName": data}));
    s.plan_change(&base, &[successor, base[1].clone()], &[]).says(2, &["/new: create", "/data: delete"]);

    remove(&s, &base);
    assert_eq!(only(&s.aws, Bucket), kept);
    let retained = eventually(|| {
        let events = s.kube.events().into_iter().filter(|event| event["reason"] == "Retained");
        Some(Vec::from_iter(events)).filter(|events| !events.is_empty()).ok_or("no event".into())
    });
    assert_eq!(retained.len(), 1);
    assert_says(&retained[0].to_string(), &format!("arn:aws:s3:::{kept} stays in AWS"));
    s.plan_change(&base, &[], &[]).says(2, &["AWS has no such bucket now"]);
}

#[test]
fn it_says_what_would_hold_each_deletion() {
    let base = audit_trail_deleting(&[OrgTrail, BucketPolicy, Bucket, KmsKey]);
    let s = settled(&base);
    let without = |kinds: &[Kind]| Vec::from_iter(base.iter().filter(|one| !kinds.contains(&kind_of(one))).cloned());
    let plan = |kinds: &[Kind]| s.plan_change(&base, &without(kinds), &[]);

    let key = plan(&[KmsKey]);
    key.says(
        2,
        &["delete, which is held", "InUse: key: ", "refers to it", "after 30 days nothing that it has encrypted"],
    );
    let trail = ["which stops logging in every account of the organization", r#"- policy statement "SettleGrant"#];
    plan(&[OrgTrail]).says(2, &trail);
    plan(&[BucketPolicy]).says(2, &["tls-only: delete", r#"- policy statement "TlsOnly""#, "lifts or changes a Deny"]);
    // The trail's markers hold the bucket, which keeps its Deny and holds the key.
    let all = plan(&[OrgTrail, BucketPolicy, Bucket, KmsKey]);
    all.says(2, &["NotEmpty: bucket: it holds", "may hold data under this key", "Plan: 4 to delete"]);
    assert!(!all.text.contains("TlsOnly") && !all.text.contains("the trail arn"), "{}", all.text);
    empty(&s.aws, &s.bucket_name("audit-logs"));
    let emptied = plan(&[OrgTrail, BucketPolicy, Bucket, KmsKey]);
    assert!(!emptied.says(2, &["Its statements go with"]).contains("which is held"), "{}", emptied.text);

    let forced = with(&with(&base, 2, json!({"forceDestroy": true})), 0, json!({"deletionPolicy": "Retain"}));
    s.plan_change(&forced, &[], &[]).says(2, &["bucket: forceDestroy deletes it although the trail"]);
    // The controller would not make the read that fails, so that holds nothing.
    s.aws.fault(json!({"effect": "error", "code": "InternalError", "status": 500, "operation": "DescribeTrails"}));
    let unsure = s.plan_change(&forced[2..3], &[], &[]);
    unsure.says(2, &["forceDestroy deletes it although something may still use it"]);
    s.aws.clear_faults();

    s.aws.fault(json!({"effect": "deny", "operation": "ListObjectVersions"}));
    plan(&[OrgTrail, Bucket, BucketPolicy]).says(2, &["its contents may not be listed"]);
    s.aws.fault(json!({"effect": "deny", "operation": "GetBucketTagging"}));
    s.plan_change(&base[2..3], &[], &[]).says(1, &["AccessDenied", "destroys whatever it has in AWS"]);
}

#[test]
fn with_no_cluster_it_shows_resets_revocations_and_edits_to_fixed_fields() {
    let base = manifests(AUDIT_TRAIL);
    let s = settled(&base);
    s.plan_change(&base, &base, &["--strict"]).says(0, &["No changes."]);
    let reset = with(&base, 2, json!({"lifecycle": null}));
    s.plan_change(&base, &reset, &["--strict"]).says(2, &[r#"- lifecycle.rules["archive"]"#]);
    let mut revoked = base.clone();
    revoked[1]["spec"]["policy"]["Statement"][0]["Sid"] = json!("Other");
    s.plan_change(&base, &revoked, &[]).says(2, &[r#"- policy statement "TlsOnly""#]);
    let moved = with(&base, 0, json!({"s3KeyPrefix": "new"}));
    s.plan_change(&base, &moved, &[])
        .says(2, &[r#"+ policy statement "SettleGrant"#, r#"- policy statement "SettleGrant"#]);

    let fixed = with(&reset, 2, json!({"region": "us-east-1"}));
    let said = s.plan_change(&base, &fixed, &[]).says(2, &["region is fixed at creation", "refuses the whole edit"]);
    assert!(!said.contains("lifecycle"), "{said}");
    s.plan_change(&base, &fixed, &["--strict"]).says(1, &[]);
    s.plan_change(&base, &fixed, &["--context", "sandbox"]).says(1, &["region is fixed at creation"]);

    s.kill();
    let mark = s.aws.mark();
    s.plan_change(&base, &moved, &[]);
    let mut reads: Vec<_> = s.aws.calls_after(mark).into_iter().map(|call| (call.operation, call.resource)).collect();
    let count = reads.len();
    reads.sort();
    reads.dedup();
    assert_eq!(reads.len(), count, "AWS is asked each question once");
}

#[test]
fn an_edit_that_writes_nothing_but_matters_has_a_warning() {
    let s = Scenario::new();
    let by_label = |tier: &str| json!({"matchLabels": {"tier": tier}});
    let shares = json!([{"namespaces": ["a", "b"], "uses": ["AccessLogs", "Reports"]}, {"namespaceSelector": by_label("x"), "uses": ["Reports"]}]);
    let baseline = json!({
        "mode": "Enforce", "namespaces": ["a", "b"], "allowedRegions": [REGION], "trustedAccounts": [],
        "enforced": {"tags": {"cost": "1"}, "bucket": {"versioning": {"status": "Enabled"}, "publicAccessBlock": {}}},
        "bucketPolicy": {"presets": ["DenyInsecureTransport"], "policy": {"Statement": [deny("Guard")]}},
    });
    let role = s.aws.role("member");
    let base = [
        manifest(Bucket, "data", json!({"sharedWith": shares})),
        manifest(AwsAccount, "member", json!({"roleArn": role, "namespaces": ["a", "b"]})),
        manifest(Baseline, "main", baseline),
    ];
    s.start(&[]);
    s.apply_all(&base[..1]);
    s.ready(Bucket, "data");
    let exempt = json!([{"namespace": "a", "name": "x", "settings": ["versioning"]}]);
    let stricter = json!({"tags": {"cost": "2", "new": "x"}, "bucket": {"versioning": {"status": "Enabled"}, "publicAccessBlock": {}}});
    let wider = json!([{"namespaceSelector": {}, "uses": ["AccessLogs", "Reports"]}]);
    for (index, edit, warning) in [
        (0, json!({"deletionPolicy": "Delete"}), "deletionPolicy: this arms Delete"),
        (0, json!({"forceDestroy": true}), "forceDestroy: this arms forceDestroy"),
        (0, json!({"sharedWith": [shares[1]]}), r#"withdraws the namespace "a", the namespace "b" for AccessLogs"#),
        (
            0,
            json!({"sharedWith": [shares[0]]}),
            r#"only the earlier selector matches ({"matchLabels":{"tier":"x"}}) for Reports"#,
        ),
        (0, json!({"sharedWith": wider, "interval": "1h"}), ""),
        (1, json!({"namespaces": ["a"]}), r#"this withdraws the namespace "b""#),
        (1, json!({"namespaces": ["a", "b", "c"]}), ""),
        (2, json!({"mode": "Audit"}), "weakens the Baseline: it only audits"),
        (2, json!({"namespaces": ["b"]}), r#"it no longer covers the namespace "a""#),
        (2, json!({"onlyIn": {"regions": [REGION]}}), "it no longer covers every other region"),
        (
            2,
            json!({"enforced": {"bucket": {"versioning": {"status": "Suspended"}, "publicAccessBlock": {}}}}),
            r#"the tag "cost", versioning."#,
        ),
        (2, json!({"bucketPolicy": {"presets": ["DenyInsecureTransport"]}}), r#"lifts or changes the Deny "Guard""#),
        (2, json!({"bucketPolicy": {}}), "no longer has the preset DenyInsecureTransport"),
        (2, json!({"allowedRegions": null}), "now allows every region"),
        (2, json!({"trustedAccounts": ["999999999999"]}), "now trusts 999999999999"),
        (2, json!({"exempt": exempt}), "now exempts a/x from versioning"),
        (1, json!({"roleArn": s.aws.role("outsider")}), "this moves it from account"),
        (
            2,
            json!({"bucketPolicy": {"policy": {"Statement": [allow("Open", "*")]}}}),
            r#"adds or changes the Allow "Open""#,
        ),
        (2, json!({"defaults": {"bucket": {"objectOwnership": "ObjectWriter"}}}), "turns objectOwnership off"),
        (0, json!({"suspend": true, "tags": {"a": "b"}}), "takes effect once the object is resumed"),
        (0, json!({"suspend": true}), ""),
    ] {
        let plan = s.plan_change(&base, &with(&base, index, edit), &["--strict"]);
        plan.says(
            i32::from(!warning.is_empty()),
            &[if warning.is_empty() { "No changes." } else { "1 to change" }, warning],
        );
    }
    s.plan_change(&base, &with(&base, 2, json!({"enforced": stricter})), &["--strict"])
        .says(2, &["outside these files"]);
    let open = with(&base, 2, json!({"bucketPolicy": {"policy": {"Statement": [allow("Open", "*")]}}}));
    s.plan_change(&open, &with(&open, 2, json!({"namespaces": ["a", "b", "c"]})), &["--strict"])
        .says(1, &[r#"Allow "Open""#]);
    s.plan_change(&base, &base[..1], &[])
        .says(2, &["member: retain", "this withdraws", "main: retain", "no longer covers"]);
    s.plan(&with(&base[..1], 0, json!({"deletionPolicy": "Delete"})), &["--context", "sandbox"])
        .says(2, &["this arms Delete"]);

    // A namespace can also lose an account by its labels.
    let account = manifest(AwsAccount, "member", json!({"roleArn": role, "namespaceSelector": by_label("x")}));
    let namespace =
        |labels: Value| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a", "labels": labels}});
    let (labelled, bare) = ([account.clone(), namespace(json!({"tier": "x"}))], [account, namespace(json!({}))]);
    s.plan_change(&labelled, &bare, &[]).says(2, &[r#"this withdraws the namespace "a""#]);
    s.plan_change(&bare, &labelled, &[]).says(0, &[]);
    let own = |labels: Value| {
        [json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": s.kube.namespace, "labels": labels}})]
    };
    let name = s.apply_account("member", json!({"roleArn": role, "namespaceSelector": by_label(&s.kube.namespace)}));
    let plan = s.plan_change(&own(json!({"tier": s.kube.namespace})), &own(json!({})), &["--context", "sandbox"]);
    plan.says(2, &[&format!("AwsAccount {name}: change"), "this withdraws the namespace"]);
}

#[test]
fn it_shows_a_deletion_that_the_change_sets_free_or_that_follows_an_adoption_in_the_base() {
    let armed = json!({"deletionPolicy": "Delete", "forceDestroy": true});
    let logs = manifest(Bucket, "logs", armed.clone());
    let web = [manifest(Bucket, "web", json!({"logging": {"targetBucketRef": {"name": "logs"}}}))];
    let s = settled(&[logs.clone(), web[0].clone()]);
    s.kube.delete(Bucket, "logs");
    s.reconciling(Bucket, "logs", "InUse");
    let context = ["--context", "sandbox"];
    s.plan_change(&web, &web, &context).says(0, &["No changes."]);
    s.plan_change(&web, &with(&web, 0, json!({"logging": null})), &context)
        .says(2, &["/logs: delete\n", "by forceDestroy"]);
    s.plan_change(&web, &[web[0].clone(), logs], &context)
        .says(2, &["/logs: delete, which is held", "no manifest undoes that"]);
    // Another team's plan leaves that deletion alone.
    s.kill();
    let (other, mark) = (Scenario::with(s.aws.clone(), Cluster::shared()), s.aws.mark());
    let shared = json!({"sharedWith": [{"namespaces": ["a"], "uses": ["Reports"]}]});
    other.plan(&[manifest(Bucket, "theirs", shared)], &context).says(2, &["Plan: 1 to create."]);
    assert!(s.aws.calls_after(mark).iter().all(|call| !call.resource.starts_with("logs-")));

    s.aws.create_bucket("delegate", REGION, &s.kube.namespace);
    let adopter = [manifest(Bucket, "old", merged(armed, &json!({"bucketName": s.kube.namespace, "adopt": true})))];
    s.plan(&adopter, &[]).says(2, &["/old: adopt", "this arms Delete"]);
    s.plan_change(&adopter, &[], &["--strict"]).says(1, &["/old: delete\n"]);
}

#[test]
fn a_write_that_ends_logs_copies_or_access_has_a_warning() {
    let s = Scenario::started();
    let (account, versioned) = (s.aws.account("delegate"), json!({"versioning": {"status": "Enabled"}}));
    let data = json!({
        "logging": {"targetBucketRef": {"name": "logs"}},
        "replication": {"roleArn": role(&s, "copy"), "rules": [{"destination": {"bucketRef": {"name": "logs"}}}]},
        "objectOwnership": "ObjectWriter",
        "acl": {"grants": [{"grantee": {"id": "ab".repeat(32)}, "permission": "READ"}]},
    });
    let trail = json!({
        "s3BucketRef": {"name": "logs"},
        "eventSelectors": [{"dataResources": [{"type": "AWS::S3::Object", "values": ["arn:aws:s3"]}]}],
        "cloudWatchLogsLogGroupArn": format!("arn:aws:logs:{REGION}:{account}:log-group:trail:*"),
        "cloudWatchLogsRoleArn": role(&s, "logs"),
    });
    let base = [
        manifest(Bucket, "data", merged(data, &versioned)),
        manifest(OrgTrail, "trail", trail),
        manifest(Bucket, "logs", versioned),
    ];
    s.apply_all(&base);
    s.all_ready(&base);
    for (index, edit, warning) in [
        (0, json!({"logging": null}), "stops logging"),
        (0, json!({"replication": null}), "ends replication"),
        (0, json!({"acl": null}), "ends access through the ACL"),
        (0, json!({"acl": null, "objectOwnership": null}), "ends all access through ACLs"),
        (1, json!({"eventSelectors": null}), "stops logging data events"),
        (1, json!({"cloudWatchLogsLogGroupArn": null, "cloudWatchLogsRoleArn": null}), "stops logging to CloudWatch"),
    ] {
        s.plan_change(&base, &with(&base, index, edit), &["--strict"]).says(1, &[&format!("warning: this {warning}")]);
    }
}

#[test]
fn strict_counts_only_the_warnings_that_the_change_adds() {
    let locked = json!({"objectLock": {"defaultRetention": {"mode": "GOVERNANCE", "days": 1}}});
    let logging =
        json!({"logging": {"targetBucketRef": {"name": "locked"}}, "publicAccessBlock": {"blockPublicAcls": false}});
    let base = [manifest(Bucket, "source", logging.clone()), manifest(Bucket, "locked", locked)];
    let s = settled(&base);
    s.kill();
    // Its repair has a warning too.
    s.aws.s3(
        "PutPublicAccessBlock",
        json!({"Bucket": s.bucket_name("source"), "PublicAccessBlockConfiguration": {"BlockPublicAcls": true}}),
    );
    let tagged = with(&base, 0, json!({"tags": {"a": "b"}}));
    let standing = ["log to another bucket. (standing)", "can be made public (standing)"];
    s.plan_change(&base, &tagged, &["--strict"]).says(2, &standing);
    s.plan(&tagged, &["--strict", "--context", "sandbox"]).says(2, &standing);

    let second = [&base[..], &[manifest(Bucket, "second", logging)]].concat();
    s.plan_change(&base, &second, &["--strict"]).says(1, &["the change adds 2 warnings"]);
    s.plan_change(&base, &second, &[]).says(2, &[]);

    // What a suspended object would write is no standing warning, and its revocation is warned of in time.
    let policy = |statement: Value| {
        manifest(BucketPolicy, "p", json!({"bucketRef": {"name": "locked"}, "policy": {"Statement": [statement]}}))
    };
    let open = [base[1].clone(), policy(allow("Open", s.aws.account("outsider")))];
    s.plan_change(&with(&open, 1, json!({"suspend": true})), &open, &["--strict"]).says(1, &["this opens access\n"]);
    let guarded = [base[1].clone(), policy(deny("Guard"))];
    s.plan_change(&guarded, &with(&guarded[..1], 0, json!({"suspend": true})), &["--strict"])
        .says(1, &["may lift a Deny"]);
    let invalid = with(&base, 0, json!({"versoning": {}}));
    s.plan_change(&invalid, &with(&base, 0, json!({"logging": null})), &[]).says(2, &["this stops logging"]);
    s.plan_change(&second, &base, &["--context", "sandbox"])
        .says(2, &["The cluster lacks 1 object that the change would prune"]);
}

#[test]
fn a_base_is_read_like_any_input_and_a_change_can_mend_it() {
    let s = Scenario::new();
    let (good, bad) = (manifest(Bucket, "data", json!({})), manifest(Bucket, "data", json!({"versoning": {}})));
    s.plan_change(std::slice::from_ref(&bad), std::slice::from_ref(&good), &[]).says(2, &["is invalid in the base"]);
    s.plan_change(&[bad], &[], &[]).says(1, &["error: --base: ", "did you mean versioning?"]);
    s.plan(std::slice::from_ref(&good), &["--base", "/no/such/folder"])
        .says(1, &["--base: cannot read /no/such/folder"]);
    s.plan(&[good], &["--base", "-", "-f", "-"]).says(1, &["only one of -f and --base can be standard input"]);
}

#[test]
fn commands_prefer_the_read_only_role_under_their_own_names_and_the_controller_never_does() {
    let s = Scenario::started();
    let writer = s.aws.role("member");
    let reader = text(&s.aws.control("POST", "/roles", json!({"account": "member", "name": "reader"}))["arn"]);
    let plain = json!({"roleArn": writer, "namespaces": [s.kube.namespace]});
    let name = s.apply_account("member", merged(plain.clone(), &json!({"readOnlyRoleArn": reader})));
    let bucket = manifest(Bucket, "data", json!({"accountRef": {"name": name}}));
    s.apply_all(std::slice::from_ref(&bucket));
    let in_aws = s.bucket_name("data");
    s.kill();
    let assumed_after = |mark: u64| {
        let calls =
            s.aws.calls_after(mark).into_iter().filter(|call| call.resource == writer || call.resource == reader);
        let mut all: Vec<_> = calls.map(|call| (call.resource, text(&call.params["RoleSessionName"]))).collect();
        all.dedup();
        all
    };
    assert_eq!(assumed_after(0), [(writer.clone(), "settle".into())]);

    let base = [manifest(AwsAccount, &name, plain), bucket.clone()];
    let files = with(&base, 0, json!({"readOnlyRoleArn": reader}));
    let mark = s.aws.mark();
    assert!(!s.plan_change(&base, &files, &[]).says(0, &[]).contains("which can write"));
    s.import(&["bucket", &in_aws, "--account-ref", &name, "--context", "sandbox"]);
    let inventory = s.cli(&["inventory", "--cluster-name", CLUSTER_NAME, "--context", "sandbox", "--region", REGION]);
    assert!(inventory.status.success(), "{inventory:?}");
    assert_eq!(
        assumed_after(mark),
        ["plan", "import", "inventory"].map(|name| (reader.clone(), format!("settle-{name}")))
    );

    let mark = s.aws.mark();
    s.plan(&base, &[]).says(0, &[&format!("The roleArn of AwsAccount {name:?} is assumed, which can write.")]);
    assert_eq!(assumed_after(mark), [(writer.clone(), "settle-plan".into())]);
    let elsewhere = with(&base, 0, json!({"readOnlyRoleArn": s.aws.role("outsider")}));
    s.plan(&elsewhere, &[]).says(1, &["is not in the account of roleArn"]);

    // It is the write role that a Deny must not lock out.
    let all_but = |role: &str| {
        let statement = json!({"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "$(bucketArn)", "Condition": {"ArnNotEquals": {"aws:PrincipalArn": role}}});
        [&files[..], &[manifest(BucketPolicy, "guard", on_data(json!([statement])))]].concat()
    };
    s.plan(&all_but(&writer), &[]).says(2, &[]);
    s.plan(&all_but(&reader), &[]).says(1, &["would lock Settle out"]);
    let file = TempFile::holding(json!(files).to_string());
    let policy = iam::policy(&["--read-only", "-f", file.path()]).to_string();
    assert!(policy.contains(&reader) && !policy.contains(&writer), "{policy}");
}

#[test]
fn a_long_markdown_plan_fits_a_comment_with_its_gravest_changes_and_its_fences_closed() {
    let s = Scenario::new();
    let key = |number: usize| {
        manifest(KmsKey, &format!("key-{number}"), json!({"description": "```@everyone <b>".repeat(500)}))
    };
    let (base, files) =
        ([manifest(Bucket, "data", json!({"deletionPolicy": "Delete"}))], Vec::from_iter((0..12).map(key)));
    let whole = s.plan_change(&base, &files, &["-o", "markdown", "--max-size", "0"]).says(2, &[]);
    assert!(whole.len() > 65_536 && !whole.contains("shortened"));
    for (flags, limit, left_out) in
        [(&[][..], 65_000, "and 0 objects left"), (&["--max-size", "4096"], 4096, "objects left out")]
    {
        let said = s
            .plan_change(&base, &files, &[&["-o", "markdown"], flags].concat())
            .says(2, &[left_out, "**Plan: 12 to create"]);
        assert!(said.len() <= limit && said.starts_with("### Bucket"), "{said}");
        let outside: String = said.split("````").step_by(2).collect();
        assert!(said.contains("@everyone") && !outside.contains("@everyone") && outside.contains("**Plan"), "{said}");
    }
}

#[test]
fn the_documented_workflow_comments_with_the_plan_and_fails_on_a_deletion() {
    let guide = include_str!("../../docs/plan.md");
    let workflow = manifests(guide.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0).remove(0);
    let step = list(&workflow["jobs"]["plan"]["steps"]).pop().unwrap();
    let bucket = |spec: Value| manifest(Bucket, "data", spec).to_string();
    let s = Scenario::new();
    let armed = bucket(json!({"deletionPolicy": "Delete", "accountRef": {"name": "unknown"}}));
    for (before, after, passes, comment) in [
        ("", manifest(KmsKey, "key", json!({"description": "$(touch pwned)"})).to_string(), true, "$(touch pwned)"),
        (&armed, String::new(), false, "data`: delete"),
        ("", bucket(json!({"versoning": {}})), false, "The plan failed."),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let history = r#"
            gh() { cp "$5" comment; }
            settle() { "$SETTLE" "$@"; }
            commit() { rm -rf manifests; [ -z "$1" ] || { mkdir manifests; echo "$1" > manifests/a.json; }; git add -A; git commit -qm . --allow-empty; }
            git init -q && git config user.name test && git config user.email test@example.com
            commit "$BEFORE" && commit "$AFTER"
        "#;
        let settle = s.cli_command(&[]);
        let mut bash = std::process::Command::new("bash");
        bash.args(["-ec", &format!("{history}{}", text(&step["run"]))]).current_dir(folder.path()).env_clear();
        bash.envs(settle.get_envs().filter_map(|(name, value)| Some((name, value?))));
        bash.env("SETTLE", settle.get_program()).env("RUNNER_TEMP", folder.path().join(".git/temp"));
        bash.envs([("BEFORE", before), ("AFTER", &after), ("SETTLE_CLUSTER_NAME", CLUSTER_NAME)]);
        let output = bash.env("PATH", std::env::var("PATH").unwrap()).output().unwrap();
        assert!(output.status.success() == passes && !folder.path().join("pwned").exists(), "{output:?}");
        assert_says(&std::fs::read_to_string(folder.path().join("comment")).unwrap(), comment);
    }
}

#[test]
fn with_the_cluster_it_shows_what_a_namespace_gets_once_its_labels_lift_a_baseline() {
    let s = Scenario::started();
    let label = json!({"tier": s.kube.namespace});
    s.kube.label_namespace(label.clone());
    s.baseline("main", json!({"namespaces": null, "namespaceSelector": {"matchLabels": label}, "trustedAccounts": []}));
    s.data_bucket(json!({}));
    s.apply(BucketPolicy, "open", on_data(json!([allow("Open", s.aws.account("outsider"))])));
    s.stalled(BucketPolicy, "open", "NotAllowed");
    let [before, after] = [label, json!({})].map(|labels| {
        [json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": s.kube.namespace, "labels": labels}})]
    });
    let plan = s.plan_change(&before, &after, &["--strict", "--context", "sandbox"]);
    plan.says(1, &[r#"+ policy statement "Open""#, "this weakens the Baseline: it no longer covers the namespace"]);
}

#[test]
fn it_counts_other_peoples_statements_towards_a_full_policy() {
    let base = [manifest(Bucket, "data", json!({}))];
    let s = settled(&base);
    let bucket = s.bucket_name("data");
    let large =
        |sid: &str| merged(deny(sid), &json!({"Resource": format!("arn:aws:s3:::{bucket}/{}", "x".repeat(12_000))}));
    let change = [base[0].clone(), manifest(BucketPolicy, "large", on_data(json!([large("Ours")])))];
    s.plan_change(&base, &change, &[]).says(2, &[r#"+ policy statement "Ours""#]);
    s.add_statement(&bucket, large("Theirs"));
    s.plan_change(&base, &change, &[]).says(1, &["is full"]);
}
