//! What CreateTrail and UpdateTrail take, and GetTrail gives.

use serde::{Deserialize, Serialize};

use super::Trail;

/// The name of the setting that writes it.
pub const SETTING: &str = "configuration";

/// An empty string stands for none, as it does in UpdateTrail.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Configuration {
    pub s3_bucket_name: Option<String>,
    pub s3_key_prefix: Option<String>,
    /// Always the key's ARN, which is how it reads back.
    pub kms_key_id: Option<String>,
    /// Always the topic's ARN.
    pub sns_topic_name: Option<String>,
    pub cloud_watch_logs_log_group_arn: Option<String>,
    pub cloud_watch_logs_role_arn: Option<String>,
    pub is_multi_region_trail: Option<bool>,
    pub include_global_service_events: Option<bool>,
    pub enable_log_file_validation: Option<bool>,
}

impl Configuration {
    pub fn declared(trail: &Trail) -> Self {
        let (spec, common) = (&trail.spec, &trail.spec.common);
        Self {
            s3_bucket_name: spec.s3_bucket_name.clone(),
            s3_key_prefix: spec.s3_key_prefix.clone(),
            kms_key_id: spec.kms_key_id.clone(),
            sns_topic_name: spec.sns_topic_name.as_deref().map(|topic| topic_arn(trail, topic)),
            cloud_watch_logs_log_group_arn: spec.cloud_watch_logs_log_group_arn.as_deref().map(log_group_arn),
            cloud_watch_logs_role_arn: spec.cloud_watch_logs_role_arn.clone(),
            is_multi_region_trail: common.or_default(spec.is_multi_region_trail, true),
            include_global_service_events: common.or_default(spec.include_global_service_events, true),
            enable_log_file_validation: common.or_default(spec.enable_log_file_validation, true),
        }
    }

    pub fn read(trail: &Trail, read: &aws_sdk_cloudtrail::types::Trail) -> Self {
        let text = |text: Option<&str>| Some(text.unwrap_or_default().to_owned());
        Self {
            s3_bucket_name: text(read.s3_bucket_name()),
            s3_key_prefix: text(read.s3_key_prefix()),
            kms_key_id: text(read.kms_key_id()),
            sns_topic_name: Some(topic_arn(trail, read.sns_topic_arn().unwrap_or_default())),
            cloud_watch_logs_log_group_arn: text(read.cloud_watch_logs_log_group_arn().map(log_group_arn).as_deref()),
            cloud_watch_logs_role_arn: text(read.cloud_watch_logs_role_arn()),
            is_multi_region_trail: Some(read.is_multi_region_trail == Some(true)),
            include_global_service_events: Some(read.include_global_service_events == Some(true)),
            enable_log_file_validation: Some(read.log_file_validation_enabled == Some(true)),
        }
    }
}

/// AWS does not say in which account it looks up a delegated administrator's bare topic name.
fn topic_arn(trail: &Trail, topic: &str) -> String {
    let session = &trail.session;
    if topic.is_empty() || topic.starts_with("arn:") {
        topic.to_owned()
    } else {
        format!("arn:{}:sns:{}:{}:{topic}", session.partition, session.region, session.account)
    }
}

/// CloudTrail wants the ARN of the group's streams, and most tools print that of the group.
fn log_group_arn(arn: &str) -> String {
    if arn.is_empty() || arn.ends_with(":*") { arn.to_owned() } else { format!("{arn}:*") }
}
