//! A bucket's contents, which hold its deletion unless `forceDestroy` removes them, one bounded batch a reconcile.

use aws_sdk_s3::types::{Delete, EncodingType, ObjectIdentifier};
use percent_encoding::percent_decode_str;

use super::{Bucket, LiveBucket};
use crate::{
    api::Reason,
    aws::{Advice, AwsError, ErrorKind, Optional},
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Permissions, When},
    resource::{Resource, delete},
};

pub const PERMISSIONS: Permissions = Permissions::new(&[], ACTIONS).when(When::DeletingWith("forceDestroy"));
const ACTIONS: &[&str] = &[
    "s3:ListBucketVersions",
    "s3:ListBucketMultipartUploads",
    "s3:AbortMultipartUpload",
    "s3:DeleteObject",
    "s3:DeleteObjectVersion",
];
pub const TO_PREVIEW: Permissions =
    Permissions::new(&["s3:ListBucketVersions", "s3:GetBucketPolicy"], &[]).when(When::PlanningDeletion);
pub const ADVICE: &str = "Empty it, or set forceDestroy. A trail leaves empty marker objects even if it never logged.";
/// How many uploads, or objects that need a call each, one batch removes.
const MAX_SINGLE_CALLS: usize = 50;

struct Version {
    key: String,
    id: Option<String>,
}

struct Upload {
    key: Option<String>,
    id: Option<String>,
}

enum Batch {
    WasEmpty,
    Removed,
    /// Nothing in it could be removed, for this cause.
    Refused(AwsError),
}

/// Returns `Ok` once a reconcile finds nothing left.
pub async fn empty(live: &LiveBucket, journal: &mut Journal) -> Result<(), Halt> {
    delete::announce(journal, Bucket::NOUN).await?;
    let (uploads, versions) = list_batch(live).await.map_err(Bucket::halt)?;
    delete::check_no_new_user(live, &live.request, journal)?;
    match remove_batch(live, &uploads, &versions).await.map_err(Bucket::halt)? {
        Batch::WasEmpty => Ok(()),
        Batch::Removed => {
            let now = journal.now();
            journal.requeue_at(now);
            Err(unfinished())
        }
        Batch::Refused(error) => {
            let lock = "Settle never bypasses object lock: wait until the retention ends, or lift the hold.";
            let problem = Problem::new(Bucket::NOUN, Reason::NotEmpty, error.message);
            Err(Problem { advice: error.advice, ..problem }.advise(Advice::outside(lock)).into())
        }
    }
}

/// What deleting the bucket destroys, and whether its contents hold that.
pub async fn preview(bucket: &Bucket, outcome: &mut Outcome) -> Result<(Vec<String>, Option<Problem>), Halt> {
    let listed = s3!(bucket, list_object_versions().encoding_type(EncodingType::Url));
    let page = listed.unless(ErrorKind::Denied).map_err(Bucket::halt)?;
    let contents = page.as_ref().map(|page| {
        let count = page.versions().len() + page.delete_markers().len();
        let more = if page.is_truncated == Some(true) { "more than " } else { "" };
        (count, format!("{more}{count} object version{}", if count == 1 { "" } else { "s" }))
    });
    let mut destroys = vec![format!("the bucket {}, whose name anybody can then take", bucket.name)];
    let mut hold = None;
    match (contents, bucket.spec.force_destroy) {
        (Some((_, contents)), true) => destroys.push(format!("all its data, by forceDestroy: {contents} now")),
        (None, true) => destroys.push("all its data, by forceDestroy".into()),
        (Some((0, _)), false) => {}
        (Some((_, contents)), false) => {
            let problem = Problem::new(Bucket::NOUN, Reason::NotEmpty, format!("it holds {contents}."));
            hold = Some(problem.advise(Advice::spec(ADVICE)));
        }
        (None, false) => {
            let message = "its contents may not be listed. If it has any, they hold the deletion as NotEmpty.";
            outcome.add_warning(Bucket::NOUN, message.into());
        }
    }
    if bucket.spec.force_destroy && bucket.spec.object_lock.is_some() {
        let message = "any version that object lock still protects holds the deletion as NotEmpty. The others go.";
        outcome.add_warning(Bucket::NOUN, message.into());
    }
    Ok((destroys, hold))
}

