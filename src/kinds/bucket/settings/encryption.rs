use aws_sdk_s3::types::{
    BlockedEncryptionTypes, ServerSideEncryptionByDefault, ServerSideEncryptionConfiguration, ServerSideEncryptionRule,
};
use serde::{Deserialize, Serialize};

use crate::{
    api::{
        Purpose,
        bucket::{EncryptionType, SseAlgorithm},
    },
    aws::Arn,
    kinds::bucket::LiveBucket,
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

impl Setting for DefaultEncryption {
    type Live = LiveBucket;
    type Value = Rule;

    const NAME: &str = "encryption";
    const READS: &[&str] = &["s3:GetEncryptionConfiguration"];
    const WRITES: &[&str] = &["s3:PutEncryptionConfiguration"];
    const DEFAULTS: Defaults = &[("kmsKeyId", r#""""#), ("blockedEncryptionTypes", ALWAYS_WRITTEN)];
    const SHAPE: Shape = Shape::Members;

    fn declared(live: &LiveBucket) -> Option<Rule> {
        let encryption = live.spec.encryption.clone()?;
        let kms_key_id = encryption.kms_key_id.unwrap_or_default();
        let algorithm = if live.uses_kms() { SseAlgorithm::Kms } else { SseAlgorithm::Aes256 };
        Some(Rule {
            sse_algorithm: encryption.sse_algorithm.unwrap_or(algorithm),
            kms_key_id,
            bucket_key_enabled: encryption.bucket_key_enabled,
            blocked_encryption_types: encryption.blocked_encryption_types,
        })
    }

    async fn resolve(live: &LiveBucket, declared: &mut Option<Rule>, outcome: &mut Outcome) -> Result<(), Problem> {
        let Some((rule, encryption)) = declared.as_mut().zip(live.spec.encryption.as_ref()) else { return Ok(()) };
        if let Some(key) = &encryption.kms_key_ref {
            rule.kms_key_id = live.request.key_for_bucket(key, &live.name, Self::NAME, outcome)?;
        } else if let Some(key) = live.request.named(Purpose::Encryption, &rule.kms_key_id) {
            key.check_key(Self::NAME, outcome)?;
        }
        // S3 accepts a key of another region, and then fails every upload.
        let region = &live.session.region;
        if let Some(key) = Arn::parse(&rule.kms_key_id).filter(|key| key.region != region) {
            let cause = format!("the key is in {}, and the bucket in {region}; they must share a region", key.region);
            return Err(Problem::invalid(Self::NAME, cause));
        }
        Ok(())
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
        let output = s3!(live, get_bucket_encryption()).absent_on("ServerSideEncryptionConfigurationNotFoundError")?;
        let rule = output.and_then(|output| output.server_side_encryption_configuration?.rules.into_iter().next());
        let rule = rule.unwrap_or_else(|| ServerSideEncryptionRule::builder().build());
        let default = rule.apply_server_side_encryption_by_default;
        let blocked = rule.blocked_encryption_types.and_then(|types| types.encryption_type).unwrap_or_default();
        Ok(Rule {
            sse_algorithm: default.as_ref().map_or(SseAlgorithm::Aes256, |default| from_sdk(&default.sse_algorithm)),
            kms_key_id: default.and_then(|default| default.kms_master_key_id).unwrap_or_default(),
            bucket_key_enabled: rule.bucket_key_enabled == Some(true),
            blocked_encryption_types: Some(blocked.into_iter().map(from_sdk).collect()),
        })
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
