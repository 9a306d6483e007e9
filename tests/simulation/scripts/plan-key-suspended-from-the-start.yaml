# The key has never run, so no grant that waits for its ARN was ever offered.
- apply: [a/Bucket/logs, {bucketName: logs, versioning: {status: Enabled}}]
- apply: [a/KmsKey/key, {suspend: true}]
- apply:
    - a/Bucket/data
    - bucketName: data
      versioning: {status: Enabled}
      replication:
        grantAccess: true
        roleArn: arn:aws:iam::111111111111:role/data
        rules: [{deleteMarkerReplication: {status: Enabled}, destination: {bucketRef: {name: logs}, kmsKeyRef: {name: key}}}]
- rest
- merge: {a/KmsKey/other: {}}
