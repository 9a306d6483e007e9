//! The boundary to Kubernetes: caches, who uses whom, and our own writes.

mod client;
mod object;
mod store;
mod watch;

pub use client::{Cluster, Notice};
pub use object::{Key, Object};
pub use store::Store;
