//! Settle's internals, in layers: a module imports only from the groups below its own.

pub mod cli;

pub mod account;
pub mod bucket;
pub mod bucket_policy;
pub mod kms_key;
pub mod org_trail;

pub mod engine;

pub mod cluster;

pub mod aws;

pub mod policy;

pub mod api;

pub mod telemetry;
