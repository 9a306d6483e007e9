//! What a release has stored must open whole in every later one. The files in `tests/stored/` were
//! captured from running controllers: add to them, and never change one.

use settle::api::{
    Status, account::AwsAccountSpec, baseline::BaselineSpec, bucket::BucketSpec, bucket_policy::BucketPolicySpec,
    kms_key::KmsKeySpec, org_trail::OrgTrailSpec,
};

use crate::support::*;

fn stored() -> impl Iterator<Item = Value> {
    std::fs::read_dir("tests/stored").unwrap().flat_map(|file| {
        let objects: Vec<Value> = serde_json::from_slice(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        assert!(!objects.is_empty());
        objects
    })
}

#[test]
fn stored_statuses_lose_nothing_when_they_are_read_and_written_again() {
    for object in stored() {
        assert_eq!(json!(serde_json::from_value::<Status>(object["status"].clone()).unwrap()), object["status"]);
    }
}

#[test]
fn stored_specs_can_be_read() {
    for object in stored() {
        let (kind, spec) = (kind_of(&object), object["spec"].clone());
        let error = match kind {
            AwsAccount => serde_json::from_value::<AwsAccountSpec>(spec).err(),
            Baseline => serde_json::from_value::<BaselineSpec>(spec).err(),
            Bucket => serde_json::from_value::<BucketSpec>(spec).err(),
            BucketPolicy => serde_json::from_value::<BucketPolicySpec>(spec).err(),
            KmsKey => serde_json::from_value::<KmsKeySpec>(spec).err(),
            OrgTrail => serde_json::from_value::<OrgTrailSpec>(spec).err(),
        };
        assert!(error.is_none(), "{kind}: {error:?}");
    }
}
