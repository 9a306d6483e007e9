//! A setting with its value as JSON, so that settings of any type fit in one list.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::BoxFuture;

use crate::{
    aws::AwsError,
    plan::{Change, Items, Plannable, Refusals, SettingPlan},
    reconcile::{Imported, Journal, Outcome, Permissions},
};

pub type Settings = Vec<Box<dyn ErasedSetting>>;

/// One setting of one resource. Most settings get this from [`super::Setting`] or [`super::KeyedSetting`].
#[async_trait]
pub trait ErasedSetting: Plannable {
    async fn read(&self) -> Result<Items, AwsError>;

    async fn write(&self, change: &Change, journal: &Journal) -> Result<Refusals, AwsError>;

    /// Whether `import` should read the setting. It should not where the resource cannot have it.
    fn applies(&self) -> bool {
        true
    }

    /// Adds the fields that declare what was read, unless that goes without saying.
    fn import(&self, _seen: Items, _into: &mut Imported) {}

    /// Whether the object's own spec has a part in the setting, rather than only other objects' specs.
    fn is_own(&self) -> bool {
        true
    }

    /// Puts how the setting fared in the working status.
    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        outcome.report_plan(plan, |_| true);
    }
}

/// How a setting comes to be about one resource.
pub trait Bind: ErasedSetting + Sized + 'static {
    type Live: Send + Sync;

    const PERMISSIONS: Permissions;

    /// Works out what the spec declares, and resolves the references in it.
    fn bind(at: Arc<Self::Live>, outcome: &mut Outcome) -> impl Future<Output = Self> + Send;
}

/// One line in a kind's list of settings.
pub struct Registration<L> {
    pub permissions: Permissions,
    pub bind: fn(Arc<L>, &mut Outcome) -> Binding<'_>,
}

type Binding<'a> = BoxFuture<'a, Box<dyn ErasedSetting>>;

pub const fn register<B: Bind>() -> Registration<B::Live> {
    Registration {
        permissions: B::PERMISSIONS,
        bind: |at, outcome| Box::pin(async { Box::new(B::bind(at, outcome).await) as Box<dyn ErasedSetting> }),
    }
}
