//! Whether the trail logs, and whether its logs arrive.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    api::Reason,
    aws::{Advice, AwsError},
    kinds::org_trail::{LiveTrail, Trail, gauges, grants::DELIVERY},
    plan::{Change, Intent, Items, Plannable, Problem, Refusals, SettingPlan, Want},
    reconcile::{Imported, Journal, Outcome, Permissions},
    setting::{Build, ErasedSetting},
};

const IS_LOGGING: &str = "isLogging";
/// These are read with it, and never declared. The times are in seconds.
const ERRORS: &str = "errors";
const STARTED: &str = "started";
const DELIVERED: &str = "delivered";

pub struct Logging(Arc<LiveTrail>);

fn declared(trail: &Trail) -> Option<bool> {
    trail.spec.common.or_default(trail.spec.is_logging, true)
}

impl Build for Logging {
    type Live = LiveTrail;

    const PERMISSIONS: Permissions =
        Permissions::new(&["cloudtrail:GetTrailStatus"], &["cloudtrail:StartLogging", "cloudtrail:StopLogging"]);

    async fn build(live: Arc<LiveTrail>, _: &mut Outcome) -> (Self, Intent) {
        let items = Items::from_iter(declared(&live).map(|is_logging| (IS_LOGGING.to_owned(), json!(is_logging))));
        (Self(live), Intent::of(items))
    }
}

impl Plannable for Logging {
    fn name(&self) -> &'static str {
        "logging"
    }

    /// A new trail does not log, and removing a field must never stop one.
    fn reset(&self, _: &str) -> Want {
        Want::Leave(None)
    }

    fn warning(&self, _: &str, _: &Value, after: &Value) -> Option<&'static str> {
        (*after == false).then_some("stops logging")
    }
}

#[async_trait]
impl ErasedSetting for Logging {
    async fn read(&self) -> Result<Items, AwsError> {
        let status = cloudtrail!(&self.0, get_trail_status().name(&self.0.arn))?;
        let (is_logging, delivered) =
            (status.is_logging == Some(true), status.latest_delivery_time.map(|time| time.secs()));
        gauges::set(&self.0, is_logging, delivered);
        // An error about a destination that the trail no longer has is never cleared.
        let trail = self.0.metadata.as_ref();
        let has_digests = trail.is_some_and(|trail| trail.log_file_validation_enabled == Some(true));
        let has_topic = trail.is_some_and(|trail| trail.sns_topic_arn.is_some());
        let has_log_group = trail.is_some_and(|trail| trail.cloud_watch_logs_log_group_arn.is_some());
        let mut errors = Vec::new();
        for (what, is_used, error) in [
            ("log files", true, status.latest_delivery_error()),
            ("digests", has_digests, status.latest_digest_delivery_error()),
            ("notifications", has_topic, status.latest_notification_error()),
            ("CloudWatch Logs", has_log_group, status.latest_cloud_watch_logs_delivery_error()),
        ] {
            errors.extend(error.filter(|error| is_used && !error.is_empty()).map(|error| format!("{what}: {error}")));
        }
        Ok([
            (IS_LOGGING.to_owned(), json!(is_logging)),
            (ERRORS.to_owned(), json!(errors.join("; "))),
            (STARTED.to_owned(), json!(status.start_logging_time.map(|time| time.secs()))),
            (DELIVERED.to_owned(), json!(delivered)),
        ]
        .into())
    }

    async fn write(&self, change: &Change, _: &mut Journal) -> Result<Refusals, AwsError> {
        let live = &self.0;
        if change.goal.get(IS_LOGGING) == Some(&json!(false)) {
            cloudtrail!(live, stop_logging().name(&live.arn))?;
        } else {
            cloudtrail!(live, start_logging().name(&live.arn))?;
        }
        Ok(Refusals::new())
    }

    fn import(&self, seen: Items, into: &mut Imported) {
        into.fields.extend(seen.into_iter().filter(|(key, _)| key == IS_LOGGING));
    }

    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        outcome.report_plan(plan, |_| true);
        let Some(reads_as_logging) = plan.seen.get(IS_LOGGING).and_then(Value::as_bool) else {
            // A read that failed has not shown that the logs arrive again.
            let earlier = outcome.reported().into_iter().find(|problem| problem.reason == Reason::NotDelivering);
            earlier.into_iter().for_each(|problem| outcome.report(problem));
            return;
        };
        let declared = declared(&self.0);
        if declared.is_none() && !reads_as_logging {
            let advice = if self.0.spec.common.observe_only {
                "Start it in AWS, or add isLogging: false if it is meant to be stopped."
            } else {
                "Add isLogging: true to start it, or isLogging: false if it is meant to be stopped."
            };
            let problem = Problem::new(self.name(), Reason::Drifted, "the trail is not logging.");
            outcome.report(problem.advise(Advice::spec(advice)));
        }

        let errors = plan.seen.get(ERRORS).and_then(Value::as_str).unwrap_or_default();
        if !errors.is_empty() && reads_as_logging {
            let message = format!("the trail logs, but CloudTrail cannot deliver ({errors}).");
            let known = outcome.warnings().iter().map(|warning| format!("Note that {}", warning.message));
            let mut advice: Vec<_> = known.map(Advice::outside).collect();
            advice.extend(advice.is_empty().then(|| Advice::outside("Check the destination and its policy.")));
            advice.push(Advice::outside("CloudTrail clears the error with its next good delivery."));
            outcome.report(Problem { advice, ..Problem::new(DELIVERY, Reason::NotDelivering, message) });
        }

        // A confirmed value that reads as the previous one is a stale read, and no news for the status.
        if declared.is_some_and(|declared| declared != reads_as_logging) && plan.is_confirmed(IS_LOGGING) {
            return;
        }
        outcome.status.is_logging = Some(reads_as_logging);
        if reads_as_logging && errors.is_empty() {
            note_delivery(&plan.seen, outcome);
        } else {
            outcome.status.delivering_since = None;
        }
    }
}

/// Keeps the time of the first delivery, so that later ones do not rewrite the status.
fn note_delivery(seen: &Items, outcome: &mut Outcome) {
    let time = |key: &str| Timestamp::from_second(seen.get(key)?.as_i64()?).ok();
    let (started, delivered) = (time(STARTED), time(DELIVERED));
    let is_of_this_run = |delivery: &Timestamp| Some(*delivery) >= started;
    let since = outcome.status.delivering_since.filter(is_of_this_run).or(delivered.filter(is_of_this_run));
    outcome.status.delivering_since = since;

    // The first log file has taken 7 to 8 minutes, and the next drift check may be hours away.
    if since.is_none() && started.is_some_and(|started| outcome.window.covers(started, outcome.now())) {
        outcome.requeue_at(outcome.now() + outcome.window.tenth());
    }
}

/// A trail that was seen before and has gone logs nothing.
pub fn note_absence(trail: &Trail, outcome: &mut Outcome) {
    if outcome.status.is_logging.is_some() {
        (outcome.status.is_logging, outcome.status.delivering_since) = (Some(false), None);
        gauges::set(trail, false, None);
    }
}
