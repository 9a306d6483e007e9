# The log bucket was never adopted, so no logs are sent to it.
- createBucket: logs
- apply: [a/Bucket/logs, {bucketName: logs, adopt: true, deletionPolicy: Delete, suspend: true}]
- apply: [a/Bucket/data, {bucketName: data, logging: {targetBucketRef: {name: logs}}}]
- rest
- merge: {a/Bucket/logs: null}
