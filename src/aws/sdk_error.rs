//! Turns the SDK's errors into Settle's. What matters most is whether the call may have reached AWS.

use std::error::Error;

use aws_config::imds::client::error::ImdsError;
use aws_credential_types::provider::error::CredentialsError;
use aws_sdk_s3::{
    config::http::HttpResponse,
    error::{ConnectorError, ProvideErrorMetadata, SdkError},
};

use super::{Advice, AwsError, ErrorKind};

pub(super) fn name_error<E: ProvideErrorMetadata + Error + 'static>(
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
