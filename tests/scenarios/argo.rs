//! What Argo CD's health check makes of Settle's objects.

use std::{collections::BTreeSet, fs};

use crate::support::{argo::*, lifetime::patch_spec, *};

#[test]
fn argo_cd_judges_every_state_that_an_object_goes_through() {
    let s = Scenario::started();
    s.apply(Bucket, "data", json!({"encryption": {"kmsKeyRef": {"name": "key"}}}));
    s.reconciling(Bucket, "data", "WaitingForReference");
    s.apply(KmsKey, "key", json!({}));
    s.ready(Bucket, "data");
    patch_spec(&s, Bucket, "data", json!({"suspend": true}));
    s.reconciling(Bucket, "data", "Suspended");
    s.aws.fault(json!({"effect": "deny", "operation": "PutBucketVersioning"}));
    patch_spec(&s, Bucket, "data", json!({"suspend": false, "versioning": {"status": "Enabled"}}));
    s.stalled(Bucket, "data", "AccessDenied");
    patch_spec(&s, Bucket, "data", json!({"versioning": null}));
    let last = s.ready(Bucket, "data");
    wait_until("the history to catch up", || s.kube.statuses(Bucket, "data").contains(&last));

    let mut judged = BTreeSet::new();
    for object in s.kube.history() {
        let (health, message) = argo_health(&object);
        let is_current = condition(&object, "Ready").is_some();
        let state = list(&object["status"]["conditions"]).pop().unwrap_or(json!({"type": "unseen"}));
        let name = match (is_current, text(&state["type"])) {
            (false, name) => format!("old {name}"),
            (true, _) if state["reason"] == "Suspended" => "Suspended".to_owned(),
            (true, name) => name,
        };
        assert!(message.ends_with(if is_current { state["message"].as_str().unwrap() } else { UNSEEN }), "{message}");
        judged.insert(format!("{name} is {health}"));
    }
    let expected = [
        "old unseen is Progressing",
        "old Ready is Progressing",
        "old Reconciling is Progressing",
        "old Stalled is Progressing",
        "Reconciling is Progressing",
        "Suspended is Suspended",
        "Stalled is Degraded",
        "Ready is Healthy",
    ];
    assert_eq!(judged, expected.map(String::from).into());
    assert_eq!(argo_health(&manifest(Bucket, "only-in-git", json!({}))).0, "Progressing");
}

#[test]
fn argo_cd_judges_an_account_by_whether_its_role_can_be_assumed() {
    let s = Scenario::new();
    let name = s.admitted("member");
    let health = || argo_health(&s.kube.get(AwsAccount, &name).unwrap());
    assert_eq!(health(), ("Progressing".into(), UNSEEN.into()));

    s.aws.fault(json!({"effect": "deny", "operation": "AssumeRole"}));
    s.start(&[]);
    let message = s.stalled(AwsAccount, &name, "AccessDenied");
    assert_eq!(health(), ("Degraded".into(), format!("AccessDenied: {message}")));

    s.aws.clear_faults();
    s.ready(AwsAccount, &name);
    assert_eq!(health().0, "Healthy");
}

#[test]
fn the_argo_cd_patch_gives_every_kind_the_health_check_and_keeps_other_settings() {
    let kube = Cluster::shared();
    kube.kubectl(&["create", "configmap", "argocd-cm", "--from-literal=resource.customizations=theirs"]);
    let patch = ["patch", "configmap", "argocd-cm", "--patch-file", "deploy/argocd/argocd-cm.yaml", "-o", "json"];
    let patched: Value = serde_json::from_str(&kube.kubectl(&patch)).unwrap();

    let mut expected = json!({"resource.customizations": "theirs"});
    for kind in Kind::ALL {
        expected[format!("resource.customizations.health.aws.settle.dev_{}", kind.name())] =
            json!(fs::read_to_string(HEALTH_CHECK).unwrap());
    }
    assert_eq!(patched["data"], expected, "argocd-cm.yaml must hold the text of {HEALTH_CHECK}");
}
