//! A pass's writes to its object in Kubernetes: the finalizer, the status and events.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Halt, Host};
use crate::{
    api::{Reason, Status},
    cluster::{Cluster, Notice, Object},
    telemetry::metrics::METRICS,
};

pub const FINALIZER: &str = "aws.settle.dev/finalizer";

pub struct ObjectHost<'a> {
    cluster: &'a Cluster,
    /// The object as the pass read it, or as the pass's own last write left it.
    object: Mutex<Arc<Object>>,
}

impl<'a> ObjectHost<'a> {
    pub fn new(cluster: &'a Cluster, object: Arc<Object>) -> Self {
        Self { cluster, object: Mutex::new(object) }
    }

    fn object(&self) -> Arc<Object> {
        self.object.lock().clone()
    }

    pub async fn set_finalizer(&self, is_wanted: bool) -> Result<(), Halt> {
        let object = self.object();
        let mut finalizers: Vec<String> = object.finalizers.iter().filter(|name| *name != FINALIZER).cloned().collect();
        finalizers.extend(is_wanted.then(|| FINALIZER.to_owned()));
        if finalizers.len() == object.finalizers.len() {
            return Ok(());
        }
        self.keep(self.cluster.write_finalizers(&object, &finalizers).await)
    }

    fn keep(&self, written: kube::Result<Arc<Object>>) -> Result<(), Halt> {
        match written {
            Ok(object) => {
                *self.object.lock() = object;
                return Ok(());
            }
            Err(kube::Error::Api(status)) if matches!(status.code, 404 | 409) => {
                tracing::debug!("the object has changed; starting over")
            }
            Err(error) => tracing::warn!(%error, "cannot write to the API server; trying again"),
        }
        Err(Halt::Again)
    }
}

#[async_trait]
impl Host for ObjectHost<'_> {
    fn now(&self) -> Timestamp {
        let now = Timestamp::now();
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }

    async fn save(&self, status: &Status) -> Result<(), Halt> {
        let before = self.object();
        self.keep(self.cluster.write_status(&before, status).await)?;
        if status.reason() == Some(Reason::Settled)
            && let Some(since) = before.not_ready_since()
        {
            METRICS
                .time_to_ready
                .with_label_values(&[before.key.kind.name()])
                .observe(self.now().duration_since(since).as_secs_f64());
        }
        Ok(())
    }

    fn notify(&self, notice: Notice) {
        if notice.is_warning {
            tracing::warn!(reason = notice.reason, "{}", notice.note);
        } else {
            tracing::info!(reason = notice.reason, "{}", notice.note);
        }
        self.cluster.publish(&self.object(), notice);
    }
}
