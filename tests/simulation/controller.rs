//! The controller, wired to the world.

use std::{sync::Arc, time::Duration};

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use aws_smithy_runtime_api::client::http::http_client_fn;
use settle::{
    aws::Sessions,
    cluster::{Cluster, Connection, Store},
    controller, kinds,
    plan::Window,
    reconcile::{Context, Options},
};

use crate::{
    aws::{ACCOUNT, InMemory, REGION},
    cluster,
    world::{CLUSTER_NAME, INTERVAL, Shared, W},
};

pub fn sessions(world: &Shared) -> Sessions {
    let credentials = SharedCredentialsProvider::new(Credentials::new(ACCOUNT, "", None, None, "simulation"));
    let config = SdkConfig::builder().behavior_version(BehaviorVersion::latest()).region(Region::new(REGION));
    // The SDK's default client would load the system's certificates for every session.
    let config = config.http_client(http_client_fn(|_, _| unreachable!("the backend answers every call")));
    Sessions::new(config.credentials_provider(credentials).build(), Window(W).call_deadline())
        .with_backend(InMemory(world.clone()))
}

pub fn context(world: &Shared, store: Arc<Store>, sessions: Arc<Sessions>) -> Context {
    let options = Options {
        cluster_name: CLUSTER_NAME.into(),
        window: Window(W),
        resync: INTERVAL,
        default_tags: Default::default(),
        allow_adoption: true,
        require_account_ref: false,
        namespaces: Vec::new(),
    };
    let (mut context, world) = (Context::new(options, store, sessions), world.clone());
    context.clock = Arc::new(move || world.lock().now());
    context
}

pub async fn run(world: Shared, downtime: Duration) {
    tokio::time::sleep(downtime).await;
    let client = cluster::client(world.clone());
    let mut cluster = Cluster::new(Connection::new(move || Ok(client.clone())).unwrap(), Vec::new(), Arc::default());
    cluster.watch_timeout = cluster::WATCH_TIMEOUT;
    let cluster = Arc::new(cluster);
    let context = context(&world, cluster.store.clone(), Arc::new(sessions(&world)));
    cluster.watch().await;
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    world.lock().queue = Some(sender);
    let events = futures::stream::poll_fn(move |context| receiver.poll_recv(context));
    controller::run(kinds::reconciler, Arc::new(context), cluster, 32, events, std::future::pending()).await;
}
