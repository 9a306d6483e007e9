//! The gauges that describe the cached objects. They are worked out for each scrape, so no event pays for them.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Store;
use crate::{
    api::{
        Kind,
        baseline::{self, BaselineSpec},
    },
    telemetry::metrics::METRICS,
};

impl Store {
    pub fn update_gauges(&self) {
        let (objects, now) = (self.all(), Timestamp::now());
        let mut counts: BTreeMap<_, i64> = BTreeMap::new();
        for object in &objects {
            *counts.entry((object.key.kind, object.summary.reason, object.summary.state.as_ref())).or_default() += 1;
        }
        METRICS.objects.reset();
        for ((kind, reason, state), count) in counts {
            let reason = reason.map_or("Unseen".into(), |reason| reason.to_string());
            METRICS.objects.with_label_values(&[kind.name(), &reason, state]).set(count);
        }
        for kind in Kind::ALL {
            let of_kind = objects.iter().filter(|object| object.key.kind == kind);
            let warnings = of_kind.clone().map(|object| object.summary.warnings as i64).sum();
            METRICS.warnings.with_label_values(&[kind.name()]).set(warnings);
            let oldest = of_kind.filter_map(|object| object.summary.reconciling_since).min();
            let seconds = oldest.map_or(0, |since| now.duration_since(since).as_secs());
            METRICS.oldest_reconciling.with_label_values(&[kind.name()]).set(seconds);
        }
        METRICS.baseline_objects.reset();
        for baseline in objects.iter().filter(|object| object.key.kind == baseline::KIND) {
            let (name, mode) = (baseline.key.name.as_str(), baseline.readable_spec::<BaselineSpec>().mode.to_string());
            let covered = objects.iter().flat_map(|object| &object.baselines).filter(|(other, _)| other == name);
            for (state, is_in_breach) in [("InBreach", true), ("Compliant", false)] {
                let count = covered.clone().filter(|(_, other)| *other == is_in_breach).count();
                METRICS.baseline_objects.with_label_values(&[name, &mode, state]).set(count as i64);
            }
        }
        // An object that is only statements shows its target's, which would count them twice.
        let targets = objects.iter().filter(|object| object.key.kind.policy_reference().is_none());
        let undeclared = targets.map(|target| target.summary.undeclared_statements as i64).sum();
        METRICS.undeclared_statements.with_label_values::<&str>(&[]).set(undeclared);
    }
}
