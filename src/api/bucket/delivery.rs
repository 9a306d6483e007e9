//! What a bucket sends elsewhere as things happen: access logs and event notifications.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Flag;
use crate::api::{
    Reference, purpose,
    rules::{exactly_one, not_both, rule},
};

string_enum!(DateSource { EventTime, DeliveryTime });

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    not_both("targetBucketRef", "targetBucket"),
    rule(
        "has(self.targetBucketRef) || has(self.targetBucket) || !(has(self.targetPrefix) || has(self.targetObjectKeyFormat))",
        "give targetBucketRef or targetBucket; to turn logging off, write logging: {}",
    ),
]))]
pub struct Logging {
    /// The Bucket that receives the logs. It must be in the same account and region.
    #[schemars(extend("x-literal" = "targetBucket"))]
    pub target_bucket_ref: Option<Reference<purpose::AccessLogs>>,
    /// The name of a bucket that receives the logs. Settle does not write its policy; see status.requiredStatements.
    #[schemars(length(min = 3, max = 255))]
    pub target_bucket: Option<String>,
    /// The start of the log files' keys.
    #[schemars(length(max = 1024))]
    pub target_prefix: Option<String>,
    /// How the rest of their keys is laid out. Default: simplePrefix.
    pub target_object_key_format: Option<KeyFormat>,
    /// Put the statement that S3 needs in the policy of the referenced Bucket. Default: true.
    pub grant_access: Option<bool>,
}

impl Logging {
    /// Makes values that mean the same equal. The simple key format is the same as none.
    pub fn normalize(&mut self) {
        self.target_prefix.take_if(|prefix| prefix.is_empty());
        self.grant_access.take_if(|grants| *grants);
        self.target_object_key_format.take_if(|format| format.partitioned_prefix.is_none());
        for prefix in self.target_object_key_format.iter_mut().flat_map(|format| &mut format.partitioned_prefix) {
            prefix.partition_date_source.get_or_insert(DateSource::EventTime);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("simplePrefix", "partitionedPrefix")]))]
pub struct KeyFormat {
    /// Keys are the prefix and a time. Write {}.
    pub simple_prefix: Option<Flag>,
    /// Keys are partitioned by account, region, bucket and date.
    pub partitioned_prefix: Option<PartitionedPrefix>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PartitionedPrefix {
    /// Which time gives the date. Default: EventTime.
    pub partition_date_source: Option<DateSource>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    targets_in("queues", "sqs"),
    targets_in("topics", "sns"),
    targets_in("lambdaFunctions", "lambda"),
]))]
pub struct Notification {
    /// SQS queues to notify. Each must let S3 send to it.
    #[schemars(length(max = 100))]
    pub queues: Vec<NotificationTarget>,
    /// SNS topics to notify. Each must let S3 publish to it.
    #[schemars(length(max = 100))]
    pub topics: Vec<NotificationTarget>,
    /// Lambda functions to invoke. Each must let S3 do so.
    #[schemars(length(max = 100))]
    pub lambda_functions: Vec<NotificationTarget>,
    /// Send every event to EventBridge. Default: false, or with keepOthers left as it is.
    pub event_bridge: Option<bool>,
    /// Leave entries with other ids alone, such as another tool's Lambda trigger. Default: false, which removes them.
    pub keep_others: Option<bool>,
}

fn targets_in(list: &str, service: &str) -> serde_json::Value {
    rule(
        &format!("!has(self.{list}) || self.{list}.all(t, t.arn.matches('^arn:[a-z-]+:{service}:'))"),
        &format!("each arn in {list} starts like arn:aws:{service}: correct it, or move the entry to its own list"),
    )
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct NotificationTarget {
    /// A name that is unique in the bucket, and that each event carries. Default: a hash of the other fields.
    #[schemars(length(min = 1, max = 255))]
    pub id: Option<String>,
    /// The ARN of the queue, topic or function.
    #[schemars(length(max = 2048), pattern("^arn:"))]
    pub arn: String,
    /// The events, such as s3:ObjectCreated:*.
    #[schemars(length(min = 1), inner(pattern("^s3:")))]
    pub events: Vec<String>,
    /// Only for keys that start with this.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
    /// Only for keys that end with this.
    #[schemars(length(max = 1024))]
    pub suffix: Option<String>,
}
