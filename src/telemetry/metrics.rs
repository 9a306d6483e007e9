//! Prometheus metrics. Their names are a public interface. Only those of Baselines, and of trails, of which
//! AWS allows five in a region, have an object's name in a label.

use std::sync::LazyLock;

use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, TextEncoder};

/// Declares each metric once: its help text, its field and type, its name, and its labels.
macro_rules! metrics {
    ($(#[doc = $help:literal] $field:ident: $type:ty = $make:ident($name:literal, $labels:expr $(, $first:expr)?);)+) => {
        pub struct Metrics {
            $(#[doc = $help] pub $field: $type,)+
        }

        fn register() -> prometheus::Result<Metrics> {
            let metrics = Metrics { $($field: $make(Opts::new($name, $help.trim()), &$labels $(, $first)?)?,)+ };
            $(prometheus::register(Box::new(metrics.$field.clone()))?;)+
            Ok(metrics)
        }
    };
}

metrics! {
    /// Reconciles of an object.
    reconciles: IntCounterVec = counter("controller_runtime_reconcile_total", ["controller", "result"]);
    /// Reconciles that could not store their result.
    reconcile_errors: IntCounterVec = counter("controller_runtime_reconcile_errors_total", ["controller"]);
    /// Reconciles that ran into a defect.
    reconcile_panics: IntCounterVec = counter("controller_runtime_reconcile_panics_total", ["controller"]);
    /// Duration of a reconcile.
    reconcile_time: HistogramVec = histogram("controller_runtime_reconcile_time_seconds", ["controller"], 0.005);
    /// Reconciles under way.
    active_workers: IntGaugeVec = gauge("controller_runtime_active_workers", ["controller"]);
    /// The most reconciles at once.
    max_workers: IntGaugeVec = gauge("controller_runtime_max_concurrent_reconciles", ["controller"]);
    /// 1 while this replica holds the lease.
    is_leader: IntGaugeVec = gauge("leader_election_master_status", ["name"]);
    /// When the API server last answered on a watch, or 0 if it never has.
    last_contact: IntGaugeVec = gauge("settle_watch_last_contact_timestamp_seconds", ["resource", "served_namespace"]);
    /// 1 for each namespace that the installation is to serve, or for * if that is all of them.
    served_namespace: IntGaugeVec = gauge("settle_served_namespace", ["served_namespace", "installation"]);
    /// Calls to AWS.
    aws_requests: IntCounterVec = counter("settle_aws_requests_total", ["service", "operation", "outcome"]);
    /// Duration of a call to AWS.
    aws_request_time: HistogramVec = histogram("settle_aws_request_duration_seconds", ["service"], 0.005);
    /// Objects, by what their status says.
    objects: IntGaugeVec = gauge("settle_objects", ["kind", "reason", "state"]);
    /// The longest that an object has been Reconciling, suspended ones aside.
    oldest_reconciling: IntGaugeVec = gauge("settle_oldest_reconciling_seconds", ["kind"]);
    /// Time from not being Ready to being Ready.
    time_to_ready: HistogramVec = histogram("settle_time_to_ready_seconds", ["kind"], 0.5);
    /// Time from an accepted write to reading it back.
    propagation_time: HistogramVec = histogram("settle_propagation_seconds", ["setting"], 0.1);
    /// Outside changes that Settle set out to undo.
    drift_repairs: IntCounterVec = counter("settle_drift_repairs_total", ["setting"]);
    /// Messages from the event queue, by what became of them.
    events: IntCounterVec = counter("settle_events_total", ["outcome"]);
    /// 1 if the leader's last calls to the event queue succeeded.
    event_queue_up: IntGaugeVec = gauge("settle_event_queue_up", []);
    /// Statements in bucket policies that no object declares.
    undeclared_statements: IntGaugeVec = gauge("settle_undeclared_statements", []);
    /// Entries of status.warnings: what matches the spec but cannot work.
    warnings: IntGaugeVec = gauge("settle_warnings", ["kind"]);
    /// The objects that a Baseline covers, by whether they are in breach of it.
    baseline_objects: IntGaugeVec = gauge("settle_baseline_objects", ["baseline", "mode", "state"]);
    /// 1 if the trail was logging at the last check.
    trail_logging: IntGaugeVec = gauge("settle_trail_logging", ["namespace", "name"]);
    /// 0 if the spec says isLogging: false, else 1.
    trail_logging_desired: IntGaugeVec = gauge("settle_trail_logging_desired", ["namespace", "name"]);
    /// When the trail last delivered a log file.
    trail_last_delivery: IntGaugeVec = gauge("settle_trail_last_delivery_timestamp_seconds", ["namespace", "name"]);
}

#[expect(clippy::expect_used, reason = "only a malformed or repeated name above can fail")]
pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| register().expect("metric definitions are valid"));

fn counter(opts: Opts, labels: &[&str]) -> prometheus::Result<IntCounterVec> {
    IntCounterVec::new(opts, labels)
}

fn gauge(opts: Opts, labels: &[&str]) -> prometheus::Result<IntGaugeVec> {
    IntGaugeVec::new(opts, labels)
}

/// Twelve buckets, each 2.5 times the last.
fn histogram(opts: Opts, labels: &[&str], first: f64) -> prometheus::Result<HistogramVec> {
    HistogramVec::new(HistogramOpts::from(opts).buckets(prometheus::exponential_buckets(first, 2.5, 12)?), labels)
}

pub fn render() -> String {
    TextEncoder::new().encode_to_string(&prometheus::gather()).unwrap_or_default()
}
