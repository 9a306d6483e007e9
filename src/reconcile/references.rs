//! What an object can learn about the objects that it refers to, and about those that refer to it.

use std::sync::Arc;

use super::{Outcome, Request};
use crate::{
    api::{HasPurpose, Purpose, Reason, Reference, Status, ledger::Limitation, purpose},
    aws::Arn,
    cluster::{Object, ObjectKey},
    plan::Problem,
};

/// An object that is referred to, and has published an ARN.
pub struct Referent {
    pub object: Arc<Object>,
    pub status: Arc<Status>,
    pub arn: String,
}

impl Referent {
    pub fn has(&self, limitation: Limitation) -> bool {
        self.status.ledger.limitations.contains(&limitation)
    }

    /// S3 accepts any key, and fails each upload afterwards.
    fn check_encrypts(&self) -> Result<(), Problem> {
        let cause =
            format!("{} cannot encrypt data in S3, which takes only a symmetric encryption key", self.object.key);
        if self.has(Limitation::CannotEncrypt) { Err(Problem::invalid("reference", cause)) } else { Ok(()) }
    }

    /// For a key that a setting puts data under.
    pub fn check_key(&self, setting: &str, outcome: &mut Outcome) -> Result<(), Problem> {
        if self.has(Limitation::Disabled) {
            let message = format!("{} is not enabled, so nothing can be written or read under it.", self.object.key);
            outcome.add_warning(setting, message + " Enable it, or use another key.");
        }
        self.check_encrypts()
    }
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
        let referent = self.look_up(&self.object.key.referent(reference))?;
        match P::PURPOSE {
            // A key that is being deleted also serves the buckets that it has encrypted before. See `key_for_bucket`.
            Purpose::Encryption => referent.check_encrypts()?,
            _ if referent.object.serves(&self.object) => {}
            _ => return Err(waiting_for(format!("{}, which is being deleted", referent.object.key))),
        }
        Ok(referent)
    }

    /// The object in this namespace that stands for the resource which a literal names, if there is one.
    pub fn named(&self, purpose: Purpose, literal: &str) -> Option<Referent> {
        let (namespace, literal) = (&self.object.key.namespace, Some(literal).filter(|literal| !literal.is_empty())?);
        let is_named = |object: &Object| object.arn.as_deref().is_some_and(|arn| Arn::is_named(arn, literal));
        self.look_up(&self.context.store.find_within(purpose.target(), namespace, is_named)?).ok()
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
        setting: &str,
        outcome: &mut Outcome,
    ) -> Result<String, Problem> {
        let (asked, resolved) = ((key.name.clone(), bucket.to_owned()), self.resolve(key));
        // A key that can never hold the bucket's data must not be kept for its sake.
        if !resolved.as_ref().is_err_and(|problem| problem.reason == Reason::InvalidSpec) {
            outcome.encrypts.insert(asked);
        }
        let key = resolved?;
        key.check_key(setting, outcome)?;
        let name = &key.object.key;
        match key.status.ledger.encrypted_buckets.contains(bucket) {
            true => Ok(key.arn),
            false if !key.object.serves(&self.object) => Err(waiting_for(format!("{name}, which is being deleted"))),
            false => Err(waiting_for(format!("{name} to note that this bucket depends on it"))),
        }
    }

    /// The other side of [`Self::key_for_bucket`]. Users wait for it, so it runs even while the object is suspended.
    pub fn note_encrypted_buckets(&self, status: &mut Status) {
        for user in self.users().into_iter().filter(|user| self.object.serves(user)) {
            let asked = user.encrypts.iter().filter(|(key, _)| *key == self.object.key);
            status.ledger.encrypted_buckets.extend(asked.map(|(_, bucket)| bucket.clone()));
        }
    }
}
