# About half of the grants fit.
- apply: [a/Bucket/logs, {bucketName: logs}]
- rest
- applyMany: [100, 50, "a/Bucket/app#", {bucketName: "app#", logging: {targetBucketRef: {name: logs}}}]
- wait: 120
- expect: [a/Bucket/app0, Settled]
- expect: [a/Bucket/app99, InvalidSpec]
- expectPolicyWrites: 10
