# The Bucket's deletion is held at NotEmpty.
- apply: [a/Bucket/logs, {bucketName: logs, deletionPolicy: Delete}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Sid: P, Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/0"}]}}]
- rest
- fill: [logs, true]
- delete: a/Bucket/logs
- delete: a/BucketPolicy/p
- rest
- expect: [a/Bucket/logs, NotEmpty]
- expect: [a/BucketPolicy/p, null]
