//! The gauges of single trails.

use std::collections::HashSet;

use prometheus::core::Collector;

use super::Trail;
use crate::{
    api::{Kind, Reason},
    cluster::Store,
    telemetry::metrics::METRICS,
};

pub(super) fn set(trail: &Trail, is_logging: bool, last_delivery: Option<i64>) {
    let labels = [&trail.request.object.key.namespace, &trail.request.object.key.name];
    METRICS.trail_logging.with_label_values(&labels).set(is_logging.into());
    METRICS.trail_logging_desired.with_label_values(&labels).set((trail.spec.is_logging != Some(false)).into());
    if let Some(second) = last_delivery {
        METRICS.trail_last_delivery.with_label_values(&labels).set(second);
    }
}

/// Drops the series of trails that are gone or suspended. Their last reading would pass for a trail that has
/// stopped delivering.
pub fn prune(store: &Store) {
    let mut trails = store.all();
    trails.retain(|object| object.key.kind == Kind::OrgTrail && object.reason() != Some(Reason::Suspended));
    let checked: HashSet<[&str; 2]> = trails.iter().map(|trail| [&*trail.key.namespace, &*trail.key.name]).collect();
    for gauge in [&METRICS.trail_logging, &METRICS.trail_logging_desired, &METRICS.trail_last_delivery] {
        for series in gauge.collect().iter().flat_map(|family| family.get_metric()) {
            let label = |name| series.get_label().iter().find(|label| label.name() == name).map(|label| label.value());
            let labels = ["namespace", "name"].map(|name| label(name).unwrap_or_default());
            if !checked.contains(&labels) {
                drop(gauge.remove_label_values(&labels));
            }
        }
    }
}
