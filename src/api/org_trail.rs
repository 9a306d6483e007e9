use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Common, KindInfo, Reference, ServiceLinkedRole,
    kind::schema,
    purpose,
    rules::{EXISTING, IP_ADDRESS, filled, fixed, not_both, ratcheted, rule, with_common},
};

string_enum!(ReadWriteType { All, ReadOnly, WriteOnly });
string_enum!(EventSource { Kms = "kms.amazonaws.com", RdsData = "rdsdata.amazonaws.com" });
string_enum!(DataResourceType {
    S3Object = "AWS::S3::Object", LambdaFunction = "AWS::Lambda::Function", DynamoDbTable = "AWS::DynamoDB::Table",
});
string_enum!(InsightType { ApiCallRate = "ApiCallRateInsight", ApiErrorRate = "ApiErrorRateInsight" });
string_enum!(EventCategory { Management, Data });

pub(super) const INFO: KindInfo = KindInfo {
    root_rules,
    columns: &[
        ("Trail", "string", "trailName"),
        ("Logging", "boolean", "isLogging"),
        ("Delivering", "date", "deliveringSince"),
    ],
    status_fields: &[
        "arn",
        "accountId",
        "region",
        "requiredStatements",
        "requiredRolePolicy",
        "warnings",
        "breaches",
        "ledger",
    ],
    exports: &[("TRAIL_ARN", "arn")],
    passed_roles: &[("/cloudWatchLogsRoleArn", "cloudtrail.amazonaws.com")],
    sends_to: &[(&[], "snsTopicName"), (&[], "cloudWatchLogsLogGroupArn")],
    service_linked_role: Some(ServiceLinkedRole {
        sid: "CloudTrailRole",
        service: "cloudtrail.amazonaws.com",
        is_needed_by: |_| true,
    }),
    ..KindInfo::new("OrgTrail", "orgtrails", schema::<OrgTrailSpec>)
};

/// CloudTrail's rule for names, without its ban on IP addresses.
const TRAIL_NAME_PATTERN: &str = "^[a-zA-Z0-9]+([._-][a-zA-Z0-9]+)*$";

const OPERATORS: [&str; 6] = ["equals", "startsWith", "endsWith", "notEquals", "notStartsWith", "notEndsWith"];

/// A CloudTrail trail, by default a logging, multi-region organization trail.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct OrgTrailSpec {
    #[serde(flatten)]
    pub common: Common,
    /// The trail's name. Default: metadata.name. Fixed at creation.
    #[schemars(length(min = 3, max = 128), extend("x-kubernetes-validations" = [
        rule(&format!("self.matches('{TRAIL_NAME_PATTERN}') && !self.matches('{IP_ADDRESS}')"), "trailName has letters and digits with single . _ or - between them, and is not an IP address"),
    ]))]
    pub trail_name: Option<String>,
    /// Log every account of the organization. Default: true. Fixed at creation.
    pub is_organization_trail: Option<bool>,
    /// The Bucket that receives the logs.
    #[schemars(extend("x-literal" = "s3BucketName"))]
    pub s3_bucket_ref: Option<Reference<purpose::TrailLogs>>,
    /// The name of a bucket that receives the logs. Settle does not write its policy; see status.requiredStatements.
    #[schemars(length(min = 3, max = 255))]
    pub s3_bucket_name: Option<String>,
    /// The prefix of the log files' keys.
    #[schemars(length(max = 200))]
    pub s3_key_prefix: Option<String>,
    /// The KmsKey that encrypts the logs. Removing this field leaves the trail's key as it is.
    #[schemars(extend("x-literal" = "kmsKeyId"))]
    pub kms_key_ref: Option<Reference<purpose::Encryption>>,
    /// The id, ARN or alias of a key that encrypts the logs; an empty string declares that there is none.
    #[schemars(length(max = 2048))]
    pub kms_key_id: Option<String>,
    /// Put the statements that CloudTrail needs in the policies of the referenced Bucket and KmsKey. Default: true.
    pub grant_access: Option<bool>,
    /// Whether the trail records events. Default: true, except under adopt or observeOnly, where a stopped trail is Drifted.
    pub is_logging: Option<bool>,
    /// Record events in every region. Default: true, except under adopt or observeOnly.
    pub is_multi_region_trail: Option<bool>,
    /// Record events of global services such as IAM. Default: true, except under adopt or observeOnly.
    pub include_global_service_events: Option<bool>,
    /// Deliver digests that prove the logs unchanged. Default: true, except under adopt or observeOnly.
    pub enable_log_file_validation: Option<bool>,
    /// Basic event selectors. Default, and the meaning of an empty list: all management events.
    #[schemars(length(max = 5))]
    pub event_selectors: Option<Vec<EventSelector>>,
    /// Advanced event selectors, instead of basic ones.
    #[schemars(length(max = 500))]
    pub advanced_event_selectors: Option<Vec<AdvancedEventSelector>>,
    /// The Insights to run; an empty list turns them off.
    #[schemars(length(max = 8))]
    pub insight_selectors: Option<Vec<InsightSelector>>,
    /// The name or ARN of an SNS topic that hears of each log file; an empty string declares that there is none.
    #[schemars(length(max = 512))]
    pub sns_topic_name: Option<String>,
    /// A CloudWatch Logs group that also receives the events; an empty string declares that there is none.
    #[schemars(length(max = 2048))]
    pub cloud_watch_logs_log_group_arn: Option<String>,
    /// The role that CloudTrail assumes to write to that log group. status.requiredRolePolicy has what it needs.
    #[schemars(length(max = 2048))]
    pub cloud_watch_logs_role_arn: Option<String>,
}

