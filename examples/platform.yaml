# A platform team's key, log bucket and Baseline, and an app team's bucket that gets all three.
# docs/teams.md explains it.
apiVersion: v1
kind: Namespace
metadata:
  name: platform
---
apiVersion: aws.settle.dev/v1alpha1
kind: KmsKey
metadata:
  name: central
  namespace: platform
spec:
  enableKeyRotation: true
  sharedWith:
    - namespaceSelector: {matchLabels: {tier: app}}
      uses: [Encryption]
---
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: access-logs
  namespace: platform
spec:
  sharedWith:
    - namespaceSelector: {matchLabels: {tier: app}}
      uses: [AccessLogs]
---
apiVersion: aws.settle.dev/v1alpha1
kind: BucketPolicy
metadata:
  name: access-logs
  namespace: platform
spec:
  bucketRef: {name: access-logs}
  presets: [AcceptAccessLogs, DenyInsecureTransport]
---
apiVersion: aws.settle.dev/v1alpha1
kind: Baseline
metadata:
  name: apps
spec:
  mode: Enforce
  namespaceSelector: {matchLabels: {tier: app}}
  defaults:
    bucket:
      encryption:
        kmsKeyRef: {name: central, namespace: platform}
        bucketKeyEnabled: true
  enforced:
    tags: {cost-center: platform}
    bucket:
      publicAccessBlock: {}
      objectOwnership: BucketOwnerEnforced
      logging:
        targetBucketRef: {name: access-logs, namespace: platform}
        # Each bucket's logs get a folder of their own.
        targetObjectKeyFormat: {partitionedPrefix: {}}
    kmsKey: {enableKeyRotation: true}
  bucketPolicy:
    presets: [DenyInsecureTransport]
  trustedAccounts: []
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {tier: app}
---
# This is all that the app team writes.
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: uploads
  namespace: shop
