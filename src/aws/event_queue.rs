//! Reads the SQS queue that EventBridge fills with the calls that CloudTrail sees.

use std::{sync::Arc, time::Duration};

use aws_sdk_sqs::types::{DeleteMessageBatchRequestEntry, Message};
use futures::{Stream, StreamExt, stream};
use tokio::time::{Instant, sleep, timeout};

use super::{AwsError, CloudTrailEvent, ErrorKind, QueueUrl, Session, Sessions, call, recent_ids::RecentIds};
use crate::telemetry::metrics::METRICS;

/// The most that SQS allows for each.
const LONGEST_POLL: Duration = Duration::from_secs(20);
const BATCH: i32 = 10;
/// New events wait for the deletion of the last ones, so one that hangs is given up early.
const LONGEST_DELETION: Duration = Duration::from_secs(3);
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// A queue that is full of other things must not flood the log.
const WARNING_GAP: Duration = Duration::from_secs(60);

pub struct EventQueue {
    sessions: Arc<Sessions>,
    queue: QueueUrl,
    longest_pause: Duration,
    session: Option<Arc<Session>>,
    /// The messages to delete. That happens beside the next poll, after their events have been handed on.
    handled: Vec<Message>,
    seen: RecentIds,
    /// Since when polls have failed.
    failing_since: Option<Instant>,
    is_up: Option<bool>,
    last_warning: Option<Instant>,
}

impl EventQueue {
    pub const ACTIONS: [&str; 2] = ["sqs:DeleteMessage", "sqs:ReceiveMessage"];

    /// After a failure, it tries again within `longest_pause`.
    pub fn new(sessions: Arc<Sessions>, queue: QueueUrl, longest_pause: Duration) -> Self {
        let (session, handled, seen, failing_since, is_up, last_warning) = Default::default();
        Self { sessions, queue, longest_pause, session, handled, seen, failing_since, is_up, last_warning }
    }

    /// Other callers' changes. It never ends, and calls AWS only while it is polled.
    pub fn events(self) -> impl Stream<Item = CloudTrailEvent> {
        stream::unfold(self, async |mut queue| Some((stream::iter(queue.next_batch().await), queue))).flatten()
    }

    async fn next_batch(&mut self) -> Vec<CloudTrailEvent> {
        if let Some(since) = self.failing_since {
            sleep((since.elapsed() / 2).max(SHORTEST_PAUSE).min(self.longest_pause)).await;
        }
        let (received, deleted) = match self.session().await {
            Ok(session) => tokio::join!(self.receive(&session), delete(&session, &self.queue.url, &self.handled)),
            Err(error) => (Err(error), Ok(())),
        };
        self.note_health(received.as_ref().err().or(deleted.as_ref().err()));
        self.failing_since = received.is_err().then(|| self.failing_since.unwrap_or_else(Instant::now));
        let mut messages = received.unwrap_or_default();
        let bodies = messages.iter_mut().map(|message| message.body.take().unwrap_or_default());
        let events = bodies.filter_map(|body| self.read(&body)).collect();
        // A deletion that has failed is tried again until there is another, so that a quiet queue recovers too.
        if deleted.is_ok() || !messages.is_empty() {
            self.handled = messages;
        }
        events
    }

    async fn session(&mut self) -> Result<Arc<Session>, AwsError> {
        let own = self.sessions.get(None, &self.queue.region).await?;
        Ok(self.session.get_or_insert_with(|| Arc::new(self.sessions.for_long_polls(&own, LONGEST_POLL))).clone())
    }

    async fn receive(&self, session: &Session) -> Result<Vec<Message>, AwsError> {
        // That the queue works shows only when a poll returns.
        let wait = if self.is_up == Some(true) { LONGEST_POLL } else { (self.longest_pause / 10).min(LONGEST_POLL) };
        let (url, wait) = (&self.queue.url, wait.as_secs_f64().ceil() as i32);
        call!(session, sqs.receive_message().queue_url(url).max_number_of_messages(BATCH).wait_time_seconds(wait))
            .map(|answer| answer.messages.unwrap_or_default())
    }

    fn note_health(&mut self, error: Option<&AwsError>) {
        METRICS.event_queue_up.with_label_values::<&str>(&[]).set(error.is_none().into());
        match (error, self.is_up.replace(error.is_none())) {
            (Some(error), None | Some(true)) => {
                tracing::warn!("the event queue fails, and the drift checks go on: {error}");
            }
            (None, Some(false)) => tracing::info!("the event queue works again"),
            _ => {}
        }
    }

    fn read(&mut self, body: &str) -> Option<CloudTrailEvent> {
        let outcome = match CloudTrailEvent::parse(body) {
            Ok(event) if event.is_harmless => "Harmless",
            Ok(event) if self.sessions.shared.own_requests.contains(&event.request_id) => "Own",
            Ok(event) if !event.id.is_empty() && self.seen.contains(&event.id) => "Repeated",
            Ok(event) => {
                self.seen.insert(&event.id);
                return Some(event);
            }
            Err(cause) => {
                if self.last_warning.is_none_or(|last| last.elapsed() >= WARNING_GAP) {
                    self.last_warning = Some(Instant::now());
                    tracing::warn!("dropping a message from the event queue, since {cause}");
                }
                "Unreadable"
            }
        };
        METRICS.events.with_label_values(&[outcome]).inc();
        None
    }
}

async fn delete(session: &Session, url: &str, messages: &[Message]) -> Result<(), AwsError> {
    if messages.is_empty() {
        return Ok(());
    }
    let entry = |(index, message): (usize, &Message)| {
        let entry = DeleteMessageBatchRequestEntry::builder().id(index.to_string());
        entry.set_receipt_handle(message.receipt_handle.clone()).build().ok()
    };
    let entries = messages.iter().enumerate().filter_map(entry).collect();
    let call = async { call!(session, sqs.delete_message_batch().queue_url(url).set_entries(Some(entries))) };
    let silence = |_| AwsError::unanswered("DeleteMessageBatch got no answer in time.".to_owned());
    let answer = timeout(LONGEST_DELETION, call).await.map_err(silence)??;
    // SQS answers 200 even if it has refused every entry.
    match answer.failed.first().filter(|_| answer.successful.is_empty()) {
        Some(first) => {
            Err(AwsError::new(ErrorKind::Rejected, format!("DeleteMessageBatch answered {:?}.", first.code)))
        }
        None => Ok(()),
    }
}
