# An object that only observes must not go on holding what it used while it wrote.
- apply: [a/Bucket/logs, {bucketName: logs, deletionPolicy: Delete}]
- apply: [b/Bucket/app, {bucketName: app, logging: {targetBucket: logs}}]
- rest
- apply: [b/Bucket/app, {bucketName: app, observeOnly: true}]
- drift: [b/Bucket/app, logsTo, ""]
- delete: a/Bucket/logs
- rest
- expect: [a/Bucket/logs, null]
