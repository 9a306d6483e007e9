# A BucketPolicy that AWS refuses must not make a Bucket with a Baseline's statements flap.
- {"apply":["b/Bucket/web",{"bucketName":"web"}]}
- {"apply":["b/BucketPolicy/h",{"bucketRef":{"name":"web"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/misspelt"},"Resource":"$(bucketArn)/h/Guard0","Sid":"Guard"}]}}]}
- {"apply":["/Baseline/other",{"bucketPolicy":{"presets":["DenyInsecureTransport"]},"mode":"Enforce","namespaces":["b"]}]}
