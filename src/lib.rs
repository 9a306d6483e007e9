//! Settle's internals. `docs/architecture.md` gives the order of these layers, and follows a reconcile through them.

pub mod api;
pub mod aws;
pub mod baseline;
pub mod cli;
pub mod cluster;
pub mod controller;
pub mod kinds;
pub mod plan;
pub mod policy;
pub mod reconcile;
pub mod resource;
pub mod setting;
pub mod statements;
pub mod telemetry;
