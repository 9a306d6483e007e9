# A bucket that S3 copies to another account and region, with a KMS key on each side.
# Replace the two account ids, and apply this in the namespace "records".
# Then create the replication role from the Bucket's status.requiredRolePolicy, as docs/disaster-recovery.md shows.
apiVersion: aws.settle.dev/v1alpha1
kind: AwsAccount
metadata:
  name: production
spec:
  roleArn: arn:aws:iam::111122223333:role/settle
  region: eu-west-1
  namespaces: [records]
---
apiVersion: aws.settle.dev/v1alpha1
kind: AwsAccount
metadata:
  name: backup
spec:
  roleArn: arn:aws:iam::444455556666:role/settle
  region: eu-central-1
  namespaces: [records]
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: ledger
spec:
  accountRef: {name: production}
  versioning: {status: Enabled}
  encryption: {kmsKeyRef: {name: ledger}, bucketKeyEnabled: true}
  replication:
    roleArn: arn:aws:iam::111122223333:role/ledger-replication  # it need not exist yet
    grantAccess: true  # each account's own role writes what replication needs in the three policies
    rules:
      - id: everything
        destination:
          bucketRef: {name: ledger-backup}
          kmsKeyRef: {name: ledger-backup}
---
apiVersion: aws.settle.dev/v1alpha1
kind: KmsKey
metadata:
  name: ledger
spec:
  accountRef: {name: production}
  enableKeyRotation: true
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: ledger-backup
spec:
  accountRef: {name: backup}
  versioning: {status: Enabled}
  encryption: {kmsKeyRef: {name: ledger-backup}, bucketKeyEnabled: true}
---
apiVersion: aws.settle.dev/v1alpha1
kind: KmsKey
metadata:
  name: ledger-backup
spec:
  accountRef: {name: backup}
  enableKeyRotation: true
