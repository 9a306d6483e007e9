//! Creates a bucket, with its tags in the same call wherever S3 takes them.

use aws_sdk_s3::types::{BucketNamespace, CreateBucketConfiguration};

use super::{Bucket, filter::tag_set, list};
use crate::{
    api::{Tags, ledger::Creation},
    aws::{AwsError, ErrorKind, Optional, call},
    plan::Halt,
    reconcile::{Journal, Outcome},
    resource::{Resource, create, ownership},
};

/// There, a call without tags answers 200 for a bucket that the account has already, and resets its ACL.
/// With tags it is refused, as everywhere else. That is recorded behaviour; AWS documents only the former.
const LEGACY_REGION: &str = "us-east-1";

pub async fn create(bucket: &Bucket, tags: &Tags, journal: &mut Journal) -> Result<(), Halt> {
    let mut result = create::attempt(journal, Bucket::NOUN, tags, create_bucket(bucket, tags)).await?;
    // eusc-de-east-1 has refused tags in this call. They then follow as the first of the settings.
    if result.as_ref().is_err_and(|error| error.unsupported) && bucket.session.region != LEGACY_REGION {
        let none = Tags::new();
        result = create::attempt(journal, Bucket::NOUN, &none, create_bucket(bucket, &none)).await?;
    }
    create::allow_existing(Bucket::NOUN, result)
}

async fn create_bucket(bucket: &Bucket, tags: &Tags) -> Result<(), AwsError> {
    let session = &bucket.session;
    let location = Some(session.region.as_str()).filter(|region| *region != LEGACY_REGION).map(Into::into);
    let configuration = CreateBucketConfiguration::builder()
        .set_location_constraint(location)
        .set_tags(Some(tag_set(tags)?).filter(|tags| !tags.is_empty()))
        .build();
    // A name of this form exists only in the account's own namespace.
    let is_regional = bucket.name.ends_with(&format!("-{}-{}-an", session.account, session.region));
    let namespace = is_regional.then_some(BucketNamespace::AccountRegional);
    call!(
        session,
        s3.create_bucket()
            .bucket(&bucket.name)
            .set_bucket_namespace(namespace)
            .create_bucket_configuration(configuration)
    )
    .map(drop)
}

/// Decides whether a call that carried no tags, and whose answer was lost, made this bucket. It did if
/// the bucket is bare and dates from that call. Where S3 will not say, the bucket is not claimed.
pub async fn recognise(bucket: &Bucket, outcome: &mut Outcome, tags: &Tags) -> Result<(), AwsError> {
    let creation = outcome.status.ledger.creation.clone();
    let Some((first_sent, last_sent)) = creation.untagged.zip(creation.unclear) else { return Ok(()) };
    let listed =
        list::list(&bucket.session, Some(&bucket.name), None).await.unless(ErrorKind::Denied)?.unwrap_or_default();
    let found = listed.iter().find(|found| found.name() == Some(&bucket.name));
    let Some(created) = found.and_then(|found| found.creation_date) else { return Ok(()) };

    // S3 gives whole seconds.
    let while_under_way = first_sent.as_second()..=(last_sent + outcome.window.tenth()).as_second();
    let is_ours = tags.is_empty() && while_under_way.contains(&created.secs()) && !holds_objects(bucket).await?;
    let exists = Some(outcome.now());
    outcome.status.ledger.creation = Creation::default();
    if is_ours {
        outcome.status.ledger.creation = Creation { exists, untagged: None, ..creation };
        ownership::own(&mut outcome.status);
    }
    Ok(())
}

/// The date alone is weak proof: S3's API reference says that changing a bucket can move it. A role that
/// may not list the objects cannot have `forceDestroy` remove them either.
async fn holds_objects(bucket: &Bucket) -> Result<bool, AwsError> {
    let page = s3!(bucket, list_object_versions().max_keys(1)).unless(ErrorKind::Denied)?;
    Ok(page.is_some_and(|page| !page.versions().is_empty() || !page.delete_markers().is_empty()))
}
