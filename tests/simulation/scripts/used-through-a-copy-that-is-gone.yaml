# The user's reference no longer resolves, so its logs still go where they did.
- apply: [a/Bucket/logs, {bucketName: logs, deletionPolicy: Delete}]
- apply: [b/Bucket/logs, {bucketName: logs, observeOnly: true}]
- apply: [b/Bucket/app, {bucketName: app, logging: {targetBucketRef: {name: logs}}}]
- rest
- delete: b/Bucket/logs
- wait: 10
- delete: a/Bucket/logs
- rest
- expect: [a/Bucket/logs, InUse]
