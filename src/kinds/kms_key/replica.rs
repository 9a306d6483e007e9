//! Multi-region keys: which primary an object may replicate, how it does, and which replicas hold a primary.
//!
//! A replica has its primary's id, and a region takes only one. So ReplicateKey can be repeated, and once the replica
//! exists nothing calls the primary's region: it must stay manageable while its primary's region is down.

use std::sync::Arc;

use super::{
    KmsKey, LiveKey,
    api::{KeyMetadata, KeyState, KmsApi, id_in, is_predicted, tag_list},
    identity::NOUN,
    settings::policy,
};
use crate::{
    api::{
        Kind, Reason, Tags,
        kms_key::KmsKeySpec,
        ledger::{Claim, Limitation},
    },
    aws::{Advice, Arn, AwsError, ErrorKind, Optional, Session, call},
    plan::{Halt, Problem},
    reconcile::{Journal, OWNER_TAG, Referent, Request, SUSPEND_TAG},
    resource::create,
};

/// The setting under which a replica reports on its primary.
pub const PRIMARY: &str = "primaryKey";

const RULE: &str = "A replica has its primary's key material, so only the primary's own namespace may have one.";

/// The key that a spec names as its primary.
pub struct Primary {
    pub arn: String,
    referent: Option<Referent>,
}

impl Primary {
    /// `None` for a key that is no replica.
    pub fn of(spec: &KmsKeySpec, request: &Request) -> Option<Result<Self, Problem>> {
        let Some(reference) = &spec.primary_key_ref else {
            return spec.primary_key_arn.clone().map(|arn| Ok(Self { arn, referent: None }));
        };
        let referent = request.resolve(reference).map_err(|problem| problem.about(PRIMARY));
        Some(referent.map(|referent| Self { arn: referent.arn.clone(), referent: Some(referent) }))
    }

    fn refuse(&self, cause: &str) -> Problem {
        let advice = Advice::spec("The primary is fixed at creation, so create the object again.");
        Problem::invalid(PRIMARY, format!("{} {cause}", self.arn)).advise(advice)
    }

    /// Returns a session in the primary's region, if the object may replicate it now.
    pub async fn session_if_allowed(&self, key: &KmsKey) -> Result<Arc<Session>, Problem> {
        const SINGLE: &str = "is not a multi-region key, which only multiRegion: true at its creation makes it";
        let there = self.session(key)?;
        // The object of a primary knows better than one read, and in a plan it knows what is to be.
        let is_disabled = self.referent.as_ref().map(|referent| referent.has(Limitation::Disabled));
        let is_disabled = if let Some(referent) = self.referent.as_ref().filter(|_| is_predicted(&self.arn)) {
            let spec: KmsKeySpec = referent.object.readable_spec();
            if !spec.multi_region.unwrap_or(!spec.common.creates()) {
                return Err(self.refuse(SINGLE));
            }
            is_disabled == Some(true)
        } else {
            let metadata = self.describe(&there).await?;
            self.check_owner(key, &there).await?;
            match (&metadata.primary, metadata.is_multi_region) {
                (_, false) => return Err(self.refuse(SINGLE)),
                (Some(actual), _) => return Err(self.refuse(&format!("is itself a replica; its primary is {actual}"))),
                (None, _) => is_disabled.unwrap_or(metadata.state != KeyState::Enabled),
            }
        };
        if is_disabled {
            let message = format!("{} is not enabled, and KMS replicates only a key that is.", self.arn);
            let advice = Advice::outside("Enable it, restore it, or import its key material.");
            return Err(Problem::new(PRIMARY, Reason::WaitingForResource, message).advise(advice));
        }
        Ok(there)
    }

    /// The id that its replica in this session's account and region has.
    pub fn shared_id(&self, session: &Session) -> Result<String, Problem> {
        self.region(session).map(|_| id_in(&self.arn).to_owned())
    }

    pub fn session(&self, key: &KmsKey) -> Result<Arc<Session>, Problem> {
        Ok(Arc::new(key.request.context.sessions.in_region(&key.session, self.region(&key.session)?)))
    }

    /// Its region, if a replica of it can be where the session is.
    fn region(&self, own: &Session) -> Result<&str, Problem> {
        let own = own.place();
        match Arn::parse(&self.arn) {
            Some(arn) if (arn.partition, arn.account) != (own.partition, own.account) => {
                Err(self.refuse(&format!("is not in account {}, and a replica shares its primary's", own.account)))
            }
            Some(arn) if arn.region != own.region => Ok(arn.region),
            _ => Err(self.refuse("must be in another region than its replica")),
        }
    }

    async fn describe(&self, there: &Arc<Session>) -> Result<KeyMetadata, Problem> {
        let described = there.describe(&self.arn).await.unless(ErrorKind::NotFound);
        described.map_err(|error| Problem::from_error(PRIMARY, &error))?.ok_or_else(|| {
            Problem::new(PRIMARY, Reason::WaitingForResource, format!("KMS has no key {}.", self.arn))
                .advise(Advice::outside("A new key can take minutes to show; otherwise check the ARN."))
        })
    }

