//! The life of an AWS resource, whatever its kind. `reconcile.rs` has the steps in order.

mod audit;
pub mod create;
mod definition;
pub mod delete;
pub mod import;
mod inherit;
mod managed;
pub mod ownership;
mod preview;
mod preview_deletion;
mod reconcile;
mod steps;
mod tags;
pub mod usage;
mod used;

pub use definition::{Live, Lookup, Resource, TagChange};
pub use managed::Managed;
pub use tags::TAGS;
