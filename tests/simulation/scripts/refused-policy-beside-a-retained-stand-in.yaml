# The refused object takes over the preset that the other leaves behind, and must not remove it before the grants are back.
- {"apply":["a/Bucket/logs",{"bucketName":"logs","sharedWith":[{"namespaceSelector":{"matchLabels":{"tier":"app"}},"uses":["AccessLogs","TrailLogs"]}]}]}
- {"apply":["b/Bucket/web",{"bucketName":"web","logging":{"targetBucketRef":{"name":"logs","namespace":"a"}}}]}
- {"apply":["a/BucketPolicy/q",{"bucketRef":{"name":"logs"},"policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Allow","Principal":{"AWS":"arn:aws:iam::111111111111:role/misspelt"},"Resource":"$(bucketArn)/q/Q0","Sid":"Q"}]},"presets":["DenyInsecureTransport","AcceptAccessLogs"]}]}
- {"apply":["a/BucketPolicy/p",{"bucketRef":{"name":"logs"},"deletionPolicy":"Retain","policy":{"Statement":[{"Action":"s3:GetObject","Effect":"Deny","Principal":"*","Resource":"$(bucketArn)/p/P0","Sid":"P"}]},"presets":["DenyInsecureTransport","AcceptAccessLogs"]}]}
- {"wait":93}
- {"delete":"a/BucketPolicy/q"}
- {"delete":"a/BucketPolicy/p"}
