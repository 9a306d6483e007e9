//! One object, one key. CreateKey has no token and a key has no name, so a key is tagged with its
//! object's UID when it is made, and committed by an alias that only one key can have.

use futures::{
    StreamExt, TryStreamExt,
    future::{OptionFuture, join},
    stream,
};
use serde_json::json;

use super::api::{KeyMetadata, KmsApi, is_predicted};
use crate::{
    api::{
        Fingerprint, Reason, Tags,
        ledger::{Claim, Item},
    },
    aws::{Advice, AwsError, ErrorKind, Optional},
    plan::{Halt, Problem},
    reconcile::{Journal, OWNER_TAG, Outcome},
    resource::{
        create::{self, not_visible},
        ownership,
    },
};

pub const NOUN: &str = "key";
pub const ALIAS_PREFIX: &str = "alias/settle/";
pub const ALIASES: &str = "aliases";
const CREATED_BY_TAG: &str = "settle.dev/created-by";
/// When the status first recorded an attempt. A key that was published under a status since lost
/// has the same UID, but never the same time.
const CREATION_TAG: &str = "settle.dev/creation";

/// The shortest wait that KMS allows; a discarded key has never been used.
const DISCARD_AFTER_DAYS: i32 = 7;
const SEARCH_CALLS_AT_ONCE: usize = 8;

/// What ties an object to its key.
pub struct KeyIdentity<K> {
    pub keys: K,
    /// A rebuilt cluster finds its keys by this name, so the way it is made must never change.
    pub alias: String,
    owner: String,
    uid: String,
    /// The key that the spec names.
    named: Option<String>,
    /// For a replica, the id that it shares with its primary, or why that is not known yet.
    shared_id: Option<Result<String, Problem>>,
}

fn problem(error: AwsError) -> Halt {
    Problem::from_error(NOUN, &error).into()
}

impl<K: KmsApi> KeyIdentity<K> {
    pub fn new(
        keys: K,
        owner: &str,
        uid: &str,
        named: Option<String>,
        shared_id: Option<Result<String, Problem>>,
    ) -> Self {
        Self {
            keys,
            alias: format!("{ALIAS_PREFIX}{owner}").replace('.', "_"),
            owner: owner.to_owned(),
            uid: uid.to_owned(),
            named,
            shared_id,
        }
    }

    pub async fn find(&self, outcome: &mut Outcome) -> Result<Option<(KeyMetadata, Tags)>, Halt> {
        let known = outcome.status.key_id.clone().or_else(|| self.named.clone());
        // Other objects wait for a new key, so its two reads go side by side.
        let new = known.as_deref().filter(|_| outcome.is_newly_created() && !outcome.was_ready());
        let early_tags = OptionFuture::from(new.map(|id| self.keys.tags(id)));
        let (metadata, early_tags) = join(self.describe(known.as_deref().unwrap_or(&self.alias)), early_tags).await;
        let mut metadata = metadata?;
        let (has_alias, is_unknown) = (known.is_none() && metadata.is_some(), known.is_none() && metadata.is_none());
        if let Some(id) = self.shared_id.clone().filter(|_| is_unknown).transpose()? {
            metadata = if is_predicted(&id) { None } else { self.describe(&id).await? };
        } else if is_unknown && outcome.status.ledger.creation.unclear.is_some() {
            metadata = self.search(outcome).await?.into_iter().next();
            let (now, creation) = (outcome.now(), &mut outcome.status.ledger.creation);
            if metadata.is_some() {
                creation.exists = Some(now);
                creation.unclear_calls = creation.unclear_calls.saturating_sub(1);
                creation.unclear = creation.unclear.filter(|_| creation.unclear_calls > 0);
            }
        }
        let Some(metadata) = metadata else { return self.missing(outcome, known) };
        outcome.status.key_id = Some(metadata.id.clone());
        // A key that AWS manages cannot have tags, so its policy need not let anybody ask for them.
        if metadata.is_aws_managed {
            return Ok(Some((metadata, Tags::new())));
        }
        let tags = match early_tags {
            Some(tags) => tags.map_err(problem)?,
            None => self.keys.tags(&metadata.id).await.map_err(problem)?,
        };
        // The alias shows that the key was this object's. Its new owner removes that alias, so the status must know.
        if has_alias && tags.get(OWNER_TAG).is_some_and(|owner| *owner != self.owner) {
            outcome.status.ledger.published_key = Some(metadata.id.clone());
        }
        // A region takes one replica, so a call that got no answer has made no other.
        let (now, creation) = (outcome.now(), &mut outcome.status.ledger.creation);
        if self.shared_id.is_some() && tags.get(OWNER_TAG) == Some(&self.owner) && creation.unclear.take().is_some() {
            (creation.exists, creation.unclear_calls) = (Some(now), 0);
        }
        // A key is never made without tags, so one of ours that shows none is not wholly visible yet.
        let ledger = &outcome.status.ledger;
        if tags.is_empty()
            && ledger.published_key.is_none()
            && ledger.claim != Claim::Ours
            && outcome.is_newly_created()
        {
            return Err(not_visible(NOUN).into());
        }
        Ok(Some((metadata, tags)))
    }

