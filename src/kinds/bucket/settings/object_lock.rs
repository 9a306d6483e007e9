use aws_sdk_s3::types::{DefaultRetention, ObjectLockConfiguration, ObjectLockEnabled, ObjectLockRule};

use super::versioning::Versioning;
use crate::{
    api::bucket::{ObjectLock, Retention},
    kinds::bucket::LiveBucket,
    setting::prelude::*,
};

pub struct Lock;

impl Setting for Lock {
    type Live = LiveBucket;
    /// `None` while it has never been turned on.
    type Value = Option<ObjectLock>;

    const NAME: &str = super::names::OBJECT_LOCK;
    const READS: &[&str] = &["s3:GetBucketObjectLockConfiguration"];
    const WRITES: &[&str] = &["s3:PutBucketObjectLockConfiguration"];

    fn declared(live: &LiveBucket) -> Option<Self::Value> {
        live.spec.object_lock.clone().map(Some)
    }

    fn reset() -> Option<Self::Value> {
        None
    }

    fn needs(_: &LiveBucket) -> &'static [&'static str] {
        &[Versioning::NAME]
    }

    fn warning(before: Option<Self::Value>, after: Self::Value) -> Option<&'static str> {
        match [before.flatten(), after].map(|lock| lock?.default_retention) {
            [Some(_), _] => Some("changes how long new data is protected"),
            [None, after] => after.map(|_| "keeps new data from being deleted"),
        }
    }

    async fn read(live: &LiveBucket) -> Result<Self::Value, AwsError> {
        let retention = |read: DefaultRetention| {
            let (mode, days, years) = (from_sdk(read.mode.as_ref().map_or("", AsRef::as_ref)), read.days, read.years);
            (days.is_some() || years.is_some()).then_some(Retention { mode, days, years })
        };
        Ok(get(live).await?.map(|lock| ObjectLock { default_retention: default_retention(lock).and_then(retention) }))
    }

    async fn write(live: &LiveBucket, goal: Self::Value) -> Result<(), AwsError> {
        // A default event hold has no field, and a write replaces it.
        let mut written = with_event_hold(live).await?;
        let retention = goal.and_then(|lock| lock.default_retention);
        if let Some(retention) = &retention {
            written.get_or_insert_with(|| DefaultRetention::builder().build()).mode = Some(to_sdk(&retention.mode));
        }
        if let Some(written) = &mut written {
            (written.days, written.years) =
                retention.map_or((None, None), |retention| (retention.days, retention.years));
        }
        let rule = written.map(|retention| ObjectLockRule::builder().default_retention(retention).build());
        let configuration =
            ObjectLockConfiguration::builder().object_lock_enabled(ObjectLockEnabled::Enabled).set_rule(rule).build();
        s3!(live, put_object_lock_configuration().object_lock_configuration(configuration)).map(drop).map_err(|error| {
            error.advise_on("InvalidBucketState", Advice::spec("Object lock needs versioning to be on."))
        })
    }
}

async fn get(live: &LiveBucket) -> Result<Option<ObjectLockConfiguration>, AwsError> {
    let output = s3!(live, get_object_lock_configuration()).absent_on("ObjectLockConfigurationNotFoundError")?;
    Ok(output.and_then(|output| output.object_lock_configuration).filter(|lock| lock.object_lock_enabled.is_some()))
}

fn default_retention(lock: ObjectLockConfiguration) -> Option<DefaultRetention> {
    lock.rule?.default_retention
}

/// The default retention in AWS, if it has an event hold.
pub async fn with_event_hold(live: &LiveBucket) -> Result<Option<DefaultRetention>, AwsError> {
    Ok(get(live).await?.and_then(default_retention).filter(|retention| retention.default_event_hold.is_some()))
}
