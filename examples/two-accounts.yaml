# The trail and its key in the security account, the bucket in a log-archive account.
# Each account's own role writes CloudTrail's statements into its policy; neither needs access to the other.
# Replace the two account ids, and apply this in the namespace "audit". docs/accounts.md has the trust policy.
apiVersion: aws.settle.dev/v1alpha1
kind: AwsAccount
metadata:
  name: security
spec:
  roleArn: arn:aws:iam::111122223333:role/settle  # CloudTrail's delegated administrator
  namespaces: [audit]
---
apiVersion: aws.settle.dev/v1alpha1
kind: AwsAccount
metadata:
  name: log-archive
spec:
  roleArn: arn:aws:iam::444455556666:role/settle
  namespaces: [audit]
---
apiVersion: aws.settle.dev/v1alpha1
kind: OrgTrail
metadata:
  name: org-cloudtrail
spec:
  accountRef: {name: security}
  s3BucketRef: {name: trail-logs}  # a reference may cross accounts
  kmsKeyRef: {name: trail-logs}
---
apiVersion: aws.settle.dev/v1alpha1
kind: KmsKey
metadata:
  name: trail-logs
spec:
  accountRef: {name: security}
  enableKeyRotation: true
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: trail-logs
spec:
  accountRef: {name: log-archive}
  versioning: {status: Enabled}
