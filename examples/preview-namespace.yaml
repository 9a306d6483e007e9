# Storage for a preview environment. Apply it in the preview's namespace:
# deleting the namespace empties and deletes the bucket, and schedules the key's deletion.
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: preview  # each namespace gets a bucket name of its own
spec:
  deletionPolicy: Delete
  forceDestroy: true  # with everything in it
  encryption:
    kmsKeyRef: {name: preview}
  exportTo: {configMapName: preview-bucket}
---
apiVersion: aws.settle.dev/v1alpha1
kind: KmsKey
metadata:
  name: preview
spec:
  deletionPolicy: Delete  # waits until the bucket has gone
  pendingWindowInDays: 7
