//! Runs the controller only while this replica holds the lease.

use std::time::Duration;

use anyhow::{Context, bail};
use serde_json::json;

use super::values::{dns_label, duration};
use crate::{
    api::Fingerprint,
    cluster::{Cluster, Election},
};

#[derive(clap::Args)]
pub struct Leadership {
    /// Work only while holding a Lease, so that several replicas can run.
    #[arg(long, env = "SETTLE_LEADER_ELECT")]
    leader_elect: bool,

    /// The Lease's name. Default: settle, with a hash of the --namespace list if there is one.
    #[arg(long, env = "SETTLE_LEASE_NAME", value_name = "NAME")]
    lease_name: Option<String>,

    /// The Lease's namespace. Default: the pod's, or that of the current context.
    #[arg(long, env = "SETTLE_LEASE_NAMESPACE", value_name = "NAME", value_parser = dns_label)]
    lease_namespace: Option<String>,

    /// How long a standby waits for a leader that has fallen silent. The leader stops after two thirds of it.
    #[arg(long, env = "SETTLE_LEASE_DURATION", value_name = "TIME", default_value = "15s", value_parser = duration)]
    lease_duration: Duration,
}

impl Leadership {
    pub fn election(&self, cluster: &Cluster, namespaces: &[String]) -> Option<Election> {
        let shard =
            if namespaces.is_empty() { String::new() } else { format!("-{}", Fingerprint::of(&json!(namespaces))) };
        let name = self.lease_name.clone().unwrap_or(format!("settle{shard}"));
        self.leader_elect.then(|| cluster.election(&name, self.lease_namespace.as_deref(), self.lease_duration))
    }
}

/// Stands by until it wins or `stop` comes, then runs `work`, which says whether all its calls have ended.
pub async fn lead<S: Future<Output = ()> + Unpin>(
    election: Option<Election>,
    mut stop: S,
    work: impl AsyncFnOnce(S) -> bool,
) -> anyhow::Result<()> {
    let Some(election) = election else {
        work(stop).await;
        return Ok(());
    };
    let mut term = tokio::select! {
        won = election.win() => won.context("cannot take the lease")?,
        () = &mut stop => return Ok(()),
    };
    let has_drained = tokio::select! {
        () = term.keep() => bail!("lost the lease; stopping, so that another replica can take over"),
        has_drained = work(stop) => has_drained,
    };
    if has_drained {
        term.release().await;
    }
    Ok(())
}
