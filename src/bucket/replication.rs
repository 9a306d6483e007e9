use std::collections::BTreeSet;

use aws_sdk_s3::types as s3;
use serde_json::Value;

use super::{
    Bucket,
    filter::{self, Form, given},
    versioning::Versioning,
};
use crate::{
    api::{
        Kind,
        bucket::{
            AccessControlTranslation, Minutes, ReplicaDestination, Replication, ReplicationMetrics, ReplicationRule,
            ReplicationTime, SourceSelection, Toggle,
        },
    },
    aws::{Fault, Optional},
    engine::{Defaults, Problem, Simple},
};

const ENABLED: &str = "Enabled";
const DISABLED: &str = "Disabled";
/// The only time that Replication Time Control offers.
const FIFTEEN: Minutes = Minutes { minutes: 15 };

pub struct Replicas;

fn toggle(status: impl ToString) -> Toggle {
    Toggle { status: status.to_string() }
}

/// Fills in what AWS would otherwise make up or demand, and drops what is merely switched off.
fn canonical(mut replication: Replication) -> Replication {
    if replication.rules.is_empty() {
        return Replication::default();
    }
    for (position, rule) in (0..).zip(&mut replication.rules) {
        let priority = *rule.priority.get_or_insert(position);
        rule.id.get_or_insert_with(|| format!("rule-{priority}"));
        rule.status.get_or_insert_with(|| ENABLED.into());
        rule.filter.prefix = given(rule.filter.prefix.take());
        rule.delete_marker_replication.get_or_insert_with(|| toggle(DISABLED));

        let (sources, destination) = (&mut rule.source_selection_criteria, &mut rule.destination);
        destination.kms_key_id = given(destination.kms_key_id.take());
        if destination.kms_key_id.is_some() {
            sources.sse_kms_encrypted_objects.get_or_insert_with(|| toggle(ENABLED));
        } else {
            sources.sse_kms_encrypted_objects.take_if(|toggle| toggle.status == DISABLED);
        }
        sources.replica_modifications.take_if(|toggle| toggle.status == DISABLED);
        destination.replication_time.take_if(|time| time.status == DISABLED);
        destination.metrics.take_if(|metrics| metrics.status == DISABLED);
        if let Some(time) = &mut destination.replication_time {
            time.time.get_or_insert(FIFTEEN);
            let metrics =
                destination.metrics.get_or_insert(ReplicationMetrics { status: ENABLED.into(), event_threshold: None });
            metrics.event_threshold.get_or_insert(FIFTEEN);
        }
    }
    replication.rules.sort_by(|a, b| a.id.cmp(&b.id));
    replication
}

fn resolve(at: &Bucket, destination: &mut ReplicaDestination) -> Result<(), Problem> {
    let reference = destination.bucket_ref.take();
    let name = at.bucket_named(reference.as_ref(), destination.bucket.as_deref())?.unwrap_or_default();
    if let Some(bucket) =
        reference.filter(|_| destination.access_control_translation.is_some() && destination.account.is_none())
    {
        destination.account = at.references.resolve(Kind::Bucket, &bucket.name)?.status.account_id.clone();
    }
    if let Some(key) = destination.kms_key_ref.take() {
        destination.kms_key_id = Some(at.references.key_for_bucket(&key.name, &name)?);
    }
    destination.bucket = Some(at.session.bucket_arn(&name));
    Ok(())
}

impl Simple for Replicas {
    type Target = Bucket;
    type Value = Replication;

