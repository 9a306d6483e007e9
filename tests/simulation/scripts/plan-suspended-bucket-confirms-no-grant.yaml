# Once it is suspended, the log bucket no longer says that it accepts logs.
- apply: [a/Bucket/data, {bucketName: data}]
- apply: [a/Bucket/logs, {bucketName: logs}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, deletionPolicy: Retain, presets: [AcceptAccessLogs]}]
- rest
- merge:
    a/Bucket/data: {bucketName: data, logging: {targetBucketRef: {name: logs}}}
    a/Bucket/logs: {bucketName: logs, suspend: true}
    a/BucketPolicy/p: null
