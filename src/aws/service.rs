//! The AWS services that Settle calls.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Service {
    S3,
    Kms,
    CloudTrail,
    Sqs,
    Sts,
    Organizations,
}

pub(super) fn is_read(operation: &str) -> bool {
    ["Get", "List", "Describe", "Head"].iter().any(|verb| operation.starts_with(verb))
}

/// Whether the call changes a bucket, a key or a trail.
pub(super) fn is_write(service: Service, operation: &str) -> bool {
    !is_read(operation) && !matches!(service, Service::Sqs | Service::Sts)
}
