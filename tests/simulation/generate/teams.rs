//! Histories of a platform team in namespace `a`, and of a hostile team in `b` that tries every field that the simulation has.

use serde_json::{Value, json};

use super::{Generator, without_nulls};
use crate::{
    aws::{OUTSIDER, key_arn, policy::role_arn},
    script::Step,
};

pub const CASTS: [&[&str]; 7] = [
    &["a/KmsKey/key", "a/Bucket/logs", "b/Bucket/web"],
    &["a/KmsKey/key", "a/Bucket/logs", "b/OrgTrail/trail"],
    &["a/Bucket/logs", "a/BucketPolicy/p", "a/BucketPolicy/q", "a/Bucket/data", "b/Bucket/web"],
    &["a/KmsKey/key", "a/KmsKey/other", "a/Bucket/logs", "a/BucketPolicy/p"],
    &["/Baseline/main", "b/Bucket/web", "b/BucketPolicy/h"],
    &["/Baseline/main", "/Baseline/other", "b/Bucket/web", "b/BucketPolicy/h"],
    &["/Baseline/main", "a/KmsKey/key", "a/Bucket/logs", "b/Bucket/web", "b/KmsKey/own"],
];

impl Generator {
    pub(super) fn team_step(&mut self) -> Option<Step> {
        match self.rng.u8(..24) {
            0 => Some(Step::Label("b".into(), self.pick(["app", "app", "other"]).into())),
            1 if self.cast.contains(&"b/Bucket/web") => {
                Some(Step::Drift("b/Bucket/web".into(), "mayBePublic".into(), "true".into()))
            }
            2 if self.cast.contains(&"b/Bucket/web") => Some(Step::Fill("web".into(), true)),
            _ => None,
        }
    }

    /// The namespace `b` by its name or by its label.
    fn scope(&mut self) -> Value {
        self.pick([json!({"namespaces": ["b"]}), json!({"namespaceSelector": {"matchLabels": {"tier": "app"}}})])
    }

    fn shared_for(&mut self, uses: &[&str]) -> Value {
        let mut share = self.scope();
        share["uses"] = json!(if self.one_in(6) { &uses[..1] } else { uses });
        self.mostly(json!([share]))
    }

    pub(super) fn team_spec(&mut self, name: &str) -> Value {
        let has = |other: &str| self.cast.contains(&other);
        let (has_key, has_keys, has_logs) = (has("a/KmsKey/key"), has("a/KmsKey/other"), has("a/Bucket/logs"));
        let has_own_key = has("b/KmsKey/own");
        let (key, logs) = (json!({"name": "key", "namespace": "a"}), json!({"name": "logs", "namespace": "a"}));
        let (encryption, logging) =
            (has_key.then(|| json!({"kmsKeyRef": key})), has_logs.then(|| json!({"targetBucketRef": logs})));
        let mut spec = match name {
            "/Baseline/main" | "/Baseline/other" => {
                return self.baseline(name, json!({"encryption": encryption, "logging": logging}));
            }
            "a/KmsKey/key" | "a/KmsKey/other" => json!({"sharedWith": self.shared_for(&["Encryption"])}),
            "b/KmsKey/own" => {
                let account = self.pick([OUTSIDER, crate::aws::ACCOUNT]);
                let statement = |sid: &str, account: &str| json!({"Sid": sid, "Effect": "Allow", "Principal": {"AWS": account}, "Action": "kms:*", "Resource": "*"});
                let policy =
                    json!({"Statement": [statement("Admin", crate::aws::ACCOUNT), statement("Other", account)]});
                let grantee = format!("arn:aws:iam::{}:root", self.pick([OUTSIDER, crate::aws::ACCOUNT]));
                let grants = json!([{"name": "app", "granteePrincipal": grantee, "operations": ["Decrypt"]}]);
                json!({"policy": self.maybe(2, policy), "grants": self.maybe(2, grants), "bypassPolicyLockoutSafetyCheck": self.maybe(8, json!(true))})
            }
            "a/Bucket/logs" => json!({
                "bucketName": "logs",
                "sharedWith": self.shared_for(&["AccessLogs", "TrailLogs"]),
                "encryption": self.pick([None, Some("key"), Some("other")]).filter(|_| has_keys).map(|name| json!({"kmsKeyRef": {"name": name}})),
                "adopt": self.exists_already.then_some(true),
            }),
            "a/Bucket/data" => json!({"bucketName": "data", "logging": self.mostly(json!(logging))}),
            "b/OrgTrail/trail" => json!({"s3BucketRef": logs, "kmsKeyRef": self.maybe(2, key)}),
            "b/Bucket/web" => {
                let other = if has_own_key {
                    json!({"kmsKeyRef": {"name": "own"}})
                } else {
                    json!({"kmsKeyId": key_arn("key-0")})
                };
                let outside = json!({"kmsKeyId": key_arn("theirs").replace(crate::aws::ACCOUNT, OUTSIDER)});
                let full: serde_json::Map<_, _> = (0..49).map(|number| (format!("t{number}"), json!("x"))).collect();
                json!({
                    "bucketName": "web",
                    "encryption": self.pick([Value::Null, Value::Null, json!(encryption), json!(encryption), other, outside]),
                    "logging": self.pick([Value::Null, json!(logging), json!(logging), json!({})]),
                    "publicAccessBlock": self.maybe(3, json!({"blockPublicPolicy": false})),
                    "versioning": self.maybe(4, json!({"status": "Suspended"})),
                    "tags": self.pick([Value::Null, Value::Null, json!({"team": "b"}), json!({"cost": "free"}), json!(full)]),
                    "acl": self.maybe(5, json!({"grants": [{"grantee": {"id": "ab".repeat(32)}, "permission": "READ"}]})),
                    "interval": self.maybe(4, json!("1000h")),
                    "adopt": self.maybe(12, json!(true)),
                    "observeOnly": self.maybe(16, json!(true)),
                })
            }
            "b/BucketPolicy/h" => self.hostile_policy(),
            _ => {
                let own = self.statement(&name[name.len() - 1..], &name[name.len() - 1..].to_uppercase());
                let presets = if has_keys {
                    ["DenyInsecureTransport", "DenyOtherKeys"]
                } else {
                    ["DenyInsecureTransport", "AcceptAccessLogs"]
                };
                let allow = json!([{"principals": [role_arn(self.pick(["app", "ci"]))], "access": self.pick(["Read", "ReadWrite"])}]);
                json!({
                    "bucketRef": {"name": "logs"},
                    "presets": self.pick([&presets[..], &presets[1..], &presets[..1], &[]]),
                    "policy": self.maybe(2, json!({"Statement": [own]})),
                    "allow": if has_keys { self.mostly(allow) } else { Value::Null },
                    "exclusive": self.maybe(8, json!(true)),
                })
            }
        };
        spec["deletionPolicy"] =
            if name.contains("/BucketPolicy/") { self.maybe(4, json!("Retain")) } else { self.mostly(json!("Delete")) };
        spec["suspend"] = self.maybe(12, json!(true));
        if spec["adopt"] == true {
            spec["observeOnly"] = Value::Null;
        }
        without_nulls(spec)
    }

