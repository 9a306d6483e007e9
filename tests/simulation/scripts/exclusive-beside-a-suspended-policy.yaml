# The new Bucket object's ledger does not know the suspended object's Deny.
- apply: [a/Bucket/logs, {bucketName: logs}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Sid: P, Effect: Deny, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/0"}]}}]
- apply: [a/BucketPolicy/q, {exclusive: true, bucketRef: {name: logs}, policy: {Statement: [{Sid: Q, Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/q/0"}]}}]
- rest
- apply: [a/BucketPolicy/p, {suspend: true, bucketRef: {name: logs}, policy: {Statement: [{Sid: P, Effect: Deny, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/0"}]}}]
- rest
- recreate: a/Bucket/logs
- rest
- expectStatement: [logs, P]
