//! Each scenario has a namespace, an AWS organization and a controller of its own, so all run side by side.

pub mod argo;
pub mod chart;
mod cli;
mod cluster;
mod controller;
pub mod estate;
pub mod guide;
pub mod iam;
mod invariants;
mod inventory;
pub mod lifetime;
pub mod relay;
pub mod statements;
pub mod teams;
mod temp_file;
mod world;

use std::{
    collections::BTreeMap,
    sync::Mutex,
    time::{Duration, Instant},
};

pub use cli::Import;
pub use cluster::Cluster;
pub use controller::Controller;
pub use inventory::inventory;
pub use serde_json::{Value, json};
pub use settle::api::Kind::{self, *};
pub use temp_file::TempFile;
pub use world::{REGION, World, control, sandbox_url};

/// The propagation window that controllers run with, unless a scenario sets another.
pub const WINDOW: Duration = Duration::from_secs(6);
pub const CLUSTER_NAME: &str = "test";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub const AUDIT_TRAIL: &str = include_str!("../../../examples/audit-trail.yaml");

/// Polls until `check` gives a value. Its last error says what was missing.
#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match check() {
            Ok(value) => return value,
            Err(missing) if start.elapsed() > PATIENCE => panic!("gave up waiting: {missing}"),
            Err(_) => std::thread::sleep(Duration::from_millis(100)),
        }
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| what.to_owned()));
}

#[track_caller]
pub fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "{phrase:?} is not in: {text}");
}

pub fn manifest(kind: Kind, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "aws.settle.dev/v1alpha1", "kind": kind.name(), "metadata": {"name": name}, "spec": spec})
}

fn without_nulls(value: Value) -> Value {
    let Value::Object(members) = value else { return value };
    let given = members.into_iter().filter(|(_, member)| !member.is_null());
    given.map(|(name, member)| (name, without_nulls(member))).collect()
}

pub fn manifests(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(yaml).unwrap()
}

pub fn kind_of(object: &Value) -> Kind {
    serde_json::from_value(object["kind"].clone()).unwrap()
}

