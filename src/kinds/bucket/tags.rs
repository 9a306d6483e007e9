//! A bucket's tags. They are written through S3, or through S3 Control once the bucket has ABAC.

use aws_sdk_s3::types::{BucketAbacStatus, Tagging};
use aws_sdk_s3control::types::Tag;

use super::{
    Bucket,
    filter::{tag_map, tag_set},
};
use crate::{
    api::Tags,
    aws::{AwsError, ErrorKind, Optional, Session, call},
    plan::Refusals,
    reconcile::{Outcome, Permissions},
    resource::TagChange,
};

pub const ABAC: &str = "abac";

/// Anybody may have enabled ABAC, so these do not depend on the spec.
pub const PERMISSIONS: Permissions = Permissions::new(
    &["s3:GetBucketTagging"],
    &["s3:PutBucketTagging", "s3:GetBucketAbac", "s3:TagResource", "s3:UntagResource"],
);

pub async fn read(session: &Session, name: &str) -> Result<Tags, AwsError> {
    let output = call!(session, s3.get_bucket_tagging().bucket(name).expected_bucket_owner(&session.account));
    Ok(tag_map(output.absent_on("NoSuchTagSet")?.into_iter().flat_map(|output| output.tag_set)))
}

/// In a region without the feature, it is off.
pub async fn has_abac(bucket: &Bucket) -> Result<bool, AwsError> {
    match s3!(bucket, get_bucket_abac()) {
        Err(error) if error.unsupported => Ok(false),
        output => Ok(output?.abac_status.and_then(|abac| abac.status) == Some(BucketAbacStatus::Enabled)),
    }
}

/// S3's own call comes first, since some regions lack S3 Control's, and a role from before ABAC may too.
pub async fn write(bucket: &Bucket, change: &TagChange, outcome: &Outcome) -> Result<Refusals, AwsError> {
    let tagging = Tagging::builder().set_tag_set(Some(tag_set(&change.all)?)).build()?;
    let Err(error) = s3!(bucket, put_bucket_tagging().tagging(tagging)) else { return Ok(Refusals::new()) };
    // AWS does not document how it refuses that call under ABAC. A read may not show our own change yet.
    let is_refused = matches!(error.kind, ErrorKind::Invalid | ErrorKind::Rejected | ErrorKind::Denied);
    if !is_refused || !outcome.is_in_doubt(ABAC) && has_abac(bucket).await != Ok(true) {
        return Err(error);
    }

    let session = &bucket.session;
    let (account, arn) = (&session.account, &session.bucket_arn(&bucket.name));
    let remove = async {
        let keys = Some(change.remove.clone());
        call!(session, s3_control.untag_resource().account_id(account).resource_arn(arn).set_tag_keys(keys)).map(drop)
    };
    let set = async {
        let tags = change.set.iter().map(|(key, value)| Tag::builder().key(key).value(value).build());
        let tags = Some(tags.collect::<Result<_, _>>()?);
        call!(session, s3_control.tag_resource().account_id(account).resource_arn(arn).set_tags(tags)).map(drop)
    };
    Ok(change.apply(remove, set).await)
}
