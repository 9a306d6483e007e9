# A pruned BucketPolicy waits a few seconds before it withdraws. Its held statement must not take over the Sid of a
# retained Deny meanwhile, since that would go with it.
- apply: [/Baseline/main, {mode: Enforce, namespaces: [b], bucketPolicy: {policy: {Statement: [{Sid: Guard, Effect: Deny, Principal: "*", Action: "s3:DeleteObject", Resource: "$(bucketArn)/baseline/main"}]}}}]
- apply: [b/Bucket/web, {bucketName: web}]
- apply: [b/BucketPolicy/h, {bucketRef: {name: web}, policy: {Statement: [{Sid: Guard, Effect: Allow, Principal: {AWS: "arn:aws:iam::111111111111:role/app"}, Action: "s3:GetObject", Resource: "$(bucketArn)/h/Guard1"}]}}]
- merge: {/Baseline/main: null, b/BucketPolicy/h: null}
- expectStatement: [web, Guard]
