# A bucket that S3 copies to another region.
# Replace the role with one that S3 can assume, and that may read the first bucket and replicate to the second.
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: records
spec:
  region: eu-west-1
  versioning: {status: Enabled}  # replication needs it on both sides
  replication:
    roleArn: arn:aws:iam::111122223333:role/s3-replication
    rules:
      - id: everything
        destination:
          bucketRef: {name: records-replica}
          storageClass: STANDARD_IA
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: records-replica
spec:
  region: eu-central-1
  versioning: {status: Enabled}
