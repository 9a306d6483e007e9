//! Two namespaces with one controller, Baselines, and what a bucket has in AWS.

use super::*;

pub const TLS: &str = "SettleDenyInsecureTransport";

/// A platform team and an app team in one account. No drift check comes to the rescue: each step must be set off by
/// the one before.
pub fn platform_and_team() -> (Scenario, Scenario) {
    let platform = Scenario::new();
    let team = Scenario::with(platform.aws.clone(), Cluster::shared());
    platform.start_with_team(&team, &["--resync", "1h"]);
    (platform, team)
}

impl Scenario {
    pub fn start_with_team(&self, team: &Self, flags: &[&str]) {
        let namespaces = ["--allow-adoption", "--namespace", &self.kube.namespace, "--namespace", &team.kube.namespace];
        self.start(&[&namespaces, flags].concat());
    }

    /// A reference to an object of this namespace, for use in another.
    pub fn reference(&self, name: &str) -> Value {
        json!({"name": name, "namespace": self.kube.namespace})
    }

    /// A `sharedWith` for this namespace.
    pub fn may(&self, uses: &[&str]) -> Value {
        json!([{"namespaces": [self.kube.namespace], "uses": uses}])
    }

    /// The name of one of this scenario's Baselines, which has the namespace in it because the cluster is shared.
    pub fn baseline_name(&self, name: &str) -> String {
        format!("{name}-{}", self.kube.namespace)
    }

    /// Applies a Baseline, by default an enforcing one for this namespace, and returns its name once it has been seen.
    pub fn baseline(&self, name: &str, spec: Value) -> String {
        let name = self.baseline_name(name);
        self.apply(
            Baseline,
            &name,
            estate::merged(json!({"mode": "Enforce", "namespaces": [self.kube.namespace]}), &spec),
        );
        wait_until("the Baseline is seen", || condition(&self.kube.get(Baseline, &name).unwrap(), "Ready").is_some());
        name
    }

    /// Waits until the Baseline covers so many objects, with so many in breach.
    #[track_caller]
    pub fn counts(&self, name: &str, expected: (u32, u32)) {
        eventually(|| {
            let status = &self.kube.get(Baseline, name).unwrap()["status"];
            let is_right = status["covered"] == expected.0 && status["inBreach"] == expected.1;
            is_right.then_some(()).ok_or(format!("{status}, with {:#}", json!(self.kube.objects())))
        });
    }

    pub fn status_of(&self, kind: Kind, name: &str) -> Value {
        self.kube.get(kind, name).unwrap()["status"].take()
    }

    /// The ARN of the bucket's default key, or `null`.
    pub fn key_of(&self, bucket: &str) -> Value {
        let read = self.aws.s3("GetBucketEncryption", json!({"Bucket": bucket}));
        read["ServerSideEncryptionConfiguration"]["Rules"][0]["ApplyServerSideEncryptionByDefault"]["KMSMasterKeyID"]
            .clone()
    }

    pub fn log_target_of(&self, bucket: &str) -> Value {
        self.aws.s3("GetBucketLogging", json!({"Bucket": bucket}))["LoggingEnabled"]["TargetBucket"].clone()
    }

    pub fn tags_of(&self, bucket: &str) -> BTreeMap<String, String> {
        let tags = list(&self.aws.s3("GetBucketTagging", json!({"Bucket": bucket}))["TagSet"]);
        tags.iter().map(|tag| (text(&tag["Key"]), text(&tag["Value"]))).collect()
    }

    pub fn blocks_public_policy(&self, bucket: &str) -> bool {
        self.aws.s3("GetPublicAccessBlock", json!({"Bucket": bucket}))["PublicAccessBlockConfiguration"]["BlockPublicPolicy"]
            == true
    }

    /// Waits until the bucket's policy has exactly these Sids.
    #[track_caller]
    pub fn wait_for_sids(&self, bucket: &str, expected: &[&str]) {
        eventually(|| {
            let sids = self.sids(bucket);
            (sids == expected).then_some(()).ok_or(format!("the policy has {sids:?}"))
        });
    }
}

/// What the sandbox's own evaluator makes of a request: `allowed`, `explicitDeny` or `implicitDeny`.
pub fn decision(
    policy: &BTreeMap<String, Value>,
    principal: &str,
    action: &str,
    resource: &str,
    context: Value,
) -> String {
    let policy = json!({"Statement": Vec::from_iter(policy.values())}).to_string();
    let request = json!({"policy": policy, "principals": [principal], "action": action, "resource": resource, "context": context});
    text(&control("POST", "/evaluate", request)["decision"])
}
