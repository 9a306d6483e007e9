mod document;
mod effects;
mod evaluate;
mod generated;
mod replication;
mod trust;
