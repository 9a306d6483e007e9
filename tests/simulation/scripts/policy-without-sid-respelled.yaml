# The role is deleted, so the statement reads back with its id, and no Sid says whose it is.
- apply: [a/Bucket/logs, {bucketName: logs}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/0"}]}}]
- rest
- role: [ci, false]
- delete: a/BucketPolicy/p
