"""AWS errors, and the code and status that each service uses for a common failure."""

from typing import Literal

Cause = Literal["overlap", "weather", "fault"]

_S3_STATUS = {
    "PermanentRedirect": 301,
    "TemporaryRedirect": 307,
    "AccessDenied": 403,
    "CrossLocationLoggingProhibitted": 403,
    "InvalidAccessKeyId": 403,
    "RequestTimeTooSkewed": 403,
    "SignatureDoesNotMatch": 403,
    "MethodNotAllowed": 405,
    "BucketAlreadyExists": 409,
    "BucketAlreadyOwnedByYou": 409,
    "BucketNotEmpty": 409,
    "InvalidBucketState": 409,
    "OperationAborted": 409,
    "NotImplemented": 501,
    "XNotImplemented": 501,
    "SlowDown": 503,
}
_STS_STATUS = {"AccessDenied": 403, "ExpiredToken": 403, "InvalidClientTokenId": 403}
_SERVER_STATUS = {
    "DependencyTimeoutException": 500,
    "InternalError": 500,
    "InternalFailure": 500,
    "InternalServerError": 500,
    "KMSInternalException": 500,
    "ServiceException": 500,
    "ServiceUnavailable": 503,
    "ServiceUnavailableException": 503,
}


class AwsError(Exception):
    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int | None = None,
        headers: dict[str, str] | None = None,
        cause: Cause | None = None,
    ) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
        self.headers = headers or {}
        self.cause = cause
        self._status = status

    def status(self, service: str) -> int:
        if known := self._status or _SERVER_STATUS.get(self.code):
            return known
        if service == "s3":
            absent = self.code.startswith("NoSuch") or self.code.endswith("NotFoundError")
            return 404 if absent else _S3_STATUS.get(self.code, 400)
        return _STS_STATUS.get(self.code, 400) if service == "sts" else 400


def denied(service: str, principal: str, operation: str, cause: Cause | None = None) -> AwsError:
    code = "AccessDenied" if service in ("s3", "sts") else "AccessDeniedException"
    message = f"User: {principal} is not authorized to perform: {service}:{operation}"
    return AwsError(code, message, cause=cause)


def throttled(service: str, cause: Cause) -> AwsError:
    if service == "s3":
        return AwsError("SlowDown", "Please reduce your request rate.", cause=cause)
    codes = {"sts": "Throttling", "organizations": "TooManyRequestsException"}
    return AwsError(codes.get(service, "ThrottlingException"), "Rate exceeded", cause=cause)


def internal(service: str, cause: Cause) -> AwsError:
    codes = {"s3": "InternalError", "kms": "KMSInternalException"}
    message = "We encountered an internal error. Please try again."
    return AwsError(codes.get(service, "InternalFailure"), message, cause=cause)


def expired(service: str, cause: Cause | None) -> AwsError:
    code = "ExpiredToken" if service in ("s3", "sts") else "ExpiredTokenException"
    return AwsError(code, "The security token included in the request is expired", cause=cause)


def unknown_access_key(service: str) -> AwsError:
    codes = {"s3": "InvalidAccessKeyId", "sts": "InvalidClientTokenId"}
    message = "The security token included in the request is invalid."
    return AwsError(codes.get(service, "UnrecognizedClientException"), message)


def aborted(cause: Cause) -> AwsError:
    message = (
        "A conflicting conditional operation is currently in progress against this resource. "
        "Please try again."
    )
    return AwsError("OperationAborted", message, cause=cause)


def not_modelled(what: str) -> AwsError:
    return AwsError("NotImplemented", f"The sandbox does not model {what}", status=501)