    async fn describe(&self, key: &str) -> Result<Option<KeyMetadata>, Halt> {
        self.keys.describe(key).await.unless(ErrorKind::NotFound).map_err(problem)
    }

    fn missing<T>(&self, outcome: &mut Outcome, known: Option<String>) -> Result<Option<T>, Halt> {
        let may_be_replicated =
            self.shared_id.is_some() && outcome.status.ledger.creation.is_unclear(outcome.now(), outcome.window);
        if outcome.is_newly_created() || may_be_replicated {
            return Ok(None);
        }
        let was_published = outcome.status.arn.is_some() || outcome.status.ledger.published_key.is_some();
        if let Some(id) = known.filter(|_| was_published) {
            outcome.status.ledger.published_key = Some(id.clone());
            outcome.status.arn = None;
            let message = format!("{id} no longer exists, and what it encrypted cannot be read.");
            let advice = Advice::spec("To get a new key, delete this object and create it again.");
            return Err(Problem::new(NOUN, Reason::Gone, message).advise(advice).into());
        }
        outcome.status.key_id = None;
        Ok(None)
    }

    /// The tags that mark a key as made by this object, under this status.
    fn marks(&self, began: jiff::Timestamp) -> Tags {
        [(CREATED_BY_TAG.to_owned(), self.uid.clone()), (CREATION_TAG.to_owned(), began.to_string())].into()
    }

    fn is_marked(&self, outcome: &Outcome, tags: &Tags) -> bool {
        let began = outcome.status.ledger.creation.began;
        began.is_some_and(|began| self.marks(began).iter().all(|(key, value)| tags.get(key) == Some(value)))
    }

    /// The live keys that this object's calls have made.
    async fn search(&self, outcome: &Outcome) -> Result<Vec<KeyMetadata>, Halt> {
        let inspect = async |id: String| match self.keys.tags(&id).await {
            Ok(tags) if self.is_marked(outcome, &tags) => self.keys.describe(&id).await.unless(ErrorKind::NotFound),
            // Other people's keys need not let us read them.
            Err(error) if !matches!(error.kind, ErrorKind::NotFound | ErrorKind::Denied | ErrorKind::Rejected) => {
                Err(error)
            }
            _ => Ok(None),
        };
        let inspections: Vec<_> = self.keys.list().await.map_err(problem)?.into_iter().map(inspect).collect();
        let found: Vec<_> =
            stream::iter(inspections).buffered(SEARCH_CALLS_AT_ONCE).try_collect().await.map_err(problem)?;
        Ok(found.into_iter().flatten().filter(|metadata| !metadata.is_pending_deletion()).collect())
    }

    pub fn check_may_create(&self) -> Result<(), Problem> {
        if let Some(named) = &self.named {
            let message = format!("KMS has no key {named:?} here, and keyId never creates one.");
            let advice = Advice::spec("Check its id, account and region.");
            return Err(Problem::new(NOUN, Reason::WaitingForResource, message).advise(advice));
        }
        Ok(())
    }

    /// `create_key` must send the tags that it is given, and returns the new key's id.
    pub async fn create<F: Future<Output = Result<String, AwsError>>>(
        &self,
        journal: &mut Journal,
        tags: &Tags,
        create_key: impl FnOnce(Tags) -> F,
    ) -> Result<(), Halt> {
        let searching = || {
            let message = "CreateKey got no answer, and may have made a key.";
            let outlook = "Settle searches for it for the propagation window before it tries again; nothing to do.";
            Problem::new(NOUN, Reason::Propagating, message).advise(Advice::Controller(outlook)).into()
        };
        let (now, window, creation) = (journal.now(), journal.window, &mut journal.status.ledger.creation);
        if creation.is_unclear(now, window) {
            return Err(searching());
        }
        let mut marked = tags.clone();
        marked.extend(self.marks(*creation.began.get_or_insert(now)));
        match create::attempt(journal, NOUN, tags, create_key(marked)).await? {
            Ok(id) => {
                journal.status.key_id = Some(id);
                journal.checkpoint(Vec::new()).await
            }
            Err(error) if error.unclear => Err(searching()),
            Err(error) => Err(problem(error)),
        }
    }

