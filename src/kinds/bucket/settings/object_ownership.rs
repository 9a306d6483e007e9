use aws_sdk_s3::types::{OwnershipControls, OwnershipControlsRule};

use super::{acl, names};
use crate::{api::bucket::ObjectOwnership, kinds::bucket::LiveBucket, setting::prelude::*};

pub struct Ownership;

const HAS_ACL: &str = "InvalidBucketAclWithObjectOwnership";

impl Setting for Ownership {
    type Live = LiveBucket;
    type Value = ObjectOwnership;

    const NAME: &str = names::OBJECT_OWNERSHIP;
    const READS: &[&str] = &["s3:GetBucketOwnershipControls"];
    const WRITES: &[&str] = &["s3:PutBucketOwnershipControls"];

    fn declared(live: &LiveBucket) -> Option<ObjectOwnership> {
        live.spec.object_ownership.clone()
    }

    fn reset() -> Option<ObjectOwnership> {
        Some(ObjectOwnership::BucketOwnerEnforced)
    }

    /// S3 turns ACLs off only once the bucket's own is private.
    fn needs(live: &LiveBucket) -> &'static [&'static str] {
        let turns_acls_off = Self::declared(live).or(Self::reset()) == Some(ObjectOwnership::BucketOwnerEnforced);
        if turns_acls_off && acl::allowed_grants(live).is_empty() { &[names::ACL] } else { &[] }
    }

    /// AWS's default is what keeps ACLs from granting access, so it is worth watching.
    fn imports(_: ObjectOwnership, _: &mut Imported) -> bool {
        true
    }

    fn warning(before: Option<ObjectOwnership>, after: ObjectOwnership) -> Option<&'static str> {
        match after {
            ObjectOwnership::BucketOwnerEnforced => {
                before.map(|_| "ends all access through ACLs, the objects' included")
            }
            _ => Some("opens access through ACLs"),
        }
    }

    /// An old bucket has no such setting, and behaves as ObjectWriter.
    async fn read(live: &LiveBucket) -> Result<ObjectOwnership, AwsError> {
        let output = s3!(live, get_bucket_ownership_controls()).absent_on("OwnershipControlsNotFoundError")?;
        let rule = output.and_then(|output| output.ownership_controls?.rules.into_iter().next());
        Ok(rule.map_or(ObjectOwnership::ObjectWriter, |rule| from_sdk(rule.object_ownership)))
    }

    async fn write(live: &LiveBucket, goal: ObjectOwnership) -> Result<(), AwsError> {
        let rule = OwnershipControlsRule::builder().object_ownership(to_sdk(goal)).build()?;
        let controls = OwnershipControls::builder().rules(rule).build()?;
        let advice = Advice::spec(
            "The bucket's ACL grants access to others. Move those grants into a BucketPolicy, then set acl: {canned: private}.",
        );
        let mut result = s3!(live, put_bucket_ownership_controls().ownership_controls(controls.clone()));
        let has_other_acl =
            result.as_ref().is_err_and(|error| error.code == HAS_ACL) && acl::allowed_grants(live).is_empty();
        if has_other_acl && acl::remove_hidden_grants(live).await? {
            result = s3!(live, put_bucket_ownership_controls().ownership_controls(controls));
        }
        result.map(drop).map_err(|error| error.advise_on(HAS_ACL, advice))
    }
}
