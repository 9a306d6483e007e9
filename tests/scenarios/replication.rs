//! Replication to a bucket and key that other objects stand for.

use crate::support::*;

#[test]
fn references_to_another_account_and_region_give_the_bucket_its_owner_and_its_key() {
    let s = Scenario::started();
    let backup = s.apply_account(
        "backup",
        json!({"roleArn": s.aws.role("member"), "region": "us-west-2", "namespaces": [s.kube.namespace]}),
    );
    let destination = json!({"bucketRef": {"name": "copy"}, "kmsKeyRef": {"name": "copy"}, "accessControlTranslation": {"owner": "Destination"}});
    let role = format!("arn:aws:iam::{}:role/replication", s.aws.account("delegate"));
    let replication = json!({"roleArn": role, "rules": [{"destination": destination}]});
    s.apply(Bucket, "source", json!({"versioning": {"status": "Enabled"}, "replication": replication}));
    assert!(
        s.reconciling(Bucket, "source", "WaitingForReference").starts_with(r#"replication: waiting for Bucket "copy""#)
    );

    s.apply(KmsKey, "copy", json!({"accountRef": {"name": backup}}));
    s.apply(Bucket, "copy", json!({"accountRef": {"name": backup}}));
    assert!(s.stalled(Bucket, "source", "Rejected").contains("Destination bucket must have versioning enabled"));

    s.apply(Bucket, "copy", json!({"accountRef": {"name": backup}, "versioning": {"status": "Enabled"}}));
    let (source, copy, key) = (s.ready(Bucket, "source"), s.ready(Bucket, "copy"), s.ready(KmsKey, "copy"));
    let read = s.aws.s3("GetBucketReplication", json!({"Bucket": source["bucketName"]}));
    let rule = &read["ReplicationConfiguration"]["Rules"][0];
    let expected = json!({
        "Bucket": copy["arn"],
        "Account": s.aws.account("member"),
        "AccessControlTranslation": {"Owner": "Destination"},
        "EncryptionConfiguration": {"ReplicaKmsKeyID": key["arn"]},
    });
    assert_eq!(rule["Destination"], expected);
    assert_eq!(rule["SourceSelectionCriteria"]["SseKmsEncryptedObjects"]["Status"], "Enabled");
    assert!(text(&key["arn"]).starts_with(&format!("arn:aws:kms:us-west-2:{}:", s.aws.account("member"))));
    s.assert_silent(2);
}
