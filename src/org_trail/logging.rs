//! Whether the trail logs, and whether its logs arrive.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::Trail;
use crate::{
    api::Reason,
    aws::{Fault, call},
    engine::{Change, Course, Intent, Items, Pass, Permissions, Problem, Refusals, Setting, Want, rehearsal::Imported},
    telemetry::metrics::METRICS,
};

const IS_LOGGING: &str = "isLogging";
/// Read with it, and never declared.
const ERRORS: &str = "errors";

pub const PERMISSIONS: Permissions = Permissions {
    when: &[],
    reads: &["cloudtrail:GetTrailStatus"],
    writes: &["cloudtrail:StartLogging", "cloudtrail:StopLogging"],
};

pub struct Logging<'a>(pub &'a Trail);

#[async_trait]
impl Setting for Logging<'_> {
    fn name(&self) -> &'static str {
        "logging"
    }

    fn intent(&self) -> Intent {
        let declared = self.0.spec.common.or_default(self.0.spec.is_logging, true);
        Intent::of(declared.map(|is_logging| (IS_LOGGING.to_owned(), json!(is_logging))).into_iter().collect())
    }

    async fn read(&self) -> Result<Items, Fault> {
        let status = call!(self.0.session, cloudtrail.get_trail_status().name(&self.0.arn))?;
        let key = self.0.references.key();
        METRICS
            .trail_logging
            .with_label_values(&[&key.namespace, &key.name])
            .set(i64::from(status.is_logging == Some(true)));
        if let Some(delivered) = status.latest_delivery_time {
            METRICS.trail_last_delivery.with_label_values(&[&key.namespace, &key.name]).set(delivered.secs());
        }
        // An error about a destination that the trail no longer has is never cleared.
        let has = |present: fn(&aws_sdk_cloudtrail::types::Trail) -> bool| self.0.found.get().is_some_and(present);
        let errors = [
            ("log files", status.latest_delivery_error()),
            (
                "digests",
                status
                    .latest_digest_delivery_error()
                    .filter(|_| has(|trail| trail.log_file_validation_enabled == Some(true))),
            ),
            (
                "notifications",
                status.latest_notification_error().filter(|_| has(|trail| trail.sns_topic_arn.is_some())),
            ),
            (
                "CloudWatch Logs",
                status
                    .latest_cloud_watch_logs_delivery_error()
                    .filter(|_| has(|trail| trail.cloud_watch_logs_log_group_arn.is_some())),
            ),
        ];
        let errors: Vec<_> = errors
            .into_iter()
            .filter_map(|(what, error)| Some(format!("{what}: {}", error.filter(|error| !error.is_empty())?)))
            .collect();
        Ok([
            (IS_LOGGING.to_owned(), json!(status.is_logging == Some(true))),
            (ERRORS.to_owned(), json!(errors.join("; "))),
        ]
        .into())
    }

    async fn write(&self, change: &Change) -> Result<Refusals, Fault> {
        let Trail { session, arn, .. } = self.0;
        if change.goal.get(IS_LOGGING) == Some(&json!(false)) {
            call!(session, cloudtrail.stop_logging().name(arn))?;
        } else {
            call!(session, cloudtrail.start_logging().name(arn))?;
        }
        Ok(Refusals::new())
    }

    /// A new trail does not log, and removing a field must never stop one.
    fn reset(&self, _: &str) -> Want {
        Want::Leave(None)
    }

    fn warning(&self, _: &str, _: &Value, after: &Value) -> Option<&'static str> {
        (*after == false).then_some("stops logging")
    }

    fn import(&self, seen: Items, into: &mut Imported) {
        into.fields.extend(seen.into_iter().filter(|(key, is_logging)| key == IS_LOGGING && *is_logging == false));
    }

    fn conclude(&self, course: &Course<'_>, pass: &mut Pass<'_>) {
        course.report(pass, |_| true);
        // A read that failed has not shown that the logs arrive again.
        let earlier = pass.reported().into_iter().find(|problem| problem.reason == Reason::NotDelivering);
        earlier.filter(|_| course.failure.is_some()).into_iter().for_each(|problem| pass.report(problem));
        let errors = course.seen.get(ERRORS).and_then(|errors| errors.as_str()).unwrap_or_default();
        if !errors.is_empty() && course.seen.get(IS_LOGGING) == Some(&json!(true)) {
            let advice =
                "Check the destination and its policy. CloudTrail clears the error with its next good delivery.";
            pass.report(Problem::new(
                "delivery",
                Reason::NotDelivering,
                format!("the trail logs, but CloudTrail cannot deliver ({errors}). {advice}"),
            ));
        }
    }
}