pub fn unfinished() -> Halt {
    Problem::new(Bucket::NOUN, Reason::Deleting, "removing its objects, versions and uploads.").into()
}

/// XML cannot carry every character of a key, or not unchanged, and a URL can.
fn needs_a_url(key: &str) -> bool {
    key.contains(|character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'))
}

/// A key as a listing gives it. S3 encodes a space as `+`.
fn decode(key: Option<&str>, encoding: Option<&EncodingType>) -> Option<String> {
    key.map(|key| match encoding {
        Some(EncodingType::Url) => percent_decode_str(&key.replace('+', " ")).decode_utf8_lossy().into_owned(),
        _ => key.to_owned(),
    })
}

fn undeletable(key: &str, error: AwsError) -> AwsError {
    AwsError { message: format!("{key:?} cannot be deleted: {error}"), ..error }
}

async fn list_batch(bucket: &Bucket) -> Result<(Vec<Upload>, Vec<Version>), AwsError> {
    let listed = s3!(bucket, list_multipart_uploads().encoding_type(EncodingType::Url))?;
    let uploads = listed.uploads().iter().take(MAX_SINGLE_CALLS);
    let uploads = uploads
        .map(|upload| Upload { key: decode(upload.key(), listed.encoding_type()), id: upload.upload_id.clone() });

    // One page, of at most the 1,000 that DeleteObjects takes. What is deleted leaves the list, so no marker is needed.
    let page = s3!(bucket, list_object_versions().encoding_type(EncodingType::Url))?;
    let versions = page.versions.into_iter().flatten().map(|version| (version.key, version.version_id));
    let markers = page.delete_markers.into_iter().flatten().map(|marker| (marker.key, marker.version_id));
    let decoded = |(key, id): (Option<String>, _)| {
        Some(Version { key: decode(key.as_deref(), page.encoding_type.as_ref())?, id })
    };
    Ok((uploads.collect(), versions.chain(markers).filter_map(decoded).collect()))
}

async fn remove_batch(bucket: &Bucket, uploads: &[Upload], versions: &[Version]) -> Result<Batch, AwsError> {
    for upload in uploads {
        s3!(bucket, abort_multipart_upload().set_key(upload.key.clone()).set_upload_id(upload.id.clone()))
            .absent_on("NoSuchUpload")?;
    }
    if versions.is_empty() {
        return Ok(if uploads.is_empty() { Batch::WasEmpty } else { Batch::Removed });
    }

    let (awkward, plain): (Vec<_>, Vec<_>) = versions.iter().partition(|version| needs_a_url(&version.key));
    let (mut removed, mut refusal) = (0, None);
    for version in awkward.into_iter().take(MAX_SINGLE_CALLS) {
        match s3!(bucket, delete_object().key(&version.key).set_version_id(version.id.clone())) {
            Ok(_) => removed += 1,
            Err(error) if error.kind == ErrorKind::Denied => refusal = Some(undeletable(&version.key, error)),
            Err(error) => return Err(error),
        }
    }
    if !plain.is_empty() {
        let objects = plain
            .iter()
            .map(|version| ObjectIdentifier::builder().key(&version.key).set_version_id(version.id.clone()).build());
        let delete = Delete::builder().set_objects(Some(objects.collect::<Result<_, _>>()?)).quiet(true).build()?;
        let errors = s3!(bucket, delete_objects().delete(delete))?.errors.unwrap_or_default();
        removed += plain.len().saturating_sub(errors.len());
        if let Some(kept) = errors.first() {
            let (code, text) = (kept.code().unwrap_or_default(), kept.message().unwrap_or_default());
            let error = AwsError::answered("DeleteObjects", 200, code, text);
            if matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Throttled) {
                return Err(error);
            }
            refusal = Some(undeletable(kept.key().unwrap_or_default(), error));
        }
    }
    Ok(refusal.filter(|_| removed == 0).map_or(Batch::Removed, Batch::Refused))
}
