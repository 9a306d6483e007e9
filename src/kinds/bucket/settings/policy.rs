use serde_json::json;

use super::public_access_block::Block;
use crate::{
    aws::{Advice, Arn, AwsError, Optional, Session},
    kinds::bucket::{LiveBucket, lockout},
    policy::{SizeLimit, presets},
    reconcile::{Outcome, Permissions, Request, When},
    setting::Setting,
    statements::{
        PLACEHOLDER_SID, PolicyStore, baselines,
        expand::Target,
        offers::{self, Contributions},
    },
};

pub struct BucketPolicyStore;

impl PolicyStore for BucketPolicyStore {
    type Live = LiveBucket;

    /// Each kind lists what its own statements need. A Bucket has some only for the target of its access logs.
    const PERMISSIONS: Permissions = Permissions::BUCKET_POLICY.when(When::Declared(&["logging"]));
    const LIMIT: SizeLimit = SizeLimit { bytes: 20_480, expands_accounts: true };
    const REPORTS_UNDECLARED: bool = true;

    fn arn(live: &LiveBucket) -> &str {
        &live.arn
    }

    fn request(live: &LiveBucket) -> &Request {
        &live.request
    }

    async fn contributions(live: &LiveBucket, outcome: &mut Outcome) -> Contributions {
        let Session { partition, region, account, .. } = live.session.as_ref();
        let target = Target { owner: &live.request, place: Arn { partition, region, account, resource: &live.name } };
        let of_baselines = baselines::gather(target, outcome).await;
        let mut contributions = offers::gather(&live.request, &live.arn);
        contributions.list.splice(..0, of_baselines);
        Contributions { stand_in: Some(presets::accept_access_logs(&live.arn, account)), ..contributions }
    }

    /// A public policy must wait until the block is relaxed. No other policy has a reason to.
    fn needs_to_go_public(live: &LiveBucket) -> &'static [&'static str] {
        let is_relaxed = live.spec.public_access_block.as_ref().is_some_and(|block| !block.block_public_policy);
        if is_relaxed { &[Block::NAME] } else { &[] }
    }

    fn is_blocked_as_declared(live: &LiveBucket, error: &AwsError) -> bool {
        // Without restrictPublicBuckets a public statement still works, and its readers would lose their access.
        is_by_the_block(error)
            && Block::declared(live).is_some_and(|block| block.block_public_policy && block.restrict_public_buckets)
    }

    async fn get(live: &LiveBucket) -> Result<Option<String>, AwsError> {
        let output = s3!(live, get_bucket_policy()).absent_on("NoSuchBucketPolicy");
        Ok(output.map_err(|error| lockout::explain(live, error))?.and_then(|output| output.policy))
    }

    async fn put(live: &LiveBucket, policy: Option<String>) -> Result<(), AwsError> {
        let Some(policy) = policy else { return remove(live).await };
        s3!(live, put_bucket_policy().policy(policy)).map(drop).map_err(|error| {
            if !is_by_the_block(&error) {
                return lockout::explain(live, error);
            }
            error.advise(Advice::spec(
                "The policy is public, and a public access block forbids that. Settle never lifts one by itself: \
                 set publicAccessBlock.blockPublicPolicy to false on the Bucket, and check the account's own block.",
            ))
        })
    }
}

fn is_by_the_block(error: &AwsError) -> bool {
    error.message.contains("BlockPublicPolicy")
}

/// A common guard rail denies DeleteBucketPolicy, and S3 takes no empty policy. So the last statements are first
/// replaced by one that changes nobody's access.
async fn remove(live: &LiveBucket) -> Result<(), AwsError> {
    match s3!(live, delete_bucket_policy()) {
        Err(error) if lockout::is_by_the_policy(&error) => {}
        result => return result.map(drop),
    }
    let resource = format!("{}/{PLACEHOLDER_SID}", live.arn);
    let placeholder = json!({"Sid": PLACEHOLDER_SID, "Effect": "Deny", "Principal": "*", "Action": "s3:GetObject", "Resource": resource});
    let policy = json!({"Version": "2012-10-17", "Statement": [placeholder]}).to_string();
    s3!(live, put_bucket_policy().policy(policy)).map_err(|error| lockout::explain(live, error))?;
    // While S3 still enforces the old policy, this fails, and a later reconcile evicts the placeholder.
    drop(s3!(live, delete_bucket_policy()));
    Ok(())
}
