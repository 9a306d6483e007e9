//! Checks on the repository itself: generated files are current, examples are tested, links work, and imports point down.
#![allow(clippy::unwrap_used)]

#[path = "repository/api_reference.rs"]
mod api_reference;
#[path = "repository/imports.rs"]
mod imports;
#[path = "repository/links.rs"]
mod links;
#[path = "repository/manifests.rs"]
mod manifests;
#[path = "repository/presets.rs"]
mod presets;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use settle::{
    api::{Kind, crd},
    reconcile::When,
};

const UPDATE: &str = "UPDATE=1 ./dev test --test repository";

#[track_caller]
fn assert_current(path: impl AsRef<Path>, fresh: &str) {
    let path = path.as_ref();
    if std::env::var("UPDATE").is_ok_and(|value| value == "1") {
        fs::write(path, fresh).unwrap();
    }
    assert!(fs::read_to_string(path).is_ok_and(|text| text == fresh), "{} is stale; run: {UPDATE}", path.display());
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

#[test]
fn the_crds_are_those_of_the_rust_types() {
    let fresh = tempfile::tempdir().unwrap();
    assert!(
        Command::new(env!("CARGO_BIN_EXE_settle"))
            .args(["crds", "--output-dir"])
            .arg(fresh.path())
            .status()
            .unwrap()
            .success()
    );
    let contents =
        |folder: &Path| files_under(folder).iter().map(|file| fs::read_to_string(file).unwrap()).collect::<Vec<_>>();
    let committed = contents(Path::new("crds"));
    assert!(committed == contents(fresh.path()), "crds/ is stale; run: cargo run -- crds --output-dir crds");
    // Client-side apply keeps the whole object in an annotation.
    assert!(committed.iter().all(|crd| crd.len() < 262_144));
}

#[test]
fn the_api_reference_is_that_of_the_crds() {
    assert_current("docs/api.md", &api_reference::render());
}

#[test]
fn the_documented_presets_are_the_written_ones() {
    assert_current("docs/presets.md", &presets::render());
}

#[test]
fn the_documented_iam_policy_is_the_printed_one() {
    let output = Command::new(env!("CARGO_BIN_EXE_settle")).arg("iam-policy").output().unwrap();
    assert!(output.status.success());
    assert_current("docs/iam-policy.json", &String::from_utf8(output.stdout).unwrap());
}

#[test]
fn every_example_is_used_by_a_scenario() {
    let scenarios: String =
        files_under(Path::new("tests/scenarios")).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    for example in files_under(Path::new("examples")) {
        let example = example.display();
        assert!(scenarios.contains(&format!("{example}\"")), "apply {example} in tests/scenarios/examples.rs");
    }
}

/// The paths of the fields under a schema that refer to an object. By Kubernetes' conventions, their names end in `Ref`.
fn reference_paths(schema: &Value, path: &str) -> Vec<String> {
    let fields = schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten();
    let of_field = |(name, field): (&String, &Value)| match name.ends_with("Ref") {
        true => vec![format!("{path}{name}")],
        false => reference_paths(field, &format!("{path}{name}.")),
    };
    fields.flat_map(of_field).collect()
}

#[test]
fn every_reference_of_a_crd_is_declared_with_its_purpose() {
    for kind in Kind::ALL {
        let spec = &crd::root_schema(kind)["properties"]["spec"];
        let declared = BTreeSet::from_iter(
            kind.references()
                .iter()
                .map(|field| [&field.path[..], std::slice::from_ref(&field.name)].concat().join(".")),
        );
        assert_eq!(
            declared,
            BTreeSet::from_iter(reference_paths(spec, "")),
            "give each field of {kind} the type Reference"
        );
        for field in kind.references().iter().filter(|field| field.purpose.is_use()) {
            let parent =
                field.path.iter().fold(spec, |schema, step| &schema.get("items").unwrap_or(schema)["properties"][step]);
            let literal = field.literal.as_deref().unwrap_or_default();
            assert_eq!(
                parent["properties"][literal]["type"], "string",
                "the x-literal of {:?} {}",
                field.path, field.name
            );
        }
    }
}

#[test]
fn a_permission_that_depends_on_fields_names_fields_of_the_crd() {
    for kind in Kind::ALL {
        let spec = &crd::root_schema(kind)["properties"]["spec"];
        for permissions in settle::kinds::reconciler(kind).permissions() {
            if let When::Declared(fields) = permissions.when {
                let are_known = fields.iter().all(|field| spec["properties"].get(field).is_some());
                assert!(are_known && !fields.is_empty(), "no {kind} would be allowed {:?}", permissions.writes);
            }
        }
    }
}
