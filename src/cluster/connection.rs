//! The client for the API server, which is replaced when its connections may be dead.
//!
//! A load balancer or a firewall can drop every open connection without a word. The client keeps such connections in
//! its pool, and each would cost one more call its deadline.

use std::time::Duration;

use kube::Client;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

/// The client has no deadline of its own.
const DEADLINE: Duration = Duration::from_secs(15);

pub struct Connection {
    connect: Box<dyn Fn() -> kube::Result<Client> + Send + Sync>,
    /// The client, and when it was made.
    current: Mutex<(Client, Instant)>,
}

impl Connection {
    pub fn new(connect: impl Fn() -> kube::Result<Client> + Send + Sync + 'static) -> kube::Result<Self> {
        Ok(Self { current: Mutex::new((connect()?, Instant::now())), connect: Box::new(connect) })
    }

    pub fn to(config: kube::Config) -> kube::Result<Self> {
        Self::new(move || config.clone().try_into())
    }

    pub fn client(&self) -> Client {
        self.current.lock().0.clone()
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
            self.note_silence(sent);
            Err(kube::Error::Service(elapsed.into()))
        })
    }

    /// A request that was sent at this time has had no answer.
    pub(super) fn note_silence(&self, sent: Instant) {
        let mut current = self.current.lock();
        if current.1 <= sent {
            match (self.connect)() {
                Ok(client) => *current = (client, Instant::now()),
                Err(error) => tracing::warn!(%error, "cannot make a new client for the API server"),
            }
        }
    }
}
