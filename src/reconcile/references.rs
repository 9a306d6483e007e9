//! What an object can learn about the objects that it refers to, and about those that refer to it.

use std::sync::Arc;

use super::{Outcome, Request};
use crate::{
    api::{HasPurpose, Purpose, Reason, Reference, Status, ledger::Limitation, purpose},
    aws::Advice,
    cluster::{Object, ObjectKey},
    plan::Problem,
};

/// A key's status names each bucket, and another namespace must not be able to fill it.
const MAX_BUCKETS_ON_A_SHARED_KEY: usize = 100;
/// What S3 once allowed in us-east-1.
const MAX_BUCKET_NAME: usize = 255;

/// An object that is referred to, and has published an ARN.
#[derive(Clone)]
pub struct Referent {
    pub object: Arc<Object>,
    pub status: Arc<Status>,
    pub arn: String,
    /// How the messages of the object that refers to it name it.
    pub title: String,
}

impl Referent {
    pub fn has(&self, limitation: Limitation) -> bool {
        self.status.ledger.limitations.contains(&limitation)
    }

    /// S3 accepts any key, and fails each upload afterwards.
    fn check_encrypts(&self) -> Result<(), Problem> {
        let cause = format!("{} cannot encrypt data in S3, which takes only a symmetric encryption key", self.title);
        if self.has(Limitation::CannotEncrypt) { Err(Problem::invalid("reference", cause)) } else { Ok(()) }
    }

    /// For a key that a setting puts data under.
    pub fn check_key(&self, setting: &str, outcome: &mut Outcome) -> Result<(), Problem> {
        if self.has(Limitation::Disabled) {
            let message = format!("{} is not enabled, so nothing can be written or read under it.", self.title);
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

    /// Whether this object lets that one refer to it for the purpose. `None` while that is not known.
    pub fn consents(&self, user: &Object, purpose: Purpose) -> Option<bool> {
        self.context.store.consents(&self.object, &user.key.namespace, purpose)
    }

    /// Whether that object's spec refers to this one in a way that holds its deletion.
    pub fn is_referred_to_by(&self, user: &Object) -> bool {
        user.purposes(&self.object.key).any(|purpose| purpose.is_use() && self.consents(user, purpose) != Some(false))
    }

    pub fn resolve<P: HasPurpose>(&self, reference: &Reference<P>) -> Result<Referent, Problem> {
        let referent = self.look_up_for(&self.object.key.referent(reference), P::PURPOSE)?;
        match P::PURPOSE {
            // A key that is being deleted also serves the buckets that it has encrypted before. See `key_for_bucket`.
            Purpose::Encryption => referent.check_encrypts()?,
            _ if referent.object.serves(&self.object) => {}
            _ => return Err(waiting_for(format!("{}, which is being deleted", referent.title))),
        }
        Ok(referent)
    }

    /// The object in this namespace that stands for the resource which a literal names, if there is one.
    pub fn named(&self, purpose: Purpose, literal: &str) -> Option<Referent> {
        let (namespace, literal) = (&self.object.key.namespace, Some(literal).filter(|literal| !literal.is_empty())?);
        let mut named = self.context.store.named(literal);
        named.retain(|object| object.key.kind == purpose.target() && object.key.namespace == *namespace);
        self.look_up(&named.iter().min_by_key(|object| object.common().observe_only)?.key).ok()
    }

    /// The object for a key of another's, if that key is in this namespace or shared with it.
    pub fn key_of(&self, other: &Referent, arn: &str) -> Option<Referent> {
        let keys = other.object.uses().iter().filter(|key| key.kind == Purpose::Encryption.target());
        let mut reached = keys.filter_map(|key| self.look_up_for(key, Purpose::Encryption).ok());
        reached.find(|key| key.arn == arn).or_else(|| self.named(Purpose::Encryption, arn))
    }

    /// Another namespace's object gives the same answer whether it withholds its consent or does not exist.
    pub(super) fn look_up_for(&self, key: &ObjectKey, purpose: Purpose) -> Result<Referent, Problem> {
        let (own, store) = (&self.object.key, &self.context.store);
        let consent = store.get(key).map_or(Some(false), |target| store.consents(&target, &own.namespace, purpose));
        match consent {
            _ if key.namespace == own.namespace => self.look_up(key),
            Some(true) => self.look_up(key),
            Some(false) => {
                let message = format!(
                    "{} is not shared with this namespace for {purpose}, or does not exist.",
                    own.title_of(key)
                );
                let advice = Advice::outside("Its owner can add this namespace to its sharedWith.");
                Err(Problem::new("reference", Reason::NotAllowed, message).advise(advice))
            }
            None => {
                let message = format!("the labels of the namespace {:?} have not been read yet.", own.namespace);
                Err(Problem::new("reference", Reason::Unavailable, message))
            }
        }
    }

    /// A reference resolves as soon as its target has an ARN, Ready or not, so that no cycle can deadlock.
    pub fn look_up(&self, key: &ObjectKey) -> Result<Referent, Problem> {
        let title = self.object.key.title_of(key);
        let waiting = |why: &str| waiting_for(format!("{title}, which {why}"));
        let object = self.context.store.get(key).ok_or_else(|| waiting("does not exist in this namespace"))?;
        let status = object.shared_status();
        match (status.arn.clone(), status.stalled()) {
            (Some(arn), _) => Ok(Referent { object, status, arn, title }),
            (None, _) if object.deleted.is_some() => Err(waiting("is being deleted")),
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
        if bucket.len() > MAX_BUCKET_NAME {
            return Err(Problem::invalid(setting, format!("a bucket's name has at most {MAX_BUCKET_NAME} characters")));
        }
        let (own, resolved) = (&self.object.key, self.resolve(key));
        let asked = (own.qualify(&own.referent(key)), bucket.to_owned());
        let others = outcome.status.ledger.encrypts.union(&outcome.encrypts);
        let others = others.filter(|other| other.0 == asked.0 && other.1 != asked.1).count();
        if asked.0.contains('/')
            && others >= MAX_BUCKETS_ON_A_SHARED_KEY
            && !outcome.status.ledger.encrypts.contains(&asked)
        {
            let message =
                format!("one object can put at most {MAX_BUCKETS_ON_A_SHARED_KEY} buckets under a shared key.");
            return Err(Problem::new("reference", Reason::NotAllowed, message));
        }
        // A key that can never hold the bucket's data must not be kept for its sake.
        if !resolved.as_ref().is_err_and(|problem| problem.reason == Reason::InvalidSpec) {
            outcome.encrypts.insert(asked);
        }
        let key = resolved?;
        key.check_key(setting, outcome)?;
        let name = &key.title;
        match key.status.ledger.encrypted_buckets.contains(bucket) || self.audited.is_some() {
            true => Ok(key.arn),
            false if !key.object.serves(&self.object) => Err(waiting_for(format!("{name}, which is being deleted"))),
            false => Err(waiting_for(format!("{name} to note that this bucket depends on it"))),
        }
    }

    /// The other side of [`Self::key_for_bucket`]. Users wait for it, so it runs even while the object is suspended.
    pub fn note_encrypted_buckets(&self, status: &mut Status) {
        for user in self.users().into_iter().filter(|user| !user.encrypts.is_empty() && self.object.serves(user)) {
            if self.consents(&user, Purpose::Encryption) != Some(true) {
                continue;
            }
            let asked = user.encrypts.iter().filter(|(key, _)| *key == self.object.key);
            status.ledger.encrypted_buckets.extend(asked.map(|(_, bucket)| bucket.clone()));
        }
    }
}
