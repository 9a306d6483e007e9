//! The part of the API server that the controller uses: lists, watches, conditional writes and finalizers.

use std::{collections::BTreeMap, convert::Infallible, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use futures::StreamExt;
use jiff::Timestamp;
use serde_json::{Value, json};
use settle::api::Kind;
use tokio::{
    sync::mpsc::{UnboundedSender, unbounded_channel},
    time::{Instant, sleep, sleep_until},
};

use crate::world::{EVENTS, Shared, World, unless_crashed};

/// Nearly the longest that kube allows, since every new watch costs real time.
pub const WATCH_TIMEOUT: Duration = Duration::from_secs(290);

/// The events of one watch, each with the time at which it arrives.
type Events = UnboundedSender<(Instant, Bytes)>;

#[derive(Default)]
pub struct Cluster {
    /// By `namespace/Kind/name`.
    pub objects: BTreeMap<String, Value>,
    /// The specs to apply once their objects are gone.
    pub successors: BTreeMap<String, Value>,
    /// The namespaces whose label `tier` has been set.
    tiers: BTreeMap<String, String>,
    /// Each change's kind, which is `None` for a namespace, and watch event. Its resourceVersion is its position, from 1.
    changes: Vec<(Option<Kind>, Bytes)>,
    watches: Vec<(Option<Kind>, Events)>,
}

impl Cluster {
    pub fn tier(&self, namespace: &str) -> &str {
        self.tiers.get(namespace).map_or(if namespace == "b" { "app" } else { "platform" }, String::as_str)
    }

    fn namespace(&self, name: &str) -> Value {
        let version = (self.changes.len() + 1).to_string();
        json!({"metadata": {"name": name, "resourceVersion": version, "labels": {"tier": self.tier(name)}}})
    }
}

pub fn parts(name: &str) -> (&str, Kind, &str) {
    let [namespace, kind, name] = name.split('/').collect::<Vec<_>>()[..] else { panic!("{name} names no object") };
    (namespace, serde_json::from_value(json!(kind)).unwrap(), name)
}

pub fn is_deleted(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

impl World {
    pub fn apply(&mut self, name: &str, spec: Value) {
        let (namespace, kind, own_name) = parts(name);
        let new = || {
            let uid = format!("uid-{}", self.cluster.changes.len());
            let metadata = json!({"namespace": namespace, "name": own_name, "uid": uid, "generation": 0, "creationTimestamp": self.second()});
            json!({"apiVersion": "aws.settle.dev/v1alpha1", "kind": kind, "metadata": metadata})
        };
        let mut object = self.cluster.objects.get(name).cloned().unwrap_or_else(new);
        if object["spec"] != spec {
            object["spec"] = spec;
            self.edit(name, object);
        }
    }

    pub fn delete(&mut self, name: &str) {
        if let Some(mut object) = self.cluster.objects.get(name).filter(|object| !is_deleted(object)).cloned() {
            object["metadata"]["deletionTimestamp"] = json!(self.second());
            self.edit(name, object);
        }
    }

    fn second(&self) -> Timestamp {
        Timestamp::from_second(self.now().as_second()).unwrap()
    }

    fn edit(&mut self, name: &str, mut object: Value) {
        object["metadata"]["generation"] = json!(object["metadata"]["generation"].as_i64().unwrap() + 1);
        self.facts.edited.insert(name.to_owned(), self.now());
        self.store(name, object);
    }

    /// Returns the object as it is stored.
    pub fn store(&mut self, name: &str, mut object: Value) -> Value {
        if self.cluster.objects.get(name) == Some(&object) {
            return object;
        }
        object["metadata"]["resourceVersion"] = json!((self.cluster.changes.len() + 1).to_string());
        let is_gone = is_deleted(&object) && object["metadata"]["finalizers"].get(0).is_none();
        self.announce(Some(parts(name).1), if is_gone { "DELETED" } else { "MODIFIED" }, &object);

        let before = self.cluster.objects.insert(name.to_owned(), object.clone());
        if is_gone {
            self.note_permissions();
            self.trace(|| format!("{name} is gone"));
            self.cluster.objects.remove(name);
            self.note_gone(name, &object);
            if let Some(spec) = self.cluster.successors.remove(name) {
                self.apply(name, spec);
            }
        } else if let Some(before) = before.filter(|before| before["status"] != object["status"]) {
            self.trace(|| format!("{name} stores {}", object["status"]));
            self.check_status(name, &before, &object);
        }
        object
    }

    pub fn label(&mut self, namespace: String, tier: String) {
        self.cluster.tiers.insert(namespace.clone(), tier);
        self.announce(None, "MODIFIED", &self.cluster.namespace(&namespace));
    }

    fn announce(&mut self, kind: Option<Kind>, change: &str, object: &Value) {
        let event = Bytes::from(format!("{{\"type\": \"{change}\", \"object\": {object}}}\n"));
        let arrival = Instant::now() + Duration::from_millis(self.rng.u64(..=self.weather.watch_lag));
        self.cluster
            .watches
            .retain(|(watched, watch)| *watched != kind || watch.send((arrival, event.clone())).is_ok());
        self.cluster.changes.push((kind, event));
    }

    fn list_or_watch(&mut self, kind: Option<Kind>, query: &str) -> Response {
        if !query.contains("watch=true") {
            let items =
                self.cluster.objects.iter().filter(|(name, _)| Some(parts(name).1) == kind).map(|(_, object)| object);
            let namespaces = ["a", "b"].map(|name| self.cluster.namespace(name));
            let items = items.chain(namespaces.iter().filter(|_| kind.is_none()));
            let metadata = json!({"resourceVersion": self.cluster.changes.len().to_string()});
            return json!({"metadata": metadata, "items": Vec::from_iter(items)}).to_string().into_response();
        }
        let since = query.split('&').find_map(|pair| pair.strip_prefix("resourceVersion=")).unwrap().parse().unwrap();
        let (watch, events) = unbounded_channel();
        for (_, event) in self.cluster.changes.iter().skip(since).filter(|(changed, _)| *changed == kind) {
            watch.send((Instant::now(), event.clone())).unwrap();
        }
        self.cluster.watches.push((kind, watch));
        let stream = futures::stream::unfold(events, async |mut events| {
            let (arrival, event) = events.recv().await?;
            sleep_until(arrival).await;
            Some((Ok::<_, Infallible>(event), events))
        });
        Body::from_stream(stream.take_until(sleep(WATCH_TIMEOUT))).into_response()
    }

    /// Takes the controller's two patches: one of the status, and one of the finalizers.
    fn patch(&mut self, name: &str, mut patch: Value) -> Result<Value, StatusCode> {
        let chance = self.weather.failed_status_write;
        let fails = self.strikes("a failed status write", chance);
        if fails && self.rng.bool() {
            return Err(StatusCode::INTERNAL_SERVER_ERROR);
        }
        let mut object = self.cluster.objects.get(name).cloned().ok_or(StatusCode::NOT_FOUND)?;
        let version = if patch.is_array() {
            object["status"] = patch[1]["value"].take();
            patch[0]["value"].take()
        } else {
            object["metadata"]["finalizers"] = patch["metadata"]["finalizers"].take();
            patch["metadata"]["resourceVersion"].take()
        };
        if version != object["metadata"]["resourceVersion"] {
            return Err(StatusCode::CONFLICT);
        }
        let stored = self.store(name, object);
        if stored["metadata"]["resourceVersion"] != version {
            self.last_noise = self.now();
        }
        if fails { Err(StatusCode::INTERNAL_SERVER_ERROR) } else { Ok(stored) }
    }

    fn take_event(&mut self, event: &Value) {
        self.last_noise = self.now();
        self.trace(|| format!("event about {}: {} {}", event["regarding"]["name"], event["reason"], event["note"]));
        self.events.extend(EVENTS.into_iter().filter(|known| event["reason"] == *known));
        if event["reason"] == "Drifted" && event["type"] == "Warning" {
            self.check_drift_report(event["note"].as_str().unwrap());
        }
    }
}

pub fn client(world: Shared) -> kube::Client {
    let serve = move |method: Method, uri: Uri, body: Bytes| serve(world.clone(), method, uri, body);
    kube::Client::new(Router::new().fallback(serve), "default")
}

async fn serve(world: Shared, method: Method, uri: Uri, body: Bytes) -> Response {
    sleep(Duration::from_millis(2)).await;
    unless_crashed(&world, false).await;
    let kind_of = |plural: &str| Kind::ALL.into_iter().find(|kind| kind.plural() == plural);
    let path = uri.path().trim_end_matches("/status").rsplit('/').collect::<Vec<_>>();
    let answer = match method {
        Method::GET => return world.lock().list_or_watch(kind_of(path[0]), uri.query().unwrap_or_default()),
        Method::POST => {
            let event = serde_json::from_slice(&body).unwrap();
            world.lock().take_event(&event);
            Ok(event)
        }
        _ => {
            let kind = kind_of(path[1]).unwrap();
            let name = format!("{}/{kind}/{}", if kind.is_namespaced() { path[2] } else { "" }, path[0]);
            let answer = world.lock().patch(&name, serde_json::from_slice(&body).unwrap());
            unless_crashed(&world, true).await;
            answer
        }
    };
    match answer {
        Ok(object) => object.to_string().into_response(),
        Err(code) => {
            (code, json!({"kind": "Status", "status": "Failure", "code": code.as_u16()}).to_string()).into_response()
        }
    }
}
