//! Where a trail logs to, and the grants that let it.

use super::{
    Trail,
    configuration::{self, Configuration},
};
use crate::{
    api::{Purpose, Reason, bucket::BucketSpec, org_trail::OrgTrailSpec},
    aws::{Arn, AwsError, ErrorKind, call},
    plan::Problem,
    policy::grants,
    reconcile::{Outcome, Referent, Request},
    statements::grants::{LogNeed, LogSource, SETTING as GRANTS, keep_grants},
};

/// The setting under which a trail reports that its logs do not arrive.
pub const DELIVERY: &str = "delivery";

/// Whether the trail needs statements in a policy that Settle does not write. `key` is the one that it has in AWS.
pub fn are_lacking(spec: &OrgTrailSpec, request: &Request, key: Option<&str>) -> bool {
    let is_observed =
        |target: Result<Referent, Problem>| target.is_ok_and(|target| target.object.common().observe_only);
    let has_other_key = spec.kms_key_id.as_deref().or(key).is_some_and(|key| !key.is_empty());
    !grants_access(spec)
        || spec.s3_bucket_ref.as_ref().is_none_or(|bucket| is_observed(request.resolve(bucket)))
        || spec.kms_key_ref.as_ref().map_or(has_other_key, |key| is_observed(request.resolve(key)))
}

fn grants_access(spec: &OrgTrailSpec) -> bool {
    spec.grant_access != Some(false) && !spec.common.observe_only
}

/// Puts the bucket's name and the key's ARN in the configuration, and returns `Ok` once their policies let the trail in.
pub async fn arrange(
    trail: &Trail,
    declared: &mut Configuration,
    actual: &Configuration,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let spec = &trail.spec;
    let bucket = spec.s3_bucket_ref.as_ref().map(|bucket| trail.request.resolve(bucket)).transpose();
    let bucket = bucket.map_err(|problem| problem.about("s3BucketRef"))?;
    let key = spec.kms_key_ref.as_ref().map(|key| trail.request.resolve(key)).transpose();
    let (own, store) = (&trail.request.object.key, &trail.request.context.store);
    let has_key_object = spec.kms_key_ref.as_ref().is_some_and(|key| store.get(&own.referent(key)).is_some());
    let is_early = has_key_object && actual.s3_bucket_name.is_none();
    let (key, resolved) = match key.map_err(|problem| problem.about("kmsKeyRef")) {
        // A trail that does not exist yet has nothing to lose, so its bucket's grant need not wait for the key's ARN.
        Err(problem) if problem.reason == Reason::WaitingForReference && is_early => (None, Err(problem)),
        key => (key?, Ok(())),
    };
    trail.request.untrusted_destinations(outcome).into_iter().next().map_or(Ok(()), Err)?;
    if let Some(bucket) = &bucket {
        declared.s3_bucket_name = bucket.status.bucket_name.clone();
    }
    if let Some(key) = &key {
        declared.kms_key_id = Some(key.arn.clone());
    } else if let Some(id) = &mut declared.kms_key_id {
        let unread = |error| Problem::from_error("kmsKeyId", &error).on_recheck(outcome.was_ready());
        *id = key_arn(trail, id).await.map_err(unread)?;
        if let Some(key) = trail.request.named(Purpose::Encryption, id) {
            key.check_key("kmsKeyId", outcome).map_err(|problem| problem.about("kmsKeyId"))?;
        }
    }

    // Where the trail will log once the configuration is written.
    let is_prefix_ours = outcome.ledger_of(configuration::SETTING).contains_key("s3KeyPrefix");
    let kept_prefix = actual.s3_key_prefix.as_deref().filter(|_| !is_prefix_ours);
    let prefix = declared.s3_key_prefix.as_deref().or(kept_prefix).unwrap_or_default();
    let bucket_name = declared.s3_bucket_name.as_deref().or(actual.s3_bucket_name.as_deref()).unwrap_or_default();
    let key_arn = declared.kms_key_id.as_deref().or(actual.kms_key_id.as_deref()).unwrap_or_default();

    let on_bucket = |name: &str, prefix: &str| {
        let arn = trail.session.bucket_arn(name);
        (arn.clone(), grants::trail_on_bucket(&trail.arn, &arn, prefix, trail.organization.as_deref()))
    };
    let on_key = grants::trail_on_key(&trail.arn, may_use_bucket_key(trail, bucket.as_ref(), outcome));
    let (arn, statements) = on_bucket(bucket_name, prefix);
    let mut needs = vec![LogNeed { arn, statements, target: bucket }];
    needs.extend((!key_arn.is_empty()).then(|| LogNeed { arn: key_arn.to_owned(), statements: on_key, target: key }));

    // Where it logs until then.
    let old_bucket = actual.s3_bucket_name.as_deref().unwrap_or_default();
    let mut in_use = vec![on_bucket(old_bucket, actual.s3_key_prefix.as_deref().unwrap_or_default())];
    // The old bucket may need more of the same key than the new one does.
    let is_moving = |key: &String| key != key_arn || old_bucket != bucket_name;
    in_use.extend(actual.kms_key_id.clone().filter(is_moving).map(|arn| (arn, grants::trail_on_key(&trail.arn, true))));

    let noted = spec
        .kms_key_ref
        .as_ref()
        .map(|key| trail.request.key_for_bucket(key, bucket_name, "kmsKeyRef", outcome))
        .transpose();
    let user =
        LogSource { arn: &trail.arn, setting: DELIVERY, sid_prefix: grants::TRAIL, grants_access: grants_access(spec) };
    let granted = keep_grants(outcome, &trail.request, needs, &in_use, user);
    resolved?;
    granted.map_err(|problem| problem.about(GRANTS))?;
    noted.map(drop).map_err(|problem| problem.about("kmsKeyRef"))
}

