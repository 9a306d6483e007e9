//! Statements, and BucketPolicies on the Bucket "data".

use super::*;

pub fn role(s: &Scenario, name: &str) -> String {
    format!("arn:aws:iam::{}:role/{name}", s.aws.account("delegate"))
}

/// An empty Sid is none.
pub fn allow(sid: &str, principal: impl Into<Value>) -> Value {
    let (principal, resource) = (json!({"AWS": principal.into()}), format!("$(bucketArn)/{sid}/*"));
    json!({"Sid": sid, "Effect": "Allow", "Principal": principal, "Action": "s3:GetObject", "Resource": resource})
}

pub fn deny(sid: &str) -> Value {
    json!({"Sid": sid, "Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": "$(bucketArn)/*"})
}

pub fn on_data(statements: Value) -> Value {
    json!({"bucketRef": {"name": "data"}, "policy": {"Statement": statements}})
}

impl Scenario {
    /// Applies the Bucket "data", and returns its name in AWS.
    pub fn data_bucket(&self, spec: Value) -> String {
        self.apply(Bucket, "data", spec);
        self.bucket_name("data")
    }

    /// Applies a BucketPolicy on it, and waits until that is Ready.
    #[track_caller]
    pub fn settled_policy(&self, name: &str, statements: Value) -> Value {
        self.apply(BucketPolicy, name, on_data(statements));
        self.ready(BucketPolicy, name)
    }

    pub fn sids(&self, bucket: &str) -> Vec<String> {
        self.bucket_policy(bucket).into_keys().collect()
    }

    /// Somebody else adds a statement to the bucket's policy.
    pub fn add_statement(&self, bucket: &str, statement: Value) {
        let statements: Vec<_> = self.bucket_policy(bucket).into_values().chain([statement]).collect();
        let policy = json!({"Version": "2012-10-17", "Statement": statements}).to_string();
        let policy = policy.replace("$(bucketArn)", &format!("arn:aws:s3:::{bucket}"));
        self.aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": policy}));
    }

    pub fn policy_writes_after(&self, mark: u64) -> usize {
        self.aws.writes_after(mark).iter().filter(|operation| *operation == "PutBucketPolicy").count()
    }

    /// The notes of the Warning events with this reason.
    pub fn warning_events(&self, reason: &str) -> Vec<String> {
        let events =
            self.kube.events().into_iter().filter(|event| event["type"] == "Warning" && event["reason"] == reason);
        events.map(|event| text(&event["note"])).collect()
    }

    /// Waits until `status.warnings` has so many entries, and returns each as `setting: message`.
    #[track_caller]
    pub fn warnings(&self, kind: Kind, name: &str, count: usize) -> Vec<String> {
        eventually(|| {
            let status = self.ready(kind, name);
            let line = |warning: &Value| format!("{}: {}", text(&warning["setting"]), text(&warning["message"]));
            let warnings: Vec<_> = list(&status["warnings"]).iter().map(line).collect();
            if warnings.len() == count {
                Ok(warnings)
            } else {
                Err(format!("{kind} {name} has the warnings {warnings:?}"))
            }
        })
    }
}
