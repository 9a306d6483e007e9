# Every map and struct that server-side apply could merge, filled.
Bucket:
  accountRef: {name: a}
  tags: {a: b}
  exportTo: {configMapName: a}
  versioning: {status: Enabled}
  accelerate: {status: Enabled}
  abac: {status: Enabled}
  acl: {canned: private}
  requestPayment: {payer: Requester}
  encryption: {kmsKeyId: a}
  publicAccessBlock: {blockPublicAcls: false}
  objectLock: {defaultRetention: {mode: GOVERNANCE, days: 1}}
  lifecycle: {rules: [{id: a, filter: {tags: {a: b}}, expiration: {days: 1}}]}
  replication: {roleArn: "arn:r", rules: [{filter: {prefix: a}, destination: {bucket: abc}}]}
  logging: {targetBucket: abc, targetObjectKeyFormat: {partitionedPrefix: {partitionDateSource: EventTime}}}
  notification: {eventBridge: true}
  cors: {rules: [{allowedMethods: [GET], allowedOrigins: [a]}]}
  website: {indexDocument: {suffix: a}}
  intelligentTiering: [{id: a, filter: {tags: {a: b}}, tierings: [{accessTier: ARCHIVE_ACCESS, days: 90}]}]
  inventory:
    - id: a
      includedObjectVersions: All
      schedule: {frequency: Daily}
      filter: {prefix: a}
      destination: {s3BucketDestination: {bucket: abc, format: CSV}}
  analytics:
    - id: a
      filter: {tags: {a: b}}
      storageClassAnalysis: {dataExport: {destination: {s3BucketDestination: {bucket: abc}}}}
  metrics: [{id: a, filter: {tags: {a: b}}}]
BucketPolicy: {bucketRef: {name: a}, policy: a}
KmsKey:
  accountRef: {name: a}
  tags: {a: b}
  exportTo: {configMapName: a}
  region: us-west-2
  primaryKeyRef: {name: a}
  grants: [{name: a, granteePrincipal: "arn:aws:iam::111122223333:root", operations: [Decrypt], constraints: {encryptionContextEquals: {a: b}}}]
OrgTrail: {accountRef: {name: a}, tags: {a: b}, exportTo: {configMapName: a}, s3BucketRef: {name: a}, kmsKeyRef: {name: a}}
AwsAccount: {roleArn: "arn:aws:iam::111122223333:role/a", namespaceSelector: {matchLabels: {a: b}}}
Baseline:
  mode: Audit
  namespaceSelector: {matchLabels: {a: b}}
  onlyIn: {regions: [eu-west-1]}
  defaults: {tags: {a: b}, bucket: {publicAccessBlock: {blockPublicAcls: false}}, kmsKey: {enableKeyRotation: true}}
  enforced: {tags: {a: b}, bucket: {logging: {targetBucket: abc}}}
  bucketPolicy: {presets: [DenyInsecureTransport]}