pub fn name_of(object: &Value) -> String {
    text(&object["metadata"]["name"])
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

/// A condition of an object, if its status is about its current spec.
pub fn condition(object: &Value, name: &str) -> Option<Value> {
    let is_current = object["status"]["observedGeneration"] == object["metadata"]["generation"];
    list(&object["status"]["conditions"]).into_iter().find(|condition| is_current && condition["type"] == name)
}

pub struct Scenario {
    pub aws: World,
    pub kube: Cluster,
    controller: Mutex<Option<Controller>>,
}

impl Scenario {
    /// With no controller yet.
    pub fn new() -> Self {
        Self::with(World::new(), Cluster::shared())
    }

    pub fn with(aws: World, kube: Cluster) -> Self {
        Self { aws, kube, controller: Mutex::default() }
    }

    pub fn started() -> Self {
        let scenario = Self::new();
        scenario.start(&[]);
        scenario
    }

    /// Starts the controller as the delegated administrator, killing any that runs.
    pub fn start(&self, flags: &[&str]) {
        self.start_as("delegate", flags);
    }

    pub fn start_as(&self, account: &str, flags: &[&str]) {
        self.start_with(Controller::command(&self.aws, &self.kube, account, flags));
    }

    pub fn start_with(&self, command: std::process::Command) {
        self.kill();
        *self.controller.lock().unwrap() = Some(Controller::start(command));
    }

    pub fn metrics(&self) -> String {
        self.controller.lock().unwrap().as_ref().unwrap().get("/metrics")
    }

    /// With SIGKILL.
    pub fn kill(&self) {
        drop(self.controller.lock().unwrap().take());
    }

    pub fn log(&self) -> String {
        self.controller.lock().unwrap().as_ref().unwrap().log()
    }

    /// A field that is null is left out.
    pub fn apply(&self, kind: Kind, name: &str, spec: Value) {
        self.kube.apply(&manifest(kind, name, without_nulls(spec))).unwrap();
    }

    /// Applies an AwsAccount and returns its name, which has the namespace in it because the cluster is shared.
    pub fn apply_account(&self, name: &str, spec: Value) -> String {
        let name = format!("{name}-{}", self.kube.namespace);
        self.apply(AwsAccount, &name, spec);
        name
    }

    /// Applies an AwsAccount that lets this namespace act in the account, and returns its name.
    pub fn admitted(&self, account: &str) -> String {
        self.apply_account(account, json!({"roleArn": self.aws.role(account), "namespaces": [self.kube.namespace]}))
    }

    pub fn apply_all(&self, objects: &[Value]) {
        objects.iter().for_each(|object| self.kube.apply(object).unwrap());
    }

    /// Waits until the object is Ready with its current spec, and returns its status.
    #[track_caller]
    pub fn ready(&self, kind: Kind, name: &str) -> Value {
        self.wait_for(kind, name, "Ready", "Settled");
        self.kube.get(kind, name).unwrap()["status"].clone()
    }

    /// Waits until the Bucket is Ready, and returns its name in AWS.
    #[track_caller]
    pub fn bucket_name(&self, name: &str) -> String {
        text(&self.ready(Bucket, name)["bucketName"])
    }

    #[track_caller]
    pub fn all_ready(&self, objects: &[Value]) {
        for object in objects {
            self.ready(kind_of(object), &name_of(object));
        }
    }

    /// Waits until the object is Reconciling for this reason, and returns the message.
    #[track_caller]
    pub fn reconciling(&self, kind: Kind, name: &str, reason: &str) -> String {
        self.wait_for(kind, name, "Reconciling", reason)
    }

    #[track_caller]
    pub fn stalled(&self, kind: Kind, name: &str, reason: &str) -> String {
        self.wait_for(kind, name, "Stalled", reason)
    }

    /// Waits until the object is not Ready for this reason, Stalled or not, and returns the message.
    #[track_caller]
    pub fn held_up(&self, kind: Kind, name: &str, reason: &str) -> String {
        eventually(|| {
            let object = self.kube.get(kind, name).unwrap();
            let ready = condition(&object, "Ready").filter(|ready| ready["reason"] == reason);
            ready
                .map(|ready| text(&ready["message"]))
                .ok_or(format!("{kind} {name} is not {reason}: {:#}", object["status"]))
        })
    }

    #[track_caller]
    fn wait_for(&self, kind: Kind, name: &str, state: &str, reason: &str) -> String {
        eventually(|| {
            let object = self.kube.get(kind, name).ok_or(format!("{kind} {name} does not exist"))?;
            let found =
                condition(&object, state).filter(|found| found["status"] == "True" && found["reason"] == reason);
            found
                .map(|found| text(&found["message"]))
                .ok_or(format!("{kind} {name} is not {state} with {reason}: {:#}", object["status"]))
        })
    }

    #[track_caller]
    pub fn gone(&self, kind: Kind, name: &str) {
        eventually(|| {
            self.kube
                .get(kind, name)
                .map_or(Ok(()), |object| Err(format!("{kind} {name} is still there: {:#}", object["status"])))
        });
    }

    pub fn owner(&self, name: &str) -> String {
        format!("{CLUSTER_NAME}/{}/{name}", self.kube.namespace)
    }

    /// Waits until every resource in this organization has been looked at so many more times.
    #[track_caller]
    pub fn wait_for_checks(&self, checks: usize) {
        let (after, state) = (self.aws.mark(), self.aws.state());
        let named = |kind: &str, member: &str| {
            list(&state[kind]).iter().map(|resource| text(&resource[member])).collect::<Vec<_>>()
        };
        let expected = [
            ("GetBucketTagging", named("buckets", "name")),
            ("DescribeKey", named("keys", "id")),
            ("GetTrail", named("trails", "arn")),
        ];
        let own = |object: &Value| ["arn", "bucketName", "keyId"].map(|field| object["status"][field].to_string());
        let managed = self.kube.objects().iter().flat_map(own).collect::<String>();
        wait_until("drift checks", || {
            let calls = self.aws.calls_after(after);
            let count = |operation: &str, resource: &str| {
                calls.iter().filter(|call| call.operation == operation && call.resource == resource).count()
            };
            let is_checked = |(operation, resources): &(&str, Vec<String>)| {
                resources
                    .iter()
                    .filter(|resource| managed.contains(*resource))
                    .all(|resource| count(operation, resource) >= checks)
            };
            !calls.is_empty() && expected.iter().all(is_checked)
        });
    }

    /// Several drift checks write nothing to AWS or Kubernetes, and log nothing.
    #[track_caller]
    pub fn assert_silent(&self, checks: usize) {
        // The event that announces Ready is created in the background.
        self.wait_for_checks(1);
        let snapshot = || {
            let versions = self.kube.objects().into_iter().map(|object| {
                (
                    format!("{}/{}", object["kind"], object["metadata"]["name"]),
                    object["status"].clone(),
                    object["metadata"]["resourceVersion"].clone(),
                )
            });
            (versions.collect::<Vec<_>>(), self.kube.events().len(), self.aws.writes_after(0).len(), self.log())
        };
        let before = snapshot();
        self.wait_for_checks(checks);
        assert_eq!(snapshot(), before);
    }

    /// The statements of a policy by Sid.
    pub fn statements(policy: &Value) -> BTreeMap<String, Value> {
        let policy: Value = policy.as_str().map_or(Value::Null, |text| serde_json::from_str(text).unwrap());
        list(&policy["Statement"])
            .into_iter()
            .map(|statement| (statement["Sid"].as_str().unwrap_or_default().to_owned(), statement))
            .collect()
    }

    #[track_caller]
    pub fn bucket_policy(&self, bucket: &str) -> BTreeMap<String, Value> {
        match self.aws.try_call("delegate", REGION, "s3", "GetBucketPolicy", json!({"Bucket": bucket})) {
            Ok(answer) => Self::statements(&answer["Policy"]),
            Err(code) if code == "NoSuchBucketPolicy" => BTreeMap::new(),
            Err(code) => panic!("GetBucketPolicy on {bucket} answered {code}"),
        }
    }

    pub fn key_policy(&self, key: &str) -> BTreeMap<String, Value> {
        Self::statements(&self.aws.kms("GetKeyPolicy", json!({"KeyId": key, "PolicyName": "default"}))["Policy"])
    }
}

impl Drop for Scenario {
    /// What must hold in every scenario.
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.kube.history().iter().for_each(invariants::check);
            let calls = self.aws.calls_after(0);
            iam::assert_documented(&calls);
            let collisions: Vec<_> =
                calls.into_iter().filter(|call| call.cause.as_deref() == Some("overlap")).collect();
            assert!(collisions.is_empty(), "Settle collided with itself: {collisions:#?}");
            // While the cluster is still there, for the controller's own checks.
            self.kill();
        }
    }
}
