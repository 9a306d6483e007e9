//! The client for the API server, which is replaced when its connections may be dead.
//!
//! A load balancer or a firewall can drop every open connection without a word. The client keeps such connections in
//! its pool, and each would cost one more call its deadline.

use std::{sync::Arc, time::Duration};

use kube::Client;
use parking_lot::Mutex;
use tokio::{
    task::{JoinHandle, spawn_blocking},
    time::{Instant, timeout},
};

/// The client has no deadline of its own.
const DEADLINE: Duration = Duration::from_secs(15);

pub struct Connection {
    connect: Arc<dyn Fn() -> kube::Result<Client> + Send + Sync>,
    client: Arc<Mutex<Client>>,
    /// When the newest client was asked for.
    connected: Mutex<Instant>,
}

impl Connection {
    pub fn new(connect: impl Fn() -> kube::Result<Client> + Send + Sync + 'static) -> kube::Result<Self> {
        let client = Arc::new(Mutex::new(connect()?));
        Ok(Self { connect: Arc::new(connect), client, connected: Mutex::new(Instant::now()) })
    }

    pub fn to(config: kube::Config) -> kube::Result<Self> {
        Self::new(move || config.clone().try_into())
    }

    pub fn client(&self) -> Client {
        self.client.lock().clone()
    }

    pub(super) async fn call<T>(&self, request: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
        self.call_within(DEADLINE, request).await
    }

    pub(super) async fn call_within<T>(
        &self,
        deadline: Duration,
        request: impl Future<Output = kube::Result<T>>,
    ) -> kube::Result<T> {
        let sent = Instant::now();
        timeout(deadline, request).await.unwrap_or_else(|elapsed| {
            self.replace_if_older_than(sent);
            Err(kube::Error::Service(elapsed.into()))
        })
    }

    /// Starts to replace the client, given the time of a request that has had no answer.
    pub(super) fn replace_if_older_than(&self, sent: Instant) -> Option<JoinHandle<()>> {
        let mut connected = self.connected.lock();
        if *connected > sent {
            return None;
        }
        *connected = Instant::now();
        let (connect, client) = (self.connect.clone(), self.client.clone());
        // kube blocks while it runs a kubeconfig's credential plugin, which may be waiting for the same network.
        Some(spawn_blocking(move || match connect() {
            Ok(new) => *client.lock() = new,
            Err(error) => tracing::warn!(%error, "cannot make a new client for the API server"),
        }))
    }
}
