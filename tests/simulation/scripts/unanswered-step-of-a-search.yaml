# A policy without q gets no answer. It must not land after the one with q.
- {"weather":{"failedStatusWrite":2,"lag":50,"lateLanding":15,"seed":759}}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/misspelt"},"Resource":"$(bucketArn)/p/0"}]}}]}
- {"apply":["a/BucketPolicy/q",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/app"},"Resource":"$(bucketArn)/q/0"}]}}]}
- {"apply":["a/Bucket/logs",{"bucketName":"logs"}]}
- {"apply":["a/Bucket/data",{"bucketName":"data","logging":{"targetBucketRef":{"name":"logs"}},"versioning":{"status":"Suspended"}}]}
- {"wait":699}
