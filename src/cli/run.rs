use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context as _;
use futures::{StreamExt, stream};
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use super::{
    connect::{check_aws, explain_list_failure},
    installation::Installation,
    leadership::{self, Leadership},
    values::{dns_label, duration, object_name},
};
use crate::{
    aws::{EventQueue, QueueUrl, Sessions},
    cluster::{Cluster, Connection, Election, Store},
    controller, kinds,
    plan::Window,
    reconcile::{Context, Options},
    telemetry::{logs, metrics::METRICS, server},
};

/// Run the controller.
///
/// It finds the cluster as kubectl does, or from inside a pod, and AWS by the standard configuration.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  AWS_REGION=eu-west-1 settle run --cluster-name prod")]
pub struct Run {
    #[command(flatten)]
    installation: Installation,

    /// Where to serve /metrics, /healthz and /readyz.
    #[arg(long, env = "SETTLE_LISTEN", value_name = "ADDRESS", default_value = "0.0.0.0:8080")]
    listen: SocketAddr,

    /// The time between drift checks, for objects that set no interval.
    #[arg(long, env = "SETTLE_RESYNC", value_name = "TIME", default_value = "5m", value_parser = duration)]
    resync: Duration,

    /// An SQS queue that EventBridge fills with CloudTrail's events. Each makes Settle check that resource at once.
    #[arg(long, env = "SETTLE_EVENT_QUEUE", value_name = "URL")]
    event_queue: Option<QueueUrl>,

    /// The longest that AWS is assumed to lag. Every other waiting time is a fraction of it.
    #[arg(long, env = "SETTLE_PROPAGATION_WINDOW", value_name = "TIME", default_value = "10m", value_parser = duration)]
    propagation_window: Duration,

    /// How many objects of each kind are worked on at once. One that AWS keeps waiting counts only
    /// against its own account and region.
    #[arg(long, env = "SETTLE_CONCURRENCY", value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,

    /// Serve only this namespace. Repeat it, or separate names with commas. Default: all.
    #[arg(long = "namespace", env = "SETTLE_NAMESPACE", value_name = "NAME", value_delimiter = ',', value_parser = dns_label)]
    namespaces: Vec<String>,

    /// The region of objects that name none. It wins over AWS_REGION, which EKS sets to the cluster's.
    #[arg(long, env = "SETTLE_AWS_REGION", value_name = "REGION")]
    aws_region: Option<String>,

    /// Let objects without an accountRef take over existing resources with adopt.
    #[arg(long, env = "SETTLE_ALLOW_ADOPTION")]
    allow_adoption: bool,

    /// Refuse objects without an accountRef, so that none acts as the controller's own identity.
    #[arg(long, env = "SETTLE_REQUIRE_ACCOUNT_REF")]
    require_account_ref: bool,

    /// Write nothing while the Baseline with this name is missing, as in a rebuilt cluster. Repeat it, or separate
    /// names with commas.
    #[arg(long = "require-baseline", env = "SETTLE_REQUIRE_BASELINE", value_name = "NAME", value_delimiter = ',', value_parser = object_name)]
    required_baselines: Vec<String>,

    #[command(flatten)]
    leadership: Leadership,

    /// How log lines are written.
    #[arg(long, env = "SETTLE_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: logs::Format,
}

impl Run {
    pub async fn run(mut self) -> anyhow::Result<()> {
        logs::init(self.log_format);
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mut stop = std::pin::pin!(async {
            tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
            tracing::info!("stopping");
        });
        let listener = TcpListener::bind(self.listen)
            .await
            .with_context(|| format!("cannot listen on {}; choose another --listen", self.listen))?;
        let address = listener.local_addr()?;
        self.namespaces.sort();
        self.namespaces.dedup();
        let config = kube::Config::infer()
            .await
            .context("no Kubernetes cluster is configured; set KUBECONFIG, or run in a pod")?;
        let connection = Connection::to(config).context("cannot use the Kubernetes configuration")?;
        let store = Arc::new(Store::requiring(self.required_baselines));
        let cluster = Arc::new(Cluster::new(connection, self.namespaces.clone(), store));
        let (probed, store) = (cluster.clone(), cluster.store.clone());
        let update_gauges = move || {
            store.update_gauges();
            kinds::prune_gauges(&store);
        };
        tokio::spawn(server::serve(listener, move || probed.is_in_contact(), update_gauges));

        let window = Window(self.propagation_window);
        let start = async {
            cluster.probe().await.map_err(explain_list_failure)?;
            let region = self.aws_region.filter(|region| !region.is_empty());
            let sessions = check_aws(Sessions::from_environment(region, window.call_deadline()).await?).await?;
            cluster.watch().await;
            anyhow::Ok(sessions)
        };
        let sessions = tokio::select! {
            started = start => started?,
            () = &mut stop => return Ok(()),
        };
        let election = self.leadership.election(&cluster, &self.namespaces);
        export_served(&self.namespaces, election.as_ref());
        tracing::info!(version = env!("CARGO_PKG_VERSION"), cluster_name = self.installation.cluster_name, listen = %address, "running");

        let options = Options {
            default_tags: self.installation.default_tags(),
            cluster_name: self.installation.cluster_name,
            window,
            resync: self.resync,
            allow_adoption: self.allow_adoption,
            require_account_ref: self.require_account_ref,
            namespaces: self.namespaces,
        };
        let context = Arc::new(Context::new(options, cluster.store.clone(), Arc::new(sessions)));
        let queue = self.event_queue.map(|url| EventQueue::new(context.sessions.clone(), url, window.tenth()));
        let events = stream::iter(queue).flat_map(EventQueue::events);
        leadership::lead(election, stop, async |stop| {
            controller::run(kinds::reconciler, context, cluster, self.concurrency, events, stop).await
        })
        .await
    }
}

/// The replicas that share a Lease are one installation. Without a Lease, each process is one.
fn export_served(namespaces: &[String], election: Option<&Election>) {
    let installation = match election {
        Some(election) => format!("{}/{}", election.namespace, election.name),
        None => format!("{:08x}", fastrand::u32(..)),
    };
    for namespace in namespaces.iter().map(String::as_str).chain(namespaces.is_empty().then_some("*")) {
        METRICS.served_namespace.with_label_values(&[namespace, &installation]).set(1);
    }
}
