//! The one way in which AWS is called: paced, with a deadline, counted, and never retried.
//!
//! The SDK's retries are off because they would hide a call that got no answer from the ledger,
//! and would repeat CreateKey, which has no token.

use std::{error::Error, time::Duration};

use aws_config::imds::client::error::ImdsError;
use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_s3::{
    config::http::HttpResponse,
    error::{ConnectorError, ProvideErrorMetadata, SdkError},
    operation::RequestId,
};
use tokio::time::{Instant, sleep_until, timeout};

use super::{Advice, AwsError, ErrorKind, Service, pacing::Pacer, service::is_write};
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

fn name_error<E: ProvideErrorMetadata + Error + 'static>(
    operation: &str,
    error: &SdkError<E, HttpResponse>,
) -> AwsError {
    if let SdkError::ServiceError(answer) = error {
        let status = answer.raw().status();
        if status.is_success() {
            return AwsError::unanswered(format!("{operation} gave an answer that cannot be read."));
        }
        let (code, text) = (error.code().unwrap_or_default(), error.message().unwrap_or_default());
        return AwsError::answered(operation, status.as_u16(), code, text);
    }
    let causes: Vec<&(dyn Error + 'static)> =
        std::iter::successors(error.source(), |cause| (*cause).source()).collect();
    let root = causes.last().map_or_else(|| error.to_string(), ToString::to_string);
    let root = root.trim_end_matches('.');
    let never_connected = causes.iter().any(|cause| cause.to_string().contains("(Connect)"));
    match error {
        SdkError::ConstructionFailure(_) => {
            AwsError::new(ErrorKind::Invalid, format!("{operation} cannot be sent: {root}."))
        }
        _ if never_connected => {
            let error = AwsError::new(ErrorKind::Unavailable, format!("{operation} cannot reach AWS: {root}."));
            let trust =
                "If a proxy stands in between, set AWS_CA_BUNDLE to a PEM file with its authority's certificate.";
            if root.contains("UnknownIssuer") { error.advise(Advice::outside(trust)) } else { error }
        }
        _ => AwsError::unanswered(format!("{operation} got no answer: {root}.")),
    }
}

/// Why the controller has no credentials. Whether that will pass depends on what STS or their source said.
pub(super) fn without_credentials(error: &CredentialsError) -> AwsError {
    use aws_sdk_sts::operation::{
        assume_role::AssumeRoleError, assume_role_with_web_identity::AssumeRoleWithWebIdentityError,
    };
    let causes = || std::iter::successors(Some::<&(dyn Error + 'static)>(error), |cause| (*cause).source());
    let from_sts = causes().find_map(|cause| {
        let by_role = cause.downcast_ref::<SdkError<AssumeRoleError, HttpResponse>>();
        let by_token = cause.downcast_ref::<SdkError<AssumeRoleWithWebIdentityError, HttpResponse>>();
        by_role
            .map(|error| name_error("AssumeRole", error))
            .or_else(|| by_token.map(|error| name_error("AssumeRoleWithWebIdentity", error)))
    });
    match from_sts {
        Some(error) if matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Throttled) => error,
        Some(error) => AwsError { kind: ErrorKind::Denied, ..error },
        None => {
            let root = causes().last().map(ToString::to_string).unwrap_or_default();
            let root = root.trim_end_matches('.');
            if causes().any(is_outage) {
                AwsError::new(ErrorKind::Unavailable, format!("the source of the AWS credentials is down: {root}."))
            } else {
                AwsError::new(ErrorKind::Denied, format!("there are no usable AWS credentials: {root}."))
            }
        }
    }
}

/// Whether one cause of a failure to load credentials shows that their source cannot be reached, or is failing.
fn is_outage(cause: &(dyn Error + 'static)) -> bool {
    // Settle starts only with a source. The SDK says "not loaded" once that one stops answering.
    let has_gone = matches!(cause.downcast_ref(), Some(CredentialsError::CredentialsNotLoaded(_)));
    // The SDK gives the status of the Pod Identity agent's answer only as text.
    let said = cause.to_string();
    let is_failing = ["StatusCode(5", "StatusCode(429)"].iter().any(|status| said.contains(status));
    has_gone || is_failing || cause.is::<ConnectorError>() || cause.is::<ImdsError>()
}
