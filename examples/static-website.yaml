# A website that anyone can read. The account's own public access block must allow public policies too.
apiVersion: aws.settle.dev/v1alpha1
kind: Bucket
metadata:
  name: site
spec:
  website:
    indexDocument: {suffix: index.html}
    errorDocument: {key: 404.html}
  cors:
    rules:
      - allowedMethods: [GET, HEAD]
        allowedOrigins: ["https://*.example.com"]
  publicAccessBlock:  # Settle never lifts it for a policy's sake. ACLs stay blocked.
    blockPublicPolicy: false
    restrictPublicBuckets: false
---
apiVersion: aws.settle.dev/v1alpha1
kind: BucketPolicy
metadata:
  name: site-public-read  # deleting this object makes the site private again
spec:
  bucketRef: {name: site}
  policy:
    Statement:
      - Sid: PublicRead
        Effect: Allow
        Principal: "*"
        Action: s3:GetObject
        Resource: $(bucketArn)/*
