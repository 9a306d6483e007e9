//! The boundary to Kubernetes: caches, who uses whom, and our own writes.

mod census;
mod client;
mod concern;
mod config_map;
mod key;
mod lease;
mod object;
mod raw;
mod store;
mod watch;

pub use client::{Cluster, Notice};
pub use config_map::Exported;
pub use key::{Key, Place};
pub use lease::Election;
pub use object::Object;
pub use raw::Raw;
pub use store::Store;
