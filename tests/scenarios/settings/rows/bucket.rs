//! The settings of a Bucket.

use super::{TAGS, tags};
use crate::{
    settings::row::{ROW, Removed::Reset, Row},
    support::*,
};

const VERSIONED: &str = "{versioning: {status: Enabled}}";
const ALL_BLOCKED: &str =
    "{BlockPublicAcls: true, IgnorePublicAcls: true, BlockPublicPolicy: true, RestrictPublicBuckets: true}";

macro_rules! their_tiering {
    () => {
        "{Id: theirs, Status: Enabled, Tierings: [{Days: 100, AccessTier: ARCHIVE_ACCESS}]}"
    };
}
macro_rules! their_inventory {
    () => {
        "{Id: theirs, IsEnabled: true, IncludedObjectVersions: All, Schedule: {Frequency: Daily},
          Destination: {S3BucketDestination: {Bucket: 'arn:aws:s3:::<plain>', Format: CSV}}}"
    };
}

pub static ROWS: &[Row] = &[
    Row {
        read: "GetBucketTagging",
        view: |answer| tags(&answer["TagSet"], "Key", "Value"),
        others: &[("PutBucketTagging", "{Tagging: {TagSet: [{Key: theirs, Value: kept}, {Key: 'aws:stack', Value: kept}]}}")],
        drift: ("PutBucketTagging", "{Tagging: {TagSet: [{Key: team, Value: green}]}}"),
        ..TAGS
    },
    Row {
        name: "versioning",
        read: "GetBucketVersioning",
        values: &[
            (VERSIONED, "{Status: Enabled}"),
            ("{versioning: {status: Suspended}}", "{Status: Suspended}"),
            (VERSIONED, "{Status: Enabled}"),
        ],
        drift: ("PutBucketVersioning", "{VersioningConfiguration: {Status: Suspended}}"),
        ..ROW
    },
    Row {
        name: "encryption",
        read: "GetBucketEncryption",
        view: |answer| answer["ServerSideEncryptionConfiguration"]["Rules"][0].clone(),
        values: &[
            (
                "{encryption: {kmsKeyRef: {name: near}, bucketKeyEnabled: true}}",
                "{ApplyServerSideEncryptionByDefault: {SSEAlgorithm: 'aws:kms', KMSMasterKeyID: '<near-key>'},
                  BucketKeyEnabled: true, BlockedEncryptionTypes: {EncryptionType: [SSE-C]}}",
            ),
            (
                "{encryption: {sseAlgorithm: 'aws:kms', blockedEncryptionTypes: []}}",
                "{ApplyServerSideEncryptionByDefault: {SSEAlgorithm: 'aws:kms'},
                  BucketKeyEnabled: false, BlockedEncryptionTypes: {EncryptionType: [NONE]}}",
            ),
            (
                "{encryption: {sseAlgorithm: 'aws:kms:dsse', kmsKeyId: '<plain-key>', blockedEncryptionTypes: [SSE-C]}}",
                "{ApplyServerSideEncryptionByDefault: {SSEAlgorithm: 'aws:kms:dsse', KMSMasterKeyID: '<plain-key>'},
                  BucketKeyEnabled: false, BlockedEncryptionTypes: {EncryptionType: [SSE-C]}}",
            ),
        ],
        drift: ("DeleteBucketEncryption", "{}"),
        empty: Some((
            "{encryption: {}}",
            "{ApplyServerSideEncryptionByDefault: {SSEAlgorithm: AES256},
              BucketKeyEnabled: false, BlockedEncryptionTypes: {EncryptionType: [SSE-C]}}",
        )),
        ..ROW
    },
    Row {
        name: "public-access-block",
        read: "GetPublicAccessBlock",
        view: |answer| answer["PublicAccessBlockConfiguration"].clone(),
        values: &[
            (
                "{publicAccessBlock: {blockPublicAcls: false, blockPublicPolicy: false}}",
                "{BlockPublicAcls: false, IgnorePublicAcls: true, BlockPublicPolicy: false, RestrictPublicBuckets: true}",
            ),
            (
                "{publicAccessBlock: {ignorePublicAcls: false, blockPublicPolicy: false}}",
                "{BlockPublicAcls: true, IgnorePublicAcls: false, BlockPublicPolicy: false, RestrictPublicBuckets: true}",
            ),
            (
                "{publicAccessBlock: {restrictPublicBuckets: false}}",
                "{BlockPublicAcls: true, IgnorePublicAcls: true, BlockPublicPolicy: true, RestrictPublicBuckets: false}",
            ),
        ],
        drift: ("DeletePublicAccessBlock", "{}"),
        empty: Some(("{publicAccessBlock: {}}", ALL_BLOCKED)),
        removed: Reset(ALL_BLOCKED),
        ..ROW
    },
    Row {
        name: "object-ownership",
        read: "GetBucketOwnershipControls",
        view: |answer| answer["OwnershipControls"]["Rules"].clone(),
        values: &[
            ("{objectOwnership: ObjectWriter}", "[{ObjectOwnership: ObjectWriter}]"),
            ("{objectOwnership: BucketOwnerPreferred}", "[{ObjectOwnership: BucketOwnerPreferred}]"),
        ],
        drift: ("DeleteBucketOwnershipControls", "{}"),
        removed: Reset("[{ObjectOwnership: BucketOwnerEnforced}]"),
        ..ROW
    },
    Row {
        name: "object-lock",
        base: VERSIONED,
        read: "GetObjectLockConfiguration",
        view: |answer| answer["ObjectLockConfiguration"].clone(),
        values: &[
            (
                "{objectLock: {defaultRetention: {mode: GOVERNANCE, days: 7}}}",
                "{ObjectLockEnabled: Enabled, Rule: {DefaultRetention: {Mode: GOVERNANCE, Days: 7}}}",
            ),
            (
                "{objectLock: {defaultRetention: {mode: COMPLIANCE, years: 2}}}",
                "{ObjectLockEnabled: Enabled, Rule: {DefaultRetention: {Mode: COMPLIANCE, Years: 2}}}",
            ),
        ],
        drift: ("PutObjectLockConfiguration", "{ObjectLockConfiguration: {ObjectLockEnabled: Enabled}}"),
        empty: Some(("{objectLock: {}}", "{ObjectLockEnabled: Enabled}")),
        ..ROW
    },
    Row {
        name: "lifecycle",
        read: "GetBucketLifecycleConfiguration",
        values: &[
            (
                "{lifecycle: {rules: [
                    {id: c, filter: {tags: {k: v}}, expiration: {date: '2031-01-01'},
                     transitions: [{date: '2030-06-01T00:00:00Z', storageClass: GLACIER}]},
                    {id: a, expiration: {expiredObjectDeleteMarker: true}, abortIncompleteMultipartUpload: {daysAfterInitiation: 3}},
                    {id: b, status: Disabled, filter: {prefix: 'a&b <c>/'}, expiration: {days: 400},
                     transitions: [{days: 90, storageClass: GLACIER}, {days: 30, storageClass: STANDARD_IA}]},
                    {id: d, filter: {objectSizeGreaterThan: 0}, transitions: [{days: 0, storageClass: INTELLIGENT_TIERING}]},
                    {id: e, filter: {prefix: '', objectSizeLessThan: 5000000000}, expiration: {days: 1}}]}}",
                "{TransitionDefaultMinimumObjectSize: all_storage_classes_128K, Rules: [
                    {ID: a, Status: Enabled, Filter: {}, Expiration: {ExpiredObjectDeleteMarker: true},
                     AbortIncompleteMultipartUpload: {DaysAfterInitiation: 3}},
                    {ID: b, Status: Disabled, Filter: {Prefix: 'a&b <c>/'}, Expiration: {Days: 400},
                     Transitions: [{Days: 30, StorageClass: STANDARD_IA}, {Days: 90, StorageClass: GLACIER}]},
                    {ID: c, Status: Enabled, Filter: {Tag: {Key: k, Value: v}}, Expiration: {Date: '2031-01-01T00:00:00+00:00'},
                     Transitions: [{Date: '2030-06-01T00:00:00+00:00', StorageClass: GLACIER}]},
                    {ID: d, Status: Enabled, Filter: {ObjectSizeGreaterThan: 0}, Transitions: [{Days: 0, StorageClass: INTELLIGENT_TIERING}]},
                    {ID: e, Status: Enabled, Filter: {ObjectSizeLessThan: 5000000000}, Expiration: {Days: 1}}]}",
            ),
            (
                "{lifecycle: {transitionDefaultMinimumObjectSize: varies_by_storage_class, rules: [
                    {id: a, filter: {prefix: logs/, tags: {k: v, l: w}, objectSizeGreaterThan: 10, objectSizeLessThan: 20},
                     noncurrentVersionExpiration: {noncurrentDays: 90, newerNoncurrentVersions: 3},
                     noncurrentVersionTransitions: [{noncurrentDays: 30, newerNoncurrentVersions: 2, storageClass: ONEZONE_IA}]},
                    {id: b, filter: {objectSizeGreaterThan: 1, objectSizeLessThan: 9}, expiration: {days: 5}}]}}",
                "{TransitionDefaultMinimumObjectSize: varies_by_storage_class, Rules: [
                    {ID: a, Status: Enabled,
                     Filter: {And: {Prefix: logs/, Tags: [{Key: k, Value: v}, {Key: l, Value: w}], ObjectSizeGreaterThan: 10, ObjectSizeLessThan: 20}},
                     NoncurrentVersionExpiration: {NoncurrentDays: 90, NewerNoncurrentVersions: 3},
                     NoncurrentVersionTransitions: [{NoncurrentDays: 30, NewerNoncurrentVersions: 2, StorageClass: ONEZONE_IA}]},
                    {ID: b, Status: Enabled, Filter: {And: {ObjectSizeGreaterThan: 1, ObjectSizeLessThan: 9}}, Expiration: {Days: 5}}]}",
            ),
        ],
        drift: (
            "PutBucketLifecycleConfiguration",
            "{LifecycleConfiguration: {Rules: [{Prefix: '', Status: Enabled, Expiration: {Days: 1}}]}}",
        ),
        empty: Some(("{lifecycle: {rules: []}}", "NoSuchLifecycleConfiguration")),
        removed: Reset("NoSuchLifecycleConfiguration"),
        ..ROW
    },
    Row {
        name: "logging",
        read: "GetBucketLogging",
        values: &[
            (
                "{logging: {targetBucket: <plain>, targetObjectKeyFormat: {simplePrefix: {}}, grantAccess: false}}",
                "{LoggingEnabled: {TargetBucket: <plain>, TargetPrefix: ''}}",
            ),
            (
                "{logging: {targetBucketRef: {name: near}, targetPrefix: a/, targetObjectKeyFormat: {partitionedPrefix: {partitionDateSource: DeliveryTime}}}}",
                "{LoggingEnabled: {TargetBucket: <near>, TargetPrefix: a/, TargetObjectKeyFormat: {PartitionedPrefix: {PartitionDateSource: DeliveryTime}}}}",
            ),
            (
                "{logging: {targetBucketRef: {name: near}, targetPrefix: b/, targetObjectKeyFormat: {partitionedPrefix: {}}}}",
                "{LoggingEnabled: {TargetBucket: <near>, TargetPrefix: b/, TargetObjectKeyFormat: {PartitionedPrefix: {PartitionDateSource: EventTime}}}}",
            ),
        ],
        drift: ("PutBucketLogging", "{BucketLoggingStatus: {}}"),
        empty: Some(("{logging: {}}", "{}")),
        removed: Reset("{}"),
        ..ROW
    },
    Row {
        name: "notification",
        read: "GetBucketNotificationConfiguration",
        values: &[
            ("{notification: {eventBridge: true, keepOthers: false}}", "{EventBridgeConfiguration: {}}"),
            (
                "{notification: {
                    queues: [{id: q, arn: 'arn:aws:sqs:<region>:<account>:q', events: ['s3:ObjectRemoved:*', 's3:ObjectCreated:*'], prefix: q/, suffix: .jpg}],
                    topics: [{id: t, arn: 'arn:aws:sns:<region>:<account>:t', events: ['s3:ObjectCreated:Put'], prefix: t/, suffix: ''}],
                    lambdaFunctions: [{id: f, arn: 'arn:aws:lambda:<region>:<account>:function:f', events: ['s3:ObjectTagging:*'], prefix: '', suffix: .gz}]}}",
                "{QueueConfigurations: [{Id: q, QueueArn: 'arn:aws:sqs:<region>:<account>:q', Events: ['s3:ObjectCreated:*', 's3:ObjectRemoved:*'],
                    Filter: {Key: {FilterRules: [{Name: Prefix, Value: q/}, {Name: Suffix, Value: .jpg}]}}}],
                  TopicConfigurations: [{Id: t, TopicArn: 'arn:aws:sns:<region>:<account>:t', Events: ['s3:ObjectCreated:Put'],
                    Filter: {Key: {FilterRules: [{Name: Prefix, Value: t/}]}}}],
                  LambdaFunctionConfigurations: [{Id: f, LambdaFunctionArn: 'arn:aws:lambda:<region>:<account>:function:f', Events: ['s3:ObjectTagging:*'],
                    Filter: {Key: {FilterRules: [{Name: Suffix, Value: .gz}]}}}]}",
            ),
        ],
        drift: ("PutBucketNotificationConfiguration", "{NotificationConfiguration: {}}"),
        empty: Some(("{notification: {}}", "{}")),
        removed: Reset("{}"),
        ..ROW
    },
    Row {
        name: "cors",
        read: "GetBucketCors",
        values: &[
            (
                "{cors: {rules: [{allowedMethods: [GET], allowedOrigins: ['*']}]}}",
                "{CORSRules: [{AllowedMethods: [GET], AllowedOrigins: ['*']}]}",
            ),
            (
                "{cors: {rules: [
                    {id: z, allowedMethods: [PUT, GET], allowedOrigins: ['https://*.example.com'], allowedHeaders: ['*'], exposeHeaders: [ETag], maxAgeSeconds: 0},
                    {id: a, allowedMethods: [HEAD], allowedOrigins: ['*']}]}}",
                "{CORSRules: [
                    {ID: z, AllowedMethods: [GET, PUT], AllowedOrigins: ['https://*.example.com'], AllowedHeaders: ['*'], ExposeHeaders: [ETag], MaxAgeSeconds: 0},
                    {ID: a, AllowedMethods: [HEAD], AllowedOrigins: ['*']}]}",
            ),
        ],
        drift: ("DeleteBucketCors", "{}"),
        empty: Some(("{cors: {rules: []}}", "NoSuchCORSConfiguration")),
        removed: Reset("NoSuchCORSConfiguration"),
        ..ROW
    },
    Row {
        name: "website",
        read: "GetBucketWebsite",
        values: &[
            (
                "{website: {redirectAllRequestsTo: {hostName: example.com, protocol: https}}}",
                "{RedirectAllRequestsTo: {HostName: example.com, Protocol: https}}",
            ),
            (
                "{website: {indexDocument: {suffix: index.html}, errorDocument: {key: error.html}, routingRules: [
                    {condition: {keyPrefixEquals: old/, httpErrorCodeReturnedEquals: '404'}, redirect: {replaceKeyPrefixWith: ''}},
                    {redirect: {hostName: example.org, protocol: http, httpRedirectCode: '302', replaceKeyWith: moved.html}}]}}",
                "{IndexDocument: {Suffix: index.html}, ErrorDocument: {Key: error.html}, RoutingRules: [
                    {Condition: {KeyPrefixEquals: old/, HttpErrorCodeReturnedEquals: '404'}, Redirect: {ReplaceKeyPrefixWith: ''}},
                    {Redirect: {HostName: example.org, Protocol: http, HttpRedirectCode: '302', ReplaceKeyWith: moved.html}}]}",
            ),
        ],
        drift: ("PutBucketWebsite", "{WebsiteConfiguration: {IndexDocument: {Suffix: index.html}}}"),
        empty: Some(("{website: {}}", "NoSuchWebsiteConfiguration")),
        removed: Reset("NoSuchWebsiteConfiguration"),
        ..ROW
    },
    Row {
        name: "accelerate",
        read: "GetBucketAccelerateConfiguration",
        // No call brings back the missing status of a new bucket, which means the same.
        view: |answer| json!(answer["Status"].as_str().unwrap_or("Suspended")),
        values: &[("{accelerate: {status: Suspended}}", "Suspended"), ("{accelerate: {status: Enabled}}", "Enabled")],
        drift: ("PutBucketAccelerateConfiguration", "{AccelerateConfiguration: {Status: Suspended}}"),
        removed: Reset("Suspended"),
        ..ROW
    },
    Row {
        name: "request-payment",
        read: "GetBucketRequestPayment",
        values: &[
            ("{requestPayment: {payer: BucketOwner}}", "{Payer: BucketOwner}"),
            ("{requestPayment: {payer: Requester}}", "{Payer: Requester}"),
        ],
        drift: ("PutBucketRequestPayment", "{RequestPaymentConfiguration: {Payer: BucketOwner}}"),
        removed: Reset("{Payer: BucketOwner}"),
        ..ROW
    },
    Row {
        name: "acl",
        base: "{objectOwnership: BucketOwnerPreferred}",
        read: "GetBucketAcl",
        view: |answer| {
            let mut to_groups = list(&answer["Grants"]);
            to_groups.retain(|grant| grant["Grantee"]["Type"] == "Group");
            to_groups.sort_by_key(|grant| text(&grant["Permission"]));
            to_groups.iter().map(|grant| json!([text(&grant["Grantee"]["URI"]).rsplit('/').next(), grant["Permission"]])).collect()
        },
        values: &[
            ("{acl: {canned: log-delivery-write}}", "[[LogDelivery, READ_ACP], [LogDelivery, WRITE]]"),
            ("{acl: {grants: [{grantee: {uri: 'http://acs.amazonaws.com/groups/s3/LogDelivery'}, permission: WRITE}]}}", "[[LogDelivery, WRITE]]"),
        ],
        drift: ("PutBucketAcl", "{ACL: private}"),
        empty: Some(("{acl: {canned: private}}", "[]")),
        removed: Reset("[]"),
        ..ROW
    },
    Row {
        name: "abac",
        read: "GetBucketAbac",
        view: |answer| answer["AbacStatus"].clone(),
        values: &[("{abac: {status: Enabled}}", "{Status: Enabled}")],
        drift: ("PutBucketAbac", "{AbacStatus: {Status: Disabled}}"),
        empty: Some(("{abac: {status: Disabled}}", "{Status: Disabled}")),
        removed: Reset("{Status: Disabled}"),
        ..ROW
    },
    Row {
        name: "replication",
        base: VERSIONED,
        read: "GetBucketReplication",
        view: |answer| answer["ReplicationConfiguration"].clone(),
        values: &[
            (
                "{replication: {roleArn: 'arn:aws:iam::<account>:role/copy', rules: [
                    {destination: {bucketRef: {name: far}, kmsKeyRef: {name: far}, accessControlTranslation: {owner: Destination}, replicationTime: {status: Enabled}}},
                    {filter: {tags: {k: v}}, destination: {bucket: <plain>, replicationTime: {status: Disabled}}}]}}",
                "{Role: 'arn:aws:iam::<account>:role/copy', Rules: [
                    {ID: rule-0, Priority: 0, Status: Enabled, Filter: {}, DeleteMarkerReplication: {Status: Disabled},
                     SourceSelectionCriteria: {SseKmsEncryptedObjects: {Status: Enabled}},
                     Destination: {Bucket: 'arn:aws:s3:::<far>', Account: '<member>', AccessControlTranslation: {Owner: Destination},
                        EncryptionConfiguration: {ReplicaKmsKeyID: '<far-key>'}, ReplicationTime: {Status: Enabled, Time: {Minutes: 15}},
                        Metrics: {Status: Enabled, EventThreshold: {Minutes: 15}}}},
                    {ID: rule-1, Priority: 1, Status: Enabled, Filter: {Tag: {Key: k, Value: v}}, DeleteMarkerReplication: {Status: Disabled},
                     Destination: {Bucket: 'arn:aws:s3:::<plain>'}}]}",
            ),
            (
                "{replication: {roleArn: 'arn:aws:iam::<account>:role/other', rules: [
                    {id: a, priority: 7, filter: {prefix: a/}, deleteMarkerReplication: {status: Enabled},
                     sourceSelectionCriteria: {sseKmsEncryptedObjects: {status: Enabled}, replicaModifications: {status: Enabled}},
                     destination: {bucket: 'arn:aws:s3:::<plain>', account: '<account>', kmsKeyId: '<plain-key>', storageClass: GLACIER_IR,
                        replicationTime: {status: Enabled, time: {minutes: 15}}, metrics: {status: Enabled, eventThreshold: {minutes: 15}}}},
                    {id: b, status: Disabled, filter: {prefix: b/, tags: {k: v}}, destination: {bucketRef: {name: far}, metrics: {status: Enabled}}}]}}",
                "{Role: 'arn:aws:iam::<account>:role/other', Rules: [
                    {ID: a, Priority: 7, Status: Enabled, Filter: {Prefix: a/}, DeleteMarkerReplication: {Status: Enabled},
                     SourceSelectionCriteria: {SseKmsEncryptedObjects: {Status: Enabled}, ReplicaModifications: {Status: Enabled}},
                     Destination: {Bucket: 'arn:aws:s3:::<plain>', Account: '<account>', StorageClass: GLACIER_IR,
                        EncryptionConfiguration: {ReplicaKmsKeyID: '<plain-key>'}, ReplicationTime: {Status: Enabled, Time: {Minutes: 15}},
                        Metrics: {Status: Enabled, EventThreshold: {Minutes: 15}}}},
                    {ID: b, Priority: 1, Status: Disabled, Filter: {And: {Prefix: b/, Tags: [{Key: k, Value: v}]}},
                     DeleteMarkerReplication: {Status: Disabled}, Destination: {Bucket: 'arn:aws:s3:::<far>', Metrics: {Status: Enabled}}}]}",
            ),
        ],
        drift: ("DeleteBucketReplication", "{}"),
        empty: Some(("{replication: {rules: []}}", "ReplicationConfigurationNotFoundError")),
        removed: Reset("ReplicationConfigurationNotFoundError"),
        ..ROW
    },
    Row {
        name: "intelligent-tiering",
        read: "ListBucketIntelligentTieringConfigurations",
        view: |answer| answer["IntelligentTieringConfigurationList"].clone(),
        values: &[
            (
                "{intelligentTiering: [
                    {id: a, tierings: [{accessTier: DEEP_ARCHIVE_ACCESS, days: 180}, {accessTier: ARCHIVE_ACCESS, days: 90}]},
                    {id: b, filter: {prefix: b/}, tierings: [{accessTier: ARCHIVE_ACCESS, days: 91}]},
                    {id: c, filter: {tags: {k: v}}, tierings: [{accessTier: ARCHIVE_ACCESS, days: 92}]}]}",
                "[{Id: a, Status: Enabled, Tierings: [{AccessTier: DEEP_ARCHIVE_ACCESS, Days: 180}, {AccessTier: ARCHIVE_ACCESS, Days: 90}]},
                  {Id: b, Status: Enabled, Filter: {Prefix: b/}, Tierings: [{AccessTier: ARCHIVE_ACCESS, Days: 91}]},
                  {Id: c, Status: Enabled, Filter: {Tag: {Key: k, Value: v}}, Tierings: [{AccessTier: ARCHIVE_ACCESS, Days: 92}]}]",
            ),
            (
                "{intelligentTiering: [{id: a, status: Disabled, filter: {prefix: a/, tags: {k: v}}, tierings: [{accessTier: ARCHIVE_ACCESS, days: 730}]}]}",
                concat!(
                    "[{Id: a, Status: Disabled, Filter: {And: {Prefix: a/, Tags: [{Key: k, Value: v}]}}, Tierings: [{AccessTier: ARCHIVE_ACCESS, Days: 730}]}, ",
                    their_tiering!(), "]"
                ),
            ),
        ],
        others: &[("PutBucketIntelligentTieringConfiguration", concat!("{Id: theirs, IntelligentTieringConfiguration: ", their_tiering!(), "}"))],
        drift: ("DeleteBucketIntelligentTieringConfiguration", "{Id: a}"),
        empty: Some(("{intelligentTiering: []}", concat!("[", their_tiering!(), "]"))),
        removed: Reset(concat!("[", their_tiering!(), "]")),
        ..ROW
    },
    Row {
        name: "inventory",
        read: "ListBucketInventoryConfigurations",
        view: |answer| answer["InventoryConfigurationList"].clone(),
        values: &[
            (
                "{inventory: [
                    {id: a, includedObjectVersions: All, schedule: {frequency: Daily},
                     destination: {s3BucketDestination: {bucket: <plain>, format: CSV, encryption: {sses3: {}}}}},
                    {id: b, includedObjectVersions: All, schedule: {frequency: Daily},
                     destination: {s3BucketDestination: {bucket: 'arn:aws:s3:::<plain>', format: ORC, encryption: {ssekms: {keyId: '<plain-key>'}}}}}]}",
                "[{Id: a, IsEnabled: true, IncludedObjectVersions: All, Schedule: {Frequency: Daily},
                   Destination: {S3BucketDestination: {Bucket: 'arn:aws:s3:::<plain>', Format: CSV, Encryption: {SSES3: {}}}}},
                  {Id: b, IsEnabled: true, IncludedObjectVersions: All, Schedule: {Frequency: Daily},
                   Destination: {S3BucketDestination: {Bucket: 'arn:aws:s3:::<plain>', Format: ORC, Encryption: {SSEKMS: {KeyId: '<plain-key>'}}}}}]",
            ),
            (
                "{inventory: [{id: a, isEnabled: false, includedObjectVersions: Current, schedule: {frequency: Weekly}, filter: {prefix: a/},
                    optionalFields: [Size, ETag], destination: {s3BucketDestination: {
                        bucketRef: {name: near}, accountId: '<account>', format: Parquet, prefix: lists, encryption: {ssekms: {kmsKeyRef: {name: near}}}}}}]}",
                concat!(
                    "[{Id: a, IsEnabled: false, IncludedObjectVersions: Current, Schedule: {Frequency: Weekly}, Filter: {Prefix: a/},
                       OptionalFields: [Size, ETag], Destination: {S3BucketDestination: {
                        Bucket: 'arn:aws:s3:::<near>', AccountId: '<account>', Format: Parquet, Prefix: lists, Encryption: {SSEKMS: {KeyId: '<near-key>'}}}}}, ",
                    their_inventory!(), "]"
                ),
            ),
        ],
        others: &[("PutBucketInventoryConfiguration", concat!("{Id: theirs, InventoryConfiguration: ", their_inventory!(), "}"))],
        drift: ("DeleteBucketInventoryConfiguration", "{Id: a}"),
        empty: Some(("{inventory: []}", concat!("[", their_inventory!(), "]"))),
        removed: Reset(concat!("[", their_inventory!(), "]")),
        ..ROW
    },
    Row {
        name: "analytics",
        read: "ListBucketAnalyticsConfigurations",
        view: |answer| answer["AnalyticsConfigurationList"].clone(),
        values: &[
            (
                "{analytics: [{id: a}, {id: b, filter: {prefix: b/}},
                    {id: c, filter: {tags: {k: v}}, storageClassAnalysis: {dataExport: {destination: {s3BucketDestination: {bucket: <plain>}}}}}]}",
                "[{Id: a, StorageClassAnalysis: {}}, {Id: b, Filter: {Prefix: b/}, StorageClassAnalysis: {}},
                  {Id: c, Filter: {Tag: {Key: k, Value: v}}, StorageClassAnalysis: {DataExport: {OutputSchemaVersion: V_1,
                    Destination: {S3BucketDestination: {Bucket: 'arn:aws:s3:::<plain>', Format: CSV}}}}}]",
            ),
            (
                "{analytics: [{id: a, filter: {tags: {k: v, l: w}}, storageClassAnalysis: {dataExport: {outputSchemaVersion: V_1,
                    destination: {s3BucketDestination: {bucketRef: {name: near}, bucketAccountId: '<account>', format: CSV, prefix: use/}}}}}]}",
                "[{Id: a, Filter: {And: {Tags: [{Key: k, Value: v}, {Key: l, Value: w}]}}, StorageClassAnalysis: {DataExport: {OutputSchemaVersion: V_1,
                    Destination: {S3BucketDestination: {Bucket: 'arn:aws:s3:::<near>', BucketAccountId: '<account>', Format: CSV, Prefix: use/}}}}},
                  {Id: theirs, StorageClassAnalysis: {}}]",
            ),
        ],
        others: &[("PutBucketAnalyticsConfiguration", "{Id: theirs, AnalyticsConfiguration: {Id: theirs, StorageClassAnalysis: {}}}")],
        drift: ("PutBucketAnalyticsConfiguration", "{Id: a, AnalyticsConfiguration: {Id: a, StorageClassAnalysis: {}}}"),
        empty: Some(("{analytics: []}", "[{Id: theirs, StorageClassAnalysis: {}}]")),
        removed: Reset("[{Id: theirs, StorageClassAnalysis: {}}]"),
        ..ROW
    },
    Row {
        name: "metrics",
        read: "ListBucketMetricsConfigurations",
        view: |answer| answer["MetricsConfigurationList"].clone(),
        values: &[
            (
                "{metrics: [{id: a}, {id: b, filter: {prefix: b/}}, {id: c, filter: {tags: {k: v}}},
                    {id: d, filter: {accessPointArn: 'arn:aws:s3:<region>:<account>:accesspoint/p'}}]}",
                "[{Id: a}, {Id: b, Filter: {Prefix: b/}}, {Id: c, Filter: {Tag: {Key: k, Value: v}}},
                  {Id: d, Filter: {AccessPointArn: 'arn:aws:s3:<region>:<account>:accesspoint/p'}}]",
            ),
            (
                "{metrics: [{id: a, filter: {prefix: a/, accessPointArn: 'arn:aws:s3:<region>:<account>:accesspoint/p'}},
                    {id: e, filter: {prefix: e/, tags: {k: v}}}]}",
                "[{Id: a, Filter: {And: {Prefix: a/, AccessPointArn: 'arn:aws:s3:<region>:<account>:accesspoint/p'}}},
                  {Id: e, Filter: {And: {Prefix: e/, Tags: [{Key: k, Value: v}]}}}, {Id: theirs}]",
            ),
        ],
        others: &[("PutBucketMetricsConfiguration", "{Id: theirs, MetricsConfiguration: {Id: theirs}}")],
        drift: ("PutBucketMetricsConfiguration", "{Id: e, MetricsConfiguration: {Id: e}}"),
        empty: Some(("{metrics: []}", "[{Id: theirs}]")),
        removed: Reset("[{Id: theirs}]"),
        ..ROW
    },
];
