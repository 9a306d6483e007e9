# However many objects elsewhere name the bucket, its owner's drift checks come on time.
- apply: [a/Bucket/logs, {bucketName: logs, versioning: {status: Enabled}}]
- apply: [/AwsAccount/other, {roleArn: "arn:aws:iam::222222222222:role/settle", namespaces: [b]}]
- rest
- apply: [a/Bucket/logs, {bucketName: logs, versioning: {status: Enabled}, interval: 5s}]
- applyMany: [100, 10, "b/Bucket/rival#", {bucketName: logs, accountRef: {name: other}, interval: 1s}]
- wait: 5
- drift: [a/Bucket/logs, versioning, Suspended]
- wait: 6
- expectField: [logs, versioning, Enabled]
# The rest at the end is quicker without them.
- apply: [a/Bucket/logs, {bucketName: logs}]
- applyMany: [100, 0, "b/Bucket/rival#", {bucketName: logs, accountRef: {name: other}, suspend: true}]
