# The bucket's data needs the key, although the literal left its spec before the key's next check.
- apply: [a/KmsKey/key, {deletionPolicy: Delete, aliases: [alias/shared]}]
- rest
- apply: [b/Bucket/app, {bucketName: app, encryption: {kmsKeyId: alias/shared}}]
- wait: 5
- apply: [b/Bucket/app, {bucketName: app}]
- wait: 5
- delete: a/KmsKey/key
- rest
- expect: [a/KmsKey/key, InUse]
