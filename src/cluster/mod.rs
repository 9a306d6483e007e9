//! The boundary to Kubernetes: caches, who uses whom, and our own writes.

mod census;
mod client;
mod config_map;
mod lease;
mod object;
mod raw;
mod store;
mod watch;

pub use client::{Cluster, Notice};
pub use config_map::Exported;
pub use lease::Election;
pub use object::{Key, Object};
pub use raw::Raw;
pub use store::Store;
