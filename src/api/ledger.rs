//! The stored form of `status.ledger`. The rules that act on it are in `plan`.
//!
//! Every release must read what earlier ones stored: add fields with defaults, and rename none.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Fingerprint, Kind, Purpose, Reason, ReferenceField, is_default};

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ledger {
    pub claim: Claim,
    /// Whether the resource carried the suspend tag when its tags were last read.
    pub suspended: bool,
    pub creation: Creation,
    /// The managed settings, by name.
    pub settings: BTreeMap<String, SettingLedger>,
    /// Statements that this object wants in other objects' policies.
    pub offers: Vec<Offer>,
    /// While this object's offer is not in force, the statements that last were. Its target may lose its own record.
    pub last_good: Statements,
    /// Who has statements in this object's policy, and how they fared.
    pub sources: BTreeMap<String, Source>,
    /// While the policy has the statement that stands in for the grants of access logs, the verdict on all of them.
    pub stand_in: Option<Verdict>,
    /// The KmsKeys under which this object puts data in buckets, by qualified name, each with the bucket's name.
    pub encrypts: BTreeSet<(String, String)>,
    /// The buckets and keys that its resource may use in AWS.
    pub used: BTreeSet<Use>,
    /// Every bucket that may hold data under this key.
    pub encrypted_buckets: BTreeSet<String>,
    /// The Sids that were withdrawn while this object was being deleted, and so may still be in its policy.
    pub ended_grants: BTreeSet<String>,
    /// The name of the ConfigMap that `exportTo` has made.
    pub exported: Option<String>,
    /// The id of the key that was published, which must never be discarded.
    pub published_key: Option<String>,
    /// What may keep the resource from serving the objects that use it.
    pub limitations: BTreeSet<Limitation>,
    /// The statements in its policy that are in the way of logs.
    pub obstacles: Vec<Obstacle>,
    /// How the bucket encrypts in AWS. It is kept only while statements depend on it, or a Baseline has given it.
    pub default_encryption: Option<DefaultEncryption>,
    /// Every key that the bucket's data may be under, gathered while statements depend on that.
    pub keys: BTreeSet<String>,
    /// The Sids that its keys may have for the `allow` statements in its policy. It is `None` until that matters.
    pub allowed_on_keys: Option<BTreeSet<String>>,
    /// By setting, the calls that were reported for a drift which Settle does not undo, in words.
    pub reported_calls: BTreeMap<String, Vec<String>>,
    /// The Baselines that cover the object.
    pub baselines: BTreeSet<String>,
    /// By name, the settings that a Baseline gives or gave, and that the object does not declare by itself.
    pub inherited: BTreeMap<String, Inherited>,
    /// By key, the tags that a Baseline gives or has left.
    pub inherited_tags: BTreeMap<String, InheritedTag>,
    /// A Baseline's counts, by namespace, so that several installations can each keep their own.
    pub coverage: BTreeMap<String, Coverage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DefaultEncryption {
    pub algorithm: String,
    /// As S3 has it. It is empty for none, and for the key that AWS manages.
    pub key: String,
    pub has_bucket_key: bool,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inherited {
    pub state: Inheritance,
    /// The objects that the Baseline's value refers to, by qualified name.
    pub references: Vec<(Purpose, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InheritedTag {
    pub baseline: String,
    /// A write of the other tags must keep it, even on a read that does not show it yet.
    pub value: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inheritance {
    /// The Baseline's value counts as declared.
    #[default]
    Applied,
    /// It cannot apply, and never has.
    Skipped,
    /// It applied once, or the resource has a value that it must not replace. The setting is neither repaired nor reset.
    Left,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Coverage {
    pub covered: u32,
    pub in_breach: u32,
    /// The other Baselines that cover one of the same objects.
    pub overlaps: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Limitation {
    /// The key is disabled, or its material is out of reach.
    Disabled,
    /// The key is not a symmetric encryption key.
    CannotEncrypt,
    /// The bucket locks each new object.
    DefaultRetention,
    /// The bucket puts each new object under a KMS key.
    KmsEncryption,
    /// The bucket takes no replicas.
    VersioningSuspended,
}

/// A Deny that applies to a service's deliveries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Obstacle {
    /// The statement's key.
    pub statement: String,
    pub service: String,
    /// Patterns for the ARNs of the trails or buckets whose logs these are.
    pub sources: BTreeSet<String>,
    pub is_certain: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Claim {
    /// AWS has not been asked yet.
    #[default]
    Unknown,
    /// The resource is absent, or somebody else's.
    Nothing,
    /// The owner tag is being put on a resource that existed.
    Adopting,
    Ours,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Creation {
    /// When the first call was made that may have created the resource.
    pub began: Option<Timestamp>,
    /// When the last call with an unknown outcome was made.
    pub unclear: Option<Timestamp>,
    pub unclear_calls: u32,
    /// When AWS said that the resource exists. For a while after that, "not found" is lag.
    pub exists: Option<Timestamp>,
    /// When the first call with an unknown outcome was made that could carry no owner tag.
    pub untagged: Option<Timestamp>,
}

/// A bucket that a setting sends data to, or a key that it encrypts with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    pub setting: String,
    pub kind: Kind,
    /// Its ARN, or the literal that names it.
    pub name: String,
}

impl Use {
    /// Whether it is a key of the user's own data, which needs it for good. A key that is named deeper in a spec is
    /// for data that goes to another bucket.
    pub fn is_for_own_data(&self, user: Kind) -> bool {
        let is_own =
            |field: &ReferenceField| field.purpose == Purpose::Encryption && field.path == [self.setting.as_str()];
        self.kind == Purpose::Encryption.target() && user.references().iter().any(is_own)
    }
}

/// The managed items of one setting: its tags, statements or fields, or one item for all of it.
pub type SettingLedger = BTreeMap<String, Item>;

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    /// The value last recorded.
    pub value: Option<Fingerprint>,
    pub phase: Phase,
    /// Values that a stale read may still return.
    pub previous: Vec<Fingerprint>,
    /// When AWS first accepted the recorded value.
    pub accepted: Option<Timestamp>,
    /// The latest moment at which a finished write may have changed the item.
    pub changed: Option<Timestamp>,
    /// Whether the last change that AWS has accepted, or that has read back, removed the item.
    pub removed: bool,
    /// When the item, no longer declared, was found to need nothing more.
    pub released: Option<Timestamp>,
    #[serde_with(skip_apply)]
    #[serde(skip)]
    pub notes: Notes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// Managed, with no write under way.
    #[default]
    Noted,
    /// The recorded value may be sent at any time, until it is read back.
    Open,
    Confirmed,
}

/// What changes with every retry. It stays in memory, so that waiting does not rewrite the status;
/// a restart assumes the worst instead.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// The latest moment at which the open write may have been, or may yet be, applied.
    pub lands_by: Option<Timestamp>,
    pub resend_at: Option<Timestamp>,
    pub accepted_sends: u32,
    /// What went wrong with the last call, if it got no answer.
    pub silence: Option<String>,
    /// Since when reads have returned a previous value without a break.
    pub relapsed: Option<Timestamp>,
}

/// Two statuses are equal when they would be stored alike.
impl PartialEq for Notes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Statements by Sid, or by content where they have none.
pub type Statements = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    pub kind: Kind,
    /// The target's qualified name, which starts with its namespace and a slash if that is another one.
    pub name: String,
    /// The statements are for this resource, whatever the named object comes to stand for.
    pub arn: String,
    /// Tells this offer from an equal earlier one, whose verdict says nothing about it.
    pub published: Timestamp,
    pub statements: Statements,
    /// The policy's `Id`, which is written but not compared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclusive: bool,
    /// The statements are to be removed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withdrawn: bool,
    /// It was made to an observed bucket, and has a Deny that must be checked for a lockout before it is written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unchecked: bool,
    /// Grants that are no longer needed, and since when.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub superseded: BTreeMap<String, Timestamp>,
}

#[serde_with::apply(_ => #[serde(skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    /// The last statements that AWS accepted, once it has accepted any.
    pub good: Option<Statements>,
    pub exclusive: bool,
    /// Every statement that it has offered and that has not read back as gone since.
    pub claimed: BTreeSet<String>,
    /// The claimed statements that AWS is not known to have taken, each in the last forms that were offered.
    /// Whatever else AWS has under such a key is somebody else's.
    pub unproven: BTreeMap<String, Vec<Value>>,
    /// What is left of a statement without its deleted principals, or `null` for nothing. It stands in for the good
    /// form, which AWS no longer takes.
    pub remnants: Statements,
    pub verdict: Option<Verdict>,
    /// When its object went away and left the statements behind.
    pub orphaned: Option<Timestamp>,
    /// A source that has one is remembered for as long as its statements are in AWS.
    pub origin: Option<Origin>,
}

/// Where statements come from, if not from the target's own namespace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// Its statements go before all others, and `exclusive` never removes them.
    Baseline,
    /// Its grants go when this namespace loses the target's consent, even if their object has gone.
    Namespace(String),
}

impl Source {
    /// Whether AWS has accepted a statement of this source's under the key.
    pub fn is_good(&self, key: &str) -> bool {
        self.good.as_ref().is_some_and(|good| good.contains_key(key))
    }

    /// Whether AWS has accepted each of these statements from it.
    pub fn has_all(&self, statements: &Statements) -> bool {
        statements.iter().all(|(key, statement)| self.good.as_ref().and_then(|good| good.get(key)) == Some(statement))
    }

    /// Stops the chosen statements from counting as good, so that they are removed even while its offer is held.
    pub fn revoke(&mut self, is_chosen: impl Fn(&str, &Value) -> bool) {
        for (key, _) in self.good.iter_mut().flat_map(|good| good.extract_if(.., |key, form| is_chosen(key, form))) {
            self.remnants.remove(&key);
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The `published` time of the offer that it is about.
    pub offer: Timestamp,
    pub reason: Reason,
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub since: Option<Timestamp>,
}

impl Verdict {
    pub fn settled(offer: Timestamp) -> Self {
        Self { offer, reason: Reason::Settled, message: String::new(), since: None }
    }
}
