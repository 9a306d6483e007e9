//! `settle import` and `settle inventory`: from what a person calls a resource to the fields that declare it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use super::{Live, Resource, steps, tags};
use crate::{
    api::{Reason, Tags},
    aws::{AwsError, Session},
    plan::{Halt, Problem},
    reconcile::{Imported, Outcome, Request},
    setting,
};

#[async_trait(?Send)]
pub trait Importer {
    /// A name for each resource in the session's region.
    async fn list(&self, session: &Arc<Session>) -> Result<Vec<String>, AwsError>;

    /// `None` for a resource that AWS manages.
    async fn locate(&self, session: &Arc<Session>, name: &str) -> anyhow::Result<Option<Located>>;

    /// Takes a name that `list` has given. `None` for a resource that AWS manages, or that has gone since.
    async fn tagged(&self, session: &Arc<Session>, name: &str) -> Result<Option<Tagged>, AwsError>;

    /// Reads the resource that the request's object observes, through [`find`] and [`add_settings`].
    async fn read(&self, request: &Request, outcome: &mut Outcome) -> Result<Imported, Halt>;
}

pub struct Located {
    pub arn: String,
    pub region: String,
    /// The fields of a spec that name the resource.
    pub identity: Value,
}

pub struct Tagged {
    pub arn: String,
    pub name: String,
    pub tags: Tags,
    pub is_pending_deletion: bool,
}

pub async fn find<R: Resource>(request: &Request, outcome: &mut Outcome) -> Result<Arc<Live<R>>, Halt> {
    let (resource, _lock) = steps::resolve::<R>(request.spec()?, request, outcome).await?;
    let absent = format!("AWS has no such {} in {}", R::NOUN, request.common.region.as_deref().unwrap_or_default());
    let found = resource.find(outcome).await?.found();
    found.ok_or_else(|| Problem::new(R::NOUN, Reason::WaitingForResource, absent).into())
}

pub async fn add_settings<R: Resource>(
    live: &Arc<Live<R>>,
    request: &Request,
    outcome: &mut Outcome,
    mut imported: Imported,
) -> Result<Imported, Halt> {
    imported.tags = live.tags.clone().unwrap_or_default();
    let mut settings = steps::settings(live, request, outcome).await;
    settings.push(tags::setting(live, Tags::new()));
    setting::import(&settings, &tags::reads(live), &mut imported).await?;
    Ok(imported)
}
