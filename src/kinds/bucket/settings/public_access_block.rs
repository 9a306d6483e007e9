use aws_sdk_s3::types::PublicAccessBlockConfiguration;

use super::{acl, names};
use crate::{api::bucket::PublicAccessBlock, kinds::bucket::LiveBucket, setting::prelude::*};

pub struct Block;

impl Setting for Block {
    type Live = LiveBucket;
    type Value = PublicAccessBlock;

    const NAME: &str = names::PUBLIC_ACCESS_BLOCK;
    const READS: &[&str] = &["s3:GetBucketPublicAccessBlock"];
    const WRITES: &[&str] = &["s3:PutBucketPublicAccessBlock"];
    const HAS_DEFAULT: bool = true;
    const DEFAULTS: Defaults = &[
        ("blockPublicAcls", ALWAYS_WRITTEN),
        ("blockPublicPolicy", ALWAYS_WRITTEN),
        ("ignorePublicAcls", ALWAYS_WRITTEN),
        ("restrictPublicBuckets", ALWAYS_WRITTEN),
    ];

    fn declared(live: &LiveBucket) -> Option<PublicAccessBlock> {
        live.spec.common.or_default(live.spec.public_access_block.clone(), PublicAccessBlock::default())
    }

    fn reset() -> Option<PublicAccessBlock> {
        Some(PublicAccessBlock::default())
    }

    fn warning(before: Option<PublicAccessBlock>, after: PublicAccessBlock) -> Option<&'static str> {
        let switches = |block: PublicAccessBlock| {
            [
                block.block_public_acls,
                block.block_public_policy,
                block.ignore_public_acls,
                block.restrict_public_buckets,
            ]
        };
        let mut changes = switches(before.unwrap_or_default()).into_iter().zip(switches(after));
        changes.any(|(was_on, is_on)| was_on && !is_on).then_some("opens access: the bucket can be made public")
    }

    async fn read(live: &LiveBucket) -> Result<PublicAccessBlock, AwsError> {
        let output = s3!(live, get_public_access_block()).absent_on("NoSuchPublicAccessBlockConfiguration")?;
        let block = output
            .and_then(|output| output.public_access_block_configuration)
            .unwrap_or_else(|| PublicAccessBlockConfiguration::builder().build());
        Ok(PublicAccessBlock {
            block_public_acls: block.block_public_acls == Some(true),
            block_public_policy: block.block_public_policy == Some(true),
            ignore_public_acls: block.ignore_public_acls == Some(true),
            restrict_public_buckets: block.restrict_public_buckets == Some(true),
        })
    }

    async fn write(live: &LiveBucket, goal: PublicAccessBlock) -> Result<(), AwsError> {
        if !goal.ignore_public_acls && live.spec.acl.is_some() && Self::read(live).await?.ignore_public_acls {
            // Whatever became of that write, the block has not changed.
            acl::remove_hidden_grants(live).await.map_err(|error| AwsError { unclear: false, ..error })?;
        }
        let block = PublicAccessBlockConfiguration::builder()
            .block_public_acls(goal.block_public_acls)
            .block_public_policy(goal.block_public_policy)
            .ignore_public_acls(goal.ignore_public_acls)
            .restrict_public_buckets(goal.restrict_public_buckets);
        s3!(live, put_public_access_block().public_access_block_configuration(block.build())).map(drop)
    }
}