fn root_rules() -> Vec<Value> {
    let on_the_name = rule(
        &format!(
            "has(self.spec.trailName) || (size(self.metadata.name) >= 3 && self.metadata.name.matches('{TRAIL_NAME_PATTERN}') && !self.metadata.name.matches('{IP_ADDRESS}'))"
        ),
        "metadata.name is not a valid trail name (at least 3 characters, no two separators in a row, no IP address): set spec.trailName",
    );
    [on_the_name].into_iter().chain(network_activity_rules()).collect()
}

/// From the reference page of AdvancedFieldSelector. Objects that are already stored may break these rules.
fn network_activity_rules() -> impl Iterator<Item = Value> {
    let is_network = "s.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) && size(f.equals) == 1 && f.equals[0] == 'NetworkActivity')";
    let others =
        OPERATORS[1..].iter().map(|operator| filled(&format!("f.{operator}"))).collect::<Vec<_>>().join(" || ");
    let equals_one = format!("has(f.equals) && size(f.equals) == 1 && !({others})");
    [
        (
            format!("!{is_network} || s.fieldSelectors.exists(f, f.field == 'eventSource' && {equals_one})"),
            "a NetworkActivity selector needs one source: add one such as {field: eventSource, equals: [kms.amazonaws.com]}, and a selector for each other source",
        ),
        (
            format!("s.fieldSelectors.all(f, f.field != 'errorCode' || ({equals_one} && f.equals[0] == 'VpceAccessDenied'))"),
            "errorCode takes only equals: [VpceAccessDenied]",
        ),
        (
            format!("!{is_network} || s.fieldSelectors.all(f, !(f.field in ['readOnly', 'resources.type', 'resources.ARN']))"),
            "a NetworkActivity selector cannot test readOnly or resources: use eventName, errorCode or vpcEndpointId",
        ),
        (
            format!("{is_network} || s.fieldSelectors.all(f, !(f.field in ['errorCode', 'vpcEndpointId']))"),
            "errorCode and vpcEndpointId need {field: eventCategory, equals: [NetworkActivity]}",
        ),
    ]
    .into_iter()
    .flat_map(|(holds, message)| {
        ratcheted(
            &format!("!has(SPEC.advancedEventSelectors) || SPEC.advancedEventSelectors.all(s, {holds})"),
            &format!("in spec.advancedEventSelectors, {message}"),
        )
    })
}

