//! What a kind supplies for its resource.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use serde::de::DeserializeOwned;

use crate::{
    api::{Reason, Status, Tags, ledger::Limitation},
    aws::AwsError,
    plan::{Halt, ItemChange, Problem, Refusals},
    reconcile::{Journal, Outcome, Permissions, Request},
    setting::{Prefetched, Registration},
};

/// Each method that writes to AWS takes a journal.
#[async_trait]
pub trait Resource: Sized + Send + Sync + 'static {
    type Spec: DeserializeOwned + Default + Send;
    /// What `find` has read besides the tags, for the settings and the later steps.
    type Metadata: Send + Sync;

    /// How messages name the resource: "bucket", "key" or "trail".
    const NOUN: &'static str;
    /// Its settings but for the tags, in the order in which they are written unless one needs or follows a later one.
    const SETTINGS: &'static [Registration<Live<Self>>];
    /// How many of its settings are read one after another, so that they can share a connection.
    const READS_IN_A_ROW: usize = 1;
    /// A part of a call's name in CloudTrail, and the setting that such calls change. The first match counts.
    /// The call that deletes the resource has its whole name here, with the noun.
    const EVENT_NAMES: &'static [(&'static str, &'static str)];
    /// Whether AWS stops showing it once it is deleted.
    const VANISHES: bool = true;
    /// The IAM actions that it needs besides those of its settings.
    const PERMISSIONS: &'static [Permissions];
    /// The settings that must be confirmed before its tags are written.
    const TAGS_NEED: &'static [&'static str] = &[];

    /// Works out the resource's account, region and name, and pins them in the status.
    async fn resolve(spec: Self::Spec, request: &Request, outcome: &mut Outcome) -> Result<Self, Problem>;

    /// The same for any two objects that could write to the same resource.
    fn unique_name(&self, status: &Status) -> String;

    async fn find(self: &Arc<Self>, outcome: &mut Outcome) -> Result<Lookup<Self>, Halt>;

    /// Creates the resource with these tags, through [`super::create::attempt`].
    async fn create(&self, tags: &Tags, journal: &mut Journal) -> Result<(), Halt>;

    /// For a preview: what `create` would fix besides the settings, or why it would refuse.
    async fn preview_creation(&self, _outcome: &mut Outcome) -> Result<Vec<ItemChange>, Problem> {
        Ok(Vec::new())
    }

    /// Stands in for the resource that `create` would make, in a preview.
    fn predicted(self: &Arc<Self>) -> Result<Live<Self>, Problem>;

    /// The setting that must be confirmed before AWS takes the owner tag or the commit.
    fn before_claim(_live: &Live<Self>) -> Option<Registration<Live<Self>>> {
        None
    }

    /// Whatever must hold before other objects may rely on a resource that is ours.
    async fn commit(_live: &Live<Self>, _journal: &mut Journal) -> Result<(), Halt> {
        Ok(())
    }

    /// What the spec fixes at creation, and the resource that was found does not have.
    fn mismatches(_live: &Live<Self>) -> Vec<Problem> {
        Vec::new()
    }

    /// What the objects that use the resource must know of it.
    fn limitations(_live: &Live<Self>) -> BTreeSet<Limitation> {
        BTreeSet::new()
    }

    /// What literals may call it, besides its ARN and the end of that.
    fn aliases(_live: &Live<Self>) -> Vec<String> {
        Vec::new()
    }

    /// The settings that are still kept while its deletion is held for this reason.
    fn while_held(_reason: Reason) -> Vec<Registration<Live<Self>>> {
        Vec::new()
    }

    async fn read_tags(&self, id: &str) -> Result<Tags, AwsError>;

    async fn write_tags(&self, id: &str, change: &TagChange, journal: &Journal) -> Result<Refusals, AwsError>;

    /// The shell command that gives the resource this owner tag.
    fn handover(live: &Live<Self>, owner: &str) -> String;

    /// Whether its spec has `forceDestroy`.
    fn forces_deletion(_live: &Live<Self>) -> bool {
        false
    }

    /// What in AWS still uses the resource, in words.
    async fn use_in_aws(_live: &Live<Self>, _status: &Status) -> Result<Option<String>, AwsError> {
        Ok(None)
    }

    /// For a preview: what `delete` would destroy, in words, and why AWS would refuse it.
    async fn preview_deletion(live: &Live<Self>, outcome: &mut Outcome)
    -> Result<(Vec<String>, Option<Problem>), Halt>;

    /// Deletes a resource that is ours and unused, and returns `Ok` once that is done.
    async fn delete(live: &Live<Self>, journal: &mut Journal) -> Result<(), Halt>;

    /// Reports an error of a call that is about the resource as a whole.
    fn halt(error: AwsError) -> Halt {
        Problem::from_error(Self::NOUN, &error).into()
    }
}

pub enum Lookup<R: Resource> {
    Found(Live<R>),
    /// AWS shows no such resource, which may be lag.
    Absent,
    /// AWS refuses to say, and only an attempt to create the resource would tell.
    Hidden(Problem),
}

impl<R: Resource> Lookup<R> {
    pub(super) fn found(self) -> Option<Arc<Live<R>>> {
        if let Self::Found(live) = self { Some(Arc::new(live)) } else { None }
    }
}

/// A resource, to which it dereferences, with what AWS has said about it.
#[derive(derive_more::Deref)]
pub struct Live<R: Resource> {
    #[deref]
    resource: Arc<R>,
    /// How the resource's calls name it.
    pub id: String,
    pub arn: String,
    /// With an error here, rather than from `find`, a resource that is known to be ours goes on without its tags.
    pub tags: Result<Tags, AwsError>,
    pub reads: Prefetched,
    pub metadata: R::Metadata,
}

impl<R: Resource> Live<R> {
    /// With no tags, and no setting read.
    pub fn new(resource: &Arc<R>, id: &str, arn: &str, metadata: R::Metadata) -> Self {
        let (resource, id, arn) = (resource.clone(), id.to_owned(), arn.to_owned());
        Self { resource, id, arn, tags: Ok(Tags::new()), reads: Prefetched::new(), metadata }
    }

    pub fn with(self, tags: Result<Tags, AwsError>, reads: impl Into<Prefetched>) -> Self {
        Self { tags, reads: reads.into(), ..self }
    }
}

/// A change of tags, for services that replace them all and for those that set and remove by key.
pub struct TagChange {
    pub all: Tags,
    pub set: Tags,
    pub remove: Vec<String>,
}

impl TagChange {
    /// Makes those of the two calls that have something to do. Removing goes first, to make room.
    pub async fn apply(
        &self,
        remove: impl Future<Output = Result<(), AwsError>>,
        set: impl Future<Output = Result<(), AwsError>>,
    ) -> Refusals {
        let mut refusals = Refusals::new();
        if !self.remove.is_empty()
            && let Err(error) = remove.await
        {
            refusals.extend(self.remove.iter().map(|key| (key.clone(), error.clone())));
        }
        if !self.set.is_empty()
            && let Err(error) = set.await
        {
            refusals.extend(self.set.keys().map(|key| (key.clone(), error.clone())));
        }
        refusals
    }
}
