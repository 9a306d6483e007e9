# The key retries a statement whose role is deleted. The BucketPolicy must say so, although its Bucket is gone.
- {"apply":["a/BucketPolicy/p",{"allow":[{"access":"ReadWrite","principals":["arn:aws:iam::111111111111:role/app"]}],"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/ci"},"Resource":"$(bucketArn)/p/P1","Sid":"P"}]}}]}
- {"apply":["a/Bucket/logs",{"bucketName":"logs","encryption":{"kmsKeyRef":{"name":"other"}}}]}
- {"apply":["a/KmsKey/other",{}]}
- {"wait":93}
- {"role":["app",false]}
- {"delete":"a/Bucket/logs"}
