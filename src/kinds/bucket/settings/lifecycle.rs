use aws_sdk_s3::{
    primitives::{DateTime, DateTimeFormat},
    types as s3,
};
use serde_json::json;

use super::versioning::{self, Versioning};
use crate::{
    api::bucket::{
        AbortUpload, Expiration, Lifecycle, LifecycleFilter, LifecycleRule, MinimumObjectSize, NoncurrentExpiration,
        NoncurrentTransition, RuleStatus, Transition,
    },
    kinds::bucket::{
        LiveBucket,
        filter::{tag_map, tag_set},
    },
    setting::prelude::*,
};

pub struct Rules;

impl Setting for Rules {
    type Live = LiveBucket;
    type Value = Lifecycle;

    const NAME: &str = super::names::LIFECYCLE;
    const READS: &[&str] = &["s3:GetLifecycleConfiguration"];
    const WRITES: &[&str] = &["s3:PutLifecycleConfiguration"];
    const DEFAULTS: Defaults = &[
        ("rules.status", r#""Enabled""#),
        ("transitionDefaultMinimumObjectSize", r#""all_storage_classes_128K""#),
        ("rules.expiration", ALWAYS_WRITTEN),
    ];

    fn declared(live: &LiveBucket) -> Option<Lifecycle> {
        live.spec.lifecycle.clone()
    }

    fn canonical(lifecycle: &mut Lifecycle) {
        if lifecycle.rules.is_empty() {
            *lifecycle = Lifecycle::default();
            return;
        }
        lifecycle.transition_default_minimum_object_size.get_or_insert(MinimumObjectSize::AllStorageClasses128K);
        lifecycle.rules.sort_by(|a, b| a.id.cmp(&b.id));
        for rule in &mut lifecycle.rules {
            rule.status.get_or_insert(RuleStatus::Enabled);
            rule.filter.prefix.take_if(|prefix| prefix.is_empty());
            let moves = rule.transitions.iter_mut().map(|transition| &mut transition.date);
            let dates = moves.chain(rule.expiration.iter_mut().map(|expiration| &mut expiration.date));
            dates.flatten().for_each(|date| date.truncate(date.find('T').unwrap_or(date.len())));
            rule.transitions.sort();
            rule.noncurrent_version_transitions.sort();
        }
    }

    fn reset() -> Option<Lifecycle> {
        Some(Lifecycle::default())
    }

    /// Without versioning, an expiration deletes for good.
    fn needs(live: &LiveBucket) -> &'static [&'static str] {
        let has_rules = live.spec.lifecycle.as_ref().is_some_and(|lifecycle| !lifecycle.rules.is_empty());
        if has_rules && !versioning::is_to_be_suspended(live) { &[Versioning::NAME] } else { &[] }
    }

    fn warning(before: Option<Lifecycle>, after: Lifecycle) -> Option<&'static str> {
        let earlier: Vec<_> = before.unwrap_or_default().rules.iter().map(|rule| json!(rule)).collect();
        let expires = |rule: &&LifecycleRule| {
            rule.status == Some(RuleStatus::Enabled)
                && (rule.expiration.is_some() || rule.noncurrent_version_expiration.is_some())
        };
        after.rules.iter().filter(expires).any(|rule| !earlier.contains(&json!(rule))).then_some("expires data")
    }

    async fn read(live: &LiveBucket) -> Result<Lifecycle, AwsError> {
        let output = s3!(live, get_bucket_lifecycle_configuration()).absent_on("NoSuchLifecycleConfiguration")?;
        let Some(output) = output else { return Ok(Lifecycle::default()) };
        Ok(Lifecycle {
            rules: output.rules.into_iter().flatten().map(read_rule).collect(),
            transition_default_minimum_object_size: output.transition_default_minimum_object_size.map(from_sdk),
        })
    }

    async fn write(live: &LiveBucket, goal: Lifecycle) -> Result<(), AwsError> {
        if goal.rules.is_empty() {
            return s3!(live, delete_bucket_lifecycle()).map(drop);
        }
        let rules = goal.rules.into_iter().map(write_rule).collect::<Result<_, _>>()?;
        let configuration = s3::BucketLifecycleConfiguration::builder().set_rules(Some(rules)).build()?;
        let size = goal.transition_default_minimum_object_size.map(to_sdk);
        s3!(
            live,
            put_bucket_lifecycle_configuration()
                .lifecycle_configuration(configuration)
                .set_transition_default_minimum_object_size(size)
        )
        .map(drop)
    }
}

fn read_date(date: Option<DateTime>) -> Option<String> {
    date?.fmt(DateTimeFormat::DateTime).ok()
}

fn write_date(day: Option<String>) -> Result<Option<DateTime>, AwsError> {
    let parse = |day: String| {
        DateTime::from_str(&format!("{day}T00:00:00Z"), DateTimeFormat::DateTime)
            .map_err(|_| AwsError::new(ErrorKind::Invalid, format!("there is no day {day}.")))
    };
    day.map(parse).transpose()
}

