//! The boundary to Kubernetes: caches, who uses whom, and our own writes.

mod client;
mod config_map;
mod object;
mod raw;
mod store;
mod watch;

pub use client::{Cluster, Notice};
pub use config_map::Exported;
pub use object::{Key, Object};
pub use raw::Raw;
pub use store::Store;
