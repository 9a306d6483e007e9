//! What the replication role needs in order to copy an object, and who must give it that.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    api::{
        Purpose, Reason,
        bucket::{Replication, ReplicationRule, RuleStatus::Enabled},
        ledger::Limitation,
    },
    kinds::bucket::{
        LiveBucket,
        grants::{self, Need, Target},
        settings::names::REPLICATION,
    },
    policy::{
        grants::REPLICATION as SID_PREFIX,
        replication::{Role, Writes},
        roles,
    },
    setting::prelude::*,
};

/// Where one rule copies to.
pub struct Destination {
    pub bucket: Target,
    /// The key of the replicas, if the rule copies objects that are under one.
    pub key: Option<Target>,
}

/// Returns `Ok` once the grants that the spec asks for are in force. `destinations` has one for each rule.
pub fn arrange(
    live: &LiveBucket,
    replication: &Replication,
    destinations: Vec<Destination>,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let is_asked_for = replication.grant_access == Some(true);
    let role = replication.role_arn.as_deref().and_then(|arn| Role::parse(arn, &live.arn));
    let Some(role) =
        role.filter(|role| !is_asked_for || role.account == live.session.account).filter(|_| !destinations.is_empty())
    else {
        outcome.status.required_role_policy = None;
        if is_asked_for && !destinations.is_empty() {
            let message =
                format!("grantAccess needs the roleArn of a role in this bucket's account, {}.", live.session.account);
            return Err(Problem::new(REPLICATION, Reason::InvalidSpec, message));
        }
        return grants::arrange(live, (REPLICATION, SID_PREFIX), &[], outcome);
    };

    let mut needs = on_destinations(live, role, replication.rules.iter().zip(destinations), is_asked_for, outcome);
    let mut for_role = Vec::new();
    if live.replicates_kms_objects() {
        let (keys, statements) = (source_keys(live, is_asked_for, outcome)?, role.on_source_key(&live.session.region));
        // With no key to name, the conditions still limit the role to this bucket's objects.
        for_role.extend(statements.values().filter(|_| keys.is_empty()).map(|grant| ("*".to_owned(), grant.clone())));
        needs.extend(keys.into_iter().map(|target| Need { target, statements: statements.clone(), is_asked_for }));
    }

    let granted = needs.iter().flat_map(|need| need.statements.values().map(|grant| (need.target.arn.as_str(), grant)));
    let statements = role.own_statements(granted.chain(for_role.iter().map(|(arn, grant)| (arn.as_str(), grant))));
    outcome.status.required_role_policy = Some(roles::required(role.arn, "s3.amazonaws.com", statements));
    grants::arrange(live, (REPLICATION, SID_PREFIX), &needs, outcome)
}

fn on_destinations<'a>(
    live: &LiveBucket,
    role: Role,
    rules: impl Iterator<Item = (&'a ReplicationRule, Destination)>,
    is_asked_for: bool,
    outcome: &mut Outcome,
) -> Vec<Need> {
    let (mut buckets, mut keys) = (BTreeMap::<String, (Target, Writes)>::new(), BTreeMap::new());
    for (rule, Destination { mut bucket, key }) in rules {
        bucket.account = bucket.account.or(rule.destination.account.clone());
        warn_of_versioning(&bucket, outcome);
        if let Some(key) = key {
            // The grant lets the role decrypt what is in that bucket. Another namespace's key gives it only where the
            // bucket's owner has agreed too.
            let is_own =
                key.object.as_ref().is_some_and(|key| key.object.key.namespace == live.request.object.key.namespace);
            let may_ask = is_own || bucket.takes_grants || !key.takes_grants;
            warn_of_region(&bucket, &key, outcome);
            keys.insert((key.arn.clone(), bucket.arn.clone(), key.takes_grants, is_asked_for && may_ask), key);
        }
        // Where one rule has a reference to the bucket and another a literal, the reference counts.
        let (known, writes) = buckets.entry(bucket.arn.clone()).or_insert((bucket.clone(), Writes::default()));
        known.takes_grants |= bucket.takes_grants;
        known.object = known.object.take().filter(|_| !bucket.takes_grants).or(bucket.object);
        writes.delete_markers |=
            rule.delete_marker_replication.as_ref().is_some_and(|markers| markers.status == Enabled);
        writes.changes_owner |= rule.destination.access_control_translation.is_some();
    }
    let on_buckets = buckets.into_iter().map(|(arn, (target, writes))| Need {
        statements: role.on_destination(&arn, writes),
        target,
        is_asked_for,
    });
    let on_keys = keys.into_iter().map(|((_, bucket, _, is_asked_for), target)| Need {
        statements: role.on_replica_key(target.region().unwrap_or_default(), &bucket),
        target,
        is_asked_for,
    });
    on_buckets.chain(on_keys).collect()
}

/// S3 checks the destination's versioning only when it takes a rule. Its guide says that replication fails without it.
fn warn_of_versioning(bucket: &Target, outcome: &mut Outcome) {
    if let Some(bucket) = bucket.object.as_ref().filter(|bucket| bucket.has(Limitation::VersioningSuspended)) {
        let message =
            format!("{} has its versioning suspended, so it takes no replicas. Enable that again.", bucket.title);
        outcome.add_warning(REPLICATION, message);
    }
}

/// S3's guide says that it accepts any key here, and that replication then fails.
fn warn_of_region(bucket: &Target, key: &Target, outcome: &mut Outcome) {
    if let Some((of_bucket, of_key)) = bucket.region().zip(key.region()).filter(|(one, other)| one != other) {
        let message =
            format!("{} is in {of_key}, and the destination in {of_bucket}, so no replica can be encrypted.", key.arn);
        outcome.add_warning(REPLICATION, message + " Use a key in the destination's region.");
    }
}

/// Every key that the bucket's objects are known to be under. One that the spec refers to is waited for.
fn source_keys(live: &LiveBucket, is_asked_for: bool, outcome: &Outcome) -> Result<Vec<Target>, Problem> {
    let reference = live.spec.encryption.as_ref().and_then(|encryption| encryption.kms_key_ref.as_ref());
    let declared = match reference.map(|key| live.request.resolve(key)).transpose() {
        Err(problem) if is_asked_for => return Err(problem),
        declared => declared.ok().flatten(),
    };
    let gathered = outcome.status.ledger.keys.iter().map(|key| live.session.place().of_key(key));
    let arns: BTreeSet<_> = gathered.chain(declared.iter().map(|key| key.arn.clone())).collect();
    let target = |arn: String| {
        let object =
            declared.clone().filter(|key| key.arn == arn).or_else(|| live.request.named(Purpose::Encryption, &arn));
        Target::new(arn, object)
    };
    Ok(arns.into_iter().map(target).collect())
}
