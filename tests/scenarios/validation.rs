//! What the API server accepts and refuses. The tables are in `validation/`.

use settle::api::crd;

use crate::support::*;

const MODES: [&str; 2] = ["--server-side=true", "--server-side=false"];

/// One object, applied with each spec in turn. The verdict is about the last.
struct Row {
    line: &'static str,
    steps: Vec<Value>,
    verdict: &'static str,
}

fn rows(table: &'static str, tag: &str) -> Vec<Row> {
    let tags = (0..47).map(|n| format!("t{n}: v")).collect::<Vec<_>>().join(", ");
    let expand = |cell: &str| cell.replace("TAGS_47", &tags).replace("LETTERS_64", &"a".repeat(64));
    let lines = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let row = |(index, line): (usize, &'static str)| {
        let cells: Vec<_> = line.split(" | ").collect();
        let numbered = format!("{tag}-{index}");
        let (kind, name) = cells[0].split_once(' ').unwrap_or((cells[0], &numbered));
        let step = |spec: &&str| {
            let spec = serde_saphyr::from_str(&expand(spec)).unwrap();
            object(serde_json::from_value(json!(kind)).unwrap(), &expand(name), spec)
        };
        Row { line, steps: cells[1..cells.len() - 1].iter().map(step).collect(), verdict: cells[cells.len() - 1] }
    };
    lines.enumerate().map(row).collect()
}

/// With no spec at all if that is null.
fn object(kind: Kind, name: &str, spec: Value) -> Value {
    let mut object = manifest(kind, name, spec);
    object.as_object_mut().unwrap().retain(|_, member| !member.is_null());
    object
}

