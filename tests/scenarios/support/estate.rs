//! One resource of each kind, and what somebody else can see of it and do to it.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

pub const OWNER: &str = "settle.dev/owner";
pub const KINDS: [Kind; 3] = [Bucket, KmsKey, OrgTrail];

/// A bucket, a key and a trail in AWS.
pub struct Estate {
    pub aws: World,
    pub bucket: String,
    pub key: String,
    pub trail: String,
}

impl Estate {
    /// Made by a person, with none of Settle's defaults: an open bucket, a disabled key, a stopped trail.
    pub fn unmanaged(s: &Scenario) -> Self {
        let (aws, bucket) = (s.aws.clone(), s.kube.namespace.clone());
        aws.create_bucket("delegate", REGION, &bucket);
        aws.s3("DeletePublicAccessBlock", json!({"Bucket": bucket}));
        let policy = json!({"Version": "2012-10-17", "Statement": [{
            "Sid": "Trail", "Effect": "Allow", "Principal": {"Service": "cloudtrail.amazonaws.com"}, "Action": "s3:*",
            "Resource": [format!("arn:aws:s3:::{bucket}"), format!("arn:aws:s3:::{bucket}/*")],
        }]});
        aws.s3("PutBucketPolicy", json!({"Bucket": bucket, "Policy": policy.to_string()}));
        let key = text(&aws.kms("CreateKey", json!({}))["KeyMetadata"]["KeyId"]);
        aws.kms("DisableKey", json!({"KeyId": key}));
        let trail =
            aws.cloudtrail("CreateTrail", json!({"Name": "main", "S3BucketName": bucket, "IsOrganizationTrail": true}));
        let estate = Self { aws, bucket, key, trail: text(&trail["TrailARN"]) };
        KINDS.into_iter().for_each(|kind| estate.tag(kind, "team", Some("theirs")));
        estate
    }

    /// Made by three objects named "main".
    pub fn managed(s: &Scenario, extra: Value) -> Self {
        apply_main(s, extra);
        let [bucket, key, trail] = KINDS.map(|kind| s.ready(kind, "main"));
        s.wait_for_checks(1);
        Self {
            aws: s.aws.clone(),
            bucket: text(&bucket["bucketName"]),
            key: text(&key["keyId"]),
            trail: text(&trail["arn"]),
        }
    }

    /// Applies three objects that name these resources.
    pub fn claim(&self, s: &Scenario, name: &str, extra: Value) {
        s.apply(Bucket, name, merged(json!({"bucketName": self.bucket}), &extra));
        s.apply(KmsKey, name, merged(json!({"keyId": self.key}), &extra));
        s.apply(OrgTrail, name, merged(json!({"trailName": "main", "s3BucketName": self.bucket}), &extra));
    }

    pub fn tags(&self, kind: Kind) -> BTreeMap<String, String> {
        let (tags, key, value) = match kind {
            Bucket => {
                let read =
                    self.aws.try_call("delegate", REGION, "s3", "GetBucketTagging", json!({"Bucket": self.bucket}));
                (read.unwrap_or_default()["TagSet"].take(), "Key", "Value")
            }
            KmsKey => {
                (self.aws.kms("ListResourceTags", json!({"KeyId": self.key}))["Tags"].take(), "TagKey", "TagValue")
            }
            _ => {
                let read = self.aws.cloudtrail("ListTags", json!({"ResourceIdList": [self.trail]}));
                (read["ResourceTagList"][0]["TagsList"].clone(), "Key", "Value")
            }
        };
        list(&tags).iter().map(|tag| (text(&tag[key]), text(&tag[value]))).collect()
    }

