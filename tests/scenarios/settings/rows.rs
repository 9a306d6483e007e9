//! One row for each setting. Its texts are YAML, with these placeholders:
//!
//! | Placeholder | Stands for |
//! |---|---|
//! | `<self>`, `<region>`, `<account>` | The object's name, region and account |
//! | `<near>`, `<near-key>` | The Bucket and KmsKey `near`, in that account |
//! | `<far>`, `<far-key>` | The Bucket and KmsKey `far`, in the account `<member>` and another region |
//! | `<plain>`, `<plain-key>` | A bucket and key that Settle only observes, open to CloudTrail |

use Removed::{Kept, Reset};

use crate::support::*;

/// Fields of the spec, and what AWS then answers: a value in its own spelling, or an error's code.
pub type State = (&'static str, &'static str);
/// An operation and its parameters, without the one that names the resource.
pub type Call = (&'static str, &'static str);

pub enum Removed {
    /// A protection, which stays at its last value.
    Kept,
    Reset(&'static str),
}

pub struct Row {
    pub kind: Kind,
    pub name: &'static str,
    /// Fields that the spec has throughout. A null in a value takes one out.
    pub base: &'static str,
    pub read: &'static str,
    /// The part of that operation's answer that the states give.
    pub view: fn(Value) -> Value,
    /// The first is created, and the rest are edits.
    pub values: &'static [State],
    /// Other people's items, added after the first value.
    pub others: &'static [Call],
    /// Spoils the last value.
    pub drift: Call,
    pub empty: Option<State>,
    pub removed: Removed,
}

impl Row {
    pub fn last(&self) -> State {
        *self.values.last().unwrap()
    }
}

pub const ROW: Row = Row {
    kind: Bucket,
    name: "",
    base: "{}",
    read: "",
    view: |answer| answer,
    values: &[],
    others: &[],
    drift: ("", ""),
    empty: None,
    removed: Kept,
};
const KEY: Row = Row { kind: KmsKey, ..ROW };
/// A multi-region trail counts against the limit of every region.
const TRAIL: Row = Row { kind: OrgTrail, base: "{isMultiRegionTrail: false}", read: "GetTrail", ..ROW };

fn only(object: &Value, members: &[&str]) -> Value {
    members.iter().filter_map(|name| Some((*name, object.get(name)?.clone()))).collect()
}

/// As a map, without Settle's own.
fn tags(tags: &Value, key: &str, value: &str) -> Value {
    let mut pairs: Vec<_> =
        list(tags).iter().map(|tag| (text(&tag[key]), json!(tag[value].as_str().unwrap_or("")))).collect();
    pairs.retain(|(key, _)| !key.starts_with("settle.dev/"));
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs.into_iter().collect()
}

const TAGS_FIRST: State = ("{tags: {team: red, old: 'a b/c=d'}}", "{team: red, old: 'a b/c=d'}");
const TAGS_SECOND: State =
    ("{tags: {team: blue, blank: ''}}", "{team: blue, blank: '', theirs: kept, 'aws:stack': kept}");
const TAGS_OF_OTHERS: &str = "{theirs: kept, 'aws:stack': kept}";
const TAGS: Row = Row {
    name: "tags",
    values: &[TAGS_FIRST, TAGS_SECOND],
    empty: Some(("{tags: {}}", TAGS_OF_OTHERS)),
    removed: Reset(TAGS_OF_OTHERS),
    ..ROW
};

const VERSIONED: &str = "{versioning: {status: Enabled}}";
const ALL_BLOCKED: &str =
    "{BlockPublicAcls: true, IgnorePublicAcls: true, BlockPublicPolicy: true, RestrictPublicBuckets: true}";
const MANAGEMENT_EVENTS: &str = "{EventSelectors: [
    {ReadWriteType: All, IncludeManagementEvents: true, DataResources: [], ExcludeManagementEventSources: []}]}";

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
            ("{notification: {eventBridge: true}}", "{EventBridgeConfiguration: {}}"),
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
    Row {
        kind: KmsKey,
        read: "ListResourceTags",
        view: |answer| tags(&answer["Tags"], "TagKey", "TagValue"),
        others: &[("TagResource", "{Tags: [{TagKey: theirs, TagValue: kept}, {TagKey: 'aws:stack', TagValue: kept}]}")],
        drift: ("UntagResource", "{TagKeys: [blank]}"),
        ..TAGS
    },
    Row {
        name: "description",
        read: "DescribeKey",
        view: |answer| only(&answer["KeyMetadata"], &["Description"]),
        values: &[("{description: first}", "{Description: first}"), ("{description: 'Clé \"two\"'}", "{Description: 'Clé \"two\"'}")],
        drift: ("UpdateKeyDescription", "{Description: other}"),
        empty: Some(("{description: ''}", "{Description: ''}")),
        removed: Reset("{Description: ''}"),
        ..KEY
    },
    Row {
        name: "enabled",
        read: "DescribeKey",
        view: |answer| answer["KeyMetadata"]["KeyState"].clone(),
        values: &[("{enabled: false}", "Disabled"), ("{enabled: true}", "Enabled"), ("{enabled: false}", "Disabled")],
        drift: ("EnableKey", "{}"),
        removed: Reset("Enabled"),
        ..KEY
    },
    Row {
        name: "rotation",
        read: "GetKeyRotationStatus",
        view: |answer| only(&answer, &["KeyRotationEnabled", "RotationPeriodInDays"]),
        values: &[
            ("{enableKeyRotation: true, rotationPeriodInDays: 2560}", "{KeyRotationEnabled: true, RotationPeriodInDays: 2560}"),
            ("{enableKeyRotation: true}", "{KeyRotationEnabled: true, RotationPeriodInDays: 365}"),
            ("{enableKeyRotation: true, rotationPeriodInDays: 90}", "{KeyRotationEnabled: true, RotationPeriodInDays: 90}"),
        ],
        drift: ("DisableKeyRotation", "{}"),
        empty: Some(("{enableKeyRotation: false}", "{KeyRotationEnabled: false}")),
        ..KEY
    },
    Row {
        name: "aliases",
        read: "ListAliases",
        view: |answer| {
            let names = list(&answer["Aliases"]).into_iter().map(|alias| text(&alias["AliasName"]));
            // An alias is unique in its account, so the rows' end in the object's name.
            let names = names.filter(|name| !name.starts_with("alias/settle/"));
            names.map(|name| name.rsplit_once('/').unwrap().0.to_owned()).collect()
        },
        values: &[
            ("{aliases: [alias/a/<self>, b/<self>]}", "[alias/a, alias/b]"),
            ("{aliases: [c/<self>, alias/b/<self>]}", "[alias/b, alias/c, alias/theirs]"),
        ],
        others: &[("CreateAlias", "{AliasName: alias/theirs/<self>}")],
        drift: ("DeleteAlias", "{AliasName: alias/c/<self>}"),
        empty: Some(("{aliases: []}", "[alias/theirs]")),
        removed: Reset("[alias/theirs]"),
        ..KEY
    },
    Row {
        name: "policy",
        read: "GetKeyPolicy",
        view: |answer| json!(Scenario::statements(&answer["Policy"])),
        values: &[
            (
                "{policy: {Statement: [{Sid: Old, Effect: Allow, Principal: {AWS: '<account>'}, Action: ['kms:*'], Resource: '*'}]}}",
                "{Old: {Sid: Old, Effect: Allow, Principal: {AWS: 'arn:aws:iam::<account>:root'}, Action: 'kms:*', Resource: '*'}}",
            ),
            (
                "{policy: {Statement: [{Sid: Own, Effect: Allow, Principal: {AWS: '$(accountId)'}, Action: 'kms:*', Resource: '*'},
                    {Sid: Use, Effect: Allow, Principal: {AWS: ['<member>']}, Action: 'kms:Decrypt', Resource: '*'}]}}",
                "{Own: {Sid: Own, Effect: Allow, Principal: {AWS: 'arn:aws:iam::<account>:root'}, Action: 'kms:*', Resource: '*'},
                  Use: {Sid: Use, Effect: Allow, Principal: {AWS: 'arn:aws:iam::<member>:root'}, Action: 'kms:Decrypt', Resource: '*'}}",
            ),
        ],
        drift: (
            "PutKeyPolicy",
            "{Policy: {Version: '2012-10-17', Statement: [{Sid: All, Effect: Allow, Principal: {AWS: '<account>'}, Action: 'kms:*', Resource: '*'}]}}",
        ),
        ..KEY
    },
    Row {
        kind: OrgTrail,
        base: TRAIL.base,
        read: "ListTags",
        view: |answer| tags(&answer["ResourceTagList"][0]["TagsList"], "Key", "Value"),
        others: &[("AddTags", "{TagsList: [{Key: theirs, Value: kept}, {Key: 'aws:stack', Value: kept}]}")],
        drift: ("AddTags", "{TagsList: [{Key: team, Value: green}]}"),
        ..TAGS
    },
    Row {
        name: "destination",
        view: |answer| only(&answer["Trail"], &["S3BucketName", "S3KeyPrefix"]),
        values: &[
            ("{s3BucketName: null, s3BucketRef: {name: near}, s3KeyPrefix: a}", "{S3BucketName: <near>, S3KeyPrefix: a}"),
            ("{s3BucketName: <plain>, s3KeyPrefix: a}", "{S3BucketName: <plain>, S3KeyPrefix: a}"),
            ("{s3BucketName: null, s3BucketRef: {name: near}, s3KeyPrefix: b/c}", "{S3BucketName: <near>, S3KeyPrefix: b/c}"),
        ],
        drift: ("UpdateTrail", "{S3BucketName: <plain>, S3KeyPrefix: elsewhere}"),
        empty: Some(("{s3BucketName: null, s3BucketRef: {name: near}, s3KeyPrefix: ''}", "{S3BucketName: <near>}")),
        removed: Reset("{S3BucketName: <plain>}"),
        ..TRAIL
    },
    Row {
        name: "key",
        view: |answer| only(&answer["Trail"], &["KmsKeyId"]),
        values: &[
            ("{kmsKeyId: '<plain-key>'}", "{KmsKeyId: '<plain-key>'}"),
            ("{kmsKeyRef: {name: near}}", "{KmsKeyId: '<near-key>'}"),
        ],
        drift: ("UpdateTrail", "{KmsKeyId: ''}"),
        empty: Some(("{kmsKeyId: ''}", "{}")),
        ..TRAIL
    },
    Row {
        name: "is-logging",
        read: "GetTrailStatus",
        view: |answer| only(&answer, &["IsLogging", "LatestDeliveryError"]),
        values: &[
            ("{isLogging: false}", "{IsLogging: false}"),
            ("{isLogging: true}", "{IsLogging: true}"),
        ],
        drift: ("StopLogging", "{}"),
        empty: Some(("{isLogging: false}", "{IsLogging: false}")),
        removed: Reset("{IsLogging: true}"),
        ..TRAIL
    },
    Row {
        name: "switches",
        base: "{}",
        view: |answer| only(&answer["Trail"], &["IsMultiRegionTrail", "IncludeGlobalServiceEvents", "LogFileValidationEnabled"]),
        values: &[
            (
                "{isMultiRegionTrail: false, includeGlobalServiceEvents: true}",
                "{IsMultiRegionTrail: false, IncludeGlobalServiceEvents: true, LogFileValidationEnabled: true}",
            ),
            (
                "{isMultiRegionTrail: false, includeGlobalServiceEvents: false, enableLogFileValidation: false}",
                "{IsMultiRegionTrail: false, IncludeGlobalServiceEvents: false, LogFileValidationEnabled: false}",
            ),
        ],
        drift: ("UpdateTrail", "{IsMultiRegionTrail: true, IncludeGlobalServiceEvents: true}"),
        removed: Reset("{IsMultiRegionTrail: true, IncludeGlobalServiceEvents: true, LogFileValidationEnabled: true}"),
        ..TRAIL
    },
    Row {
        name: "selectors",
        read: "GetEventSelectors",
        view: |answer| only(&answer, &["EventSelectors", "AdvancedEventSelectors"]),
        values: &[
            (
                "{eventSelectors: [{readWriteType: WriteOnly, excludeManagementEventSources: [kms.amazonaws.com]},
                    {includeManagementEvents: false, dataResources: [{type: 'AWS::S3::Object', values: ['arn:aws:s3']}]}]}",
                "{EventSelectors: [
                    {ReadWriteType: All, IncludeManagementEvents: false, DataResources: [{Type: 'AWS::S3::Object', Values: ['arn:aws:s3']}], ExcludeManagementEventSources: []},
                    {ReadWriteType: WriteOnly, IncludeManagementEvents: true, DataResources: [], ExcludeManagementEventSources: [kms.amazonaws.com]}]}",
            ),
            (
                "{advancedEventSelectors: [{name: objects, fieldSelectors: [
                    {field: eventCategory, equals: [Data]}, {field: resources.type, equals: ['AWS::S3::Object']},
                    {field: eventName, startsWith: [Put, Delete], endsWith: [Object], notEquals: [PutObjectAcl], notStartsWith: [Get], notEndsWith: [Tagging]}]}]}",
                "{AdvancedEventSelectors: [{Name: objects, FieldSelectors: [
                    {Field: resources.type, Equals: ['AWS::S3::Object']},
                    {Field: eventName, StartsWith: [Delete, Put], EndsWith: [Object], NotEquals: [PutObjectAcl], NotStartsWith: [Get], NotEndsWith: [Tagging]},
                    {Field: eventCategory, Equals: [Data]}]}]}",
            ),
        ],
        drift: ("PutEventSelectors", "{EventSelectors: [{ReadWriteType: ReadOnly}]}"),
        empty: Some(("{eventSelectors: []}", MANAGEMENT_EVENTS)),
        removed: Reset(MANAGEMENT_EVENTS),
        ..TRAIL
    },
    Row {
        name: "insights",
        base: "{isMultiRegionTrail: false, advancedEventSelectors: [{fieldSelectors: [{field: eventCategory, equals: [Management]}]},
            {fieldSelectors: [{field: eventCategory, equals: [Data]}, {field: resources.type, equals: ['AWS::S3::Object']}]}]}",
        read: "GetInsightSelectors",
        view: |answer| answer["InsightSelectors"].clone(),
        values: &[
            ("{insightSelectors: [{insightType: ApiErrorRateInsight}]}", "[{InsightType: ApiErrorRateInsight, EventCategories: [Management]}]"),
            (
                "{insightSelectors: [{insightType: ApiErrorRateInsight, eventCategories: [Management]},
                    {insightType: ApiCallRateInsight, eventCategories: [Management, Data]}]}",
                "[{InsightType: ApiCallRateInsight, EventCategories: [Data, Management]}, {InsightType: ApiErrorRateInsight, EventCategories: [Management]}]",
            ),
        ],
        drift: ("PutInsightSelectors", "{InsightSelectors: []}"),
        empty: Some(("{insightSelectors: []}", "InsightNotEnabledException")),
        removed: Reset("InsightNotEnabledException"),
        ..TRAIL
    },
    Row {
        name: "topic",
        view: |answer| only(&answer["Trail"], &["SnsTopicARN"]),
        values: &[
            ("{snsTopicName: 'arn:aws:sns:<region>:<member>:a'}", "{SnsTopicARN: 'arn:aws:sns:<region>:<member>:a'}"),
            ("{snsTopicName: b}", "{SnsTopicARN: 'arn:aws:sns:<region>:<account>:b'}"),
        ],
        drift: ("UpdateTrail", "{SnsTopicName: other}"),
        empty: Some(("{snsTopicName: ''}", "{}")),
        removed: Reset("{}"),
        ..TRAIL
    },
    Row {
        name: "log-group",
        view: |answer| only(&answer["Trail"], &["CloudWatchLogsLogGroupArn", "CloudWatchLogsRoleArn"]),
        values: &[
            (
                "{cloudWatchLogsLogGroupArn: 'arn:aws:logs:<region>:<account>:log-group:a:*', cloudWatchLogsRoleArn: 'arn:aws:iam::<account>:role/r'}",
                "{CloudWatchLogsLogGroupArn: 'arn:aws:logs:<region>:<account>:log-group:a:*', CloudWatchLogsRoleArn: 'arn:aws:iam::<account>:role/r'}",
            ),
            (
                "{cloudWatchLogsLogGroupArn: 'arn:aws:logs:<region>:<account>:log-group:b', cloudWatchLogsRoleArn: 'arn:aws:iam::<account>:role/r'}",
                "{CloudWatchLogsLogGroupArn: 'arn:aws:logs:<region>:<account>:log-group:b:*', CloudWatchLogsRoleArn: 'arn:aws:iam::<account>:role/r'}",
            ),
        ],
        drift: ("UpdateTrail", "{CloudWatchLogsLogGroupArn: '', CloudWatchLogsRoleArn: ''}"),
        empty: Some(("{cloudWatchLogsLogGroupArn: '', cloudWatchLogsRoleArn: ''}", "{}")),
        removed: Reset("{}"),
        ..TRAIL
    },
];
