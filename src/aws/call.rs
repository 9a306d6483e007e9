//! The one way in which AWS is called: paced, with a deadline, counted, and never retried.
//!
//! The SDK's retries are off because they would hide a call that got no answer from the ledger,
//! and would repeat CreateKey, which has no token.

use std::{error::Error, time::Duration};

use aws_sdk_s3::{
    config::http::HttpResponse,
    error::{ProvideErrorMetadata, SdkError},
    operation::RequestId,
};
use tokio::time::{Instant, sleep_until, timeout};

use super::{AwsError, ErrorKind, Service, pacing::Pacer, sdk_error::name_error, service::is_write};
use crate::telemetry::metrics::METRICS;

/// `call!(session, kms.describe_key().key_id(id))` sends that request through the session.
macro_rules! call {
    ($session:expr, $client:ident.$operation:ident() $($members:tt)*) => {{
        let session: &$crate::aws::Session = &$session;
        let (service, client) = session.$client();
        let request = client.$operation()$($members)*;
        let input = session.has_backend().then(|| request.as_input().clone().build().ok()).flatten();
        let (method, input) = (stringify!($operation), input.map(|input| Box::new(input) as _));
        let cache_key = session.cache_key(method, request.as_input());
        session.send(service, method, input, cache_key, Box::pin(request.send())).await
    }};
}
pub(crate) use call;

/// An operation's result, and AWS's id of the request.
pub(super) type Answer<T> = (Result<T, AwsError>, Option<String>);

pub(super) fn from_sdk<T: RequestId, E: ProvideErrorMetadata + Error + 'static>(
    operation: &str,
    result: Result<T, SdkError<E, HttpResponse>>,
) -> Answer<T> {
    let request_id = result.as_ref().map_or_else(RequestId::request_id, RequestId::request_id).map(str::to_owned);
    (result.map_err(|error| name_error(operation, &error)), request_id)
}

pub(super) async fn send<T>(
    pacer: Option<&Pacer>,
    deadline: Duration,
    service: Service,
    operation: &str,
    request: impl Future<Output = Answer<T>>,
) -> Result<T, AwsError> {
    if let Some(pacer) = pacer {
        let turn = pacer.book(service, operation, Instant::now()).map_err(|wait| {
            let message = format!("{operation} is waiting its turn, to stay below AWS's quota.");
            AwsError { turn_in: Some(wait), ..AwsError::new(ErrorKind::Throttled, message) }
        })?;
        sleep_until(turn).await;
    }
    if is_write(service, operation) && !super::fence::allows_writes() {
        let message = format!("{operation} was not sent, since this replica is no longer the leader.");
        return Err(AwsError::new(ErrorKind::Unavailable, message));
    }

    let timer = METRICS.aws_request_time.with_label_values(&[service.to_string()]).start_timer();
    let unanswered = |_| (Err(AwsError::unanswered(format!("{operation} got no answer in time."))), None);
    let (result, request_id) = timeout(deadline, request).await.unwrap_or_else(unanswered);
    timer.observe_duration();

    if let Some(pacer) = pacer.filter(|_| result.as_ref().is_err_and(|error| error.kind == ErrorKind::Throttled)) {
        pacer.note_throttling(service, operation, Instant::now());
    }
    let outcome = match &result {
        Err(error) if !error.says_not_configured() => format!("{:?}", error.kind),
        _ => "Success".to_owned(),
    };
    METRICS.aws_requests.with_label_values(&[&service.to_string(), operation, &outcome]).inc();
    if is_write(service, operation) && result.is_ok() {
        tracing::info!(operation, request_id, "wrote to AWS");
    } else {
        tracing::debug!(operation, outcome, request_id, "called AWS");
    }
    result
}
