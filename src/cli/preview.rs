//! What the commands share: the controller's own code, with every write ruled out.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use serde_json::{Value, json};

use crate::{
    api::{Reason, Status, Tags},
    aws::{Sessions, fence},
    cluster::{FINALIZER, Object, ObjectKey, Raw, Store},
    kinds,
    plan::{Halt, Reader, Window},
    reconcile::{Context, Options, Outcome, Preview, Request, RetryState},
    statements::offers,
};

const WINDOW: Window = Window(Duration::from_secs(600));
pub const ATTEMPTS: u32 = 5;
/// The most reconciles in a row that one object needs: `AcceptAccessLogs` and single grants change places in three.
const MAX_STEPS: usize = 4;

/// `configure` names the command.
pub async fn connect(configure: impl FnOnce(Sessions) -> Sessions) -> anyhow::Result<Sessions> {
    // A preview never reaches a write. This makes sure of it at the last step before the network.
    fence::allow_writes_until(tokio::time::Instant::now());
    super::connect::check_aws(configure(Sessions::from_environment(None, WINDOW.call_deadline()).await?)).await
}

pub fn context(cluster_name: &str, default_tags: Tags, store: Arc<Store>, sessions: &Arc<Sessions>) -> Context {
    let options = Options {
        cluster_name: cluster_name.to_owned(),
        default_tags,
        window: WINDOW,
        resync: WINDOW.0,
        allow_adoption: true,
        require_account_ref: false,
        namespaces: Vec::new(),
    };
    Context::new(options, store, sessions.clone())
}

/// How far a change has come with an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// It was applied before the change.
    Earlier,
    Applied,
    /// It is pruned, and its finalizer keeps it.
    Deleted,
    Gone,
}

/// An object as it would be at that stage. `live` is the one in the cluster.
pub fn object(key: &ObjectKey, spec: &Value, status: &Status, live: Option<&Object>, stage: Stage) -> Arc<Object> {
    // Pruning comes after applying, so a pruned object serves the new ones too.
    let (first, last) = (Timestamp::UNIX_EPOCH, Timestamp::MAX);
    let created = live.map_or(if stage == Stage::Earlier { first } else { last }, |live| live.created);
    let deleted = live.and_then(|live| live.deleted).unwrap_or(last);
    let metadata = ObjectMeta {
        name: Some(key.name.to_string()),
        namespace: Some(key.namespace.to_string()),
        uid: Some(live.map_or_else(|| format!("new-{}", key.namespace), |live| live.uid.clone())),
        generation: Some(live.map_or(1, |live| live.generation + 1)),
        creation_timestamp: Some(Time(created)),
        deletion_timestamp: matches!(stage, Stage::Deleted | Stage::Gone).then_some(Time(deleted)),
        finalizers: (stage == Stage::Deleted).then(|| vec![FINALIZER.to_owned()]),
        ..ObjectMeta::default()
    };
    Arc::new(Object::new(key.kind, Raw { metadata, spec: spec.clone(), status: json!(status) }))
}

/// What the object's reconciles would do, and the status that they would leave.
pub async fn plan(request: &Request, mut stored: Status, now: Timestamp, reader: Reader) -> (Status, Preview) {
    let (mut step, mut unoffered_bytes) = (1, 0);
    loop {
        let (status, (preview, is_unfinished, read_bytes)) =
            until_answered(request, &stored, now, reader, async |outcome| {
                outcome.retry_state.policy.unoffered_bytes = unoffered_bytes;
                let preview = plan_once(request, outcome).await?;
                Ok((preview, outcome.is_unfinished(), outcome.retry_state.policy.unoffered_bytes))
            })
            .await;
        // A controller knows from its last check how much of a policy other people's statements take.
        if read_bytes > unoffered_bytes {
            unoffered_bytes = read_bytes;
            continue;
        }
        if !is_unfinished || status.ledger == stored.ledger || step == MAX_STEPS {
            return (status, preview);
        }
        (stored.ledger, step) = (status.ledger, step + 1);
    }
}

async fn plan_once(request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
    let (kind, is_deleted) = (kinds::reconciler(request.object.key.kind), request.object.deleted.is_some());
    request.note_encrypted_buckets(&mut outcome.status);
    if is_deleted {
        offers::note_withdrawals(request, outcome);
    }
    let result = match request.check_not_suspended() {
        Ok(()) if is_deleted => kind.preview_cleanup(request, outcome).await,
        Ok(()) => kind.preview(request, outcome).await,
        Err(problem) => Err(problem.into()),
    };
    request.note_breaches(outcome, result.as_ref().map(drop));
    result
}

/// Runs `work`, and again while AWS throttles or fails: no later reconcile will make up for that.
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
        let result = work(&mut outcome).await;
        let (halt, value) = result.map_or_else(|halt| (Some(halt), T::default()), |value| (None, value));
        let status = outcome.into_status(halt);
        let may_pass = |reason| matches!(reason, Reason::Throttled | Reason::Unavailable);
        if attempt == ATTEMPTS || !status.pending.iter().any(|pending| may_pass(pending.reason)) {
            return (status, value);
        }
        tokio::time::sleep(pause_after(attempt)).await;
        attempt += 1;
    }
}

pub fn pause_after(attempt: u32) -> Duration {
    Duration::from_millis(100) * 2_u32.pow(attempt - 1)
}
