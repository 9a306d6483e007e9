//! What S3's replication role needs: in the policies of buckets and keys, and in its own.
//!
//! The actions are those of S3's guide to replication, and of its page on objects under a KMS key.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    document::{GRANT_SID_PREFIX, by_key},
    statement::{self, is_account_id},
    through_s3::{self, CONTEXT, service},
};
use crate::api::{Fingerprint, ledger::Statements};

pub(super) const WRITE: &str = "ReplicationWrite";
pub(super) const DECRYPT: &str = "ReplicationDecrypt";
pub(super) const ENCRYPT: &str = "ReplicationEncrypt";
pub(super) const ROLE: &str = "aws:PrincipalArn";

const ON_SOURCE_KEY: [&str; 1] = ["kms:Decrypt"];
/// With an S3 Bucket Key, on either side, S3 makes a data key and decrypts it again.
const ON_REPLICA_KEY: [&str; 3] = ["kms:Decrypt", "kms:Encrypt", "kms:GenerateDataKey"];

/// The role that replicates one bucket.
#[derive(Clone, Copy)]
pub struct Role<'a> {
    pub arn: &'a str,
    /// The bucket's ARN.
    source: &'a str,
    partition: &'a str,
    pub account: &'a str,
}

/// What the rules do in one destination besides adding replicas.
#[derive(Clone, Copy, Default)]
pub struct Writes {
    pub delete_markers: bool,
    pub changes_owner: bool,
}

impl Writes {
    fn actions(self) -> Vec<&'static str> {
        let actions = [
            (true, "s3:ReplicateObject"),
            (true, "s3:ReplicateTags"),
            (self.delete_markers, "s3:ReplicateDelete"),
            (self.changes_owner, "s3:ObjectOwnerOverrideToBucketOwner"),
        ];
        actions.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, action)| action).collect()
    }
}

impl<'a> Role<'a> {
    /// `None` unless this is the ARN of exactly one role.
    pub fn parse(arn: &'a str, source: &'a str) -> Option<Self> {
        let ["arn", partition, "iam", "", account, resource] = arn.splitn(6, ':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_role = is_account_id(account) && resource.starts_with("role/") && !arn.contains(['*', '?', '$']);
        is_role.then_some(Self { arn, source, partition, account })
    }

    pub fn on_destination(self, bucket: &str, writes: Writes) -> Statements {
        by_key(vec![self.grant(WRITE, bucket, write(bucket, writes))])
    }

    /// `region` is the key's.
    pub fn on_source_key(self, region: &str) -> Statements {
        by_key(vec![self.grant(DECRYPT, self.source, on_key(&ON_SOURCE_KEY, &service(region), self.source))])
    }

    pub fn on_replica_key(self, region: &str, bucket: &str) -> Statements {
        by_key(vec![self.grant(ENCRYPT, bucket, on_key(&ON_REPLICA_KEY, &service(region), bucket))])
    }

    /// AWS refuses a policy that names a role which does not exist, and the role may be made only from what Settle
    /// prints. So the principal is the role's account, and a condition narrows that to the role. Its own policy must
    /// then allow the same.
    fn grant(self, name: &str, bucket: &str, mut statement: Value) -> Value {
        let id = Fingerprint::of(&json!([self.source, self.arn, bucket]));
        statement["Sid"] = json!(format!("{GRANT_SID_PREFIX}{name}{id}"));
        statement["Principal"] = json!({"AWS": format!("arn:{}:iam::{}:root", self.partition, self.account)});
        statement["Condition"]["StringEquals"][ROLE] = json!(self.arn);
        statement::normalize(&statement).unwrap_or(statement)
    }

    /// The statements of the role's own policy. Each of `grants` is for the bucket or key with that ARN.
    pub fn own_statements<'g>(self, grants: impl Iterator<Item = (&'g str, &'g Value)>) -> Vec<Value> {
        let on_objects = [
            "s3:GetObjectLegalHold",
            "s3:GetObjectRetention",
            "s3:GetObjectVersionAcl",
            "s3:GetObjectVersionForReplication",
            "s3:GetObjectVersionTagging",
        ];
        let mut statements = vec![
            json!({"Effect": "Allow", "Action": ["s3:GetReplicationConfiguration", "s3:ListBucket"], "Resource": self.source}),
            json!({"Effect": "Allow", "Action": on_objects, "Resource": format!("{}/*", self.source)}),
        ];
        for (arn, grant) in grants {
            let mut own = json!({"Effect": "Allow", "Action": grant["Action"], "Resource": grant["Resource"]});
            if let Some(service) = grant["Condition"]["StringEquals"].get("kms:ViaService") {
                // IAM does not follow an alias to its key.
                own["Resource"] =
                    json!(arn.split_once(":alias/").map_or(arn.to_owned(), |(place, _)| format!("{place}:key/*")));
                own["Condition"] = json!({"StringEquals": {"kms:ViaService": service}, "StringLike": grant["Condition"]["StringLike"]});
            }
            statements.push(own);
        }
        statements
    }
}

fn write(bucket: &str, writes: Writes) -> Value {
    json!({"Effect": "Allow", "Action": writes.actions(), "Resource": format!("{bucket}/*")})
}

fn on_key(actions: &[&str], service: &Value, bucket: &str) -> Value {
    through_s3::allow(json!(actions), service, bucket, &format!("{bucket}/*"))
}

/// The bucket whose objects a grant on the key of replicas lets its role decrypt.
pub fn destination_of(grant: &Value) -> Option<&str> {
    statement::sid(grant)?.strip_prefix(GRANT_SID_PREFIX).filter(|name| name.starts_with(ENCRYPT))?;
    statement::each(&grant["Condition"]["StringLike"][CONTEXT]).iter().find_map(|any| any.as_str()?.strip_suffix("/*"))
}

/// The role that a grant is for, if it is one of these.
pub fn role_of(grant: &Value) -> Option<&str> {
    statement::sid(grant).filter(|sid| sid.starts_with(GRANT_SID_PREFIX))?;
    grant["Condition"]["StringEquals"][ROLE].as_str()
}

/// The grants that this statement may be, by the role and the bucket that it names.
pub(super) fn shapes(statement: &Value) -> Vec<Value> {
    let condition = &statement["Condition"];
    let Some(role) = condition["StringEquals"][ROLE].as_str().and_then(|arn| Role::parse(arn, "")) else {
        return Vec::new();
    };
    let named = statement::each(&condition["StringLike"][CONTEXT]).iter().chain([&statement["Resource"]]);
    let buckets: BTreeSet<_> = named.filter_map(|objects| objects.as_str()?.strip_suffix("/*")).collect();
    let mut shapes = Vec::new();
    for bucket in buckets.into_iter().filter(|bucket| !bucket.contains(['*', '?', '$'])).take(1) {
        for (delete_markers, changes_owner) in [(false, false), (false, true), (true, false), (true, true)] {
            shapes.push(write(bucket, Writes { delete_markers, changes_owner }));
        }
        let service = &condition["StringEquals"]["kms:ViaService"];
        shapes.extend([&ON_SOURCE_KEY[..], &ON_REPLICA_KEY].map(|actions| on_key(actions, service, bucket)));
    }
    shapes.into_iter().map(|shape| role.grant("", "", shape)).collect()
}
