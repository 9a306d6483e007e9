# An unanswered DeleteBucket must not land on the next object's bucket.
- {"weather":{"failedStatusWrite":14,"fresh":30,"lag":10,"lateLanding":44,"seed":760}}
- {"createBucket":"logs"}
- {"apply":["a/Bucket/logs",{"adopt":true,"bucketName":"logs"}]}
- {"apply":["a/Bucket/data",{"bucketName":"data","deletionPolicy":"Delete","encryption":{"kmsKeyRef":{"name":"key"}},"logging":{"targetBucketRef":{"name":"logs"}}}]}
- {"apply":["a/KmsKey/key",{}]}
- {"wait":1}
- {"recreate":"a/Bucket/data"}
- {"wait":86}
