//! What an object can learn about the objects that it refers to, and about those that refer to it.

use std::sync::Arc;

use super::{Outcome, Request};
use crate::{
    api::{HasPurpose, Reason, Reference, Status, purpose},
    cluster::{Object, ObjectKey},
    plan::Problem,
};

/// An object that is referred to, and has published an ARN.
pub struct Referent {
    pub object: Arc<Object>,
    pub status: Arc<Status>,
    pub arn: String,
}

fn waiting_for(what: String) -> Problem {
    Problem::new("reference", Reason::WaitingForReference, format!("waiting for {what}."))
}

impl Request {
    /// The objects that use this one, oldest first.
    pub fn users(&self) -> Vec<Arc<Object>> {
        self.context.store.users(&self.object.key)
    }

    pub fn resolve<P: HasPurpose>(&self, reference: &Reference<P>) -> Result<Referent, Problem> {
        self.look_up(&self.object.key.referent(reference))
    }

    /// A reference resolves as soon as its target has an ARN, Ready or not, so that no cycle can deadlock.
    pub fn look_up(&self, key: &ObjectKey) -> Result<Referent, Problem> {
        let waiting = |why: &str| waiting_for(format!("{key}, which {why}"));
        let object = self.context.store.get(key).ok_or_else(|| waiting("does not exist in this namespace"))?;
        let status = object.shared_status();
        match (status.arn.clone(), status.stalled()) {
            (Some(arn), _) => Ok(Referent { object, status, arn }),
            (None, Some(reason)) => Err(waiting(&format!("is {reason}"))),
            (None, None) => Err(waiting("has no ARN yet")),
        }
    }

    /// The ARN of a key under which data is about to be put in `bucket`. The key's object must have noted the
    /// bucket first, or it could be deleted while that data needs it. This asks it to, through the outcome.
    pub fn key_for_bucket(
        &self,
        key: &Reference<purpose::Encryption>,
        bucket: &str,
        outcome: &mut Outcome,
    ) -> Result<String, Problem> {
        outcome.encrypts.insert((key.name.clone(), bucket.to_owned()));
        let key = self.resolve(key)?;
        if !key.status.ledger.encrypted_buckets.contains(bucket) {
            return Err(waiting_for(format!("{} to note that this bucket depends on it", key.object.key)));
        }
        Ok(key.arn)
    }

    /// The other side of [`Self::key_for_bucket`]. Users wait for it, so it runs even while the object is suspended.
    pub fn note_encrypted_buckets(&self, status: &mut Status) {
        for user in self.users() {
            let asked = user.encrypts.iter().filter(|(key, _)| *key == self.object.key);
            status.ledger.encrypted_buckets.extend(asked.map(|(_, bucket)| bucket.clone()));
        }
    }
}
