# Generated from the Rust types by: UPDATE=1 ./dev test --test repository
nameReference:
  - group: aws.settle.dev
    kind: AwsAccount
    fieldSpecs:
      - {group: aws.settle.dev, kind: Bucket, path: spec/accountRef/name}
      - {group: aws.settle.dev, kind: KmsKey, path: spec/accountRef/name}
      - {group: aws.settle.dev, kind: OrgTrail, path: spec/accountRef/name}
  - group: aws.settle.dev
    kind: Bucket
    fieldSpecs:
      - {group: aws.settle.dev, kind: Baseline, path: spec/defaults/bucket/logging/targetBucketRef/name}
      - {group: aws.settle.dev, kind: Baseline, path: spec/enforced/bucket/logging/targetBucketRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/analytics/storageClassAnalysis/dataExport/destination/s3BucketDestination/bucketRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/inventory/destination/s3BucketDestination/bucketRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/logging/targetBucketRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/replication/rules/destination/bucketRef/name}
      - {group: aws.settle.dev, kind: BucketPolicy, path: spec/bucketRef/name}
      - {group: aws.settle.dev, kind: OrgTrail, path: spec/s3BucketRef/name}
  - group: aws.settle.dev
    kind: KmsKey
    fieldSpecs:
      - {group: aws.settle.dev, kind: Baseline, path: spec/defaults/bucket/encryption/kmsKeyRef/name}
      - {group: aws.settle.dev, kind: Baseline, path: spec/enforced/bucket/encryption/kmsKeyRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/encryption/kmsKeyRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/inventory/destination/s3BucketDestination/encryption/ssekms/kmsKeyRef/name}
      - {group: aws.settle.dev, kind: Bucket, path: spec/replication/rules/destination/kmsKeyRef/name}
      - {group: aws.settle.dev, kind: KmsKey, path: spec/primaryKeyRef/name}
      - {group: aws.settle.dev, kind: OrgTrail, path: spec/kmsKeyRef/name}
