//! What inventory and analytics have in common: S3 writes their reports to another bucket.

use std::collections::BTreeMap;

use crate::{
    api::{Reason, ledger::Limitation},
    kinds::bucket::{
        LiveBucket,
        grants::{self, Need, Target},
    },
    policy::grants::{reports_on_bucket, reports_on_key},
    setting::prelude::*,
};

/// Where one entry's reports go.
pub struct Report {
    pub bucket: Target,
    pub prefix: String,
    /// Whether the entry leaves their encryption to that bucket.
    pub uses_default_encryption: bool,
    /// The KMS key that the entry names.
    pub key: Option<Target>,
    pub grants_access: bool,
}

/// The KMS key, if any, under which the bucket puts an object that asks for no encryption.
fn default_key(live: &LiveBucket, report: &Report) -> Result<Option<Target>, Problem> {
    let Some(bucket) = report.bucket.object.as_ref().filter(|bucket| bucket.has(Limitation::KmsEncryption)) else {
        return Ok(None);
    };
    let is_granted = report.grants_access && report.bucket.takes_grants;
    let Some(encryption) = &bucket.status.ledger.default_encryption else {
        let message = format!("waiting for {} to say which key it has.", bucket.title);
        return if is_granted { Err(Problem::new("", Reason::WaitingForReference, message)) } else { Ok(None) };
    };
    Ok(Some(&encryption.key).filter(|key| !key.is_empty()).map(|key| {
        let arn = report.bucket.arn_of_key(live, key);
        let object = live.request.key_of(bucket, &arn);
        if is_granted { Target::new(arn, object) } else { Target::literal(arn, object) }
    }))
}

/// A bucket or key gets one statement however many entries there are, so that a thousand cannot fill its policy.
pub fn arrange(
    live: &LiveBucket,
    (setting, sid_prefix): (&str, &str),
    reports: Vec<Report>,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let mut prefixes = BTreeMap::<_, (Target, String)>::new();
    let mut keys = BTreeMap::new();
    for mut report in reports {
        let key = if report.uses_default_encryption { default_key(live, &report)? } else { report.key.take() };
        let id = |target: &Target| (target.arn.clone(), report.grants_access, target.takes_grants);
        keys.extend(key.map(|key| (id(&key), key)));
        let (_, common) = prefixes.entry(id(&report.bucket)).or_insert((report.bucket.clone(), report.prefix.clone()));
        *common = common
            .chars()
            .zip(report.prefix.chars())
            .take_while(|(one, other)| one == other)
            .map(|(one, _)| one)
            .collect();
    }

    let (source, account) = (&live.arn, &live.session.account);
    let on_buckets = prefixes.into_iter().map(|((arn, is_asked_for, _), (target, prefix))| Need {
        target,
        statements: reports_on_bucket(sid_prefix, source, account, &arn, &prefix),
        is_asked_for,
    });
    let on_keys = keys.into_iter().map(|((_, is_asked_for, _), target)| Need {
        target,
        statements: reports_on_key(sid_prefix, source, account),
        is_asked_for,
    });
    grants::arrange(live, (setting, sid_prefix), &Vec::from_iter(on_buckets.chain(on_keys)), outcome)
}
