# q's refusal must not be forgotten while q is held, or the two take turns for ever.
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Deny","Principal":"*","Resource":"$(bucketArn)/p/Shared0","Sid":"Shared"}]}}]}
- {"apply":["a/Bucket/logs",{"bucketName":"logs"}]}
- {"apply":["a/BucketPolicy/q",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/app"},"Resource":"$(bucketArn)/q/Q1","Sid":"Q"}]}}]}
- {"wait":80}
- {"delete":"a/BucketPolicy/q"}
- {"role":["app",false]}
- {"wait":28}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/misspelt"},"Resource":"$(bucketArn)/p/P1","Sid":"P"}]}}]}
- {"apply":["a/BucketPolicy/q",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Deny","Principal":"*","Resource":"$(bucketArn)/q/Q1","Sid":"Q"},{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/app"},"Resource":"$(bucketArn)/q/Shared0","Sid":"Shared"}]}}]}
