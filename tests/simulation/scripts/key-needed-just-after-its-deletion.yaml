# The scheduled deletion is Settle's own doing, and no drift.
- {"weather":{"lag":10}}
- {"apply":["a/Bucket/data",{"bucketName":"data"}]}
- {"apply":["a/KmsKey/key",{"deletionPolicy":"Delete"}]}
- {"wait":29}
- {"delete":"a/KmsKey/key"}
- {"wait":1}
- {"apply":["a/Bucket/data",{"bucketName":"data","encryption":{"kmsKeyRef":{"name":"key"}}}]}
