//! IAM policy documents. Everything here is pure.

mod admission;
pub mod compose;
pub mod delivery;
mod document;
pub mod evaluate;
pub mod grants;
mod invalid;
mod json;
pub mod lockout;
pub mod placeholders;
pub mod principals;
pub mod statement;
#[cfg(test)]
mod tests;
mod wildcard;

pub use admission::{Bounds, Contribution, Hold};
pub use document::{Document, SID_PREFIX, SizeLimit};
pub use invalid::Invalid;
pub use json::StrictJson;
