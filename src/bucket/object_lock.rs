use std::collections::BTreeSet;

use aws_sdk_s3::types::{DefaultRetention, ObjectLockConfiguration, ObjectLockEnabled, ObjectLockRule};
use serde_json::Value;

use super::{Bucket, versioning::Versioning};
use crate::{
    api::bucket::{ObjectLock, Retention},
    aws::{Fault, Optional},
    engine::{Problem, Simple},
};

pub struct Lock;

impl Simple for Lock {
    type Target = Bucket;
    /// `None` while it has never been turned on.
    type Value = Option<ObjectLock>;

    const NAME: &str = "objectLock";
    const READS: &[&str] = &["s3:GetBucketObjectLockConfiguration"];
    const WRITES: &[&str] = &["s3:PutBucketObjectLockConfiguration"];
    const NEEDS: &[&str] = &[Versioning::NAME];

    fn declared(at: &Bucket) -> Result<Option<Self::Value>, Problem> {
        Ok(at.spec.object_lock.clone().map(Some))
    }

    fn reset() -> Option<Self::Value> {
        None
    }

    fn warning(_: &str, before: &Value, after: &Value) -> Option<&'static str> {
        (!before["defaultRetention"].is_null())
            .then_some("changes how long new data is protected")
            .or((!after["defaultRetention"].is_null()).then_some("keeps new data from being deleted"))
    }

    async fn read(at: &Bucket) -> Result<Self::Value, Fault> {
        let output = s3!(at, get_object_lock_configuration()).absent_on("ObjectLockConfigurationNotFoundError")?;
        let lock = output
            .and_then(|output| output.object_lock_configuration)
            .filter(|lock| lock.object_lock_enabled.is_some());
        let retention = |read: DefaultRetention| Retention {
            mode: read.mode.map(|mode| mode.to_string()).unwrap_or_default(),
            days: read.days,
            years: read.years,
            unsupported: read.default_event_hold.map(|_| "a default event hold".into()),
        };
        Ok(lock.map(|lock| ObjectLock {
            default_retention: lock.rule.and_then(|rule| rule.default_retention).map(retention),
        }))
    }

    async fn write(at: &Bucket, goal: Self::Value, _: &BTreeSet<String>) -> Result<(), Fault> {
        let rule = goal.and_then(|lock| lock.default_retention).map(|retention| {
            let retention = DefaultRetention::builder()
                .mode(retention.mode.as_str().into())
                .set_days(retention.days)
                .set_years(retention.years);
            ObjectLockRule::builder().default_retention(retention.build()).build()
        });
        let configuration =
            ObjectLockConfiguration::builder().object_lock_enabled(ObjectLockEnabled::Enabled).set_rule(rule).build();
        s3!(at, put_object_lock_configuration().object_lock_configuration(configuration)).map(drop).map_err(|fault| {
            match fault.code.as_str() {
                "InvalidBucketState" => fault.explained("Object lock needs versioning: {status: Enabled}."),
                _ => fault,
            }
        })
    }
}
