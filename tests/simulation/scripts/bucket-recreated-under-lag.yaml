# Reads still show the bucket that the old object has deleted.
- apply: [a/Bucket/logs, {bucketName: logs, deletionPolicy: Delete, versioning: {status: Enabled}}]
- rest
- weather: {lag: 300}
- recreate: a/Bucket/logs
- rest
- expect: [a/Bucket/logs, Settled]
