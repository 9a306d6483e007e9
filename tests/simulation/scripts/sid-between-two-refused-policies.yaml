# Both offers are refused. p keeps the Sid, so q must not wait for its removal.
- {"apply":["a/BucketPolicy/q",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":"*","Resource":"$(bucketArn)/q/Q0","Sid":"Q"},{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/app"},"Resource":"$(bucketArn)/q/Shared1","Sid":"Shared"}]}}]}
- {"apply":["a/Bucket/logs",{"bucketName":"logs"}]}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/ci"},"Resource":"$(bucketArn)/p/Shared0","Sid":"Shared"}]}}]}
- {"wait":791}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/misspelt"},"Resource":"$(bucketArn)/p/P1","Sid":"P"}]}}]}
- rest
- expect: [a/BucketPolicy/q, NameTaken]
