//! Runs the reconcilers: a queue and workers for each kind, and a finalizer for each object.

mod event_targets;
mod export;
mod hints;
mod object;
mod queue;
mod rechecks;
mod workers;
mod writer;

pub use workers::run;
