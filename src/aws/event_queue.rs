//! Reads the SQS queue that EventBridge fills with the calls that CloudTrail sees.

use std::{sync::Arc, time::Duration};

use aws_sdk_sqs::types::{DeleteMessageBatchRequestEntry, Message};
use futures::{Stream, StreamExt, stream};
use tokio::time::{Instant, sleep};

use super::{AwsError, CloudTrailEvent, ErrorKind, QueueUrl, Session, Sessions, call};
use crate::telemetry::metrics::METRICS;

/// The most that SQS allows for each.
const LONGEST_POLL_SECONDS: u8 = 20;
const BATCH: i32 = 10;
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// A queue that is full of other things must not flood the log.
const WARNING_GAP: Duration = Duration::from_secs(60);

pub struct EventQueue {
    sessions: Arc<Sessions>,
    queue: QueueUrl,
    longest_pause: Duration,
    session: Option<Session>,
    /// The messages of the last poll. They are deleted during the next, so that no event waits for that.
    handled: Vec<Message>,
    failing_since: Option<Instant>,
    /// An empty poll does not show that messages can be deleted again.
    deletion_error: Option<AwsError>,
    last_warning: Option<Instant>,
}

impl EventQueue {
    pub const ACTIONS: [&str; 2] = ["sqs:DeleteMessage", "sqs:ReceiveMessage"];

    /// After a failure, it tries again within `longest_pause`.
    pub fn new(sessions: Arc<Sessions>, queue: QueueUrl, longest_pause: Duration) -> Self {
        let (session, handled, failing_since, deletion_error, last_warning) = Default::default();
        Self { sessions, queue, longest_pause, session, handled, failing_since, deletion_error, last_warning }
    }

    /// Other callers' changes. It never ends, and calls AWS only while it is polled.
    pub fn events(self) -> impl Stream<Item = CloudTrailEvent> {
        stream::unfold(self, async |mut queue| Some((stream::iter(queue.next_batch().await), queue))).flatten()
    }

    async fn next_batch(&mut self) -> Vec<CloudTrailEvent> {
        if let Some(since) = self.failing_since {
            sleep((since.elapsed() / 2).max(SHORTEST_PAUSE).min(self.longest_pause)).await;
        }
        let received = self.poll().await;
        self.note_health(received.as_ref().err().or(self.deletion_error.as_ref()).cloned());
        let mut messages = received.unwrap_or_default();
        let bodies = messages.iter_mut().map(|message| message.body.take().unwrap_or_default());
        let events = bodies.filter_map(|body| self.read(&body)).collect();
        self.handled = messages;
        events
    }

    async fn poll(&mut self) -> Result<Vec<Message>, AwsError> {
        let session = match &mut self.session {
            Some(session) => &*session,
            empty => {
                let own = self.sessions.get(None, &self.queue.region).await?;
                empty.insert(self.sessions.for_long_polls(&own, Duration::from_secs(LONGEST_POLL_SECONDS.into())))
            }
        };
        let (url, handled) = (&self.queue.url, std::mem::take(&mut self.handled));
        // The outcome of a deletion must not wait for a long poll, if it may end a failure.
        let wait = if self.failing_since.is_some() { 1 } else { LONGEST_POLL_SECONDS };
        let receive = async {
            call!(
                session,
                sqs.receive_message().queue_url(url).max_number_of_messages(BATCH).wait_time_seconds(wait.into())
            )
        };
        let delete = async {
            if !handled.is_empty() {
                self.deletion_error = delete(session, url, handled).await.err();
            }
        };
        Ok(tokio::join!(receive, delete).0?.messages.unwrap_or_default())
    }

    fn note_health(&mut self, error: Option<AwsError>) {
        METRICS.event_queue_up.with_label_values::<&str>(&[]).set(error.is_none().into());
        match (&error, self.failing_since) {
            (Some(error), None) => tracing::warn!("the event queue fails, and the periodic checks go on: {error}"),
            (None, Some(_)) => tracing::info!("the event queue works again"),
            _ => {}
        }
        self.failing_since = error.map(|_| self.failing_since.unwrap_or_else(Instant::now));
    }

    fn read(&mut self, body: &str) -> Option<CloudTrailEvent> {
        let outcome = match CloudTrailEvent::parse(body) {
            Ok(event) if event.is_harmless => "Harmless",
            Ok(event) if self.sessions.own_requests.contains(&event.request_id) => "Own",
            Ok(event) => return Some(event),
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

async fn delete(session: &Session, url: &str, messages: Vec<Message>) -> Result<(), AwsError> {
    let entry = |(index, message): (usize, Message)| {
        let entry = DeleteMessageBatchRequestEntry::builder().id(index.to_string());
        entry.set_receipt_handle(message.receipt_handle).build().ok()
    };
    let entries = messages.into_iter().enumerate().filter_map(entry).collect();
    let answer = call!(session, sqs.delete_message_batch().queue_url(url).set_entries(Some(entries)))?;
    // SQS answers 200 even if it has refused every entry.
    match answer.failed.first().filter(|_| answer.successful.is_empty()) {
        Some(first) => {
            Err(AwsError::new(ErrorKind::Rejected, format!("DeleteMessageBatch answered {:?}.", first.code)))
        }
        None => Ok(()),
    }
}