/// Whether CloudTrail may need to decrypt. Where the bucket's encryption is not declared, it may,
/// unless Settle made the bucket and has never had reason to think so.
fn may_use_bucket_key(trail: &Trail, bucket: Option<&Referent>, outcome: &Outcome) -> bool {
    let Some(bucket) = bucket else { return true };
    // A Baseline may have given the bucket an encryption that its spec does not show.
    let ledger = &bucket.status.ledger;
    if let Some(encryption) = ledger.default_encryption.as_ref().filter(|_| ledger.inherited.contains_key("encryption"))
    {
        return encryption.has_bucket_key;
    }
    let spec: BucketSpec = bucket.object.readable_spec();
    spec.encryption.map(|encryption| encryption.bucket_key_enabled).unwrap_or_else(|| {
        let all = grants::trail_on_key(&trail.arn, true);
        !spec.common.creates() || outcome.status.ledger.offers.iter().any(|offer| offer.statements == all)
    })
}

/// A key reads back as its ARN, in whatever form it was given.
async fn key_arn(trail: &Trail, id: &str) -> Result<String, AwsError> {
    if id.is_empty() || Arn::parse(id).is_some_and(|arn| arn.resource.starts_with("key/")) {
        return Ok(id.to_owned());
    }
    // The key is in the bucket's region, which need not be the trail's, and KMS answers only for its own.
    let is_region = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let region = Arn::parse(id).map(|arn| arn.region).filter(is_region).unwrap_or(&trail.session.region);
    let there = trail.request.context.sessions.in_region(&trail.session, region);
    let described = call!(there, kms.describe_key().key_id(id));
    let described = described.map_err(|error| match error.kind {
        ErrorKind::NotFound => AwsError { kind: ErrorKind::Rejected, ..error },
        _ => error,
    })?;
    described.key_metadata.and_then(|key| key.arn).ok_or_else(|| AwsError::incomplete("key ARN"))
}
