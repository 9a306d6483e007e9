use aws_sdk_s3::types::{
    BlockedEncryptionTypes, ServerSideEncryptionByDefault, ServerSideEncryptionConfiguration, ServerSideEncryptionRule,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    api::{
        Fingerprint, Purpose, Reason,
        bucket::{EncryptionType, SseAlgorithm},
        ledger,
    },
    aws::Arn,
    kinds::bucket::{Bucket, LiveBucket, keys},
    setting::prelude::*,
};

pub struct DefaultEncryption;

/// Blocked types that the spec is silent about are sent back as they were read, since AWS does not
/// say what a write without them does.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    sse_algorithm: SseAlgorithm,
    /// Empty for none.
    kms_key_id: String,
    bucket_key_enabled: bool,
    blocked_encryption_types: Option<Vec<EncryptionType>>,
}

impl Rule {
    fn published(&self) -> ledger::DefaultEncryption {
        let (algorithm, key) = (self.sse_algorithm.as_ref().to_owned(), self.kms_key_id.clone());
        ledger::DefaultEncryption { algorithm, key, has_bucket_key: self.bucket_key_enabled }
    }
}

/// What finding the bucket has read. It has, if anything asks for the encryption.
fn prefetched(live: &LiveBucket, outcome: &Outcome) -> Result<Rule, Problem> {
    let unread = |error| Problem::from_error(DefaultEncryption::NAME, &error).on_recheck(outcome.was_ready());
    let read = live.reads.get(DefaultEncryption::NAME).cloned().unwrap_or(Err(AwsError::incomplete("encryption")));
    read.and_then(DefaultEncryption::value).map_err(unread)
}

/// A Baseline's default never replaces another KMS key, since whoever reads the data may have access to that one only.
fn skip_default_over_other_key(
    live: &LiveBucket,
    declared: &mut Option<Rule>,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let name = DefaultEncryption::NAME;
    let Some((choice, rule)) = live.request.inherited(name).filter(|choice| !choice.is_enforced).zip(declared.as_ref())
    else {
        return Ok(());
    };
    let reference = live.spec.encryption.as_ref().and_then(|encryption| encryption.kms_key_ref.as_ref());
    let key = reference.map_or(Ok(rule.kms_key_id.clone()), |key| live.request.resolve(key).map(|key| key.arn))?;
    let actual = prefetched(live, outcome)?;
    let has_other = actual.sse_algorithm != SseAlgorithm::Aes256 && (actual.kms_key_id != key || !live.uses_kms());
    // The read may be older than our own write of another key.
    let written = outcome.item(name, "kmsKeyId").and_then(|item| item.value).filter(|_| outcome.is_in_doubt(name));
    if has_other
        || written.is_some_and(|written| [&key, ""].iter().all(|same| written != Fingerprint::of(&json!(same))))
    {
        *declared = None;
        outcome.leave_inherited(name);
        outcome.warn_of_skipped_default(name, &choice.baseline, "the bucket has another KMS key");
    }
    Ok(())
}

fn resolve_key(live: &LiveBucket, declared: &mut Option<Rule>, outcome: &mut Outcome) -> Result<(), Problem> {
    let name = DefaultEncryption::NAME;
    let held = live.request.effective.held.get(name).cloned();
    if let Some(problem) =
        held.or(live.request.untrusted_destinations(outcome).into_iter().find(|one| one.setting == name))
    {
        return Err(problem);
    }
    skip_default_over_other_key(live, declared, outcome)?;
    let Some((rule, encryption)) = declared.as_mut().zip(live.spec.encryption.as_ref()) else { return Ok(()) };
    if let Some(key) = &encryption.kms_key_ref {
        rule.kms_key_id = live.request.key_for_bucket(key, &live.name, name, outcome)?;
    } else if let Some(key) = live.request.named(Purpose::Encryption, &live.key_named(&rule.kms_key_id)) {
        key.check_key(name, outcome)?;
    }
    // S3 accepts a key of another region, and then fails every upload.
    let region = &live.session.region;
    if let Some(key) = Arn::parse(&rule.kms_key_id).filter(|key| key.region != region) {
        let cause = format!("the key is in {}, and the bucket in {region}; they must share a region", key.region);
        return Err(Problem::invalid(name, cause));
    }
    Ok(())
}

/// Publishes the encryption that the bucket is about to have, so that a Deny of other keys moves together with the key.
fn publish(live: &LiveBucket, resolved: Result<Option<&Rule>, &Problem>, outcome: &mut Outcome) -> Result<(), Problem> {
    let name = DefaultEncryption::NAME;
    let is_write_pending = |problem: &Problem| {
        problem.setting == name && !matches!(problem.reason, Reason::NotAllowed | Reason::WaitingForReference)
    };
    let encryption = match (resolved, outcome.status.ledger.default_encryption.clone()) {
        // `note` has published what AWS has instead.
        (Ok(Some(_)), Some(known)) if outcome.reported().iter().any(is_write_pending) => known,
        (Ok(Some(rule)), _) => rule.published(),
        (Err(problem), None) if problem.reason == Reason::WaitingForReference && outcome.is_newly_created() => {
            return Ok(());
        }
        (_, Some(known)) if outcome.is_in_doubt(name) => known,
        _ => prefetched(live, outcome)?.published(),
    };
    keys::publish(live, encryption, outcome);
    Ok(())
}

