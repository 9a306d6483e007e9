# The key's grant lets the role decrypt the whole bucket, so it goes with the bucket's consent.
- apply: [a/KmsKey/key, {sharedWith: [{namespaces: [b], uses: [Encryption]}]}]
- apply: [a/Bucket/logs, {bucketName: logs, versioning: {status: Enabled}, sharedWith: [{namespaces: [b], uses: [Replication]}]}]
- apply: [b/Bucket/web, {bucketName: web, versioning: {status: Enabled}, replication: {roleArn: "arn:aws:iam::111111111111:role/web", grantAccess: true, rules: [{destination: {bucketRef: {name: logs, namespace: a}, kmsKeyRef: {name: key, namespace: a}}}]}}]
- rest
- expect: [b/Bucket/web, Settled]
- apply: [a/Bucket/logs, {bucketName: logs, versioning: {status: Enabled}}]
