//! Leader election on a Lease. Every write is conditional, and no clock is compared with another machine's.
//!
//! kube has no leader election, and this one must also stop writes to AWS before the Lease can run out.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, future::OptionFuture, stream::FuturesUnordered};
use jiff::Timestamp;
use k8s_openapi::{
    api::coordination::v1::{Lease, LeaseSpec},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api,
    api::{ObjectMeta, PostParams},
};
use tokio::{
    task::JoinHandle,
    time::{Instant, sleep, sleep_until, timeout_at},
};

use super::{Cluster, Connection};
use crate::{aws::fence, telemetry::metrics::METRICS};

pub struct Election {
    connection: Arc<Connection>,
    pub namespace: String,
    pub name: String,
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
            connection: self.connection.clone(),
            namespace: namespace.unwrap_or(self.connection.client().default_namespace()).to_owned(),
            name: name.to_owned(),
            // A container that restarts keeps its host name, and must not take its own old lease for granted.
            identity: format!("{host}_{:016x}", fastrand::u64(..)),
            duration,
        }
    }
}

impl Election {
    fn leases(&self) -> Api<Lease> {
        Api::namespaced(self.connection.client(), &self.namespace)
    }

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
        let (mut last_change, mut last_outage) = (None, None);
        loop {
            let asked = Instant::now();
            // An API server that is starting refuses everything for a moment.
            let is_recovering = last_outage.is_some_and(|outage: Instant| outage.elapsed() < self.duration);
            match self.connection.call_within(self.term(), self.try_to_win(&mut last_change)).await {
                Ok(true) => {
                    tracing::info!(lease = self.name, "leading");
                    METRICS.is_leader.with_label_values(&[&self.name]).set(1);
                    let mut term = Term { election: self, ends: asked };
                    term.extend(asked);
                    return Ok(term);
                }
                Err(kube::Error::Api(status)) if matches!(status.code, 403 | 404 | 422) => {
                    if !is_recovering {
                        return Err(kube::Error::Api(status));
                    }
                }
                Err(kube::Error::Api(status)) if status.code == 409 => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot read or take the lease; trying again");
                    last_outage = Some(Instant::now());
                }
                Ok(false) => {}
            }
            sleep(self.retry_period()).await;
        }
    }

    /// `last_change` is the lease as it was last seen to change, and when that was.
    async fn try_to_win(&self, last_change: &mut Option<(Option<LeaseSpec>, Instant)>) -> kube::Result<bool> {
        let lease = self.leases().get_opt(&self.name).await?;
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
            Some(lease) => self.leases().replace(&self.name, &PostParams::default(), &Lease { spec, ..lease }).await?,
            None => self.leases().create(&PostParams::default(), &Lease { metadata, spec }).await?,
        };
        Ok(true)
    }

    /// Changes the lease if it is still ours, and tells whether it was.
    async fn update(&self, change: impl FnOnce(&mut LeaseSpec)) -> kube::Result<bool> {
        let Some(mut lease) = self.leases().get_opt(&self.name).await? else { return Ok(false) };
        let Some(spec) = lease.spec.as_mut().filter(|spec| spec.holder_identity.as_ref() == Some(&self.identity))
        else {
            return Ok(false);
        };
        change(spec);
        self.leases().replace(&self.name, &PostParams::default(), &lease).await.map(|_| true)
    }
}

impl Term<'_> {
    /// Counts from before the request was sent, which is before any standby can have seen it.
    fn extend(&mut self, asked: Instant) {
        self.ends = asked + self.election.term();
        fence::allow_writes_until(self.ends);
    }

    /// Renews the lease, and returns only once it is lost. A renewal that is late may be slow or may hang, so the
    /// next one is sent on a new connection without cancelling it.
    pub async fn keep(&mut self) {
        let (election, mut renewals) = (self.election, FuturesUnordered::new());
        // Winning may have taken most of the first term.
        let mut last_asked = self.ends - election.term();
        let renew = async |asked, new_client: Option<JoinHandle<()>>| {
            OptionFuture::from(new_client).await;
            (asked, election.update(|spec| spec.renew_time = Some(MicroTime(Timestamp::now()))).await)
        };
        loop {
            tokio::select! {
                biased;
                () = sleep_until(self.ends) => break,
                Some((asked, result)) = renewals.next() => match result {
                    _ if Instant::now() >= self.ends => break,
                    Ok(true) => {
                        self.extend(asked);
                        renewals.clear();
                    }
                    Ok(false) => break,
                    Err(error) => tracing::warn!(%error, "cannot renew the lease; trying again"),
                },
                () = sleep_until(last_asked + election.retry_period()) => {
                    let new_client = match renewals.is_empty() {
                        true => None,
                        false => election.connection.replace_if_older_than(last_asked),
                    };
                    last_asked = Instant::now();
                    renewals.push(renew(last_asked, new_client));
                }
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
