# The trail goes before its bucket turns out to be held. Its grants must not stay there.
- apply: [a/Bucket/logs, {bucketName: logs, deletionPolicy: Delete}]
- apply: [a/OrgTrail/trail, {s3BucketRef: {name: logs}, deletionPolicy: Delete}]
- rest
- fill: [logs, true]
- merge: {a/Bucket/logs: null, a/OrgTrail/trail: null}
- expectNoStatement: [logs, SettleGrantTrailWritecee579812b345615]
