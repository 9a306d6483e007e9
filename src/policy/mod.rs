//! IAM policy documents. Everything here is pure.

pub mod compose;
mod document;
pub mod grants;
pub mod placeholders;
pub mod statement;

pub use document::Document;

/// Why a document cannot be used, in words for the person who wrote it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);
