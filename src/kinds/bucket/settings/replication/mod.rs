mod access;
mod convert;

use std::collections::BTreeSet;

use aws_sdk_s3::types as s3;

use self::{
    access::Destination,
    convert::{not_filter, read_rule, source_key_use, write_rule},
};
use super::versioning::Versioning;
use crate::{
    api::{
        Reason,
        bucket::{
            Minutes, Replication, ReplicationMetrics, ReplicationRule,
            RuleStatus::{Disabled, Enabled},
            Toggle,
        },
    },
    aws::Arn,
    kinds::bucket::{
        LiveBucket,
        grants::{self, Target},
    },
    policy,
    setting::prelude::*,
};

/// The only time that Replication Time Control offers.
const FIFTEEN: Minutes = Minutes { minutes: 15 };

pub struct Replicas;

/// Gives each rule a priority and an id that no other rule has.
fn number(rules: &mut [ReplicationRule]) {
    let mut priorities: BTreeSet<_> = rules.iter().filter_map(|rule| rule.priority).collect();
    // Positions go first, so that a rule which must give way takes none from a later one.
    for (position, rule) in (0..).zip(rules.iter_mut()) {
        rule.priority = rule.priority.or_else(|| priorities.insert(position).then_some(position));
    }
    let mut ids: BTreeSet<_> = rules.iter().filter_map(|rule| rule.id.clone()).collect();
    for (position, rule) in (0..).zip(rules) {
        rule.priority = rule.priority.or_else(|| (position..).find(|priority| priorities.insert(*priority)));
        let plain = format!("rule-{}", rule.priority.unwrap_or(position));
        let mut names = [plain.clone()].into_iter().chain((2..).map(|suffix| format!("{plain}-{suffix}")));
        rule.id = rule.id.take().or_else(|| names.find(|id| ids.insert(id.clone())));
    }
}

/// The schema compares only the first rules, and none of an object that is older than that check.
fn check_distinct(rules: &[ReplicationRule]) -> Result<(), Problem> {
    let (mut ids, mut priorities) = (BTreeSet::new(), BTreeSet::new());
    for rule in rules {
        let repeated = match (&rule.id, rule.priority) {
            (Some(id), _) if !ids.insert(id) => format!("id {id:?}"),
            (_, Some(priority)) if !priorities.insert(priority) => format!("priority {priority}"),
            _ => continue,
        };
        return Err(Problem::invalid(Replicas::NAME, format!("two rules have the {repeated}; change or remove one")));
    }
    Ok(())
}

/// Another namespace consents to this one's replicas, and so to a role of this account, not to any role that is named.
fn check_role(live: &LiveBucket, rules: &[ReplicationRule], role: Option<&str>) -> Result<(), Problem> {
    let (own, account) = (&live.request.object.key, &live.session.account);
    let mut destinations =
        rules.iter().filter_map(|rule| rule.destination.bucket_ref.as_ref()).map(|to| own.referent(to));
    match destinations.find(|to| to.namespace != own.namespace) {
        Some(to) if role.and_then(Arn::parse).is_none_or(|role| role.account != account) => {
            let message =
                format!("replication to {} needs a roleArn in this bucket's account, {account}.", own.title_of(&to));
            Err(Problem::new(Replicas::NAME, Reason::NotAllowed, message))
        }
        _ => Ok(()),
    }
}

fn resolve_destination(
    live: &LiveBucket,
    rule: &mut ReplicationRule,
    outcome: &mut Outcome,
) -> Result<Destination, Problem> {
    let (copies_kms_objects, to) = (rule.copies_kms_objects(), &mut rule.destination);
    let is_reference = to.bucket_ref.is_some();
    let bucket = Target::bucket(live, to.bucket_ref.take(), to.bucket.as_deref())?;
    if is_reference && to.access_control_translation.is_some() {
        to.account = to.account.take().or(bucket.account.clone());
    }
    let key = bucket.key(live, (to.kms_key_ref.take(), to.kms_key_id.as_deref()), Replicas::NAME, outcome)?;
    to.kms_key_id = to.kms_key_id.take().or(key.as_ref().map(|key| key.arn.clone()));
    to.bucket = Some(bucket.arn.clone());
    Ok(Destination { bucket, key: key.filter(|_| copies_kms_objects) })
}

/// S3 leaves out objects under a KMS key unless a rule asks for them, and reports no failure.
fn warn_of_skipped_objects(live: &LiveBucket, rules: &[ReplicationRule], outcome: &mut Outcome) {
    let mut rules = rules.to_vec();
    number(&mut rules);
    for rule in rules.iter().filter(|rule| live.uses_kms() && rule.status != Some(Disabled)) {
        if !rule.copies_kms_objects() {
            let message = format!(
                "the rule {:?} skips objects under a KMS key, and the bucket puts every new object under one. Give the \
                 rule's destination a kmsKeyRef, and do not disable sourceSelectionCriteria.sseKmsEncryptedObjects.",
                rule.id.as_deref().unwrap_or_default()
            );
            outcome.add_warning(Replicas::NAME, message);
        }
    }
}

