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
    cluster::{Object, ObjectKey, Raw, Store},
    kinds,
    plan::{Halt, Reader, Window},
    reconcile::{Context, Options, Outcome, Preview, Request, RetryState},
};

const WINDOW: Window = Window(Duration::from_secs(600));
const ATTEMPTS: u32 = 5;

pub async fn context(cluster_name: String, default_tags: Tags, store: Arc<Store>) -> anyhow::Result<Arc<Context>> {
    // A preview never reaches a write. This makes sure of it at the last step before the network.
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
    Ok(Arc::new(Context::new(options, store, super::connect::connect_to_aws(None, WINDOW).await?)))
}

/// An object as it would be once applied over `live`, the one in the cluster.
pub fn object(key: &ObjectKey, spec: &Value, status: &Status, live: Option<&Object>) -> Arc<Object> {
    let metadata = ObjectMeta {
        name: Some(key.name.clone()),
        namespace: Some(key.namespace.clone()),
        uid: Some(live.map_or_else(|| format!("new-{}", key.namespace), |live| live.uid.clone())),
        generation: Some(live.map_or(1, |live| live.generation + 1)),
        creation_timestamp: Some(Time(live.map_or(Timestamp::MAX, |live| live.created))),
        ..ObjectMeta::default()
    };
    Arc::new(Object::new(key.kind, Raw { metadata, spec: spec.clone(), status: json!(status) }))
}

/// What the object's reconcile would do, and the status that it would leave.
pub async fn plan(request: &Request, stored: &Status, now: Timestamp) -> (Status, Preview) {
    until_answered(request, stored, now, Reader::Plan, async |outcome| {
        request.note_encrypted_buckets(&mut outcome.status);
        let result = match request.check_not_suspended() {
            Ok(()) => kinds::reconciler(request.object.key.kind).preview(request, outcome).await,
            Err(problem) => Err(problem.into()),
        };
        request.note_breaches(outcome, result.as_ref().map(drop));
        result
    })
    .await
}

/// Runs `work`, and again while AWS throttles or fails: no later reconcile will make up for that.
/// The clock stands still, so that a second preview publishes the same offers.
pub async fn until_answered<T: Default>(
    request: &Request,
    stored: &Status,
    now: Timestamp,
    reader: Reader,
    work: impl AsyncFn(&mut Outcome) -> Result<T, Halt>,
) -> (Status, T) {
    let mut attempt = 1;
    loop {
        let mut outcome =
            Outcome::new(stored, request.object.generation, RetryState::default(), WINDOW, move || now, drop);
        outcome.reader = reader;
        let (status, value) = match work(&mut outcome).await {
            Ok(value) => (outcome.into_status(None), value),
            Err(halt) => (outcome.into_status(Some(halt)), T::default()),
        };
        let may_pass = |reason| matches!(reason, Reason::Throttled | Reason::Unavailable | Reason::Applying);
        if attempt == ATTEMPTS || !status.pending.iter().any(|pending| may_pass(pending.reason)) {
            return (status, value);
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
