//! The AWS services that Settle calls.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::Display)]
#[display(rename_all = "lowercase")]
pub enum Service {
    S3,
    Kms,
    CloudTrail,
    Sts,
    Organizations,
}

pub(super) fn is_read(operation: &str) -> bool {
    ["Get", "List", "Describe", "Head"].iter().any(|verb| operation.starts_with(verb))
}
