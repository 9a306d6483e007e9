use std::collections::BTreeSet;

use aws_sdk_s3::types::VersioningConfiguration;
use serde_json::Value;

use super::Bucket;
use crate::{
    api::bucket::Switch,
    aws::Fault,
    engine::{Problem, Simple},
};

pub struct Versioning;

impl Simple for Versioning {
    type Target = Bucket;
    type Value = Switch;

    const NAME: &str = "versioning";
    const READS: &[&str] = &["s3:GetBucketVersioning"];
    const WRITES: &[&str] = &["s3:PutBucketVersioning"];

    fn declared(at: &Bucket) -> Result<Option<Switch>, Problem> {
        Ok(at.spec.versioning.clone())
    }

    fn reset() -> Option<Switch> {
        None
    }

    fn is_usual(value: &Value) -> bool {
        value["status"] == "Suspended"
    }

    fn warning(_: &str, before: &Value, _: &Value) -> Option<&'static str> {
        (before["status"] == "Enabled").then_some("lets overwritten and deleted data go for good")
    }

    async fn read(at: &Bucket) -> Result<Switch, Fault> {
        Ok(Switch::of(s3!(at, get_bucket_versioning())?.status))
    }

    async fn write(at: &Bucket, goal: Switch, _: &BTreeSet<String>) -> Result<(), Fault> {
        let configuration = VersioningConfiguration::builder().status(goal.status.as_str().into()).build();
        s3!(at, put_bucket_versioning().versioning_configuration(configuration)).map(drop)
    }
}