fn rules() -> Vec<Value> {
    with_common([
        fixed("trailName"),
        rule(
            "(!has(self.isOrganizationTrail) || self.isOrganizationTrail) == (!has(oldSelf.isOrganizationTrail) || oldSelf.isOrganizationTrail)",
            "isOrganizationTrail is fixed at creation: restore it, or create a new object",
        ),
        not_both("s3BucketRef", "s3BucketName"),
        rule(
            &format!("has(self.s3BucketRef) || has(self.s3BucketName) || {EXISTING}"),
            "a trail needs a bucket: give s3BucketRef or s3BucketName",
        ),
        rule(
            &format!(
                "!has(self.includeGlobalServiceEvents) || self.includeGlobalServiceEvents || (has(self.isMultiRegionTrail) ? !self.isMultiRegionTrail : {EXISTING})"
            ),
            "a multi-region trail records global events: remove includeGlobalServiceEvents, or set isMultiRegionTrail: false",
        ),
        not_both("kmsKeyRef", "kmsKeyId"),
        not_both("eventSelectors", "advancedEventSelectors"),
        rule(
            "(has(self.cloudWatchLogsLogGroupArn) && self.cloudWatchLogsLogGroupArn != '') == (has(self.cloudWatchLogsRoleArn) && self.cloudWatchLogsRoleArn != '')",
            "give both cloudWatchLogsLogGroupArn and cloudWatchLogsRoleArn, or neither",
        ),
    ])
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EventSelector {
    /// Which events to record. Default: All.
    pub read_write_type: Option<ReadWriteType>,
    /// Record management events. Default: true.
    pub include_management_events: Option<bool>,
    /// Resources whose data events to record.
    #[schemars(length(max = 250))]
    pub data_resources: Vec<DataResource>,
    /// Services whose management events to leave out.
    #[schemars(length(max = 16))]
    pub exclude_management_event_sources: Vec<EventSource>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct DataResource {
    /// The type of resource. Other types need advancedEventSelectors.
    #[serde(rename = "type")]
    pub resource_type: DataResourceType,
    /// ARNs, or prefixes of ARNs.
    #[schemars(length(max = 250))]
    pub values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule(
        "self.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals))",
        "fieldSelectors needs a category: add one such as {field: eventCategory, equals: [Management]}",
    ),
    rule(
        "self.fieldSelectors.exists(f, f.field == 'resources.type') || !self.fieldSelectors.exists(f, f.field == 'eventCategory' && has(f.equals) && size(f.equals) == 1 && f.equals[0] == 'Data')",
        "fieldSelectors for Data events need a type: add one such as {field: resources.type, equals: [AWS::S3::Object]}",
    ),
]))]
pub struct AdvancedEventSelector {
    /// A label for people.
    #[schemars(length(max = 1000))]
    pub name: Option<String>,
    /// Conditions that an event must all meet.
    #[schemars(length(min = 1, max = 32))]
    pub field_selectors: Vec<FieldSelector>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    rule(
        &OPERATORS.map(|operator| filled(&format!("self.{operator}"))).join(" || "),
        "a field selector needs values: give equals, startsWith, endsWith or one of their negations",
    ),
]))]
pub struct FieldSelector {
    /// The event's field, such as eventCategory or resources.type.
    #[schemars(length(min = 1, max = 1000))]
    pub field: String,
    /// The field equals one of these.
    #[serde(default)]
    #[schemars(length(max = 500), inner(length(min = 1, max = 2048)))]
    pub equals: Vec<String>,
    /// The field starts with one of these.
    #[serde(default)]
    #[schemars(length(max = 500), inner(length(min = 1, max = 2048)))]
    pub starts_with: Vec<String>,
    /// The field ends with one of these.
    #[serde(default)]
    #[schemars(length(max = 500), inner(length(min = 1, max = 2048)))]
    pub ends_with: Vec<String>,
    /// The field equals none of these.
    #[serde(default)]
    #[schemars(length(max = 500), inner(length(min = 1, max = 2048)))]
    pub not_equals: Vec<String>,
    /// The field starts with none of these.
    #[serde(default)]
    #[schemars(length(max = 500), inner(length(min = 1, max = 2048)))]
    pub not_starts_with: Vec<String>,
    /// The field ends with none of these.
    #[serde(default)]
    #[schemars(length(max = 500), inner(length(min = 1, max = 2048)))]
    pub not_ends_with: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InsightSelector {
    /// What to look for.
    pub insight_type: InsightType,
    /// The events to analyse: Management (the default), Data, or both.
    #[serde(default)]
    pub event_categories: Vec<EventCategory>,
}