impl Setting for Replicas {
    type Live = LiveBucket;
    type Value = Replication;

    const NAME: &str = super::names::REPLICATION;
    const READS: &[&str] = &["s3:GetReplicationConfiguration"];
    const WRITES: &[&str] = &["s3:PutReplicationConfiguration", "iam:PassRole"];
    const DEFAULTS: Defaults =
        &[("rules.status", r#""Enabled""#), ("rules.deleteMarkerReplication", r#"{"status":"Disabled"}"#)];

    fn declared(live: &LiveBucket) -> Option<Replication> {
        live.spec.replication.clone()
    }

    /// The setting is held until its grants are in force. Old grants are withdrawn here too, even if it is undeclared.
    async fn resolve(
        live: &LiveBucket,
        declared: &mut Option<Replication>,
        outcome: &mut Outcome,
    ) -> Result<(), Problem> {
        let mut none = Replication::default();
        let replication = declared.as_mut().unwrap_or(&mut none);
        let Replication { rules, role_arn, grant_access } = replication;
        grants::end_unless(*grant_access == Some(true), live, policy::grants::REPLICATION, outcome);
        check_distinct(rules)?;
        check_role(live, rules, role_arn.as_deref())?;
        warn_of_skipped_objects(live, rules, outcome);
        // No rule is skipped after one that waits, so that a key notes all its destinations in one round.
        let resolved: Vec<_> = rules.iter_mut().map(|rule| resolve_destination(live, rule, outcome)).collect();
        let destinations = resolved.into_iter().collect::<Result<_, _>>()?;
        access::arrange(live, replication, destinations, outcome)
    }

    /// Fills in what AWS would otherwise make up or demand, and drops what is merely switched off.
    fn canonical(replication: &mut Replication) {
        if replication.rules.is_empty() {
            *replication = Replication::default();
            return;
        }
        replication.grant_access = None;
        number(&mut replication.rules);
        for rule in &mut replication.rules {
            rule.status.get_or_insert(Enabled);
            rule.filter.prefix = non_empty(rule.filter.prefix.take());
            rule.delete_marker_replication.get_or_insert(Toggle { status: Disabled });

            let (sources, destination) = (&mut rule.source_selection_criteria, &mut rule.destination);
            destination.kms_key_id = non_empty(destination.kms_key_id.take());
            if destination.kms_key_id.is_some() {
                sources.sse_kms_encrypted_objects.get_or_insert(Toggle { status: Enabled });
            } else {
                sources.sse_kms_encrypted_objects.take_if(|toggle| toggle.status == Disabled);
            }
            sources.replica_modifications.take_if(|toggle| toggle.status == Disabled);
            destination.replication_time.take_if(|time| time.status == Disabled);
            destination.metrics.take_if(|metrics| metrics.status == Disabled);
            if let Some(time) = &mut destination.replication_time {
                time.time.get_or_insert(FIFTEEN);
                let metrics =
                    destination.metrics.get_or_insert(ReplicationMetrics { status: Enabled, event_threshold: None });
                metrics.event_threshold.get_or_insert(FIFTEEN);
            }
        }
        replication.rules.sort_by(|a, b| a.id.cmp(&b.id));
    }

    fn reset() -> Option<Replication> {
        Some(Replication::default())
    }

    fn needs(live: &LiveBucket) -> &'static [&'static str] {
        if live.replicates() { &[Versioning::NAME] } else { &[] }
    }

    fn warning(before: Option<Replication>, after: Replication) -> Option<&'static str> {
        // What each enabled rule copies, and where to.
        let copies = |replication: Replication| -> Vec<_> {
            let enabled = replication.rules.into_iter().filter(|rule| rule.status != Some(Disabled));
            enabled
                .map(|rule| (rule.copies_kms_objects(), serde_json::json!([rule.filter, rule.destination.bucket])))
                .collect()
        };
        let (before, after) = (copies(before.unwrap_or_default()), copies(after));
        let goes_on = |(was_with_kms, what): &(bool, _)| {
            after.iter().any(|(with_kms, other)| other == what && with_kms >= was_with_kms)
        };
        match (before.iter().all(goes_on), after.is_empty()) {
            (true, true) => None,
            (true, false) => Some("opens access: it copies data to another bucket"),
            (false, true) => Some("ends replication"),
            (false, false) => Some("ends replication as an earlier rule had it, and copies data to another bucket"),
        }
    }

    /// Declared without what no field can say, the rules would lose that on adoption.
    fn imports(value: Replication, into: &mut Imported) -> bool {
        let unsupported: Vec<_> = value.rules.iter().filter_map(|rule| rule.unsupported.as_ref()).collect();
        unsupported.iter().for_each(|what| into.cannot_express(&format!("{} (left out) with {what}", Self::NAME)));
        unsupported.is_empty() && !value.rules.is_empty()
    }

    async fn read(live: &LiveBucket) -> Result<Replication, AwsError> {
        Ok(get(live).await?.map(read_configuration).unwrap_or_default())
    }

