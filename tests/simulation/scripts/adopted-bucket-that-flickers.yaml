# A stale read hides the bucket just as its BucketPolicy is deleted.
- {"weather":{"fresh":70,"lag":300,"seed":606}}
- {"createBucket":"logs"}
- {"apply":["a/Bucket/logs",{"adopt":true,"bucketName":"logs"}]}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Deny","Principal":"*","Resource":"$(bucketArn)/p/P0","Sid":"P"}]}}]}
- {"wait":1}
- {"delete":"a/BucketPolicy/p"}
