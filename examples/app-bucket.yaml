# An app's private bucket, encrypted with a key of its own.
# The app finds it with `envFrom: [{configMapRef: {name: uploads-bucket}}]`, so its pods start once the bucket is ready.
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: uploads  # the bucket is called uploads- and 12 hex digits
spec:
  versioning: {status: Enabled}
  encryption:
    kmsKeyRef: {name: uploads}
    bucketKeyEnabled: true
  lifecycle:
    rules:
      - id: tidy
        noncurrentVersionExpiration: {noncurrentDays: 30}
        abortIncompleteMultipartUpload: {daysAfterInitiation: 7}
  exportTo: {configMapName: uploads-bucket}  # BUCKET_NAME, BUCKET_ARN, BUCKET_REGION
---
apiVersion: aws.settle.dev/v1alpha1
kind: KmsKey
metadata:
  name: uploads
spec:
  description: Encrypts the app's uploads
  enableKeyRotation: true