    /// A replica decrypts whatever its primary has encrypted, under a policy of its own. So making one gives as much
    /// as owning the primary.
    pub async fn check_owner(&self, key: &KmsKey, there: &Arc<Session>) -> Result<(), Problem> {
        if is_predicted(&self.arn) {
            return Ok(());
        }
        let tags = there.tags(&self.arn).await.map_err(|error| Problem::from_error(PRIMARY, &error))?;
        let (request, arn) = (&key.request, &self.arn);
        let problem = |reason, cause: &str| Err(Problem::new(PRIMARY, reason, format!("{arn} {cause}")));
        match (tags.get(OWNER_TAG), self.claimant(request), request.adoption_refusal()?) {
            (Some(tag), ..) if !tag.starts_with(&request.owner_prefix()) => {
                problem(Reason::NotOwned, &format!("belongs to {tag:?}. {RULE}"))
            }
            (None, Some(namespace), _) if namespace != request.object.key.namespace => Err(self.of_another_namespace()),
            (None, Some(_), Some(_)) => problem(Reason::Propagating, "does not show its owner tag yet."),
            (None, None, Some(refusal)) => problem(
                Reason::NotAllowed,
                &format!("has no owner, so a replica counts as its adoption, but {refusal}"),
            ),
            _ if tags.contains_key(SUSPEND_TAG) => {
                problem(Reason::Suspended, &format!("has the tag {SUSPEND_TAG}, so Settle does not replicate it."))
            }
            _ => Ok(()),
        }
    }

    /// For a replica that is adopted by its id alone. Another cluster may well manage its primary, but not another team.
    pub fn check_namespace(arn: &str, request: &Request) -> Result<(), Problem> {
        let primary = Self { arn: arn.to_owned(), referent: None };
        let other = primary.claimant(request).filter(|namespace| *namespace != request.object.key.namespace);
        other.map_or(Ok(()), |_| Err(primary.of_another_namespace()))
    }

    fn of_another_namespace(&self) -> Problem {
        Problem::new(PRIMARY, Reason::NotOwned, format!("{} belongs to another namespace. {RULE}", self.arn))
    }

    /// The namespace of the object that owns the primary, whose tag a stale read may not show.
    fn claimant(&self, request: &Request) -> Option<String> {
        let keys = request.context.store.filter(|object| object.key.kind == Kind::KmsKey);
        let region = Arn::parse(&self.arn).map(|arn| arn.region);
        let owner = keys.into_iter().find(|object| {
            let is_candidate = object.arn.as_deref().is_none_or(|arn| arn == self.arn);
            is_candidate && {
                let status = object.shared_status();
                (status.key_id.as_deref(), status.region.as_deref()) == (Some(id_in(&self.arn)), region)
                    && matches!(status.ledger.claim, Claim::Ours | Claim::Adopting)
            }
        });
        owner.map(|object| object.key.namespace.to_string())
    }

    pub async fn replicate(&self, key: &KmsKey, tags: &Tags, journal: &mut Journal) -> Result<(), Halt> {
        let (there, id) = (self.session_if_allowed(key).await?, id_in(&self.arn));
        if journal.status.key_id.as_ref().is_some_and(|earlier| earlier != id) {
            let message = "an earlier call got no answer, and may have replicated another key.";
            return Err(Problem::new(NOUN, Reason::Propagating, message).advise(Advice::WAIT).into());
        }
        let policy = policy::at_creation(key, journal).await?;
        let replicate = async {
            let replicated = call!(
                there,
                kms.replicate_key()
                    .key_id(&self.arn)
                    .replica_region(&key.session.region)
                    .set_description(key.spec.description.clone())
                    .set_policy(policy)
                    .bypass_policy_lockout_safety_check(key.spec.bypass_policy_lockout_safety_check)
                    .set_tags(Some(tag_list(tags)?))
            );
            replicated.map_err(policy::explain)
        };
        // It is stored with the attempt, so that the replica is found even if its primary's object goes meanwhile.
        journal.status.key_id = Some(id.to_owned());
        let result = create::attempt(journal, NOUN, tags, replicate).await?;
        create::allow_existing(NOUN, result)
    }
}

/// A replica that is not pending deletion, in words.
pub async fn describe_one_in_service(live: &LiveKey) -> Result<Option<String>, AwsError> {
    for replica in live.metadata.replicas.iter().filter(|arn| !live.request.context.expected.is_deleted(arn)) {
        let region = Arn::parse(replica).ok_or_else(|| AwsError::incomplete("replica's ARN"))?.region;
        let there = Arc::new(live.request.context.sessions.in_region(&live.session, region));
        let state = match there.describe(replica).await {
            Ok(metadata) if metadata.is_pending_deletion() => continue,
            Ok(_) => "is not pending deletion",
            // It is new, or its deletion has just ended and the primary will soon stop listing it.
            Err(error) if error.kind == ErrorKind::NotFound => "does not show in its region yet",
            Err(error) if error.kind == ErrorKind::Denied => "cannot be read, and may be in use",
            Err(error) => return Err(error),
        };
        return Ok(Some(format!("its replica {replica} {state}")));
    }
    Ok(None)
}
