//! What EventBridge says about a call to AWS. Anybody who can write to the queue can say it, so none of it is trusted.

use jiff::Timestamp;
use serde_json::Value;

use super::{Arn, user_agent::PRODUCT};

const DETAIL_TYPE: &str = "AWS API Call via CloudTrail";
/// Above the longest ARN of a role's session, and so above any text that AWS puts in these fields.
const MAX_CHARS: usize = 256;
/// Where `detail` names the resource. KMS gives the key of an alias only in the last one, since December 2022.
const RESOURCES: [&str; 7] = [
    "/requestParameters/bucketName",
    "/requestParameters/resourceArn",
    "/requestParameters/keyId",
    "/requestParameters/targetKeyId",
    "/requestParameters/trailName",
    "/requestParameters/resourceId",
    "/responseElements/keyId",
];
/// An AWS service that calls in its own name has no ARN, and a caller from another account has none either.
const PRINCIPALS: [&str; 3] = ["/userIdentity/arn", "/userIdentity/invokedBy", "/userIdentity/accountId"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CloudTrailEvent {
    pub id: String,
    /// The operation, such as `StopLogging`.
    pub name: String,
    pub time: Timestamp,
    pub principal: String,
    pub source_address: String,
    pub request_id: String,
    /// Whether its user agent says that Settle has made the call.
    pub has_own_agent: bool,
    /// As in an ARN.
    pub service: String,
    pub account: String,
    pub region: String,
    /// The ARNs, names and ids that the call has.
    pub resources: Vec<String>,
    /// The alias that the call moves or deletes. The key that loses it may be named nowhere.
    pub alias: Option<String>,
    /// Whether the call has failed, only reads, or is about data or an AWS service's own grant.
    pub is_harmless: bool,
}

impl CloudTrailEvent {
    /// An error names what is wrong, and quotes nothing of the message.
    pub fn parse(message: &str) -> Result<Self, &'static str> {
        let event: Value = serde_json::from_str(message).map_err(|_| "it is not JSON")?;
        if event["detail-type"] != DETAIL_TYPE {
            return Err("its detail-type is not \"AWS API Call via CloudTrail\"");
        }
        let detail = &event["detail"];
        let field = |pointer: &str| text(detail.pointer(pointer)?);
        let name = field("/eventName").filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let name = name.ok_or("it has no valid eventName")?;
        // EBS, RDS and others take and retire grants of their own whenever they use a key.
        let is_routine =
            ["CreateGrant", "RetireGrant"].contains(&name.as_str()) && field("/userIdentity/invokedBy").is_some();
        let listed = detail["resources"].as_array().into_iter().flatten().take(RESOURCES.len());
        let mut resources: Vec<_> = RESOURCES.into_iter().filter_map(field).collect();
        let service = text(&event["source"]).ok_or("it has no source")?.trim_start_matches("aws.").to_owned();
        // In S3 this is the name of an access point.
        resources.extend(field("/requestParameters/name").filter(|_| service == "cloudtrail"));
        resources.extend(listed.filter_map(|resource| text(&resource["ARN"])));
        Ok(Self {
            id: field("/eventID").unwrap_or_default(),
            name,
            time: field("/eventTime").and_then(|time| time.parse().ok()).ok_or("it has no valid eventTime")?,
            principal: PRINCIPALS.into_iter().find_map(field).unwrap_or_default(),
            source_address: field("/sourceIPAddress").unwrap_or_default(),
            request_id: field("/requestID").unwrap_or_default(),
            has_own_agent: detail["userAgent"].as_str().is_some_and(|agent| agent.contains(PRODUCT)),
            service,
            account: text(&event["account"]).unwrap_or_default(),
            region: text(&event["region"]).unwrap_or_default(),
            resources,
            alias: field("/requestParameters/aliasName").filter(|alias| alias.starts_with("alias/")),
            is_harmless: is_routine
                || field("/errorCode").is_some()
                || detail["readOnly"] == true
                || detail["managementEvent"] == false,
        })
    }

    /// Whether a name in this call can mean the resource with this ARN, which Settle reaches through `account`.
    /// Apart from a bucket's, a bare name is looked up where the call is made.
    pub fn can_mean(&self, name: &str, arn: &str, account: impl FnOnce() -> Option<String>) -> bool {
        let is_local = |own: &Arn| {
            own.region == self.region && (own.account == self.account || account().is_some_and(|id| id == self.account))
        };
        arn.split(':').nth(2) == Some(&self.service)
            && Arn::parse(arn).is_some_and(|own| name == arn || own.region.is_empty() || is_local(&own))
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(|text| text.chars().take(MAX_CHARS).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const KEY: &str = "arn:aws:kms:eu-west-1:111111111111:key/k";

    fn parse(detail: Value) -> Result<CloudTrailEvent, &'static str> {
        let mut event = json!({
            "detail-type": DETAIL_TYPE, "source": "aws.kms", "account": "111111111111", "region": "eu-west-1",
            "resources": [], "detail": {"eventName": "DisableKey", "eventTime": "2026-01-02T03:04:05Z"},
        });
        event["detail"].as_object_mut().unwrap().extend(detail.as_object().unwrap().clone());
        CloudTrailEvent::parse(&event.to_string())
    }

    #[test]
    fn it_finds_the_resource_and_the_caller_wherever_aws_puts_them() {
        for (detail, resource) in [
            (json!({"requestParameters": {"keyId": "k"}}), "k"),
            (json!({"requestParameters": {"aliasName": "alias/a"}, "responseElements": {"keyId": KEY}}), KEY),
            (json!({"requestParameters": null, "resources": [{"ARN": KEY}, 7]}), KEY),
        ] {
            assert_eq!(parse(detail).unwrap().resources, [resource]);
        }
        for (identity, principal) in [
            (json!({"arn": "a", "accountId": "1", "invokedBy": "s"}), "a"),
            (json!({"type": "AWSService", "invokedBy": "s"}), "s"),
            (json!({"type": "AWSAccount", "accountId": "1"}), "1"),
            (json!("nonsense"), ""),
            (json!({"arn": "é".repeat(100_000)}), &"é".repeat(MAX_CHARS)),
        ] {
            assert_eq!(parse(json!({"userIdentity": identity})).unwrap().principal, principal);
        }
    }

    #[test]
    fn it_refuses_what_is_no_such_event_and_knows_what_changes_nothing() {
        for message in ["", "\u{0}", "[]", "7", "{}", &"[".repeat(100_000)] {
            assert!(CloudTrailEvent::parse(message).is_err());
        }
        for detail in [json!({"eventName": "a\nb"}), json!({"eventName": 7}), json!({"eventTime": "soon"})] {
            assert!(parse(detail).is_err());
        }
        for detail in [
            json!({"errorCode": "AccessDenied"}),
            json!({"readOnly": true}),
            json!({"eventName": "CreateGrant", "userIdentity": {"invokedBy": "rds.amazonaws.com"}}),
            json!({"managementEvent": false}),
        ] {
            assert!(parse(detail).unwrap().is_harmless);
        }
        assert!(!parse(json!({"eventName": "CreateGrant", "errorCode": null, "readOnly": false})).unwrap().is_harmless);
    }

    #[test]
    fn a_bare_name_means_a_resource_of_the_same_service_account_and_region() {
        let event = parse(json!({})).unwrap();
        let (far, theirs) = (KEY.replace("eu-west-1", "us-east-1"), KEY.replace("111111111111", "222222222222"));
        for (name, arn, through, expected) in [
            ("k", KEY, None, true),
            ("k", &far, None, false),
            (&far, &far, None, true),
            ("k", &theirs, None, false),
            ("k", &theirs, Some("111111111111"), true),
            ("k", "arn:aws:s3:::k", None, false),
        ] {
            assert_eq!(event.can_mean(name, arn, || through.map(Into::into)), expected, "{name} for {arn}");
        }
    }
}
