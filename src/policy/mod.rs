//! IAM policy documents. Everything here is pure.

pub mod compose;
mod document;
pub mod grants;
mod json;
pub mod placeholders;
pub mod statement;
#[cfg(test)]
mod tests;

pub use document::Document;
pub use json::Careful;

/// Why a document cannot be used, in words for the person who wrote it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);
