use aws_sdk_s3::types as s3;

use crate::{
    api::{
        Purpose,
        bucket::{DateSource, KeyFormat, Logging, PartitionedPrefix},
        ledger::{Limitation, Statements},
    },
    aws::Arn,
    kinds::bucket::LiveBucket,
    policy::grants,
    reconcile::Referent,
    setting::prelude::*,
    statements::grants::{LogNeed, LogSource, keep_grants},
};

pub struct AccessLogging;

/// The statement that lets S3 deliver these logs, and the ARN of the bucket that needs it.
fn grant(live: &LiveBucket, logging: &Logging) -> Option<(String, Statements)> {
    let target = live.session.bucket_arn(logging.target_bucket.as_ref()?);
    let prefix = logging.target_prefix.as_deref().unwrap_or_default();
    let statements = grants::logging_on_bucket(&live.arn, &live.session.account, &target, prefix);
    Some((target, statements))
}

/// S3 accepts such a target, and then delivers nothing that can be read. Its guide rules out both.
fn warn_of_target(target: &Referent, outcome: &mut Outcome) {
    for (limitation, cause, remedy) in [
        (Limitation::DefaultRetention, "has a default retention", "Remove that"),
        (Limitation::KmsEncryption, "encrypts with a KMS key", "Give it sseAlgorithm: AES256"),
    ] {
        if target.has(limitation) {
            let message = format!(
                "{} {cause}, so it cannot receive access logs. {remedy}, or log to another bucket.",
                target.title
            );
            outcome.add_warning(AccessLogging::NAME, message);
        }
    }
}

fn partitioned_by(partition_date_source: Option<DateSource>) -> KeyFormat {
    KeyFormat { simple_prefix: None, partitioned_prefix: Some(PartitionedPrefix { partition_date_source }) }
}

impl Setting for AccessLogging {
    type Live = LiveBucket;
    type Value = Logging;

    const NAME: &str = "logging";
    const READS: &[&str] = &["s3:GetBucketLogging"];
    const WRITES: &[&str] = &["s3:PutBucketLogging"];

    fn declared(live: &LiveBucket) -> Option<Logging> {
        live.spec.logging.clone()
    }

    /// The setting is held until its grant is in force. Old grants are withdrawn here too, even if it is undeclared.
    async fn resolve(live: &LiveBucket, declared: &mut Option<Logging>, outcome: &mut Outcome) -> Result<(), Problem> {
        // A Baseline's log target never logs to itself. The merge sees that only once the bucket has its ARN.
        let is_itself = |logging: &mut Logging| {
            logging.target_bucket.as_ref().is_some_and(|target| Arn::is_named(&live.arn, target))
        };
        if live.request.inherited(Self::NAME).is_some() && declared.take_if(is_itself).is_some() {
            outcome.leave_inherited(Self::NAME);
            outcome.requeue_at(outcome.now());
        }
        let (mut need, mut grants_access) = (None, !live.spec.common.observe_only);
        if let Some(logging) = declared {
            grants_access &= logging.grant_access.take() != Some(false);
            let reference = logging.target_bucket_ref.take();
            let target = reference.as_ref().map(|target| live.request.resolve(target)).transpose()?;
            logging.target_bucket = non_empty(Some(live.bucket_named(reference, logging.target_bucket.as_deref())?));
            let target = target.or_else(|| {
                grants_access = false;
                live.request.named(Purpose::AccessLogs, logging.target_bucket.as_ref()?)
            });
            target.iter().for_each(|target| warn_of_target(target, outcome));
            need = grant(live, logging).map(|(arn, statements)| LogNeed { arn, statements, target });
        }

        // Only while the logs move is it worth a read to know where they go until then.
        let is_needed = |sid: &str| need.as_ref().is_some_and(|need| need.statements.contains_key(sid));
        let mut offered = outcome.status.ledger.offers.iter().flat_map(|offer| offer.statements.keys());
        let mut in_use = None;
        if offered.any(|sid| grants::is_named(sid, grants::ACCESS_LOGS) && !is_needed(sid)) {
            let unread = |error| Problem::from_error(Self::NAME, &error).on_recheck(outcome.was_ready());
            in_use = grant(live, &Self::read(live).await.map_err(unread)?);
        }
        let user = LogSource { arn: &live.arn, setting: Self::NAME, sid_prefix: grants::ACCESS_LOGS, grants_access };
        keep_grants(outcome, &live.request, Vec::from_iter(need), in_use.as_slice(), user)
    }

    fn canonical(logging: &mut Logging) {
        logging.normalize();
    }

    fn reset() -> Option<Logging> {
        Some(Logging::default())
    }

    fn warning(before: Option<Logging>, after: Logging) -> Option<&'static str> {
        (before?.target_bucket.is_some() && after.target_bucket.is_none()).then_some("stops logging")
    }

    async fn read(live: &LiveBucket) -> Result<Logging, AwsError> {
        let Some(logging) = s3!(live, get_bucket_logging())?.logging_enabled else { return Ok(Logging::default()) };
        let partitioned = logging.target_object_key_format.and_then(|format| format.partitioned_prefix);
        Ok(Logging {
            target_bucket: Some(logging.target_bucket),
            target_prefix: Some(logging.target_prefix),
            target_object_key_format: partitioned
                .map(|prefix| partitioned_by(prefix.partition_date_source.map(from_sdk))),
            ..Logging::default()
        })
    }

    async fn write(live: &LiveBucket, goal: Logging) -> Result<(), AwsError> {
        let format = goal.target_object_key_format.and_then(|format| format.partitioned_prefix).map(|partitioned| {
            let partitioned = s3::PartitionedPrefix::builder()
                .set_partition_date_source(partitioned.partition_date_source.map(to_sdk));
            s3::TargetObjectKeyFormat::builder().partitioned_prefix(partitioned.build()).build()
        });
        // ACL grants on the log files have no field, and a write replaces them.
        let current = s3!(live, get_bucket_logging())?.logging_enabled;
        let acl_grants = current
            .filter(|current| Some(&current.target_bucket) == goal.target_bucket.as_ref())
            .and_then(|current| current.target_grants);
        let enabled = goal.target_bucket.map(|target| {
            s3::LoggingEnabled::builder()
                .set_target_grants(acl_grants)
                .target_bucket(target)
                .target_prefix(goal.target_prefix.unwrap_or_default())
                .set_target_object_key_format(format)
                .build()
        });
        let status = s3::BucketLoggingStatus::builder().set_logging_enabled(enabled.transpose()?).build();
        s3!(live, put_bucket_logging().bucket_logging_status(status)).map(drop)
    }
}
