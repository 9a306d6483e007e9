//! Kubernetes events. kube's Recorder is not used, since it merges events that differ only in their note.

use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::{
    api::{core::v1::ObjectReference, events},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::api::{Api, ObjectMeta, PostParams};

use super::{Cluster, Object, client::MANAGER};
use crate::api::{GROUP, VERSION};

/// The API server refuses an event with a longer note.
const MAX_NOTE_BYTES: usize = 1024;

/// Something that happened to an object, for its events and the log.
#[derive(Clone, Debug)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub note: String,
}

impl Cluster {
    /// Logs each event, and creates it in the background: an event that fails must not fail the reconcile.
    pub fn recorder(&self, object: &Arc<Object>) -> impl Fn(Event) + use<> {
        let (connection, object) = (self.connection.clone(), object.clone());
        move |event| {
            if event.is_warning {
                tracing::warn!(reason = event.reason, "{}", event.note);
            } else {
                tracing::info!(reason = event.reason, "{}", event.note);
            }
            let namespace = if object.key.kind.is_namespaced() { &object.key.namespace } else { "default" };
            let api = Api::namespaced(connection.client(), namespace);
            let (connection, event) = (connection.clone(), about(&object, event));
            tokio::spawn(async move {
                if let Err(error) = connection.call(api.create(&PostParams::default(), &event)).await {
                    tracing::debug!(%error, "cannot create an event");
                }
            });
        }
    }
}

fn about(object: &Object, event: Event) -> events::v1::Event {
    let key = &object.key;
    events::v1::Event {
        metadata: ObjectMeta { generate_name: Some(format!("{}-", key.name)), ..ObjectMeta::default() },
        regarding: Some(ObjectReference {
            api_version: Some(format!("{GROUP}/{VERSION}")),
            kind: Some(key.kind.to_string()),
            namespace: key.kind.is_namespaced().then(|| key.namespace.to_string()),
            name: Some(key.name.to_string()),
            uid: Some(object.uid.clone()),
            ..ObjectReference::default()
        }),
        event_time: Some(MicroTime(Timestamp::now())),
        type_: Some(if event.is_warning { "Warning" } else { "Normal" }.into()),
        action: Some("Reconcile".into()),
        reason: Some(event.reason),
        note: Some(event.note[..event.note.floor_char_boundary(MAX_NOTE_BYTES)].to_owned()),
        reporting_controller: Some(format!("{GROUP}/{MANAGER}")),
        reporting_instance: Some(MANAGER.into()),
        ..events::v1::Event::default()
    }
}
