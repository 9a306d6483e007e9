use std::collections::BTreeSet;

use crate::{
    kinds::org_trail::{
        LiveTrail,
        configuration::{self, Configuration},
        grants,
    },
    setting::prelude::*,
};

pub struct Configured;

impl Setting for Configured {
    type Live = LiveTrail;
    type Value = Configuration;

    const NAME: &str = configuration::SETTING;
    const READS: &[&str] = &["cloudtrail:GetTrail"];
    const WRITES: &[&str] = &["cloudtrail:UpdateTrail"];
    const FIELDS: &[&str] = &[
        "s3BucketName",
        "s3KeyPrefix",
        "kmsKeyId",
        "snsTopicName",
        "cloudWatchLogsLogGroupArn",
        "cloudWatchLogsRoleArn",
        "isMultiRegionTrail",
        "includeGlobalServiceEvents",
        "enableLogFileValidation",
    ];
    const HAS_DEFAULT: bool = true;
    const DEFAULTS: Defaults = &[
        ("s3KeyPrefix", r#""""#),
        ("kmsKeyId", r#""""#),
        ("snsTopicName", r#""""#),
        ("cloudWatchLogsLogGroupArn", r#""""#),
        ("cloudWatchLogsRoleArn", r#""""#),
        ("isMultiRegionTrail", ALWAYS_WRITTEN),
        ("includeGlobalServiceEvents", ALWAYS_WRITTEN),
        ("enableLogFileValidation", ALWAYS_WRITTEN),
    ];
    const SHAPE: Shape = Shape::Members;

    fn declared(live: &LiveTrail) -> Option<Configuration> {
        Some(Configuration::declared(live))
    }

    async fn resolve(
        live: &LiveTrail,
        declared: &mut Option<Configuration>,
        outcome: &mut Outcome,
    ) -> Result<(), Problem> {
        let actual = live.metadata.as_ref().map(|trail| Configuration::read(live, trail)).unwrap_or_default();
        grants::arrange(live, declared.get_or_insert_default(), &actual, outcome).await
    }

    /// The bucket, the key and the three switches stay: without them the trail would record or prove less.
    fn reset() -> Option<Configuration> {
        let none = || Some(String::new());
        Some(Configuration {
            s3_key_prefix: none(),
            sns_topic_name: none(),
            cloud_watch_logs_log_group_arn: none(),
            cloud_watch_logs_role_arn: none(),
            ..Configuration::default()
        })
    }

    fn warning(before: Option<Configuration>, after: Configuration) -> Option<&'static str> {
        let is_cleared = |text: Option<String>| before.is_some() && text.is_some_and(|text| text.is_empty());
        if [after.is_multi_region_trail, after.include_global_service_events].contains(&Some(false)) {
            Some("stops logging some events")
        } else if is_cleared(after.cloud_watch_logs_log_group_arn) {
            Some("stops logging to CloudWatch")
        } else if is_cleared(after.kms_key_id) {
            Some("opens access: new logs can be read without the key")
        } else {
            before?.enable_log_file_validation?.then_some("stops the digests that prove the logs unchanged")
        }
    }

    async fn read(live: &LiveTrail) -> Result<Configuration, AwsError> {
        Ok(Configuration::read(live, &live.get().await?))
    }

    /// Only what is due is sent, since AWS keeps the rest and the read of it may be stale. Two pairs go only together.
    fn sends(member: &str, due: &BTreeSet<String>) -> bool {
        let pairs = [
            ["cloudWatchLogsLogGroupArn", "cloudWatchLogsRoleArn"],
            ["isMultiRegionTrail", "includeGlobalServiceEvents"],
        ];
        let pair = pairs.into_iter().find(|pair| pair.contains(&member)).unwrap_or([member; 2]);
        pair.iter().any(|member| due.contains(*member))
    }

    async fn write(live: &LiveTrail, goal: Configuration) -> Result<(), AwsError> {
        // Recursive logging has no field, and its documented default is true.
        let recursive_logging = live.metadata.as_ref().and_then(|trail| trail.recursive_logging).filter(|is_on| !is_on);
        let updated = cloudtrail!(
            live,
            update_trail()
                .name(&live.arn)
                .set_recursive_logging(recursive_logging)
                .set_s3_bucket_name(goal.s3_bucket_name)
                .set_s3_key_prefix(goal.s3_key_prefix)
                .set_kms_key_id(goal.kms_key_id)
                .set_sns_topic_name(goal.sns_topic_name)
                .set_cloud_watch_logs_log_group_arn(goal.cloud_watch_logs_log_group_arn)
                .set_cloud_watch_logs_role_arn(goal.cloud_watch_logs_role_arn)
                .set_is_multi_region_trail(goal.is_multi_region_trail)
                .set_include_global_service_events(goal.include_global_service_events)
                .set_enable_log_file_validation(goal.enable_log_file_validation)
        );
        updated.map(drop)
    }
}
