//! Names each AWS error by its code. Statuses mislead: a 409 from S3 has five meanings, and KMS throttles with a 400.

use std::time::Duration;

use aws_sdk_s3::error::BuildError;

use super::advice::{self, Advice};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The resource is missing, or not visible yet.
    NotFound,
    /// The thing to be created exists in this account.
    Exists,
    /// Somebody else has the name.
    NameTaken,
    NotEmpty,
    Conflict,
    Throttled,
    Unavailable,
    Denied,
    /// Refused for a cause outside the request, which may be lag.
    Rejected,
    /// This request will never be accepted.
    Invalid,
    /// Settle has left the request to a later reconcile.
    Deferred,
}

#[derive(Clone, Debug, PartialEq, derive_more::Display, derive_more::Error)]
#[display("{message}")]
pub struct AwsError {
    pub kind: ErrorKind,
    /// AWS's error code, or nothing when AWS did not answer.
    pub code: String,
    /// Whole sentences for the status. They hold no request id, which would change with every retry.
    pub message: String,
    /// What to do about it, where that is more than its kind says.
    pub advice: Vec<Advice>,
    /// AWS does not offer the call for this resource, region or account.
    pub unsupported: bool,
    /// The call may have been applied, or may yet be.
    pub unclear: bool,
    /// The call was not sent, and this is how long it is until its turn.
    pub turn_in: Option<Duration>,
}

impl AwsError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            code: String::new(),
            message: message.into(),
            advice: Vec::new(),
            unsupported: false,
            unclear: false,
            turn_in: None,
        }
    }

    pub fn unanswered(message: impl Into<String>) -> Self {
        Self { unclear: true, ..Self::new(ErrorKind::Unavailable, message) }
    }

    pub fn answered(operation: &str, status: u16, code: &str, text: &str) -> Self {
        let unsupported = is_unsupported(status, code);
        let kind = if unsupported { ErrorKind::Invalid } else { classify(status, code, text) };
        let said = match (code, text.trim_end_matches('.')) {
            ("", "") => format!("HTTP {status}"),
            ("", only) | (only, "") => only.to_owned(),
            (code, text) => format!("{code}: {text}"),
        };
        Self {
            code: code.to_owned(),
            advice: if kind == ErrorKind::Denied { advice::on_denial(operation, code, text) } else { Vec::new() },
            unsupported,
            unclear: kind == ErrorKind::Unavailable,
            ..Self::new(kind, format!("{operation} answered {said}."))
        }
    }

    /// An answer that lacks something which AWS documents as always there.
    pub fn incomplete(member: &str) -> Self {
        Self::unanswered(format!("AWS's answer has no {member}."))
    }

    /// Whether it is only how AWS answers the read of a setting that has no value.
    pub(super) fn says_not_configured(&self) -> bool {
        let code = &self.code;
        self.kind == ErrorKind::Rejected
            && (code.starts_with("NoSuch") || code.ends_with("NotFoundError") || code == "InsightNotEnabledException")
    }

    /// Gives advice, unless AWS's answer has already shown a more exact cause.
    pub fn advise(mut self, advice: Advice) -> Self {
        if self.advice.is_empty() {
            self.advice.push(advice);
        }
        self
    }

    /// Gives the advice if the error has this code.
    pub fn advise_on(self, code: &str, advice: Advice) -> Self {
        if self.code == code { self.advise(advice) } else { self }
    }
}

impl From<BuildError> for AwsError {
    fn from(error: BuildError) -> Self {
        Self::new(ErrorKind::Invalid, format!("the request is incomplete: {error}."))
    }
}

pub trait Optional<T> {
    /// Takes the error with this code to mean "not configured".
    fn absent_on(self, code: &str) -> Result<Option<T>, AwsError>;
    /// Takes an error of this kind to mean that there is nothing to get or to do.
    fn unless(self, kind: ErrorKind) -> Result<Option<T>, AwsError>;
}

impl<T> Optional<T> for Result<T, AwsError> {
    fn absent_on(self, code: &str) -> Result<Option<T>, AwsError> {
        self.map(Some).or_else(|error| if error.code == code { Ok(None) } else { Err(error) })
    }

    fn unless(self, kind: ErrorKind) -> Result<Option<T>, AwsError> {
        self.map(Some).or_else(|error| if error.kind == kind { Ok(None) } else { Err(error) })
    }
}

fn is_unsupported(status: u16, code: &str) -> bool {
    let codes =
        ["MethodNotAllowed", "NotImplemented", "XNotImplemented", "UnsupportedArgument", "UnsupportedOperation"];
    matches!(status, 405 | 501) || codes.contains(&code.trim_end_matches("Exception"))
}

