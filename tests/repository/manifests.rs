//! The chart's CRDs are a copy of `crds/`, and `deploy/` is the chart rendered.

use std::{fs, path::Path, process::Command};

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
    assert_current("deploy/controller.yaml", &render("--set=crds.install=false"));
}
