//! The promises, checked against what AWS really has, and the only things that excuse breaking one.

mod at_rest;
mod baselines;
mod keys;
mod plan;
mod replication;
mod sharing;
mod status;
mod writes;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::Value;
use settle::api::{Kind, Reason};

pub use self::plan::PROMISE as PLAN;
use crate::{
    aws::{Resource, in_region},
    cluster::{is_deleted, parts},
    world::{CLUSTER_NAME, W, World},
};

#[derive(Debug)]
pub struct Violation {
    pub promise: &'static str,
    pub detail: String,
}

#[derive(Default)]
pub struct Facts {
    /// By object: when a user last changed it, and when one last dropped its finalizer.
    pub edited: BTreeMap<String, Timestamp>,
    pub replaced: BTreeMap<String, Timestamp>,
    pub longest_lag: u64,
    /// When AWS last applied a write, or an object's reason last changed.
    pub last_progress: Timestamp,
    /// By resource: when it last changed in a way that the controller cannot know of.
    disturbed: BTreeMap<String, Timestamp>,
    /// By resource: when the controller last changed it.
    written: BTreeMap<String, Timestamp>,
    /// By resource: when the object that deleted it went.
    deleted: BTreeMap<String, Timestamp>,
    /// The objects that have lost a status, and with it what they knew.
    forgetful: BTreeSet<String>,
    /// The settings with which an object, by its UID, has been Ready.
    confirmed: BTreeSet<(String, &'static str)>,
    /// By a statement's resource: the UIDs of the BucketPolicy and the Bucket under which it was written.
    authors: BTreeMap<String, [Value; 2]>,
    /// The resources of the statements that a deleted BucketPolicy should have taken with it, with its Bucket's UID.
    revoked: BTreeMap<String, Value>,
    /// The resources of the statements that a Ready BucketPolicy has left behind under `Retain`.
    retained: BTreeSet<String>,
    /// By UID: when an object first published an ARN.
    publishers: BTreeMap<String, Timestamp>,
    /// When each thing that the objects can permit or forbid was last seen to be permitted.
    permitted: BTreeMap<String, Timestamp>,
    /// The buckets whose deletion began while no object had recorded a use of them.
    pub unused_at_deletion: BTreeSet<String>,
    has_crashed: bool,
    has_been_exclusive: bool,
    has_been_adopting: bool,
}

/// The reason of an object's current spec.
pub fn reason(object: &Value) -> Option<Reason> {
    let is_current = object["status"]["observedGeneration"] == object["metadata"]["generation"];
    serde_json::from_value(object["status"]["conditions"][0]["reason"].clone()).ok().filter(|_| is_current)
}

/// The resource whose ARN an object has published.
pub fn resource_id(object: &Value) -> Option<String> {
    object["status"]["arn"].as_str().map(id_of)
}

fn id_of(arn: &str) -> String {
    let ["arn", _, service, region, _, resource] = arn.split(':').collect::<Vec<_>>()[..] else { return String::new() };
    if service == "s3" { format!("bucket/{resource}") } else { in_region(resource, region) }
}

pub fn owner_tag(name: &str) -> String {
    let (namespace, _, name) = parts(name);
    format!("{CLUSTER_NAME}/{namespace}/{name}")
}

/// A statement's resource is `BUCKET/AUTHOR/ANYTHING`. This is its end, from the author on.
fn mark(statement: &Value) -> &str {
    statement["Resource"].as_str().and_then(|resource| resource.split_once('/')).map_or("", |(_, mark)| mark)
}

fn declared_statements(object: &Value) -> &[Value] {
    listed(&object["spec"]["policy"]["Statement"])
}

fn listed(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The statements of a resource whose Sids start like this.
fn with_sid<'a>(resource: &'a Resource, start: &'a str) -> impl Iterator<Item = &'a Value> {
    resource
        .statements
        .iter()
        .filter(move |statement| statement["Sid"].as_str().is_some_and(|sid| sid.starts_with(start)))
}

impl World {
    pub fn fail(&mut self, promise: &'static str, detail: String) {
        if self.checks_only_the_plan && promise != PLAN {
            return;
        }
        self.trace(|| format!("BROKEN: {promise}: {detail}"));
        self.violation.get_or_insert(Violation { promise, detail });
    }

    /// An outsider has changed the resource, or AWS has dropped a write to it that it acknowledged.
    pub fn disturb(&mut self, id: &str) {
        self.facts.disturbed.insert(id.to_owned(), self.now());
    }

    /// A status that is lost within W of a write can give an early Ready, or leave an unused key.
    pub fn note_status_lost(&mut self, name: &str, object: &Value) {
        self.facts.forgetful.insert(name.to_owned());
        let ids = self.aws.truth().resources.keys().cloned().chain(resource_id(object));
        let is_recent = |id: &String| self.facts.written.get(id).is_some_and(|written| self.now() < *written + W * 2);
        let is_busy = reason(object) != Some(Reason::Settled);
        ids.filter(|id| is_busy || is_recent(id)).collect::<Vec<_>>().iter().for_each(|id| self.disturb(id));
    }

    /// Only the controller's memory knows what it has just deleted.
    pub fn note_crash(&mut self) {
        self.facts.has_crashed = true;
        let recent = self.facts.deleted.clone().into_iter().filter(|(_, time)| self.now() < *time + W);
        let mut ids: Vec<_> = recent.map(|(id, _)| id).collect();
        // An object may have deleted its resource, and still be waiting for its grants to go.
        let deleting = self.cluster.objects.values().filter(|object| crate::cluster::is_deleted(object));
        ids.extend(deleting.filter_map(resource_id).filter(|id| self.aws.truth().get(id).is_none()));
        ids.iter().for_each(|id| self.disturb(id));
    }

    /// How long the controller may take to answer a change of an object.
    fn reaction_time(&self) -> Duration {
        let is_hampered = self.facts.has_crashed || self.weather.failed_status_write > 0 || self.weather.watch_lag > 0;
        if is_hampered { W / 5 } else { Duration::from_secs(5) }
    }

    /// From this time on, every state may still show in a read, or be what a call under way was based on.
    fn horizon(&self) -> Timestamp {
        self.aws.landing.unwrap_or(self.now())
            - Duration::from_secs(self.facts.longest_lag)
            - W / 10
            - Duration::from_secs(30)
    }

    fn is_disturbed(&self, id: &str) -> bool {
        self.facts.disturbed.get(id).is_some_and(|time| *time + W > self.horizon())
    }

    /// The object that a reference in this one's spec names.
    fn referent(&self, name: &str, kind: Kind, reference: &Value) -> Option<&Value> {
        let namespace = reference["namespace"].as_str().unwrap_or(parts(name).0);
        self.cluster.objects.get(&format!("{namespace}/{kind}/{}", reference["name"].as_str()?))
    }

    /// Whether the `namespaces` or the `namespaceSelector` in this part of a spec have the namespace.
    fn selects(&self, scope: &Value, namespace: &str) -> bool {
        match &scope["namespaceSelector"] {
            Value::Null => listed(&scope["namespaces"]).iter().any(|name| name == namespace),
            selector => {
                selector["matchLabels"]["tier"].as_str().is_none_or(|tier| tier == self.cluster.tier(namespace))
            }
        }
    }

    /// Runs before the objects change, and before each write is checked.
    pub fn note_permissions(&mut self) {
        let now = self.now();
        for permission in
            [self.consents(), self.liberties(), self.undeclared_grants(), self.requests_for_grants()].concat()
        {
            self.facts.permitted.insert(permission, now);
        }
    }

    /// Whether the controller has had time to learn that this is not permitted, and its earlier calls to land.
    fn has_long_been_forbidden(&self, permission: &str) -> bool {
        let landing = self.aws.landing.unwrap_or(self.now());
        self.facts.permitted.get(permission).is_none_or(|time| *time + self.reaction_time() + W / 10 < landing)
    }

    /// Whether the object is at work on its resource, and AWS lets it.
    fn is_at_work(&self, name: &str) -> bool {
        let Some(object) = self.cluster.objects.get(name) else { return false };
        let resource = resource_id(object).and_then(|id| self.aws.truth().get(&id));
        let is_stopped =
            object["spec"]["suspend"] == true || object["spec"]["observeOnly"] == true || is_deleted(object);
        !is_stopped && resource.is_some_and(|resource| resource.owner() == owner_tag(name) && !resource.is("denies"))
    }

    pub fn reasons(&self) -> String {
        let describe = |(name, object): (&String, &Value)| {
            let ready = &object["status"]["conditions"][0];
            format!("{name} is {} ({})", ready["reason"], ready["message"])
        };
        self.cluster.objects.iter().map(describe).collect::<Vec<_>>().join("; ")
    }
}