    /// Sets or removes one tag.
    pub fn tag(&self, kind: Kind, key: &str, value: Option<&str>) {
        let (aws, id, arn) = (&self.aws, &self.key, &self.trail);
        match (kind, value) {
            (Bucket, _) => {
                let mut tags = self.tags(Bucket);
                tags.remove(key);
                tags.extend(value.map(|value| (key.to_owned(), value.to_owned())));
                let set: Vec<_> = tags.iter().map(|(key, value)| json!({"Key": key, "Value": value})).collect();
                match set.is_empty() {
                    true => aws.s3("DeleteBucketTagging", json!({"Bucket": self.bucket})),
                    false => aws.s3("PutBucketTagging", json!({"Bucket": self.bucket, "Tagging": {"TagSet": set}})),
                }
            }
            (KmsKey, Some(_)) => {
                aws.kms("TagResource", json!({"KeyId": id, "Tags": [{"TagKey": key, "TagValue": value}]}))
            }
            (KmsKey, None) => aws.kms("UntagResource", json!({"KeyId": id, "TagKeys": [key]})),
            (_, Some(_)) => {
                aws.cloudtrail("AddTags", json!({"ResourceId": arn, "TagsList": [{"Key": key, "Value": value}]}))
            }
            (_, None) => aws.cloudtrail("RemoveTags", json!({"ResourceId": arn, "TagsList": [{"Key": key}]})),
        };
    }

    /// Does what the command in a NotOwned message does.
    pub fn run_handover(&self, message: &str) {
        let command = message.split_once("run: ").unwrap().1;
        let words: Vec<_> = command.split(' ').map(|word| word.trim_matches('\'')).collect();
        let tags: Value = serde_json::from_str(words[words.len() - 1]).unwrap();
        match words[..words.len() - 1] {
            ["aws", "kms", "tag-resource", "--region", REGION, "--key-id", id, "--tags"] => {
                self.aws.kms("TagResource", json!({"KeyId": id, "Tags": tags}));
            }
            ["aws", "cloudtrail", "add-tags", "--region", REGION, "--resource-id", arn, "--tags-list"] => {
                self.aws.cloudtrail("AddTags", json!({"ResourceId": arn, "TagsList": tags}));
            }
            // The control API has no client for S3 Control.
            [
                "aws",
                "s3control",
                "tag-resource",
                "--region",
                REGION,
                "--account-id",
                id,
                "--resource-arn",
                arn,
                "--tags",
            ] => {
                assert_eq!([id, arn], [self.aws.account("delegate"), format!("arn:aws:s3:::{}", self.bucket)]);
                self.tag(Bucket, &text(&tags[0]["Key"]), tags[0]["Value"].as_str());
            }
            _ => panic!("{command}"),
        }
    }

    pub fn aliases(&self) -> Vec<String> {
        let aliases = list(&self.aws.kms("ListAliases", json!({"KeyId": self.key}))["Aliases"]);
        aliases.iter().map(|alias| text(&alias["AliasName"])).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Turns off what `apply_main` turns on.
    pub fn weaken(&self) {
        self.aws.s3(
            "PutBucketVersioning",
            json!({"Bucket": self.bucket, "VersioningConfiguration": {"Status": "Suspended"}}),
        );
        self.aws.kms("DisableKeyRotation", json!({"KeyId": self.key}));
        self.aws.cloudtrail("StopLogging", json!({"Name": self.trail}));
    }

    pub fn protections(&self) -> [bool; 3] {
        [
            self.aws.s3("GetBucketVersioning", json!({"Bucket": self.bucket}))["Status"] == "Enabled",
            self.aws.kms("GetKeyRotationStatus", json!({"KeyId": self.key}))["KeyRotationEnabled"] == true,
            self.aws.cloudtrail("GetTrailStatus", json!({"Name": self.trail}))["IsLogging"] == true,
        ]
    }

    pub fn assert_owned_by(&self, owner: &str) {
        assert_eq!(KINDS.map(|kind| self.tags(kind)[OWNER].clone()), [owner; 3]);
    }
}

pub fn merged(mut spec: Value, extra: &Value) -> Value {
    spec.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    spec
}

pub fn apply_main(s: &Scenario, extra: Value) {
    s.apply(Bucket, "main", merged(json!({"versioning": {"status": "Enabled"}}), &extra));
    s.apply(KmsKey, "main", merged(json!({"enableKeyRotation": true, "aliases": ["main"]}), &extra));
    s.apply(OrgTrail, "main", merged(json!({"s3BucketRef": {"name": "main"}, "kmsKeyRef": {"name": "main"}}), &extra));
}
