# An archive whose objects cannot be deleted for seven years. Object lock can never be turned off.
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: archive
spec:
  versioning: {status: Enabled}
  objectLock:
    defaultRetention:
      mode: GOVERNANCE  # s3:BypassGovernanceRetention overrides this; nothing overrides COMPLIANCE
      years: 7
  lifecycle:
    rules:
      - id: freeze
        transitions: [{days: 30, storageClass: DEEP_ARCHIVE}]
