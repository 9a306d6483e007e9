use axum::{Router, http::StatusCode, routing::get};
use tokio::net::TcpListener;

use super::metrics;

/// Serves `/metrics`, `/healthz` and `/readyz`. Neither probe depends on AWS: restarting the
/// controller cures no outage.
pub async fn serve(
    listener: TcpListener,
    is_ready: impl Fn() -> bool + Clone + Send + Sync + 'static,
    before_scrape: impl Fn() + Clone + Send + Sync + 'static,
) -> std::io::Result<()> {
    let readiness = move || {
        let answer = if is_ready() {
            (StatusCode::OK, "ok\n")
        } else {
            (StatusCode::SERVICE_UNAVAILABLE, "waiting for the API server\n")
        };
        async move { answer }
    };
    let scrape = move || {
        // The runtime has one thread, so no other scrape can see half-made gauges.
        before_scrape();
        std::future::ready(([("content-type", prometheus::TEXT_FORMAT)], metrics::render()))
    };
    let routes = Router::new()
        .route("/metrics", get(scrape))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness));
    axum::serve(listener, routes).await
}
