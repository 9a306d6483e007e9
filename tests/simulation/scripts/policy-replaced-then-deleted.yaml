# kubectl replace drops the finalizer. It must be back before the next drift check.
- apply: [a/Bucket/logs, {bucketName: logs}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Sid: P, Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/0"}]}}]
- rest
- replace: a/BucketPolicy/p
- wait: 6
- delete: a/BucketPolicy/p
