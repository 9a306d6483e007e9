//! A reconcile's writes to its object in Kubernetes: the finalizer and the status.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::{
    api::{Reason, Status},
    cluster::{Cluster, FINALIZER, Object},
    plan::Halt,
    reconcile::ObjectWriter,
    telemetry::metrics::METRICS,
};

pub struct ApiWriter {
    pub cluster: Arc<Cluster>,
    /// The object as the reconcile read it, or as the reconcile's own last write left it.
    pub object: Arc<Object>,
}

#[async_trait]
impl ObjectWriter for ApiWriter {
    async fn write_status(&mut self, status: &Status) -> Result<(), Halt> {
        let not_ready_since = self.object.not_ready_since();
        self.object = self.cluster.write_status(&self.object, status).await.map_err(start_over)?;
        if let Some(since) = not_ready_since.filter(|_| status.reason() == Some(Reason::Settled)) {
            let waited = Timestamp::now().duration_since(since);
            METRICS.time_to_ready.with_label_values(&[self.object.key.kind.name()]).observe(waited.as_secs_f64());
        }
        Ok(())
    }

    async fn set_finalizer(&mut self, is_wanted: bool) -> Result<(), Halt> {
        let mut finalizers = self.object.finalizers.clone();
        finalizers.retain(|name| name != FINALIZER);
        finalizers.extend(is_wanted.then(|| FINALIZER.to_owned()));
        if finalizers.len() != self.object.finalizers.len() {
            self.object = self.cluster.write_finalizers(&self.object, &finalizers).await.map_err(start_over)?;
        }
        Ok(())
    }
}

fn start_over(error: kube::Error) -> Halt {
    match error {
        kube::Error::Api(status) if matches!(status.code, 404 | 409) => {
            tracing::debug!("the object has changed; starting over")
        }
        error => tracing::warn!(%error, "cannot write to the API server; trying again"),
    }
    Halt::Again
}