fn read_rule(rule: s3::LifecycleRule) -> LifecycleRule {
    #[expect(deprecated, reason = "older rules have their prefix outside any filter")]
    let legacy = LifecycleFilter { prefix: rule.prefix, ..LifecycleFilter::default() };
    let storage_class = |read: Option<s3::TransitionStorageClass>| from_sdk(read.as_ref().map_or("", AsRef::as_ref));
    let transition = |read: s3::Transition| Transition {
        days: read.days,
        date: read_date(read.date),
        storage_class: storage_class(read.storage_class),
    };
    let noncurrent_transition = |read: s3::NoncurrentVersionTransition| NoncurrentTransition {
        noncurrent_days: read.noncurrent_days.unwrap_or_default(),
        newer_noncurrent_versions: read.newer_noncurrent_versions,
        storage_class: storage_class(read.storage_class),
    };
    let noncurrent_transitions = rule.noncurrent_version_transitions.unwrap_or_default();
    LifecycleRule {
        id: rule.id.unwrap_or_default(),
        status: Some(from_sdk(rule.status)),
        filter: rule.filter.map_or(legacy, read_filter),
        expiration: rule.expiration.map(|read| Expiration {
            days: read.days,
            date: read_date(read.date),
            expired_object_delete_marker: read.expired_object_delete_marker == Some(true),
        }),
        transitions: rule.transitions.into_iter().flatten().map(transition).collect(),
        noncurrent_version_expiration: rule.noncurrent_version_expiration.map(|read| NoncurrentExpiration {
            noncurrent_days: read.noncurrent_days,
            newer_noncurrent_versions: read.newer_noncurrent_versions,
        }),
        noncurrent_version_transitions: noncurrent_transitions.into_iter().map(noncurrent_transition).collect(),
        abort_incomplete_multipart_upload: rule
            .abort_incomplete_multipart_upload
            .map(|read| AbortUpload { days_after_initiation: read.days_after_initiation.unwrap_or_default() }),
    }
}

fn read_filter(filter: s3::LifecycleRuleFilter) -> LifecycleFilter {
    let and = filter.and.unwrap_or_else(|| s3::LifecycleRuleAndOperator::builder().build());
    LifecycleFilter {
        prefix: and.prefix.or(filter.prefix),
        tags: tag_map(and.tags.into_iter().flatten().chain(filter.tag)),
        object_size_greater_than: and.object_size_greater_than.or(filter.object_size_greater_than),
        object_size_less_than: and.object_size_less_than.or(filter.object_size_less_than),
    }
}

fn write_rule(rule: LifecycleRule) -> Result<s3::LifecycleRule, AwsError> {
    let mut written =
        s3::LifecycleRule::builder().id(rule.id).set_status(rule.status.map(to_sdk)).filter(write_filter(rule.filter)?);
    if let Some(expiration) = rule.expiration {
        // S3 refuses the marker flag, even a false one, beside a time.
        let marker =
            (expiration.days.is_none() && expiration.date.is_none()).then_some(expiration.expired_object_delete_marker);
        let when = s3::LifecycleExpiration::builder().set_days(expiration.days).set_date(write_date(expiration.date)?);
        written = written.expiration(when.set_expired_object_delete_marker(marker).build());
    }
    for transition in rule.transitions {
        let when = s3::Transition::builder().set_days(transition.days).set_date(write_date(transition.date)?);
        written = written.transitions(when.storage_class(to_sdk(transition.storage_class)).build());
    }
    if let Some(expiration) = rule.noncurrent_version_expiration {
        let when = s3::NoncurrentVersionExpiration::builder().set_noncurrent_days(expiration.noncurrent_days);
        let when = when.set_newer_noncurrent_versions(expiration.newer_noncurrent_versions);
        written = written.noncurrent_version_expiration(when.build());
    }
    for transition in rule.noncurrent_version_transitions {
        let when = s3::NoncurrentVersionTransition::builder()
            .noncurrent_days(transition.noncurrent_days)
            .set_newer_noncurrent_versions(transition.newer_noncurrent_versions);
        written = written.noncurrent_version_transitions(when.storage_class(to_sdk(transition.storage_class)).build());
    }
    let abort = |abort: AbortUpload| {
        s3::AbortIncompleteMultipartUpload::builder().days_after_initiation(abort.days_after_initiation).build()
    };
    Ok(written.set_abort_incomplete_multipart_upload(rule.abort_incomplete_multipart_upload.map(abort)).build()?)
}

/// S3 wants two or more predicates inside `And`, and refuses it around one.
fn write_filter(filter: LifecycleFilter) -> Result<s3::LifecycleRuleFilter, AwsError> {
    let LifecycleFilter { prefix, tags, object_size_greater_than: above, object_size_less_than: below } = filter;
    let mut tags = tag_set(&tags)?;
    let written = s3::LifecycleRuleFilter::builder();
    if prefix.iter().len() + tags.len() + above.iter().len() + below.iter().len() <= 1 {
        let written = written.set_prefix(prefix).set_tag(tags.pop());
        return Ok(written.set_object_size_greater_than(above).set_object_size_less_than(below).build());
    }
    let and = s3::LifecycleRuleAndOperator::builder().set_prefix(prefix).set_tags(Some(tags));
    Ok(written.and(and.set_object_size_greater_than(above).set_object_size_less_than(below).build()).build())
}
