//! The boundary to Kubernetes: caches, who uses whom, and our own writes.

mod client;
mod config_map;
mod connection;
mod events;
mod gauges;
mod hashes;
mod index;
mod key;
mod lease;
mod list_watch;
mod object;
mod raw;
mod store;
mod summary;
mod triggers;
mod watch;

pub use client::{Cluster, Wake};
pub use connection::Connection;
pub use events::Event;
pub use key::{AccountRegion, ObjectKey};
pub use lease::Election;
pub use object::{FINALIZER, Object, parse_spec};
pub use raw::Raw;
pub use store::Store;