/// One kubectl call. It gives each object's refusal, if it has one.
fn apply_together(kube: &Cluster, mode: &str, objects: &[&Value]) -> Vec<Option<String>> {
    // As a List they would be judged by kubectl, and not by the server.
    let file = TempFile::holding(objects.iter().map(|object| format!("{object}\n")).collect::<String>());
    let output = kube.try_kubectl(&["apply", mode, "-f", file.path()]);
    let (applied, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let refusal = |object: &&Value| {
        let name = name_of(object);
        (!applied.contains(&format!("/{name} "))).then(|| {
            // Server-side apply refuses a repeated list key before validation, in words of its own.
            let marks = [format!("\"{name}\" is invalid"), format!("/{name}; ")];
            let found = marks.iter().find_map(|mark| errors.split_once(mark));
            let (_, rest) = found.unwrap_or_else(|| panic!("no verdict on {object}: {errors}"));
            rest.split("Error from server").next().unwrap().to_owned()
        })
    };
    objects.iter().map(refusal).collect()
}

/// Gives all the refusals' text.
fn check(table: &'static str, mode: &str) -> String {
    let kube = Cluster::shared();
    let rows = rows(table, &format!("{}-row", kube.namespace));
    let apply = |step: usize| apply_together(&kube, mode, &rows.iter().map(|row| &row.steps[step]).collect::<Vec<_>>());
    let last = rows[0].steps.len() - 1;
    for step in 0..last {
        assert_eq!(apply(step).into_iter().flatten().collect::<String>(), "");
    }
    let refusals = apply(last);
    let wrong = rows.iter().zip(&refusals).filter(|(row, refusal)| match refusal {
        None => row.verdict != "ok",
        Some(refusal) => row.verdict == "ok" || !refusal.contains(row.verdict),
    });
    let wrong: String = wrong.map(|(row, refusal)| format!("{}\n  got {refusal:?}\n", row.line)).collect();
    assert!(wrong.is_empty(), "with {mode}:\n{wrong}");
    refusals.into_iter().flatten().collect()
}

/// Every JSON object within a value, itself included, with its pointer.
fn objects_in<'a>(value: &'a Value, pointer: &str) -> Vec<(String, &'a Value)> {
    let below = |(key, child): (String, &'a Value)| objects_in(child, &format!("{pointer}/{key}"));
    match value {
        Value::Object(members) => {
            let children = members.iter().map(|(key, child)| (key.clone(), child)).flat_map(below);
            children.chain([(pointer.to_owned(), value)]).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(n, item)| (n.to_string(), item)).flat_map(below).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn both_kinds_of_apply_give_the_tables_verdicts_and_every_rule_refuses_something() {
    for mode in MODES {
        let refusals =
            check(include_str!("validation/new.txt"), mode) + &check(include_str!("validation/edits.txt"), mode);
        for schema in Kind::ALL.map(crd::root_schema) {
            for rule in objects_in(&schema, "").iter().flat_map(|(_, node)| list(&node["x-kubernetes-validations"])) {
                assert!(refusals.contains(&text(&rule["message"])), "no row breaks {rule}");
            }
        }
    }
}

#[test]
fn reading_a_file_gives_the_api_servers_verdict_on_every_new_object() {
    let folder = tempfile::tempdir().unwrap();
    let rows = rows(include_str!("validation/new.txt"), "offline-row");
    for (index, row) in rows.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.json")), row.steps[0].to_string()).unwrap();
    }
    let output = Controller::binary().args(["iam-policy", "-f", "."]).current_dir(&folder).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let rules: String = Kind::ALL.map(|kind| crd::root_schema(kind).to_string()).concat();
    for (index, row) in rows.iter().enumerate() {
        let refusal: String = errors.lines().filter(|line| line.contains(&format!("/{index}.json: "))).collect();
        assert_eq!(refusal.is_empty(), row.verdict == "ok", "{}\n  got {refusal:?}", row.line);
        // A rule's message is the same. What the schema itself refuses, each says in its own words.
        let is_a_rules = row.verdict != "ok" && rules.contains(row.verdict) && row.verdict.contains(' ');
        assert!(!is_a_rules || refusal.contains(row.verdict), "{}\n  got {refusal:?}", row.line);
    }
}

#[test]
fn an_object_with_no_spec_gets_the_defaults_or_is_refused_and_is_not_healthy_until_seen() {
    let kube = Cluster::shared();
    for kind in [Bucket, KmsKey] {
        kube.apply(&object(kind, "bare", Value::Null)).unwrap();
        let stored = kube.get(kind, "bare").unwrap();
        assert_eq!(stored["spec"], json!({"deletionPolicy": "Retain"}));
        assert_eq!(stored["status"], json!({"observedGeneration": -1}));
    }
    for kind in [BucketPolicy, OrgTrail, AwsAccount, Baseline] {
        assert!(kube.apply(&object(kind, "bare", Value::Null)).unwrap_err().contains("spec: Required"));
    }
    assert!(kube.apply(&object(Bucket, "sthree", Value::Null)).unwrap_err().contains("S3 reserves"));

    let patch = r#"{"status": {"observedGeneration": null, "region": "eu-west-1"}}"#;
    kube.kubectl(&["patch", "s3bucket", "bare", "--subresource=status", "--type=merge", "-p", patch]);
    assert_eq!(kube.get(Bucket, "bare").unwrap()["status"]["observedGeneration"], -1);
}

#[test]
fn emptying_any_filled_map_or_struct_is_judged_like_creating_it_empty() {
    // An emptied namespaceSelector would offer its AwsAccount to every scenario on a shared cluster.
    let kube = Cluster::private("default", true);
    let specs: Value = serde_saphyr::from_str(include_str!("validation/filled.yaml")).unwrap();
    for kind in Kind::ALL {
        let filled = &specs[kind.name()];
        for (name, field) in crd::root_schema(kind)["properties"]["spec"]["properties"].as_object().unwrap() {
            let is_merged = field["type"] == "object" || field["x-kubernetes-list-type"] == "map";
            assert!(!is_merged || !filled[name].is_null(), "filled.yaml lacks {kind}.{name}");
        }
        for (index, (pointer, _)) in objects_in(filled, "").into_iter().enumerate() {
            if pointer.is_empty() {
                continue;
            }
            let mut emptied = filled.clone();
            *emptied.pointer_mut(&pointer).unwrap() = json!({});
            let apply = |role: &str, spec: &Value| {
                let name = format!("{role}-{index}");
                kube.apply(&manifest(kind, &name, spec.clone()))?;
                Ok::<_, String>(kube.get(kind, &name).unwrap()["spec"].take())
            };
            apply("edited", filled).unwrap();
            let (edited, fresh) = (apply("edited", &emptied), apply("fresh", &emptied));
            assert_eq!(edited.as_ref().ok(), fresh.as_ref().ok(), "{kind}{pointer}: {edited:?}");
        }
    }
}

#[test]
fn a_keyed_list_that_was_created_empty_can_be_filled_and_emptied_again() {
    let s = Scenario::started();
    for metrics in [json!([]), json!([{"id": "a"}]), json!([])] {
        let bucket = s.data_bucket(json!({"metrics": metrics}));
        let listed = s.aws.s3("ListBucketMetricsConfigurations", json!({"Bucket": bucket}));
        assert_eq!(list(&listed["MetricsConfigurationList"]).len(), list(&metrics).len());
    }
}

#[test]
fn a_policy_that_is_a_number_or_a_list_stalls_its_object() {
    let s = Scenario::started();
    s.apply(Bucket, "data", json!({}));
    s.ready(Bucket, "data");
    for (name, policy) in [("number", json!(42)), ("list", json!([{"Effect": "Allow"}]))] {
        s.apply(BucketPolicy, name, json!({"bucketRef": {"name": "data"}, "policy": policy}));
        s.apply(KmsKey, name, json!({"policy": policy}));
        for kind in [BucketPolicy, KmsKey] {
            assert!(s.stalled(kind, name, "InvalidSpec").contains("policy"));
        }
    }
    let writes = s.aws.writes_after(0);
    assert!(!writes.iter().any(|write| write.ends_with("Policy") || write == "CreateKey"), "{writes:?}");
}

#[test]
fn every_spec_field_has_a_description() {
    for kind in Kind::ALL {
        for (pointer, node) in objects_in(&crd::root_schema(kind)["properties"]["spec"], "") {
            for (name, field) in node["properties"].as_object().into_iter().flatten() {
                assert!(field["description"].as_str().is_some_and(|text| !text.is_empty()), "{kind}{pointer}/{name}");
            }
        }
    }
}

#[test]
fn a_stored_object_that_newer_rules_refuse_can_still_be_edited_and_deleted() {
    let s = Scenario::started();
    let rule = |id: &str| json!({"id": id, "priority": 1, "destination": {"bucket": "other"}});
    let spec = json!({"deletionPolicy": "Delete", "versioning": {"status": "Enabled"},
        "lifecycle": {"rules": [{"id": "a", "noncurrentVersionExpiration": {"newerNoncurrentVersions": 2}}]},
        "replication": {"roleArn": s.aws.role("delegate"), "rules": [rule("a"), rule("b")]}});
    let mut stored = manifest(Bucket, "old", spec);
    assert_says(&s.kube.apply(&stored).unwrap_err(), "the same priority");
    let uid = format!("00000000-0000-4000-8000-{:012x}", fastrand::u32(..));
    stored["metadata"] = json!({"name": "old", "namespace": s.kube.namespace, "uid": uid, "generation": 1,
        "creationTimestamp": "2026-01-01T00:00:00Z"});
    s.kube.store(&stored);
    s.stalled(Bucket, "old", "InvalidSpec");

    // The edit is inside the very list that breaks a rule.
    lifetime::patch_spec(
        &s,
        Bucket,
        "old",
        json!({"tags": {"still": "editable"}, "replication": {"rules": [rule("a"), rule("c")]}}),
    );
    let tags = || s.aws.s3("GetBucketTagging", json!({"Bucket": lifetime::only(&s.aws, Bucket)})).to_string();
    wait_until("the edit reaches AWS", || tags().contains("editable"));
    s.stalled(Bucket, "old", "InvalidSpec");
    assert_says(&s.kube.get(Bucket, "old").unwrap()["status"]["pending"].to_string(), "two rules have the priority 1");
    s.kube.delete(Bucket, "old");
    s.gone(Bucket, "old");
    assert_eq!(s.aws.state()["buckets"], json!([]));
}

#[test]
fn the_longest_lists_stay_within_the_cost_limit_for_rules() {
    let kube = Cluster::shared();
    let id = |number: usize| format!("{number:0>255}");
    let rules = |count| {
        Vec::from_iter((0..count).map(|n| json!({"id": id(n), "priority": n, "destination": {"bucket": "other"}})))
    };
    for count in [999, 1000] {
        let replication = json!({"roleArn": "arn:aws:iam::111122223333:role/r", "rules": rules(count)});
        kube.apply(&manifest(Bucket, "long", json!({"replication": replication}))).unwrap();
    }
    let network = |source: usize| {
        let (category, source) = (json!(["NetworkActivity"]), json!([format!("s{source}.amazonaws.com")]));
        json!({"fieldSelectors": [{"field": "eventCategory", "equals": category}, {"field": "eventSource", "equals": source}]})
    };
    for count in [499, 500] {
        let spec = json!({"adopt": true, "advancedEventSelectors": Vec::from_iter((0..count).map(network))});
        kube.apply(&manifest(OrgTrail, "long", spec)).unwrap();
    }
}
