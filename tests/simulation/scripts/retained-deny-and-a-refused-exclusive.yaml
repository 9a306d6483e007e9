# A statement that was only just written is not one that was only just removed.
- apply: [a/Bucket/logs, {bucketName: logs}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, deletionPolicy: Retain, policy: {Statement: [{Sid: "D", Effect: Deny, Principal: "*", Action: "s3:GetObject", Resource: "$(bucketArn)/p/D"}]}}]
- wait: 10
- delete: a/BucketPolicy/p
- wait: 5
- apply: [a/BucketPolicy/q, {bucketRef: {name: logs}, exclusive: true, policy: {Statement: [{Sid: "Q", Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/misspelt"}, Action: "s3:GetObject", Resource: "$(bucketArn)/q/Q"}]}}]
- rest
- expectStatement: [logs, D]
