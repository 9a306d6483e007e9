//! The chart's CRDs are a copy of `crds/`, and `deploy/` is the chart rendered.

use std::{fs, path::Path, process::Command};

use settle::api::Kind;

use super::{UPDATE, assert_current, files_under};

fn render(option: &str) -> String {
    let output = Command::new("helm")
        .args(["template", "settle", "charts/settle", "--namespace=settle", option])
        // Not a DNS label, so the controller refuses to start until it is replaced.
        .args(["--set=clusterName=CHANGE_ME", "--skip-schema-validation"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    format!("# Generated from charts/settle by: {UPDATE}\n{}\n", String::from_utf8(output.stdout).unwrap().trim_end())
}

#[test]
fn the_charts_crds_and_the_plain_manifests_are_current() {
    let (crds, copies) = (files_under(Path::new("crds")), Path::new("charts/settle/files/crds"));
    for crd in &crds {
        assert_current(copies.join(crd.file_name().unwrap()), &fs::read_to_string(crd).unwrap());
    }
    assert_eq!(files_under(copies).len(), crds.len(), "{} has a file that crds/ lacks", copies.display());
    assert_current("deploy/crds.yaml", &render("--show-only=templates/crds.yaml"));
    // Kustomize cannot follow a namespace into a flag. Without the flag, the Lease is in the pod's.
    let controller = render("--set=crds.install=false").replace("            - --lease-namespace=settle\n", "");
    assert_current("deploy/controller.yaml", &controller);
}

#[test]
fn kustomize_is_told_of_every_reference() {
    let mut text = format!("# Generated from the Rust types by: {UPDATE}\nnameReference:\n");
    for target in Kind::ALL {
        let mut specs = String::new();
        for kind in Kind::ALL {
            for field in kind.references().iter().filter(|field| field.purpose.target() == target) {
                let path = [field.path.as_slice(), std::slice::from_ref(&field.name)].concat().join("/");
                specs += &format!("      - {{group: aws.settle.dev, kind: {kind}, path: spec/{path}/name}}\n");
            }
        }
        if !specs.is_empty() {
            text += &format!("  - group: aws.settle.dev\n    kind: {target}\n    fieldSpecs:\n{specs}");
        }
    }
    assert_current("deploy/name-references/references.yaml", &text);
}