    /// Points the alias at the key, which may be published once this returns.
    pub async fn commit(&self, journal: &mut Journal, id: &str, tags: &Tags) -> Result<(), Halt> {
        if journal.status.arn.is_none() && journal.status.ledger.published_key.as_deref() != Some(id) {
            self.take_alias(journal, id, tags).await?;
            // Also when it was there already: the call that made it may have been ours, moments ago.
            let sent = Item::sent_at_creation(Fingerprint::of(&json!(true)), journal.now(), journal.window);
            journal.ledger_of(ALIASES).insert(self.alias.clone(), sent);
        }
        journal.status.ledger.published_key = Some(id.to_owned());
        match self.discard_strays(journal, id).await {
            Err(Halt::Problem(problem)) => journal.retry_for_problem(&problem),
            other => other?,
        }
        Ok(())
    }

    async fn take_alias(&self, journal: &mut Journal, id: &str, tags: &Tags) -> Result<(), Halt> {
        let holder = self.describe(&self.alias).await?;
        if holder.as_ref().is_some_and(|holder| holder.id == id) {
            return Ok(());
        }
        let creating = Problem::new(NOUN, Reason::Applying, "creating the alias by which it is found again.");
        journal.checkpoint(vec![creating]).await?;
        match holder {
            None => self.keys.create_alias(&self.alias, id).await.map_err(problem)?,
            Some(_) if self.named.is_some() => self.keys.move_alias(&self.alias, id).await.map_err(problem)?,
            // The alias was there all along, and a stale read hid it. Its key is the real one.
            Some(holder) => {
                if self.is_marked(journal, tags) {
                    self.discard(journal, id).await?;
                } else if !tags.contains_key(CREATED_BY_TAG) && journal.is_newly_created() {
                    return Err(not_visible(NOUN).into());
                } else {
                    let note = format!("the key {id} is not the one that {} points to.", self.alias);
                    journal.warn("UnusedKey", note + " Settle no longer uses it, and leaves it as it is.");
                }
                journal.status.key_id = Some(holder.id);
                ownership::start_over(&mut journal.status);
                let message = "an earlier key has the alias; going on with that one.";
                return Err(Problem::new(NOUN, Reason::Applying, message).into());
            }
        }
        Ok(())
    }

    /// For three windows after a call with no clear outcome, looks for the key that it may have made.
    async fn discard_strays(&self, journal: &mut Journal, id: &str) -> Result<(), Halt> {
        let Some(sent) = journal.status.ledger.creation.unclear else { return Ok(()) };
        let (now, window) = (journal.now(), journal.window);
        let is_last_look = now >= sent + window.0 * 3;
        journal.requeue_at(now + window.0 / 4);
        for stray in self.search(journal).await?.iter().filter(|found| found.id != id) {
            if self.describe(&self.alias).await?.is_some_and(|holder| holder.id != stray.id) {
                journal.checkpoint(Vec::new()).await?;
                self.discard(journal, &stray.id).await?;
            } else {
                return Ok(());
            }
        }
        if is_last_look {
            (journal.status.ledger.creation.unclear, journal.status.ledger.creation.unclear_calls) = (None, 0);
        }
        Ok(())
    }

    async fn discard(&self, journal: &Journal, id: &str) -> Result<(), Halt> {
        if journal.status.ledger.published_key.as_deref() != Some(id) {
            self.keys.schedule_deletion(id, DISCARD_AFTER_DAYS).await.map_err(problem)?;
            let note = format!("scheduled the deletion of the key {id}, a duplicate that was never published.");
            journal.warn("DiscardedKey", note);
        }
        Ok(())
    }

    /// Returns `Ok` once the scheduled deletion reads back, and no lost key can be left behind.
    pub async fn confirm_deletion(&self, journal: &mut Journal, id: &str) -> Result<(), Halt> {
        let waiting = |message| Err(Problem::new(NOUN, Reason::Deleting, message).advise(Advice::WAIT).into());
        if journal.status.ledger.creation.unclear.is_some() {
            let is_too_early = journal.status.ledger.creation.is_unclear(journal.now(), journal.window);
            for stray in self.search(journal).await?.iter().filter(|found| found.id != id) {
                self.discard(journal, &stray.id).await?;
            }
            if is_too_early {
                return waiting("searching for a key that an unanswered CreateKey may have made.");
            }
        }
        match self.keys.describe(id).await.map_err(problem)?.is_pending_deletion() {
            true => Ok(()),
            false => waiting("its deletion is scheduled, but KMS does not show that yet."),
        }
    }
}
