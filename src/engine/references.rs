//! What an object can learn about the others in its namespace.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::Value;

use super::Problem;
use crate::{
    api::{Kind, Reason, Status, ledger::Claim},
    aws::{Arn, Organization},
    cluster::{Key, Object, Store},
    policy::{
        Document,
        placeholders::{self, Placeholder},
    },
};

pub struct References {
    store: Arc<Store>,
    from: Arc<Object>,
    /// What `key_for_bucket` was asked, for the ledger's `encrypts`.
    pub(super) encrypts: Mutex<BTreeSet<(String, String)>>,
}

/// An object that has published an ARN.
pub struct Target {
    pub object: Arc<Object>,
    pub status: Arc<Status>,
    pub arn: String,
}

impl References {
    pub fn new(store: Arc<Store>, from: Arc<Object>) -> Self {
        Self { store, from, encrypts: Mutex::default() }
    }

    pub fn object(&self) -> &Object {
        &self.from
    }

    pub fn key(&self) -> &Key {
        &self.from.key
    }

    pub fn source_name(&self) -> String {
        self.from.source_name()
    }

    pub fn users(&self) -> Vec<Arc<Object>> {
        self.store.users(self.key())
    }

    /// A Bucket or OrgTrail that refers to this object and is not itself being deleted.
    pub fn live_user(&self) -> Option<String> {
        let holds = |user: &Arc<Object>| {
            user.key.kind != Kind::BucketPolicy && user.deleted.is_none() && user.references.contains(self.key())
        };
        self.users().into_iter().find(holds).map(|user| user.key.to_string())
    }

    /// A reference resolves as soon as its target has an ARN, Ready or not, so that no cycle can deadlock.
    pub fn resolve(&self, kind: Kind, name: &str) -> Result<Target, Problem> {
        let key = self.key().sibling(kind, name);
        let waiting = |why: String| {
            Problem::new("reference", Reason::WaitingForReference, format!("waiting for {key}, which {why}."))
        };
        let object = self.store.get(&key).ok_or_else(|| waiting("does not exist in this namespace".into()))?;
        let status = object.shared_status();
        match (status.arn.clone(), status.condition("Stalled")) {
            (Some(arn), _) => Ok(Target { object, status, arn }),
            (None, Some(stalled)) => Err(waiting(format!("is {}", stalled.reason))),
            (None, None) => Err(waiting("has no ARN yet".into())),
        }
    }

    /// Whether the named object exists, and has not yet asked AWS for its resource.
    pub fn has_yet_to_find(&self, kind: Kind, name: &str) -> bool {
        let is_looking = |object: Arc<Object>| {
            object.deleted.is_none() && !object.common().observe_only && object.status().ledger.claim == Claim::Unknown
        };
        self.store.get(&self.key().sibling(kind, name)).is_some_and(is_looking)
    }

    /// The ARN of a key under which data is about to be put in `bucket`. The key's object must have
    /// noted the bucket first, or it could be deleted while that data needs it.
    pub fn key_for_bucket(&self, name: &str, bucket: &str) -> Result<String, Problem> {
        self.encrypts.lock().insert((name.to_owned(), bucket.to_owned()));
        let target = self.resolve(Kind::KmsKey, name)?;
        let message = format!("waiting for {} to note that this bucket depends on it.", target.object.key);
        if target.status.ledger.encrypted_buckets.contains(bucket) {
            Ok(target.arn)
        } else {
            Err(Problem::new("reference", Reason::WaitingForReference, message))
        }
    }

    /// Reads a spec's policy for the resource at `place`. The organization is asked for only if the policy mentions it.
    pub async fn policy(
        &self,
        policy: &Value,
        place: Arn<'_>,
        organization: impl Future<Output = Result<Organization, Problem>>,
    ) -> Result<Document, Problem> {
        let (decoded, mentioned) = Self::check_policy(policy, self.key().kind)?;
        let needs_organization =
            mentioned.iter().any(|name| matches!(name, Placeholder::OrganizationId | Placeholder::ManagementAccountId));
        let organization = if needs_organization { Some(organization.await?) } else { None };
        let mut values = BTreeMap::new();
        for placeholder in mentioned {
            let value = match &placeholder {
                Placeholder::AccountId => place.account.to_owned(),
                Placeholder::Partition => place.partition.to_owned(),
                Placeholder::Region => place.region.to_owned(),
                Placeholder::OrganizationId => organization.iter().map(|found| found.id.as_str()).collect(),
                Placeholder::ManagementAccountId => {
                    organization.iter().map(|found| found.management_account.as_str()).collect()
                }
                Placeholder::BucketName => place.resource.to_owned(),
                Placeholder::BucketArn => format!("arn:{}:s3:::{}", place.partition, place.resource),
                Placeholder::BucketArnOf(name) => {
                    self.resolve(Kind::Bucket, name).map_err(|problem| problem.about("policy"))?.arn
                }
                Placeholder::KmsKeyArnOf(name) => {
                    self.resolve(Kind::KmsKey, name).map_err(|problem| problem.about("policy"))?.arn
                }
            };
            values.insert(placeholder, value);
        }
        placeholders::expand(&decoded, &mut |placeholder| values.get(&placeholder).cloned().unwrap_or_default())
            .and_then(|expanded| Document::declared(&expanded))
            .map_err(|cause| Problem::invalid("policy", cause))
    }

    /// Finds what is wrong with a policy whatever its placeholders stand for, and returns it decoded, with those.
    pub fn check_policy(policy: &Value, kind: Kind) -> Result<(Value, Vec<Placeholder>), Problem> {
        let invalid = |cause| Problem::invalid("policy", cause);
        let decoded = Document::decode(policy).map_err(invalid)?;
        let mentioned = placeholders::mentioned(&decoded).map_err(invalid)?;
        Document::declared(&decoded).map_err(invalid)?;
        if kind != Kind::BucketPolicy
            && mentioned.iter().any(|name| matches!(name, Placeholder::BucketName | Placeholder::BucketArn))
        {
            return Err(Problem::invalid(
                "policy",
                "$(bucketName) and $(bucketArn) exist only in a BucketPolicy; use $(bucketArn:NAME)",
            ));
        }
        Ok((decoded, mentioned.into_iter().collect()))
    }
}
