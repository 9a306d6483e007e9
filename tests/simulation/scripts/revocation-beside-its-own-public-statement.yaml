# The edit takes effect, although the object is then held for its public statement.
- apply: [a/Bucket/logs, {bucketName: logs, publicAccessBlock: {blockPublicPolicy: false}}]
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Sid: "P", Effect: Allow, Principal: "*", Action: "s3:GetObject", Resource: "$(bucketArn)/p/P"}, {Sid: "R", Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/ci"}, Action: "s3:GetObject", Resource: "$(bucketArn)/p/R"}]}}]
- wait: 10
- apply: [a/Bucket/logs, {bucketName: logs}]
- rest
- apply: [a/BucketPolicy/p, {bucketRef: {name: logs}, policy: {Statement: [{Sid: "P", Effect: Allow, Principal: "*", Action: "s3:GetObject", Resource: "$(bucketArn)/p/P"}]}}]
- rest
- expectNoStatement: [logs, R]