    const NAME: &str = "replication";
    const READS: &[&str] = &["s3:GetReplicationConfiguration"];
    const WRITES: &[&str] = &["s3:PutReplicationConfiguration", "iam:PassRole"];
    const DEFAULTS: Defaults =
        &[("rules.status", r#""Enabled""#), ("rules.deleteMarkerReplication", r#"{"status":"Disabled"}"#)];
    const NEEDS: &[&str] = &[Versioning::NAME];

    fn declared(at: &Bucket) -> Result<Option<Replication>, Problem> {
        let Some(mut replication) = at.spec.replication.clone() else { return Ok(None) };
        replication.rules.iter_mut().try_for_each(|rule| resolve(at, &mut rule.destination))?;
        Ok(Some(canonical(replication)))
    }

    fn reset() -> Option<Replication> {
        Some(Replication::default())
    }

    fn warning(_: &str, _: &Value, after: &Value) -> Option<&'static str> {
        after["rules"].get(0).map(|_| "opens access: it copies data to another bucket")
    }

    async fn read(at: &Bucket) -> Result<Replication, Fault> {
        let output = s3!(at, get_bucket_replication()).absent_on("ReplicationConfigurationNotFoundError")?;
        let Some(read) = output.and_then(|output| output.replication_configuration) else {
            return Ok(Replication::default());
        };
        Ok(canonical(Replication { role_arn: Some(read.role), rules: read.rules.into_iter().map(read_rule).collect() }))
    }

    async fn write(at: &Bucket, goal: Replication, _: &BTreeSet<String>) -> Result<(), Fault> {
        if goal.rules.is_empty() {
            return s3!(at, delete_bucket_replication()).map(drop);
        }
        let rules = goal.rules.into_iter().map(write_rule).collect::<Result<_, _>>()?;
        let configuration =
            s3::ReplicationConfiguration::builder().set_role(goal.role_arn).set_rules(Some(rules)).build()?;
        s3!(at, put_bucket_replication().replication_configuration(configuration)).map(drop)
    }
}

fn read_rule(rule: s3::ReplicationRule) -> ReplicationRule {
    let has_not =
        rule.filter().is_some_and(|filter| filter.not.is_some() || filter.and().is_some_and(|and| and.not.is_some()));
    let encryption = rule.destination().and_then(s3::Destination::encryption_configuration);
    let uses_source_key = encryption.is_some_and(|encryption| encryption.use_source_multi_region_key.is_some());
    // A rule of the first version has its prefix outside any filter, and replicates delete markers.
    #[expect(deprecated)]
    let (filter, delete_markers) = match rule.filter {
        None => (filter::read(rule.prefix, None), Some(toggle(ENABLED))),
        Some(s3::ReplicationRuleFilter { and: Some(and), .. }) => {
            (filter::read(and.prefix, and.tags.into_iter().flatten()), None)
        }
        Some(one) => (filter::read(one.prefix, one.tag), None),
    };
    let sources = |read: s3::SourceSelectionCriteria| SourceSelection {
        sse_kms_encrypted_objects: read.sse_kms_encrypted_objects.map(|read| toggle(read.status)),
        replica_modifications: read.replica_modifications.map(|read| toggle(read.status)),
    };
    ReplicationRule {
        id: rule.id,
        status: Some(rule.status.to_string()),
        priority: rule.priority,
        filter,
        delete_marker_replication: rule
            .delete_marker_replication
            .and_then(|read| read.status)
            .map(toggle)
            .or(delete_markers),
        source_selection_criteria: rule.source_selection_criteria.map(sources).unwrap_or_default(),
        destination: rule.destination.map(read_destination).unwrap_or_default(),
        unsupported: has_not
            .then_some("a Not filter")
            .or(uses_source_key.then_some("UseSourceMultiRegionKey"))
            .map(str::to_owned),
    }
}

fn read_destination(read: s3::Destination) -> ReplicaDestination {
    let minutes = |time: Option<s3::ReplicationTimeValue>| Some(Minutes { minutes: time?.minutes? });
    ReplicaDestination {
        bucket: Some(read.bucket),
        account: read.account,
        kms_key_id: read.encryption_configuration.and_then(|encryption| encryption.replica_kms_key_id),
        storage_class: read.storage_class.map(|class| class.to_string()),
        access_control_translation: read
            .access_control_translation
            .map(|read| AccessControlTranslation { owner: read.owner.to_string() }),
        replication_time: read
            .replication_time
            .map(|read| ReplicationTime { status: read.status.to_string(), time: minutes(read.time) }),
        metrics: read.metrics.map(|read| ReplicationMetrics {
            status: read.status.to_string(),
            event_threshold: minutes(read.event_threshold),
        }),
        ..ReplicaDestination::default()
    }
}

fn write_rule(rule: ReplicationRule) -> Result<s3::ReplicationRule, Fault> {
    let filter = s3::ReplicationRuleFilter::builder();
    let filter = match filter::form(rule.filter)? {
        Form::All => filter,
        Form::Prefix(prefix) => filter.prefix(prefix),
        Form::Tag(tag) => filter.tag(tag),
        Form::And(prefix, tags) => {
            filter.and(s3::ReplicationRuleAndOperator::builder().set_prefix(prefix).set_tags(tags).build())
        }
    };
    let SourceSelection { sse_kms_encrypted_objects: encrypted, replica_modifications: modified } =
        rule.source_selection_criteria;
    let encrypted = encrypted
        .map(|toggle| s3::SseKmsEncryptedObjects::builder().status(toggle.status.as_str().into()).build())
        .transpose()?;
    let modified = modified
        .map(|toggle| s3::ReplicaModifications::builder().status(toggle.status.as_str().into()).build())
        .transpose()?;
    let sources = (encrypted.is_some() || modified.is_some()).then(|| {
        s3::SourceSelectionCriteria::builder()
            .set_sse_kms_encrypted_objects(encrypted)
            .set_replica_modifications(modified)
            .build()
    });
    let delete_markers = s3::DeleteMarkerReplication::builder()
        .set_status(rule.delete_marker_replication.map(|toggle| toggle.status.as_str().into()));
    let written = s3::ReplicationRule::builder()
        .set_id(rule.id)
        .set_priority(rule.priority)
        .set_status(rule.status.as_deref().map(Into::into))
        .filter(filter.build())
        .delete_marker_replication(delete_markers.build())
        .set_source_selection_criteria(sources)
        .destination(write_destination(rule.destination)?);
    Ok(written.build()?)
}

fn write_destination(to: ReplicaDestination) -> Result<s3::Destination, Fault> {
    let minutes =
        |time: Option<Minutes>| time.map(|time| s3::ReplicationTimeValue::builder().minutes(time.minutes).build());
    let translation =
        |to: AccessControlTranslation| s3::AccessControlTranslation::builder().owner(to.owner.as_str().into()).build();
    let time = |time: ReplicationTime| {
        s3::ReplicationTime::builder().status(time.status.as_str().into()).set_time(minutes(time.time)).build()
    };
    let metrics = |metrics: ReplicationMetrics| {
        s3::Metrics::builder()
            .status(metrics.status.as_str().into())
            .set_event_threshold(minutes(metrics.event_threshold))
            .build()
    };
    let written = s3::Destination::builder()
        .set_bucket(to.bucket)
        .set_account(to.account)
        .set_storage_class(to.storage_class.as_deref().map(Into::into))
        .set_encryption_configuration(
            to.kms_key_id.map(|key| s3::EncryptionConfiguration::builder().replica_kms_key_id(key).build()),
        )
        .set_access_control_translation(to.access_control_translation.map(translation).transpose()?)
        .set_replication_time(to.replication_time.map(time).transpose()?)
        .set_metrics(to.metrics.map(metrics).transpose()?);
    Ok(written.build()?)
}
