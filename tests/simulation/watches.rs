//! The watches, against an API server that is slow or fails in part.

use std::{convert::Infallible, sync::Arc, task::Poll, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{StatusCode, Uri},
    response::{IntoResponse, Response},
};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::json;
use settle::cluster::{Cluster, Connection};
use tokio::time::{Instant, sleep, timeout};

const MINUTE: Duration = Duration::from_secs(60);
const WATCH_TIMEOUT: Duration = Duration::from_secs(30);

fn cluster<Answer>(serve: impl Fn(String) -> Answer + Clone + Send + Sync + 'static) -> Arc<Cluster>
where
    Answer: Future<Output = Response> + Send + 'static,
{
    let router = Router::new().fallback(move |uri: Uri| serve(uri.to_string()));
    let connection = Connection::new(move || Ok(kube::Client::new(router.clone(), "default"))).unwrap();
    Arc::new(Cluster::new(connection, vec!["apps".into(), "other".into()], Arc::default()))
}

fn is_watch(uri: &str) -> bool {
    uri.contains("watch=true")
}

fn nothing_new(uri: &str) -> Response {
    let silence = stream::pending::<Result<Bytes, Infallible>>().take_until(sleep(WATCH_TIMEOUT));
    match is_watch(uri) {
        true => Body::from_stream(silence).into_response(),
        false => json!({"metadata": {"resourceVersion": "1"}, "items": []}).to_string().into_response(),
    }
}

fn failure(code: StatusCode) -> Response {
    (code, json!({"kind": "Status", "status": "Failure", "code": code.as_u16()}).to_string()).into_response()
}

#[tokio::test(start_paused = true)]
async fn a_namespace_whose_list_keeps_failing_holds_up_no_other() {
    let cluster = cluster(async |uri| match uri.contains("other/buckets") {
        true => failure(StatusCode::INTERNAL_SERVER_ERROR),
        false => nothing_new(&uri),
    });
    cluster.probe().await.unwrap();
    timeout(MINUTE, cluster.watch()).await.unwrap();
    assert_eq!((cluster.can_read("apps"), cluster.can_read("other")), (true, false));
}

#[tokio::test(start_paused = true)]
async fn a_passing_failure_only_delays_the_start() {
    let began = Instant::now();
    let cluster = cluster(move |uri| async move {
        match uri.contains("other/buckets") && began.elapsed() < Duration::from_secs(5) {
            true => failure(StatusCode::INTERNAL_SERVER_ERROR),
            false => nothing_new(&uri),
        }
    });
    timeout(MINUTE, cluster.watch()).await.unwrap();
    assert!(cluster.can_read("other"));
}

#[tokio::test(start_paused = true)]
async fn a_namespace_that_may_be_listed_but_not_watched_stays_served() {
    let cluster = cluster(async |uri| match uri.contains("other/buckets") && is_watch(&uri) {
        true => failure(StatusCode::FORBIDDEN),
        false => nothing_new(&uri),
    });
    cluster.watch().await;
    sleep(MINUTE).await;
    assert!(cluster.can_read("other"));
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_panics_lists_again() {
    let lists = Arc::new(Mutex::new(0));
    let counter = lists.clone();
    let cluster = cluster(move |uri| {
        let is_chosen = uri.contains("apps/buckets");
        *counter.lock() += usize::from(is_chosen && !is_watch(&uri));
        let panics = is_chosen && is_watch(&uri) && *counter.lock() == 1;
        // The body is polled by the watch's own task, unlike the handler.
        let defect = stream::poll_fn(|_| -> Poll<Option<Result<Bytes, Infallible>>> { panic!("a defect") });
        async move { if panics { Body::from_stream(defect).into_response() } else { nothing_new(&uri) } }
    });
    cluster.watch().await;
    sleep(MINUTE).await;
    assert_eq!(*lists.lock(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_was_queued_does_not_count_as_silent() {
    let lists = Arc::new(Mutex::new(0));
    let counter = lists.clone();
    let cluster = cluster(move |uri| {
        *counter.lock() += usize::from(!is_watch(&uri) && uri.contains("apps/buckets"));
        async move {
            sleep(Duration::from_secs(8)).await;
            nothing_new(&uri)
        }
    });
    cluster.watch().await;
    sleep(5 * MINUTE).await;
    assert_eq!(*lists.lock(), 1);
}
