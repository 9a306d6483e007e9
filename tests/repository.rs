//! Checks on the repository itself: generated files are current, examples are tested, and imports point down.
#![allow(clippy::unwrap_used)]

#[path = "repository/api_reference.rs"]
mod api_reference;
#[path = "repository/manifests.rs"]
mod manifests;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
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

/// The first name of each path in a `use crate::{...}`.
fn grouped_imports(source: &str) -> Vec<&str> {
    let groups = source.split("use crate::{").skip(1).map(|rest| rest.split(';').next().unwrap());
    let paths = groups.flat_map(|group| {
        let mut depth = 0;
        group.split(move |character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            character == ',' && depth == 0
        })
    });
    paths.filter_map(|path| path.trim_start().split([':', '}', ' ']).next()).collect()
}

#[test]
fn every_path_of_a_group_counts_as_an_import_and_no_nested_one_does() {
    let source = "use crate::{api::{Tags, bucket::Rule}, engine::X, cli};";
    assert_eq!(grouped_imports(source), ["api", "engine", "cli"]);
}

#[test]
fn imports_point_down_and_no_kind_imports_another() {
    let layers: [&[&str]; 8] = [
        &["cli"],
        &["account", "bucket", "bucket_policy", "kms_key", "org_trail"],
        &["engine"],
        &["cluster"],
        &["aws"],
        &["policy"],
        &["api"],
        &["telemetry"],
    ];
    for (depth, layer) in layers.iter().enumerate() {
        for module in *layer {
            for file in files_under(&Path::new("src").join(module)) {
                let source = fs::read_to_string(&file).unwrap();
                for above in layers[..=depth].concat().into_iter().filter(|above| above != module) {
                    let is_grouped = grouped_imports(&source).contains(&above);
                    assert!(
                        !is_grouped && !source.contains(&format!("crate::{above}::")),
                        "{} imports {above}",
                        file.display()
                    );
                }
            }
        }
    }
}
