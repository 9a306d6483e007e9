# AWS never takes the object's statement, so the one with that Sid is still the stranger's.
- apply: [a/Bucket/logs, {bucketName: logs}]
- wait: 10
- addStatement: [logs, {Sid: P, Effect: Deny, Principal: "*", Action: "s3:GetObject", Resource: "arn:aws:s3:::logs/stranger/0"}]
- rest
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Sid: P, Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/misspelt"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/0"}]}}]
- wait: 60
- delete: a/BucketPolicy/p
