//! Replication rules, between the SDK's types and the spec's.

use aws_sdk_s3::types as s3;

use crate::{
    api::{
        bucket::{
            AccessControlTranslation, Minutes, ReplicaDestination, ReplicationMetrics, ReplicationRule,
            ReplicationTime, RuleStatus, SourceSelection, Toggle,
        },
        from_sdk, to_sdk,
    },
    aws::AwsError,
    kinds::bucket::filter::{self, Form},
};

fn toggle(status: impl AsRef<str>) -> Toggle {
    Toggle { status: from_sdk(status) }
}

pub fn not_filter(rule: &s3::ReplicationRule) -> Option<&s3::ReplicationRuleNotOperator> {
    let filter = rule.filter()?;
    filter.not().or_else(|| filter.and()?.not())
}

pub fn source_key_use(rule: &s3::ReplicationRule) -> Option<&s3::UseSourceMultiRegionKey> {
    rule.destination()?.encryption_configuration()?.use_source_multi_region_key()
}

/// Gives a rule that is about to be written what the `current` one of its id has, and no field can say.
pub fn keep_inexpressible(rule: &mut s3::ReplicationRule, current: &s3::ReplicationRule) {
    rule.existing_object_replication.clone_from(&current.existing_object_replication);
    if let Some((not, filter)) = not_filter(current).cloned().zip(rule.filter.as_mut()) {
        if filter.prefix.is_some() || filter.tag.is_some() {
            let tags = filter.tag.take().map(|tag| vec![tag]);
            let and = s3::ReplicationRuleAndOperator::builder().set_prefix(filter.prefix.take()).set_tags(tags);
            filter.and = Some(and.build());
        }
        match &mut filter.and {
            Some(and) => and.not = Some(not),
            None => filter.not = Some(not),
        }
    }
    // A spec that names another key, or none, has said how the replicas are encrypted.
    let current_key = current.destination().and_then(|to| to.encryption_configuration()?.replica_kms_key_id());
    if let Some(encryption) = rule.destination.as_mut().and_then(|to| to.encryption_configuration.as_mut())
        && encryption.replica_kms_key_id() == current_key
    {
        encryption.use_source_multi_region_key = source_key_use(current).cloned();
    }
}

pub fn read_rule(rule: s3::ReplicationRule) -> ReplicationRule {
    let key = rule.destination().and_then(|to| to.encryption_configuration()?.replica_kms_key_id());
    let uses_source_key = source_key_use(&rule).is_some() && key.is_none();
    let unsupported =
        not_filter(&rule).map(|_| "a Not filter").or(uses_source_key.then_some("UseSourceMultiRegionKey"));
    // A rule of the first version has its prefix outside any filter, and replicates delete markers.
    #[expect(deprecated)]
    let (filter, delete_markers) = match rule.filter {
        None => (filter::read(rule.prefix, None), Some(Toggle { status: RuleStatus::Enabled })),
        Some(s3::ReplicationRuleFilter { and: Some(and), .. }) => {
            (filter::read(and.prefix, and.tags.into_iter().flatten()), None)
        }
        Some(one) => (filter::read(one.prefix, one.tag), None),
    };
    let sources = |read: s3::SourceSelectionCriteria| SourceSelection {
        sse_kms_encrypted_objects: read.sse_kms_encrypted_objects.map(|read| toggle(read.status)),
        replica_modifications: read.replica_modifications.map(|read| toggle(read.status)),
    };
    let declared_markers = rule.delete_marker_replication.and_then(|read| read.status);
    ReplicationRule {
        id: rule.id,
        status: Some(from_sdk(rule.status)),
        priority: rule.priority,
        filter,
        delete_marker_replication: declared_markers.map(toggle).or(delete_markers),
        source_selection_criteria: rule.source_selection_criteria.map(sources).unwrap_or_default(),
        destination: rule.destination.map(read_destination).unwrap_or_default(),
        unsupported: unsupported.map(str::to_owned),
    }
}

fn read_destination(read: s3::Destination) -> ReplicaDestination {
    let minutes = |time: Option<s3::ReplicationTimeValue>| Some(Minutes { minutes: time?.minutes? });
    ReplicaDestination {
        bucket: Some(read.bucket),
        account: read.account,
        kms_key_id: read.encryption_configuration.and_then(|encryption| encryption.replica_kms_key_id),
        storage_class: read.storage_class.map(from_sdk),
        access_control_translation: read
            .access_control_translation
            .map(|read| AccessControlTranslation { owner: from_sdk(read.owner) }),
        replication_time: read
            .replication_time
            .map(|read| ReplicationTime { status: from_sdk(read.status), time: minutes(read.time) }),
        metrics: read.metrics.map(|read| ReplicationMetrics {
            status: from_sdk(read.status),
            event_threshold: minutes(read.event_threshold),
        }),
        ..ReplicaDestination::default()
    }
}

pub fn write_rule(rule: ReplicationRule) -> Result<s3::ReplicationRule, AwsError> {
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
    let has_sources = encrypted.is_some() || modified.is_some();
    let encrypted = encrypted.map(|toggle| s3::SseKmsEncryptedObjects::builder().status(to_sdk(toggle.status)).build());
    let modified = modified.map(|toggle| s3::ReplicaModifications::builder().status(to_sdk(toggle.status)).build());
    let sources = s3::SourceSelectionCriteria::builder()
        .set_sse_kms_encrypted_objects(encrypted.transpose()?)
        .set_replica_modifications(modified.transpose()?);
    let delete_markers = s3::DeleteMarkerReplication::builder()
        .set_status(rule.delete_marker_replication.map(|toggle| to_sdk(toggle.status)));
    let written = s3::ReplicationRule::builder()
        .set_id(rule.id)
        .set_priority(rule.priority)
        .set_status(rule.status.map(to_sdk))
        .filter(filter.build())
        .delete_marker_replication(delete_markers.build())
        .set_source_selection_criteria(has_sources.then(|| sources.build()))
        .destination(write_destination(rule.destination)?);
    Ok(written.build()?)
}

fn write_destination(to: ReplicaDestination) -> Result<s3::Destination, AwsError> {
    let minutes =
        |time: Option<Minutes>| time.map(|time| s3::ReplicationTimeValue::builder().minutes(time.minutes).build());
    let translation =
        |to: AccessControlTranslation| s3::AccessControlTranslation::builder().owner(to_sdk(to.owner)).build();
    let time = |time: ReplicationTime| {
        s3::ReplicationTime::builder().status(to_sdk(time.status)).set_time(minutes(time.time)).build()
    };
    let metrics = |metrics: ReplicationMetrics| {
        let threshold = minutes(metrics.event_threshold);
        s3::Metrics::builder().status(to_sdk(metrics.status)).set_event_threshold(threshold).build()
    };
    let written = s3::Destination::builder()
        .set_bucket(to.bucket)
        .set_account(to.account)
        .set_storage_class(to.storage_class.map(to_sdk))
        .set_encryption_configuration(
            to.kms_key_id.map(|key| s3::EncryptionConfiguration::builder().replica_kms_key_id(key).build()),
        )
        .set_access_control_translation(to.access_control_translation.map(translation).transpose()?)
        .set_replication_time(to.replication_time.map(time).transpose()?)
        .set_metrics(to.metrics.map(metrics).transpose()?);
    Ok(written.build()?)
}
