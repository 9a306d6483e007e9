//! All of a bucket's notifications, as S3 reads and writes them.

use aws_sdk_s3::types::{self as s3, NotificationConfigurationFilter as KeyFilter};
use serde_json::json;

use crate::{
    api::{
        Fingerprint,
        bucket::{Notification, NotificationTarget},
    },
    kinds::bucket::LiveBucket,
    setting::prelude::*,
};

pub struct WholeSet;

impl Setting for WholeSet {
    type Live = LiveBucket;
    type Value = Notification;

    const NAME: &str = "notification";
    const READS: &[&str] = &["s3:GetBucketNotification"];
    const WRITES: &[&str] = &["s3:PutBucketNotification"];

    fn declared(live: &LiveBucket) -> Option<Notification> {
        live.spec.notification.clone()
    }

    fn canonical(notification: &mut Notification) {
        for targets in [&mut notification.queues, &mut notification.topics, &mut notification.lambda_functions] {
            for target in targets.iter_mut() {
                as_set(&mut target.events);
                (target.prefix, target.suffix) = (non_empty(target.prefix.take()), non_empty(target.suffix.take()));
                // An id that S3 made up would never compare equal.
                let content = Fingerprint::of(&json!([target.arn, target.events, target.prefix, target.suffix]));
                target.id.get_or_insert_with(|| format!("settle-{content}"));
            }
            as_set(targets);
        }
        notification.event_bridge.get_or_insert(false);
        notification.keep_others = None;
    }

    fn reset() -> Option<Notification> {
        Some(Notification::default())
    }

    async fn read(live: &LiveBucket) -> Result<Notification, AwsError> {
        let read = s3!(live, get_bucket_notification_configuration())?;
        let queue = |to: &s3::QueueConfiguration| read_target(to.id(), &to.queue_arn, &to.events, to.filter());
        let topic = |to: &s3::TopicConfiguration| read_target(to.id(), &to.topic_arn, &to.events, to.filter());
        let function = |to: &s3::LambdaFunctionConfiguration| {
            read_target(to.id(), &to.lambda_function_arn, &to.events, to.filter())
        };
        Ok(Notification {
            queues: read.queue_configurations().iter().map(queue).collect(),
            topics: read.topic_configurations().iter().map(topic).collect(),
            lambda_functions: read.lambda_function_configurations().iter().map(function).collect(),
            event_bridge: Some(read.event_bridge_configuration.is_some()),
            keep_others: None,
        })
    }

    async fn write(live: &LiveBucket, goal: Notification) -> Result<(), AwsError> {
        let events = |to: &NotificationTarget| Some(to.events.iter().map(to_sdk).collect());
        let mut written = s3::NotificationConfiguration::builder();
        for to in &goal.queues {
            let queue = s3::QueueConfiguration::builder().set_id(to.id.clone()).queue_arn(&to.arn);
            written = written.queue_configurations(queue.set_events(events(to)).set_filter(write_filter(to)).build()?);
        }
        for to in &goal.topics {
            let topic = s3::TopicConfiguration::builder().set_id(to.id.clone()).topic_arn(&to.arn);
            written = written.topic_configurations(topic.set_events(events(to)).set_filter(write_filter(to)).build()?);
        }
        for to in &goal.lambda_functions {
            let function =
                s3::LambdaFunctionConfiguration::builder().set_id(to.id.clone()).lambda_function_arn(&to.arn);
            written = written
                .lambda_function_configurations(function.set_events(events(to)).set_filter(write_filter(to)).build()?);
        }
        let event_bridge = (goal.event_bridge == Some(true)).then(|| s3::EventBridgeConfiguration::builder().build());
        let written = written.set_event_bridge_configuration(event_bridge);
        s3!(live, put_bucket_notification_configuration().notification_configuration(written.build())).map(drop)
    }
}

fn read_target(id: Option<&str>, arn: &str, events: &[s3::Event], filter: Option<&KeyFilter>) -> NotificationTarget {
    let rules = filter.and_then(|filter| filter.key()).map(s3::S3KeyFilter::filter_rules).unwrap_or_default();
    // The names are sent in lower case, and come back capitalised.
    let value = |name: &str| {
        let is_named =
            |rule: &&s3::FilterRule| rule.name().is_some_and(|read| read.as_str().eq_ignore_ascii_case(name));
        rules.iter().find(is_named)?.value.clone()
    };
    NotificationTarget {
        id: id.map(str::to_owned),
        arn: arn.to_owned(),
        events: events.iter().map(ToString::to_string).collect(),
        prefix: value("prefix"),
        suffix: value("suffix"),
    }
}

fn write_filter(to: &NotificationTarget) -> Option<KeyFilter> {
    let rule = |name, value: &Option<String>| Some(s3::FilterRule::builder().name(name).value(value.as_ref()?).build());
    let rules = [rule(s3::FilterRuleName::Prefix, &to.prefix), rule(s3::FilterRuleName::Suffix, &to.suffix)];
    let key = s3::S3KeyFilter::builder().set_filter_rules(Some(rules.into_iter().flatten().collect())).build();
    (!key.filter_rules().is_empty()).then(|| KeyFilter::builder().key(key).build())
}
