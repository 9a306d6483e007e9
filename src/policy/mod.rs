//! IAM policy documents. Everything here is pure.

pub mod access;
mod admission;
pub mod compose;
mod contribution;
pub mod coverage;
pub mod delivery;
mod document;
pub mod evaluate;
pub mod grants;
mod invalid;
mod json;
pub mod lockout;
pub mod placeholders;
pub mod presets;
pub mod principals;
pub mod replication;
pub mod roles;
mod room;
pub mod sources;
pub mod stand_in;
pub mod statement;
#[cfg(test)]
mod tests;
mod through_s3;
pub mod trust;
mod wildcard;

pub use admission::Hold;
pub use contribution::{Bounds, Contribution, Sources, Veto};
pub use document::{Document, GRANT_SID_PREFIX, SizeLimit};
pub use invalid::Invalid;
pub use json::StrictJson;
