//! Lists a collection and then watches it, for as long as nothing can have been missed.
//!
//! kube's watcher resumes from its last resourceVersion after any trouble. Once etcd has been restored, that version
//! lies in the future, and the API server holds the watch open with nothing to say. kube's also takes five minutes to
//! notice a dead connection, and does not tell when it last heard from the server.

use std::{fmt::Debug, pin::pin, time::Duration};

use futures::StreamExt;
use kube::{
    Api, Client, Resource, ResourceExt,
    api::{ListParams, WatchEvent, WatchParams},
};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use super::Connection;

/// Small pages keep a list's memory flat.
const PAGE_SIZE: u32 = 100;
/// How late the end of a watch may be before its connection counts as dead.
pub(super) const GRACE: Duration = Duration::from_secs(5);

pub(super) enum Update<K> {
    Listed(K),
    /// Whatever was not listed is gone.
    ListEnded,
    Applied(K),
    Deleted(K),
    /// The API server is there, and nothing has changed.
    Heartbeat,
}

/// Returns `Ok` if the API server has asked for a new list, or has ended a watch early, as it does when it stops.
pub(super) async fn list_and_watch<K: Resource + Clone + DeserializeOwned + Debug>(
    connection: &Connection,
    api: impl Fn(Client) -> Api<K>,
    watch_timeout: Duration,
    mut on_update: impl FnMut(Update<K>),
) -> kube::Result<()> {
    let mut page = ListParams::default().limit(PAGE_SIZE);
    let mut version = loop {
        let list = connection.call(api(connection.client()).list(&page)).await?;
        list.items.into_iter().map(Update::Listed).for_each(&mut on_update);
        page.continue_token = list.metadata.continue_.filter(|token| !token.is_empty());
        if page.continue_token.is_none() {
            break list.metadata.resource_version.unwrap_or_default();
        }
    };
    on_update(Update::ListEnded);

    let params = WatchParams::default().timeout(watch_timeout.as_secs() as u32);
    loop {
        let (sent, api) = (Instant::now(), api(connection.client()));
        let mut events = pin!(connection.call(api.watch(&params, &version)).await?);
        // A busy API server queues the request, and counts the timeout from when it has let it in.
        let due = Instant::now() + watch_timeout;
        // A watch that still has events to deliver is alive, however late it is.
        while let Some(event) = timeout_at(due.max(Instant::now()) + GRACE, events.next()).await.map_err(|_| {
            connection.replace_if_older_than(sent);
            kube::Error::Service("the watch has gone silent".into())
        })? {
            let version_of = |object: &K| object.resource_version().unwrap_or_default();
            let update;
            (version, update) = match event? {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    (version_of(&object), Update::Applied(object))
                }
                WatchEvent::Deleted(object) => (version_of(&object), Update::Deleted(object)),
                WatchEvent::Bookmark(bookmark) => (bookmark.metadata.resource_version, Update::Heartbeat),
                WatchEvent::Error(status) if status.code == 410 => return Ok(()),
                WatchEvent::Error(status) => return Err(kube::Error::Api(status)),
            };
            on_update(update);
        }
        // The two machines' clocks need not run at quite the same rate.
        if Instant::now() + Duration::from_secs(1) < sent + watch_timeout {
            return Ok(());
        }
        on_update(Update::Heartbeat);
    }
}
