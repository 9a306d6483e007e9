//! The reconciler of every kind that stands for an AWS resource.

use std::marker::PhantomData;

use async_trait::async_trait;

use super::{
    Resource, audit::audit, delete::delete, preview::preview, preview_deletion::preview_deletion, reconcile::reconcile,
};
use crate::{
    plan::Halt,
    reconcile::{Journal, Outcome, Permissions, Preview, Reconciler, Request},
    statements::{grants, offers},
};

pub struct Managed<R>(PhantomData<R>);

impl<R> Managed<R> {
    pub const RECONCILER: Self = Self(PhantomData);
}

#[async_trait]
impl<R: Resource> Reconciler for Managed<R> {
    fn permissions(&self) -> Vec<Permissions> {
        R::SETTINGS.iter().map(|setting| &setting.permissions).chain(R::PERMISSIONS).copied().collect()
    }

    fn setting_changed_by(&self, event_name: &str) -> Option<&'static str> {
        let matches = |name, setting| if setting == R::NOUN { event_name == name } else { event_name.contains(name) };
        R::EVENT_NAMES.iter().find(|(name, setting)| matches(*name, *setting)).map(|(_, setting)| *setting)
    }

    async fn preview(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        let preview = preview::<R>(&request.with_baselines(outcome).await?, outcome).await?;
        audit::<R>(request, outcome).await;
        Ok(preview)
    }

    async fn reconcile(&self, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
        reconcile::<R>(&request.with_baselines(journal).await?, journal).await?;
        audit::<R>(request, journal).await;
        Ok(())
    }

    /// The grants go after the resource, so that it delivers its logs for as long as it exists.
    async fn cleanup(&self, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
        delete::<R>(request, journal).await?;
        Ok(offers::withdraw_all(journal, request, grants::SETTING)?)
    }

    async fn preview_cleanup(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        let preview = preview_deletion::<R>(request, outcome).await?;
        if (preview.deletes || preview.destroys.is_empty())
            && let Err(problem) = offers::withdraw_all(outcome, request, grants::SETTING)
        {
            outcome.report(problem);
        }
        Ok(preview)
    }
}
