//! Histories of replica keys, KMS grants, replication and reports. Namespace `b` wants what `a` has.

use serde_json::{Value, json};

use super::{Generator, without_nulls};
use crate::{
    aws::{FAR_REGION, key_arn, policy::role_arn},
    script::Step,
};

pub const CASTS: [&[&str]; 6] = [
    &["a/KmsKey/granting"],
    &["a/KmsKey/primary", "a/KmsKey/replica"],
    &["a/KmsKey/primary", "a/KmsKey/replica", "b/KmsKey/replica"],
    &["a/Bucket/data", "a/Bucket/logs", "a/Bucket/second"],
    &["a/Bucket/data", "a/Bucket/logs", "a/KmsKey/key", "a/KmsKey/other"],
    &["b/Bucket/web", "a/Bucket/logs", "a/KmsKey/key"],
];

impl Generator {
    pub(super) fn recovery_step(&mut self) -> Option<Step> {
        let has_grants = self.cast.contains(&"a/KmsKey/granting");
        (has_grants && self.one_in(8))
            .then(|| Step::AddKmsGrant("a/KmsKey/granting".into(), self.pick(["app", "theirs"]).into()))
    }

    fn kms_grants(&mut self) -> Value {
        let grantee = role_arn(self.pick(["app", "app", "app", "ci", "ci", "misspelt"]));
        let operations = self.pick([&["Decrypt"][..], &["Decrypt", "Encrypt"]]);
        let mut grants = vec![json!({"name": "app", "granteePrincipal": grantee, "operations": operations})];
        let second = json!({"name": "ci", "granteePrincipal": role_arn("ci"), "operations": ["Encrypt"]});
        grants.extend(self.one_in(3).then_some(second));
        self.mostly(json!(grants))
    }

    pub(super) fn recovery_spec(&mut self, name: &str) -> Value {
        let own_name = name.rsplit('/').next().unwrap();
        let shared_with = |uses: &[&str]| json!([{"namespaces": ["b"], "uses": uses}]);
        let mut spec = match name {
            "a/KmsKey/granting" => json!({"grants": self.kms_grants(), "enabled": self.maybe(8, json!(false))}),
            "a/KmsKey/primary" => json!({"multiRegion": true, "enabled": self.maybe(8, json!(false))}),
            "a/KmsKey/replica" | "b/KmsKey/replica" => {
                let is_by_arn = self.names_primary_by_arn || name.starts_with("b/");
                json!({
                    "region": FAR_REGION,
                    "primaryKeyArn": is_by_arn.then(|| key_arn("mrk-0")),
                    "primaryKeyRef": (!is_by_arn).then(|| json!({"name": "primary"})),
                    "description": self.pick([None, Some("a"), Some("b")]),
                    "grants": if self.one_in(4) { self.kms_grants() } else { Value::Null },
                })
            }
            "a/KmsKey/key" | "a/KmsKey/other" => json!({"sharedWith": self.mostly(shared_with(&["Encryption"]))}),
            "a/Bucket/logs" | "a/Bucket/second" => {
                let uses = self.pick([&["Replication", "Reports"][..], &["Replication", "Reports"], &["Reports"]]);
                json!({
                    "bucketName": own_name,
                    "versioning": {"status": "Enabled"},
                    "sharedWith": self.mostly(shared_with(uses)),
                    "adopt": (self.exists_already && own_name == "logs").then_some(true),
                })
            }
            _ => self.source_bucket(own_name),
        };
        spec["deletionPolicy"] = self.mostly(json!("Delete"));
        spec["suspend"] = self.maybe(12, json!(true));
        without_nulls(spec)
    }

    fn source_bucket(&mut self, name: &str) -> Value {
        let cast = self.cast;
        let reference = |kind: &str, name: &str| {
            cast.contains(&format!("a/{kind}/{name}").as_str()).then(|| json!({"name": name, "namespace": "a"}))
        };
        let bucket = reference("Bucket", self.pick(["logs", "second"])).or(reference("Bucket", "logs"));
        let destination =
            without_nulls(json!({"bucketRef": bucket, "kmsKeyRef": self.mostly(json!(reference("KmsKey", "key")))}));
        let replication = json!({
            "roleArn": role_arn(name),
            "grantAccess": self.mostly(json!(true)),
            "rules": [{"destination": destination, "deleteMarkerReplication": {"status": self.pick(["Enabled", "Disabled"])}}],
        });
        let inventory = json!({
            "id": "all",
            "grantAccess": !self.one_in(4),
            "includedObjectVersions": "All",
            "schedule": {"frequency": "Daily"},
            "destination": {"s3BucketDestination": {"bucketRef": bucket, "format": "CSV", "prefix": self.pick(["a", "b"])}},
        });
        let encryption = reference("KmsKey", self.pick(["other", "key"])).map(|key| json!({"kmsKeyRef": key}));
        json!({
            "bucketName": name,
            "versioning": {"status": "Enabled"},
            "encryption": self.mostly(json!(encryption)),
            "replication": self.mostly(replication),
            "inventory": self.maybe(3, json!([inventory])),
        })
    }
}