    async fn write(live: &LiveBucket, goal: Replication) -> Result<(), AwsError> {
        if goal.rules.is_empty() {
            return s3!(live, delete_bucket_replication()).map(drop);
        }
        let current = get(live).await?;
        let mut rules = goal.rules.into_iter().map(write_rule).collect::<Result<Vec<_>, _>>()?;
        for rule in &mut rules {
            if let Some(same) = current.iter().flat_map(|current| &current.rules).find(|other| other.id == rule.id) {
                convert::keep_inexpressible(rule, same);
            }
        }
        let narrowed = rules.iter().find(|rule| not_filter(rule).is_some()).and_then(|rule| rule.id.clone());
        let written = s3::ReplicationConfiguration::builder().set_role(goal.role_arn).set_rules(Some(rules)).build()?;

        // Dropping a Not filter would copy what somebody has excluded, and with it the rule is not the
        // declared one. So it stays, the rest is written once, and a person decides.
        let is_news =
            current.map(read_configuration).map(Self::items) != Some(Self::items(read_configuration(written.clone())));
        if narrowed.is_none() || is_news {
            s3!(live, put_bucket_replication().replication_configuration(written)).map_err(explain)?;
        }
        narrowed.map_or(Ok(()), |id| {
            let message = format!("the rule {id:?} has a Not filter in AWS, which no field can say and Settle keeps.");
            let advice = Advice::spec("Remove that filter in AWS, or give the rule another id to replace it.");
            // The ledger must know that reads may now be stale, and with a code it awaits no answer.
            let error =
                AwsError { code: "NotFilter".into(), unclear: is_news, ..AwsError::new(ErrorKind::Rejected, message) };
            Err(error.advise(advice))
        })
    }
}

fn explain(error: AwsError) -> AwsError {
    if !error.message.contains("Destination bucket must have versioning") {
        return error;
    }
    error.advise(Advice::outside("Turn on versioning in the destination; if it is a Bucket, declare versioning there."))
}

async fn get(live: &LiveBucket) -> Result<Option<s3::ReplicationConfiguration>, AwsError> {
    let output = s3!(live, get_bucket_replication()).absent_on("ReplicationConfigurationNotFoundError")?;
    Ok(output.and_then(|output| output.replication_configuration))
}

fn read_configuration(read: s3::ReplicationConfiguration) -> Replication {
    Replication {
        role_arn: Some(read.role),
        grant_access: None,
        rules: read.rules.into_iter().map(read_rule).collect(),
    }
}

/// What the rules in AWS have that no field can say, and that leaves the rest of them as declared.
pub async fn inexpressible(live: &LiveBucket) -> Result<Vec<String>, AwsError> {
    let mut found = Vec::new();
    for rule in get(live).await?.into_iter().flat_map(|configuration| configuration.rules) {
        let id = rule.id().unwrap_or_default();
        if rule
            .existing_object_replication()
            .is_some_and(|existing| existing.status == s3::ExistingObjectReplicationStatus::Enabled)
        {
            found.push(format!("ExistingObjectReplication in the replication rule {id:?}"));
        }
        if source_key_use(&rule).is_some() && read_rule(rule.clone()).unsupported.is_none() {
            found.push(format!("UseSourceMultiRegionKey in the replication rule {id:?}"));
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn numbered(given: &[(Option<String>, Option<i32>)]) -> Vec<ReplicationRule> {
        let rules = given.iter().map(|(id, priority)| json!({"id": id, "priority": priority, "destination": {}}));
        let mut rules: Vec<ReplicationRule> = serde_json::from_value(rules.collect()).unwrap();
        number(&mut rules);
        rules
    }

    #[test]
    fn defaults_follow_the_position_and_give_way_to_what_is_declared() {
        let id = |id: &str| Some(id.to_owned());
        for (given, expected) in [
            (vec![(None, None), (None, Some(7)), (None, None)], "rule-0=0 rule-7=7 rule-2=2"),
            (vec![(None, Some(1)), (None, None), (None, None)], "rule-1=1 rule-3=3 rule-2=2"),
            (vec![(None, None), (id("rule-0"), None)], "rule-0-2=0 rule-0=1"),
        ] {
            let rules = numbered(&given).into_iter();
            let said: Vec<_> = rules.map(|rule| format!("{}={}", rule.id.unwrap(), rule.priority.unwrap())).collect();
            assert_eq!(said.join(" "), expected);
        }
    }

    #[test]
    fn defaults_never_collide() {
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut ids, mut priorities) = (Vec::from_iter(0..6), Vec::from_iter(0..6));
            rng.shuffle(&mut ids);
            rng.shuffle(&mut priorities);
            let given = |(id, priority)| (rng.bool().then(|| format!("rule-{id}")), rng.bool().then_some(priority));
            let rules = numbered(&ids.into_iter().zip(priorities).map(given).collect::<Vec<_>>());
            assert!(rules.iter().all(|rule| rule.id.is_some() && rule.priority.is_some()), "seed {seed}");
            assert_eq!(check_distinct(&rules), Ok(()), "seed {seed}");
        }
    }
}
