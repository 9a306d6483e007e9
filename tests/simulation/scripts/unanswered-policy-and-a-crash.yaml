# After the crash, nothing says that the unanswered policy lacked the statement that waited for the block.
- {"weather":{"crash":3,"lateLanding":21,"seed":979}}
- {"apply":["a/Bucket/logs",{"bucketName":"logs","publicAccessBlock":{"blockPublicPolicy":false}}]}
- {"apply":["a/OrgTrail/trail",{"s3BucketRef":{"name":"logs"}}]}
- {"apply":["a/KmsKey/key",{}]}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":"*","Resource":"$(bucketArn)/p/Shared1","Sid":"Shared"}]}}]}
- {"wait":357}
