//! A kind whose calls go to the simulated AWS: a key, made by the real protocol, or a resource with a name.

use std::{cell::RefCell, sync::Arc};

use async_trait::async_trait;
use serde_json::json;
use settle::{
    api::{Common, Status, Tags},
    aws::{AwsError, ErrorKind, Optional},
    kinds::kms_key::{
        api::{KeyMetadata, KeyState, KmsApi},
        identity::{ALIASES, KeyIdentity},
    },
    plan::{Change, Halt, Intent, Plannable, Problem, Refusals},
    policy::{Document, compose::Contribution},
    reconcile::{Journal, Outcome, Permissions, Request},
    resource::{Lookup, Resource, TagChange, create, delete},
    setting::{Build, ErasedSetting, Registration, Setting, Typed, register},
    statements::{Policy, PolicyStore, offers::Contributions},
};

use crate::{
    aws::{self, Items, NAME, Write},
    users::{self, Wishes},
    world::Shared,
};

#[derive(Clone)]
pub struct Kms(pub Shared);

#[async_trait]
impl KmsApi for Kms {
    async fn describe(&self, key: &str) -> Result<KeyMetadata, AwsError> {
        let (id, is_pending_deletion) = aws::read(&self.0, |state| {
            let id = if key.starts_with("alias/") { state.alias.as_deref()? } else { key };
            Some((id.to_owned(), state.resources.get(id)?.contains_key("deleted")))
        })?;
        let state = if is_pending_deletion { KeyState::PendingDeletion } else { KeyState::Enabled };
        Ok(KeyMetadata { arn: id.clone(), id, state, ..KeyMetadata::default() })
    }

    async fn tags(&self, id: &str) -> Result<Tags, AwsError> {
        // Tags can show later than the key that they came with.
        aws::read_items(&self.0, id, "tag:")
            .or_else(|error| if self.0.lock().rng.bool() { Ok(Tags::new()) } else { Err(error) })
    }

    async fn list(&self) -> Result<Vec<String>, AwsError> {
        aws::read(&self.0, |state| Some(state.resources.keys().cloned().collect()))
    }

    async fn create_alias(&self, _: &str, id: &str) -> Result<(), AwsError> {
        aws::write(&self.0, Write::Alias(id.into())).await.map(drop)
    }

    async fn move_alias(&self, _: &str, _: &str) -> Result<(), AwsError> {
        panic!("only adoption moves the alias")
    }

    async fn schedule_deletion(&self, id: &str, _: i32) -> Result<(), AwsError> {
        aws::write(&self.0, Write::Delete(id.into())).await.map(drop)
    }
}

thread_local! {
    /// What the next reconcile on this thread resolves its object to.
    pub static NEXT: RefCell<Option<Simulated>> = const { RefCell::new(None) };
}

pub struct Simulated {
    pub world: Shared,
    pub wishes: Wishes,
    pub offers: Vec<(String, settle::api::ledger::Offer)>,
    pub key: Option<KeyIdentity<Kms>>,
}

type Live = settle::resource::Live<Simulated>;

fn halt(error: AwsError) -> Halt {
    Problem::from_error("key", &error).into()
}

fn prefixed(prefix: &str, items: &Items) -> Items {
    items.iter().map(|(name, value)| (format!("{prefix}{name}"), value.clone())).collect()
}

impl Simulated {
    async fn put(&self, id: &str, prefix: &'static str, items: Items) -> Result<(), AwsError> {
        let offered =
            self.offers.iter().filter(|(_, offer)| !offer.withdrawn).flat_map(|(_, offer)| offer.statements.values());
        aws::write(&self.world, Write::Put { id: id.to_owned(), prefix, items, wanted: users::items(offered) })
            .await
            .map(drop)
    }
}

#[async_trait]
impl Resource for Simulated {
    type Spec = Common;
    type Metadata = ();

    const NOUN: &str = "resource";
    const PERMISSIONS: &[Permissions] = &[];
    const SETTINGS: &[Registration<Live>] = &[
        register::<Typed<Field<true>>>(),
        register::<Typed<Field<false>>>(),
        register::<Policy<Statements>>(),
        register::<OwnAlias>(),
    ];

    async fn resolve(_: Common, _: &Request, _: &mut Outcome) -> Result<Self, Problem> {
        Ok(NEXT.take().unwrap())
    }

    fn unique_name(&self, _: &Status) -> String {
        NAME.into()
    }

    async fn find(self: &Arc<Self>, outcome: &mut Outcome) -> Result<Lookup<Self>, Halt> {
        let found = match &self.key {
            Some(key) => key.find(outcome).await?.map(|(metadata, tags)| (metadata.id, tags)),
            None => aws::read_items(&self.world, NAME, "tag:")
                .unless(ErrorKind::NotFound)
                .map_err(halt)?
                .map(|tags| (NAME.to_owned(), tags)),
        };
        Ok(found.map_or(Lookup::Absent, |(id, tags)| Lookup::Found(Live::new(self, &id, &id, ()).with(Ok(tags), []))))
    }

    async fn create(&self, tags: &Tags, journal: &mut Journal) -> Result<(), Halt> {
        let create = |tags: Tags| {
            let defaults = ["value", "kept"].map(|name| (name.to_owned(), "default".to_owned()));
            aws::write(&self.world, Write::Create(prefixed("tag:", &tags).into_iter().chain(defaults).collect()))
        };
        match &self.key {
            Some(key) => key.create(journal, tags, create).await,
            None => create::allow_existing(
                "resource",
                create::attempt(journal, "resource", tags, create(tags.clone())).await?,
            ),
        }
    }

