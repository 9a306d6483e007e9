//! Prometheus metrics. Their names are a public interface, and no label takes an unbounded value.

use std::sync::LazyLock;

use prometheus::{
    HistogramVec, IntCounterVec, IntGaugeVec, TextEncoder, register_histogram_vec, register_int_counter_vec,
    register_int_gauge_vec,
};

pub struct Metrics {
    pub reconciles: IntCounterVec,
    pub reconcile_time: HistogramVec,
    pub active_workers: IntGaugeVec,
    pub aws_requests: IntCounterVec,
    pub aws_request_time: HistogramVec,
}

#[expect(clippy::expect_used, reason = "only a malformed or repeated name below can fail")]
pub static METRICS: LazyLock<Metrics> = LazyLock::new(|| register().expect("metric definitions are valid"));

fn register() -> prometheus::Result<Metrics> {
    Ok(Metrics {
        reconciles: register_int_counter_vec!(
            "controller_runtime_reconcile_total",
            "Passes over an object.",
            &["controller", "result"]
        )?,
        reconcile_time: register_histogram_vec!(
            "controller_runtime_reconcile_time_seconds",
            "Duration of a pass.",
            &["controller"]
        )?,
        active_workers: register_int_gauge_vec!(
            "controller_runtime_active_workers",
            "Passes under way.",
            &["controller"]
        )?,
        aws_requests: register_int_counter_vec!(
            "settle_aws_requests_total",
            "Calls to AWS.",
            &["service", "operation", "outcome"]
        )?,
        aws_request_time: register_histogram_vec!(
            "settle_aws_request_duration_seconds",
            "Duration of a call to AWS.",
            &["service"]
        )?,
    })
}

pub fn render() -> String {
    TextEncoder::new().encode_to_string(&prometheus::gather()).unwrap_or_default()
}