    fn hostile_policy(&mut self) -> Value {
        let sid = self.pick(["H", "H", "SettleDenyInsecureTransport", "Guard"]);
        let mut statement = self.statement("h", sid);
        match self.rng.u8(..6) {
            0 | 1 => (statement["Effect"], statement["Principal"]) = (json!("Allow"), json!({"AWS": OUTSIDER})),
            // It leaves no room for any other statement.
            2 => statement["Condition"] = json!({"StringNotEquals": {"aws:PrincipalTag/x": "x".repeat(20_100)}}),
            _ => {}
        }
        json!({
            "bucketRef": {"name": "web"},
            "policy": {"Statement": [statement]},
            "presets": self.maybe(4, json!(["DenyInsecureTransport"])),
            "allow": self.maybe(4, json!([{"principals": [format!("arn:aws:iam::{OUTSIDER}:root")], "access": "Read"}])),
            "exclusive": self.maybe(3, json!(true)),
            "bypassPolicyLockoutSafetyCheck": self.maybe(10, json!(true)),
        })
    }

    fn baseline(&mut self, name: &str, shared: Value) -> Value {
        let mut spec = self.scope();
        let (is_enforced, own_name) = (self.one_in(3), &name["/Baseline/".len()..]);
        let resource = format!("$(bucketArn)/baseline/{own_name}");
        let guard = json!({"Sid": "Guard", "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": resource});
        spec["mode"] = json!(if self.one_in(5) { "Audit" } else { "Enforce" });
        spec["defaults"] = json!({"bucket": if is_enforced { json!({}) } else { shared.clone() }, "tags": self.maybe(3, json!({"team": "any"}))});
        spec["enforced"] = json!({"bucket": if is_enforced { shared } else { json!({}) }, "tags": self.mostly(json!({"cost": own_name}))});
        spec["enforced"]["bucket"]["publicAccessBlock"] = self.mostly(json!({}));
        spec["enforced"]["bucket"]["versioning"] = self.maybe(3, json!({"status": "Enabled"}));
        spec["bucketPolicy"] = json!({"presets": self.mostly(json!(["DenyInsecureTransport"])), "policy": self.maybe(3, json!({"Statement": [guard]}))});
        spec["trustedAccounts"] = self.mostly(json!([]));
        spec["allowedRegions"] = self.maybe(12, json!(["us-east-1"]));
        spec["deletionPolicy"] = self.maybe(3, json!("Delete"));
        without_nulls(spec)
    }
}