    fn predicted(self: &Arc<Self>) -> Result<Live, Problem> {
        panic!("nothing is previewed here")
    }

    async fn commit(live: &Live, journal: &mut Journal) -> Result<(), Halt> {
        let Some(key) = &live.key else { return Ok(()) };
        key.commit(journal, &live.id, live.tags.as_ref().unwrap()).await
    }

    async fn read_tags(&self, id: &str) -> Result<Tags, AwsError> {
        aws::read_items(&self.world, id, "tag:")
    }

    async fn write_tags(&self, id: &str, change: &TagChange, _: &Journal) -> Result<Refusals, AwsError> {
        if self.key.is_none() {
            return self.put(id, "tag:", prefixed("tag:", &change.all)).await.map(|()| Refusals::new());
        }
        // KMS sets and removes by key, so it keeps what a stale read did not show.
        let mut tags = self.world.lock().aws.truth().resources[id].clone();
        tags.retain(|name, _| name.starts_with("tag:settle.dev/"));
        tags.extend(prefixed("tag:", &change.all));
        self.put(id, "tag:", tags).await.map(|()| Refusals::new())
    }

    fn handover(_: &Live, _: &str) -> String {
        String::new()
    }

    async fn delete(live: &Live, journal: &mut Journal) -> Result<(), Halt> {
        if let Some(key) = &live.key {
            return key.delete(journal, &live.id, 7).await;
        }
        delete::announce(journal, "resource").await?;
        aws::write(&live.world, Write::Delete(live.id.clone())).await.map(drop).map_err(halt)
    }
}

struct Field<const IS_KEPT: bool>;

impl<const IS_KEPT: bool> Setting for Field<IS_KEPT> {
    type Live = Live;
    type Value = String;

    const NAME: &'static str = if IS_KEPT { "kept" } else { "value" };
    const READS: &'static [&'static str] = &[];
    const WRITES: &'static [&'static str] = &[];

    fn declared(live: &Live) -> Option<String> {
        if IS_KEPT { &live.wishes.kept } else { &live.wishes.value }.clone()
    }

    fn needs(_: &Live) -> &'static [&'static str] {
        if IS_KEPT { &[] } else { &["kept"] }
    }

    fn reset() -> Option<String> {
        (!IS_KEPT).then(|| "default".into())
    }

    async fn read(live: &Live) -> Result<String, AwsError> {
        Ok(aws::read_items(&live.world, &live.id, Self::NAME)?.into_values().collect())
    }

    async fn write(live: &Live, goal: String) -> Result<(), AwsError> {
        live.put(&live.id, Self::NAME, [(Self::NAME.to_owned(), goal)].into()).await
    }
}

struct Statements;

impl PolicyStore for Statements {
    type Live = Live;

    const PERMISSIONS: Permissions = Permissions::BUCKET_POLICY;
    const REPORTS_UNDECLARED: bool = true;

    async fn contributions(live: &Live, _: &mut Outcome) -> Contributions {
        let contribution =
            |(source, offer): (String, _)| Contribution { title: source.clone(), source, offer: Some(offer) };
        Contributions { list: live.offers.iter().cloned().map(contribution).collect(), is_incomplete: false }
    }

    fn needs(_: &Live, _: bool) -> &'static [&'static str] {
        &[]
    }

    async fn get(live: &Live) -> Result<Option<String>, AwsError> {
        let statements: Vec<_> = aws::read_items(&live.world, &live.id, "statement:")?
            .iter()
            .map(|(sid, content)| users::statement(sid, content))
            .collect();
        Ok((!statements.is_empty()).then(|| json!({"Version": "2012-10-17", "Statement": statements}).to_string()))
    }

    async fn put(live: &Live, policy: Option<String>) -> Result<(), AwsError> {
        let document = policy.map(|text| Document::stored(&text).unwrap()).unwrap_or_default();
        live.put(&live.id, "statement:", users::items(document.statements.values())).await
    }
}

/// Only a key has one.
struct OwnAlias(Arc<Live>);

impl Build for OwnAlias {
    type Live = Live;

    const PERMISSIONS: Permissions = Permissions::new(&[], &[]);

    async fn build(live: Arc<Live>, _: &mut Outcome) -> (Self, Intent) {
        let alias = Self(live);
        let intent = if alias.0.key.is_some() { Intent::of(alias.items()) } else { Intent::Undeclared };
        (alias, intent)
    }
}

impl OwnAlias {
    fn items(&self) -> settle::plan::Items {
        self.0.key.iter().map(|key| (key.alias.clone(), json!(true))).collect()
    }
}

impl Plannable for OwnAlias {
    fn name(&self) -> &'static str {
        ALIASES
    }
}

#[async_trait]
impl ErasedSetting for OwnAlias {
    async fn read(&self) -> Result<settle::plan::Items, AwsError> {
        let is_ours = aws::read(&self.0.world, |state| Some(state.alias == Some(self.0.id.clone())))?;
        Ok(if is_ours { self.items() } else { Default::default() })
    }

    async fn write(&self, _: &Change, _: &Journal) -> Result<Refusals, AwsError> {
        let key = self.0.key.as_ref().unwrap();
        key.keys.create_alias(&key.alias, &self.0.id).await.unless(ErrorKind::Exists).map(|_| Refusals::new())
    }
}
