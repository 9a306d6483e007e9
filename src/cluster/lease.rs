//! Leader election on a Lease. Every write is conditional, and no clock is compared with another machine's.
//!
//! kube has no leader election, and this one must also stop writes to AWS before the Lease can run out.

use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api,
    api::{ObjectMeta, PostParams},
};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Cluster;
use crate::{aws::fence, telemetry::metrics::METRICS};

pub struct Election {
    leases: Api<Lease>,
    name: String,
    identity: String,
    /// How long a standby waits for a lease that is not renewed.
    duration: Duration,
}

/// Holding the lease.
pub struct Term<'a> {
    election: &'a Election,
    /// When it must stop unless it has renewed by then.
    ends: Instant,
}

impl Cluster {
    /// The lease is in `namespace`, or else in the client's own.
    pub fn election(&self, name: &str, namespace: Option<&str>, duration: Duration) -> Election {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "settle".into());
        METRICS.is_leader.with_label_values(&[name]).set(0);
        Election {
            leases: Api::namespaced(self.client.clone(), namespace.unwrap_or(self.client.default_namespace())),
            name: name.to_owned(),
            // A container that restarts keeps its host name, and must not take its own old lease for granted.
            identity: format!("{host}_{:016x}", fastrand::u64(..)),
            duration,
        }
    }
}

impl Election {
    /// Two seconds of the usual fifteen.
    fn retry_period(&self) -> Duration {
        self.duration * 2 / 15
    }

    /// The last third is for calls in flight to end, before a standby can start.
    fn term(&self) -> Duration {
        self.duration * 2 / 3
    }

    /// Waits until it holds the lease. It fails only if it is not allowed to.
    pub async fn win(&self) -> kube::Result<Term<'_>> {
        let mut last_change = None;
        loop {
            let asked = Instant::now();
            match timeout(self.term(), self.try_to_win(&mut last_change)).await {
                Ok(Ok(true)) => {
                    tracing::info!(lease = self.name, "leading");
                    METRICS.is_leader.with_label_values(&[&self.name]).set(1);
                    let mut term = Term { election: self, ends: asked };
                    term.extend(asked);
                    return Ok(term);
                }
                Ok(Err(kube::Error::Api(status))) if matches!(status.code, 403 | 404 | 422) => {
                    return Err(kube::Error::Api(status));
                }
                Ok(Err(kube::Error::Api(status))) if status.code == 409 => {}
                Ok(Err(error)) => tracing::warn!(%error, "cannot read or take the lease; trying again"),
                Ok(Ok(false)) | Err(_) => {}
            }
            sleep(self.retry_period()).await;
        }
    }

    /// `last_change` is the lease as it was last seen to change, and when that was.
    async fn try_to_win(&self, last_change: &mut Option<(Option<LeaseSpec>, Instant)>) -> kube::Result<bool> {
        let lease = self.leases.get_opt(&self.name).await?;
        let spec = lease.as_ref().and_then(|lease| lease.spec.clone());
        // A lease that was deleted under its holder must run out like any other.
        let was_held = last_change.is_some();
        if last_change.as_ref().is_none_or(|(seen, _)| *seen != spec) && (spec.is_some() || was_held) {
            *last_change = Some((spec.clone(), Instant::now()));
        }
        let is_released = spec.as_ref().is_some_and(|spec| {
            spec.holder_identity.as_deref().is_none_or(|holder| holder.is_empty() || holder == self.identity)
        });
        let spec = spec.unwrap_or_default();
        let seconds = spec.lease_duration_seconds.and_then(|seconds| seconds.try_into().ok());
        let held_for = seconds.map_or(self.duration, Duration::from_secs);
        if !is_released && last_change.as_ref().is_some_and(|(_, since)| since.elapsed() < held_for) {
            return Ok(false);
        }

        let now = Some(MicroTime(Timestamp::now()));
        let spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(self.duration.as_secs_f64().ceil() as i32),
            acquire_time: now.clone(),
            renew_time: now,
            lease_transitions: Some(spec.lease_transitions.map_or(0, |count| count.saturating_add(1))),
            ..LeaseSpec::default()
        });
        let metadata = ObjectMeta { name: Some(self.name.clone()), ..ObjectMeta::default() };
        match lease {
            Some(lease) => self.leases.replace(&self.name, &PostParams::default(), &Lease { spec, ..lease }).await?,
            None => self.leases.create(&PostParams::default(), &Lease { metadata, spec }).await?,
        };
        Ok(true)
    }

    /// Changes the lease if it is still ours, and tells whether it was.
    async fn update(&self, change: impl FnOnce(&mut LeaseSpec)) -> kube::Result<bool> {
        let Some(mut lease) = self.leases.get_opt(&self.name).await? else { return Ok(false) };
        let Some(spec) = lease.spec.as_mut().filter(|spec| spec.holder_identity.as_ref() == Some(&self.identity))
        else {
            return Ok(false);
        };
        change(spec);
        self.leases.replace(&self.name, &PostParams::default(), &lease).await.map(|_| true)
    }
}

impl Term<'_> {
    /// Counts from before the request was sent, which is before any standby can have seen it.
    fn extend(&mut self, asked: Instant) {
        self.ends = asked + self.election.term();
        fence::allow_writes_until(self.ends);
    }

    /// Renews the lease, and returns only once it is lost.
    pub async fn keep(&mut self) {
        loop {
            sleep(self.election.retry_period()).await;
            let asked = Instant::now();
            let renewal = self.election.update(|spec| spec.renew_time = Some(MicroTime(Timestamp::now())));
            match timeout_at(self.ends, renewal).await {
                _ if Instant::now() >= self.ends => break,
                Ok(Ok(true)) => self.extend(asked),
                Ok(Err(error)) => tracing::warn!(%error, "cannot renew the lease; trying again"),
                Ok(Ok(false)) | Err(_) => break,
            }
        }
        fence::allow_writes_until(Instant::now());
    }

    /// Lets a standby start at once. Nothing may be writing any more.
    pub async fn release(self) {
        fence::allow_writes_until(Instant::now());
        match timeout_at(self.ends, self.election.update(|spec| spec.holder_identity = None)).await {
            Ok(Ok(_)) => tracing::info!(lease = self.election.name, "released the lease"),
            _ => tracing::warn!("cannot release the lease; a standby starts when it runs out"),
        }
    }
}
