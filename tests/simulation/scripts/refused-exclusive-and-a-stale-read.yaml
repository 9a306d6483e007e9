# Keeping what a refused exclusive offer would evict must not put back a statement that was just revoked.
- {"weather":{"lag":50}}
- {"apply":["a/Bucket/logs",{"bucketName":"logs"}]}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/ci"},"Resource":"$(bucketArn)/p/P1","Sid":"P"},{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/ci"},"Resource":"$(bucketArn)/p/1"}]}}]}
- {"wait":712}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/ci"},"Resource":"$(bucketArn)/p/P0","Sid":"P"}]}}]}
- {"wait":6}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"exclusive":true,"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/misspelt"},"Resource":"$(bucketArn)/p/0"}]}}]}