fn classify(status: u16, code: &str, text: &str) -> ErrorKind {
    let says = |fragment: &str| text.to_lowercase().contains(fragment);
    match code.trim_end_matches("Exception") {
        "NoSuchBucket" | "NotFound" | "TrailNotFound" | "ResourceNotFound" => ErrorKind::NotFound,
        // A delegate may get these for a trail of the management account that is not there yet. They
        // are never about the name, which the schema has checked.
        "InvalidTrailName" | "CloudTrailARNInvalid" => ErrorKind::NotFound,
        "BucketAlreadyOwnedByYou" | "AlreadyExists" | "TrailAlreadyExists" => ErrorKind::Exists,
        "BucketAlreadyExists" => ErrorKind::NameTaken,
        "BucketNotEmpty" => ErrorKind::NotEmpty,
        "OperationAborted" | "Conflict" | "ConcurrentModification" | "TemporaryRedirect" | "InvalidMarker" => {
            ErrorKind::Conflict
        }
        "KMSInvalidState" if says("is creating") || says("is updating") => ErrorKind::Conflict,
        "SlowDown" | "Throttling" | "TooManyRequests" | "RequestLimitExceeded" => ErrorKind::Throttled,
        "RequestTimeout" | "DependencyTimeout" | "IDPCommunicationError" => ErrorKind::Unavailable,
        "InternalError" | "KMSInternal" | "ServiceUnavailable" | "Service" => ErrorKind::Unavailable,
        "AccessDenied" if says("blockpublicpolicy") || says("blockpublicacls") => ErrorKind::Rejected,
        "AccessDenied" | "AllAccessDisabled" | "InsufficientDependencyServiceAccessPermission" => ErrorKind::Denied,
        // The credentials are old, unknown or wrong, or the clock is.
        "ExpiredToken" | "InvalidToken" | "InvalidAccessKeyId" | "InvalidClientTokenId" => ErrorKind::Denied,
        "UnrecognizedClient" | "RegionDisabled" | "SignatureDoesNotMatch" | "InvalidSignature" => ErrorKind::Denied,
        "RequestTimeTooSkewed" | "RequestExpired" => ErrorKind::Denied,
        // A role that is not visible yet looks just like a misspelt one.
        "MalformedPolicy" | "MalformedPolicyDocument" if says("invalid principal") || says("will not allow you") => {
            ErrorKind::Rejected
        }
        "InvalidArgument" if says("unable to validate") => ErrorKind::Rejected,
        "InvalidRequest" if says("versioning") || says("must exist") => ErrorKind::Rejected,
        "InvalidTag" if says("system tags") => ErrorKind::Rejected,
        "InvalidBucketState" | "InvalidBucketAclWithObjectOwnership" => ErrorKind::Rejected,
        "InvalidTargetBucketForLogging" => ErrorKind::Rejected,
        "InvalidCloudWatchLogsRoleArn" | "InvalidCloudWatchLogsLogGroupArn" => ErrorKind::Rejected,
        "PermanentRedirect" | "AuthorizationHeaderMalformed" | "IllegalLocationConstraint" => ErrorKind::Invalid,
        "CrossLocationLoggingProhibitted" | "CloudWatchLogsDeliveryUnavailable" => ErrorKind::Invalid,
        "IllegalVersioningConfiguration" | "OperationNotPermitted" => ErrorKind::Invalid,
        "Validation" | "Tag" | "TagsLimitExceeded" => ErrorKind::Invalid,
        name if ["Malformed", "Invalid", "Unsupported"].iter().any(|start| name.starts_with(start)) => {
            ErrorKind::Invalid
        }
        _ if status >= 500 => ErrorKind::Unavailable,
        _ if status == 429 => ErrorKind::Throttled,
        "" if status == 403 => ErrorKind::Denied,
        "" if status == 404 => ErrorKind::NotFound,
        // Quotas, key states, insufficient policies, and whatever AWS adds next.
        _ => ErrorKind::Rejected,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_named_by_code_not_by_status() {
        for (status, code, text, kind) in [
            (409, "OperationAborted", "", ErrorKind::Conflict),
            (409, "BucketAlreadyExists", "", ErrorKind::NameTaken),
            (409, "BucketAlreadyOwnedByYou", "", ErrorKind::Exists),
            (409, "BucketNotEmpty", "", ErrorKind::NotEmpty),
            (409, "InvalidBucketState", "", ErrorKind::Rejected),
            (503, "SlowDown", "", ErrorKind::Throttled),
            (400, "ThrottlingException", "", ErrorKind::Throttled),
            (400, "LimitExceededException", "", ErrorKind::Rejected),
            (400, "MalformedPolicy", "Invalid principal in policy", ErrorKind::Rejected),
            (400, "MalformedPolicy", "Policy has invalid resource", ErrorKind::Invalid),
            (403, "InsufficientS3BucketPolicyException", "", ErrorKind::Rejected),
            (404, "S3BucketDoesNotExistException", "", ErrorKind::Rejected),
            (404, "NoSuchLifecycleConfiguration", "", ErrorKind::Rejected),
            (400, "ExpiredTokenException", "", ErrorKind::Denied),
            (400, "IDPCommunicationError", "", ErrorKind::Unavailable),
            (400, "ServiceException", "", ErrorKind::Unavailable),
            (400, "InvalidTrailNameException", "", ErrorKind::NotFound),
            (501, "", "", ErrorKind::Invalid),
            (502, "", "", ErrorKind::Unavailable),
        ] {
            let error = AwsError::answered("Call", status, code, text);
            assert_eq!((error.kind, error.unclear), (kind, kind == ErrorKind::Unavailable), "{status} {code}");
        }
    }
}
