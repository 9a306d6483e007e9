//! Baselines. Each selects only its scenario's namespaces, since the cluster is shared.

mod escapes;
mod life;
mod merge;
mod trust;

use crate::support::*;

/// No drift check comes to the rescue: each step must be set off by the one before.
fn started() -> Scenario {
    let s = Scenario::new();
    s.start(&["--resync", "1h", "--allow-adoption"]);
    s
}

fn tls_only() -> Value {
    json!({"bucketPolicy": {"presets": ["DenyInsecureTransport"]}})
}

/// The name in AWS of a Bucket that need not be Ready.
fn created(s: &Scenario, name: &str) -> String {
    eventually(|| {
        let status = s.status_of(Bucket, name);
        status["arn"].is_string().then(|| text(&status["bucketName"])).ok_or(status.to_string())
    })
}

fn existing_bucket(s: &Scenario, name: &str) -> String {
    let name = format!("{name}-{}", s.kube.namespace);
    s.aws.create_bucket("delegate", REGION, &name);
    name
}

fn is_versioned(s: &Scenario, bucket: &str) -> bool {
    s.aws.s3("GetBucketVersioning", json!({"Bucket": bucket}))["Status"] == "Enabled"
}
