use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reason, is_default, ledger::Ledger};

/// What Settle last read from AWS, and what it is waiting for.
// One type serves every kind; each CRD lists only the fields that its kind sets.
#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    /// The generation that this status describes; -1 until the controller has seen the object.
    #[serde_with(skip_apply)]
    pub observed_generation: i64,
    /// Ready, and at most one of Reconciling and Stalled.
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The resource's ARN, from the moment other objects may rely on it.
    pub arn: Option<String>,
    /// The account that Settle calls AWS as.
    pub account_id: Option<String>,
    /// The region that Settle calls AWS in.
    pub region: Option<String>,
    /// The bucket's name in S3.
    pub bucket_name: Option<String>,
    /// The key's id in KMS.
    pub key_id: Option<String>,
    /// The trail's name in CloudTrail.
    pub trail_name: Option<String>,
    /// Whether the trail was recording events at the last check.
    pub is_logging: Option<bool>,
    /// The time of the first delivery that Settle saw since logging started or a delivery last failed. Absent while none arrive.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub delivering_since: Option<Timestamp>,
    /// How many objects the Baseline covers.
    pub covered: Option<u32>,
    /// How many of them are in breach of it.
    pub in_breach: Option<u32>,
    /// Each setting that is not yet confirmed.
    pub pending: Vec<Pending>,
    /// What matches the spec but cannot work, as far as the objects at hand show, and what a Baseline has to say. It does not affect Ready.
    pub warnings: Vec<Warning>,
    /// The Baselines that the object is in breach of.
    pub breaches: Vec<String>,
    /// Statements in the bucket's policy that no object declares, by Sid or else by a hash of their content.
    pub undeclared_statements: Vec<String>,
    /// Statements that this object needs in policies which Settle does not write.
    pub required_statements: Vec<RequiredStatements>,
    /// What the IAM role that the spec names needs. Settle neither reads nor writes that role.
    pub required_role_policy: Option<RequiredRolePolicy>,
    /// The controller's own records. Not a public interface.
    #[schemars(with = "serde_json::Value", extend("type" = "object"))]
    pub ledger: Ledger,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            observed_generation: -1,
            conditions: Vec::new(),
            arn: None,
            account_id: None,
            region: None,
            bucket_name: None,
            key_id: None,
            trail_name: None,
            is_logging: None,
            delivering_since: None,
            covered: None,
            in_breach: None,
            pending: Vec::new(),
            warnings: Vec::new(),
            breaches: Vec::new(),
            undeclared_statements: Vec::new(),
            required_statements: Vec::new(),
            required_role_policy: None,
            ledger: Ledger::default(),
        }
    }
}

impl Status {
    pub fn condition(&self, name: ConditionType) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.name == name)
    }

    pub fn reason(&self) -> Option<Reason> {
        self.condition(ConditionType::Ready).map(|ready| ready.reason)
    }

    /// The reason, if the object is Stalled.
    pub fn stalled(&self) -> Option<Reason> {
        self.condition(ConditionType::Stalled).map(|stalled| stalled.reason)
    }

    /// Clears where the resource is, so that the spec and the credentials decide that again.
    pub fn unpin(&mut self) {
        (self.account_id, self.region, self.bucket_name, self.key_id) = (None, None, None, None);
    }

    /// Clears what holds only for as long as the resource is being checked.
    pub fn clear_delivery_status(&mut self) {
        (self.is_logging, self.delivering_since) = (None, None);
    }

    pub fn is_ready_at(&self, generation: i64) -> bool {
        self.observed_generation == generation && self.reason() == Some(Reason::Settled)
    }
}

string_enum!(ConditionType { Ready, Reconciling, Stalled });
string_enum!(ConditionStatus { True, False });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// Ready, Reconciling or Stalled.
    #[serde(rename = "type")]
    #[schemars(with = "String")]
    pub name: ConditionType,
    /// True or False.
    #[schemars(with = "String")]
    pub status: ConditionStatus,
    /// The cause, in one word.
    #[schemars(with = "String")]
    pub reason: Reason,
    /// The cause, for people.
    pub message: String,
    /// When the condition last changed between True and False.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub last_transition_time: Timestamp,
    /// The generation that the condition describes.
    pub observed_generation: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pending {
    /// The setting that is awaited.
    pub setting: String,
    /// The cause, in one word.
    #[schemars(with = "String")]
    pub reason: Reason,
    /// Since when it has been pending for this cause.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub since: Timestamp,
    /// What AWS answered, what differs, and what a person could do.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    /// The setting that cannot work.
    pub setting: String,
    /// Why not, and what a person could do.
    pub message: String,
}

impl Warning {
    pub fn new(setting: &str, message: &str) -> Self {
        Self { setting: setting.to_owned(), message: message.to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequiredStatements {
    /// The ARN of the bucket or key whose policy needs them.
    pub resource: String,
    /// A JSON list of statements, ready to paste.
    pub statements: String,
    /// The setting that needs them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub setting: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequiredRolePolicy {
    /// The role.
    pub role_arn: String,
    /// Its permissions policy, as JSON that is ready to paste.
    pub policy: String,
    /// Its trust policy, likewise.
    pub trust_policy: String,
}
