# AWS goes on copying to the old bucket, whose grant must stay until grantAccess is turned off.
- apply: [a/Bucket/logs, {bucketName: logs, versioning: {status: Enabled}}]
- apply: [a/Bucket/second, {bucketName: second}]
- apply: [a/Bucket/data, {bucketName: data, versioning: {status: Enabled}, replication: {roleArn: "arn:aws:iam::111111111111:role/data", grantAccess: true, rules: [{destination: {bucketRef: {name: logs}}}]}}]
- rest
- apply: [a/Bucket/data, {bucketName: data, versioning: {status: Enabled}, replication: {roleArn: "arn:aws:iam::111111111111:role/data", grantAccess: true, rules: [{destination: {bucketRef: {name: second}}}]}}]
- rest
- expect: [a/Bucket/data, Rejected]
- apply: [a/Bucket/data, {bucketName: data, versioning: {status: Enabled}, replication: {roleArn: "arn:aws:iam::111111111111:role/data", rules: [{destination: {bucketRef: {name: logs}}}]}}]