pub async fn read(bucket: &Bucket) -> Result<Rule, AwsError> {
    let output = s3!(bucket, get_bucket_encryption()).absent_on("ServerSideEncryptionConfigurationNotFoundError")?;
    Ok(rule_of(output.and_then(|output| output.server_side_encryption_configuration?.rules.into_iter().next())))
}

/// What a new bucket has.
pub fn initial() -> Rule {
    rule_of(None)
}

fn rule_of(read: Option<ServerSideEncryptionRule>) -> Rule {
    let rule = read.unwrap_or_else(|| ServerSideEncryptionRule::builder().build());
    let default = rule.apply_server_side_encryption_by_default;
    let blocked = rule.blocked_encryption_types.and_then(|types| types.encryption_type).unwrap_or_default();
    Rule {
        sse_algorithm: default.as_ref().map_or(SseAlgorithm::Aes256, |default| from_sdk(&default.sse_algorithm)),
        kms_key_id: default.and_then(|default| default.kms_master_key_id).unwrap_or_default(),
        bucket_key_enabled: rule.bucket_key_enabled == Some(true),
        blocked_encryption_types: Some(blocked.into_iter().map(from_sdk).collect()),
    }
}

impl Setting for DefaultEncryption {
    type Live = LiveBucket;
    type Value = Rule;

    const NAME: &str = keys::ENCRYPTION;
    const READS: &[&str] = &["s3:GetEncryptionConfiguration"];
    const WRITES: &[&str] = &["s3:PutEncryptionConfiguration"];
    const DEFAULTS: Defaults = &[("kmsKeyId", r#""""#), ("blockedEncryptionTypes", ALWAYS_WRITTEN)];
    const SHAPE: Shape = Shape::Members;

    fn declared(live: &LiveBucket) -> Option<Rule> {
        let encryption = live.spec.encryption.clone()?;
        Some(Rule {
            sse_algorithm: encryption.algorithm(),
            kms_key_id: encryption.kms_key_id.unwrap_or_default(),
            bucket_key_enabled: encryption.bucket_key_enabled,
            blocked_encryption_types: encryption.blocked_encryption_types,
        })
    }

    async fn resolve(live: &LiveBucket, declared: &mut Option<Rule>, outcome: &mut Outcome) -> Result<(), Problem> {
        let result = resolve_key(live, declared, outcome);
        if !live.reads.contains_key(Self::NAME) {
            outcome.status.ledger.default_encryption = None;
            return result;
        }
        // The key that AWS shows is in use, even where the setting is skipped or held.
        if let Some(actual) = prefetched(live, outcome).ok().filter(|actual| !actual.kms_key_id.is_empty()) {
            let (setting, kind) = (Self::NAME.to_owned(), Purpose::Encryption.target());
            outcome.status.ledger.used.insert(ledger::Use { setting, kind, name: actual.kms_key_id });
        }
        let published = publish(live, result.as_ref().map(|()| declared.as_ref()), outcome);
        result.and(published)
    }

    fn note(live: &LiveBucket, in_force: impl FnOnce() -> Option<Rule>, outcome: &mut Outcome) {
        let Some(published) = outcome.status.ledger.default_encryption.clone() else { return };
        if let Some(actual) = in_force().map(|rule| rule.published()).filter(|actual| *actual != published) {
            keys::publish(live, actual, outcome);
            // A Baseline's statements were worded for the other one.
            outcome.requeue_at(outcome.now());
        }
    }

    fn canonical(rule: &mut Rule) {
        if let Some(blocked) = &mut rule.blocked_encryption_types {
            blocked.retain(|blocked| *blocked != EncryptionType::None);
        }
    }

    fn reset() -> Option<Rule> {
        None
    }

    async fn read(live: &LiveBucket) -> Result<Rule, AwsError> {
        read(live).await
    }

    async fn write(live: &LiveBucket, goal: Rule) -> Result<(), AwsError> {
        let default = ServerSideEncryptionByDefault::builder()
            .sse_algorithm(to_sdk(goal.sse_algorithm))
            .set_kms_master_key_id(Some(goal.kms_key_id).filter(|id| !id.is_empty()));
        let types = goal.blocked_encryption_types.filter(|types| !types.is_empty());
        let types = types.unwrap_or(vec![EncryptionType::None]).into_iter().map(to_sdk);
        let blocked = BlockedEncryptionTypes::builder().set_encryption_type(Some(types.collect()));
        let rule = ServerSideEncryptionRule::builder()
            .apply_server_side_encryption_by_default(default.build()?)
            .bucket_key_enabled(goal.bucket_key_enabled)
            .blocked_encryption_types(blocked.build());
        let configuration = ServerSideEncryptionConfiguration::builder().rules(rule.build()).build()?;
        s3!(live, put_bucket_encryption().server_side_encryption_configuration(configuration)).map(drop)
    }
}
