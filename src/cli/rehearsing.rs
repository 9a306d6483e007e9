//! What `plan` and `import` share: the controller's own code, with every write ruled out.

use std::{
    io::{IsTerminal, Write},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use serde_json::{Value, json};

use crate::{
    api::{Reason, Status, Tags},
    aws::fence,
    cluster::{Key, Object, Raw, Store},
    engine::{
        Context, Options, Window,
        rehearsal::{self, Mode},
    },
};

const WINDOW: Window = Window(Duration::from_secs(600));
const ATTEMPTS: u32 = 5;

pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

pub async fn context(cluster_name: String, default_tags: Tags, store: Arc<Store>) -> anyhow::Result<Context> {
    // A rehearsal never reaches a write. This makes sure of it at the last step before the network.
    fence::allow_writes_until(tokio::time::Instant::now());
    let options = Options {
        cluster_name,
        default_tags,
        window: WINDOW,
        resync: WINDOW.0,
        allow_adoption: true,
        require_account_ref: false,
        namespaces: Vec::new(),
    };
    Ok(Context::new(options, store, super::connect::connect_to_aws(WINDOW).await?))
}

/// An object as it would be once applied over `live`, the one in the cluster.
pub fn object(key: &Key, spec: &Value, status: &Status, live: Option<&Object>) -> Arc<Object> {
    let metadata = ObjectMeta {
        name: Some(key.name.clone()),
        namespace: Some(key.namespace.clone()),
        uid: Some(live.map_or("new", |live| &live.uid).to_owned()),
        generation: Some(live.map_or(1, |live| live.generation + 1)),
        creation_timestamp: Some(Time(live.map_or(Timestamp::MAX, |live| live.created))),
        ..ObjectMeta::default()
    };
    Arc::new(Object::new(key.kind, Raw { metadata, spec: spec.clone(), status: json!(status) }))
}

/// Rehearses a pass, again while AWS throttles or fails: no later pass will make up for it.
pub async fn rehearse(
    context: &Context,
    object: &Arc<Object>,
    status: &Status,
    now: Timestamp,
    mode: fn() -> Mode,
) -> (Status, Mode) {
    let reconciler = super::reconciler(object.key.kind);
    let mut attempt = 1;
    loop {
        let outcome = rehearsal::rehearse(reconciler.as_ref(), context, object, status.clone(), now, mode()).await;
        let may_pass = outcome
            .0
            .pending
            .iter()
            .any(|pending| matches!(pending.reason, Reason::Throttled | Reason::Unavailable | Reason::Applying));
        if !may_pass || attempt == ATTEMPTS {
            return outcome;
        }
        tokio::time::sleep(Duration::from_millis(100) * 2_u32.pow(attempt - 1)).await;
        attempt += 1;
    }
}

/// One line on a terminal, rewritten as the work goes on. An empty text clears it.
pub fn progress(text: &str) {
    if std::io::stderr().is_terminal() {
        drop(write!(std::io::stderr(), "\r\x1b[K{}", &text[..text.floor_char_boundary(78)]));
    }
}
