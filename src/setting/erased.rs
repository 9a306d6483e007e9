//! A setting with its value as JSON, so that settings of any type fit in one list.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{FutureExt, future::BoxFuture};
use serde_json::{Map, Value};

use crate::{
    aws::AwsError,
    plan::{Change, Intent, Items, Plannable, Refusals, SettingPlan},
    reconcile::{Imported, Journal, Outcome, Permissions},
};

/// A setting of one resource, with what the spec says about it.
pub type DeclaredSetting = (Box<dyn ErasedSetting>, Intent);

/// One setting of one resource. Most settings get this from [`super::Setting`] or [`super::KeyedSetting`].
#[async_trait]
pub trait ErasedSetting: Plannable {
    async fn read(&self) -> Result<Items, AwsError>;

    async fn write(&self, change: &Change, journal: &mut Journal) -> Result<Refusals, AwsError>;

    /// The settings that get their turn before this one. Unlike those that it needs, they do not have to succeed.
    fn follows(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether `import` should read the setting. It should not where the resource cannot have it.
    fn applies(&self) -> bool {
        true
    }

    /// What was read, as the fields of a spec. A setting that has references must give them.
    fn fields(&self, _seen: Items) -> Map<String, Value> {
        Map::new()
    }

    /// Adds the fields that declare what was read, unless that goes without saying.
    fn import(&self, seen: Items, into: &mut Imported) {
        into.fields.extend(self.fields(seen));
    }

    /// Whether the object reports on the item itself, rather than another object that has brought it.
    fn is_own(&self, _key: &str) -> bool {
        true
    }

    /// Puts how the setting fared in the working status.
    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        outcome.report_plan(plan, |_| true);
    }
}

/// Makes the setting of one resource.
pub trait Build: ErasedSetting + Sized + 'static {
    type Live: Send + Sync;

    const PERMISSIONS: Permissions;

    /// Works out what the spec declares, and resolves the references in it.
    fn build(live: Arc<Self::Live>, outcome: &mut Outcome) -> impl Future<Output = (Self, Intent)> + Send;
}

/// One line in a kind's list of settings.
pub struct Registration<L> {
    pub permissions: Permissions,
    pub build: fn(Arc<L>, &mut Outcome) -> BoxFuture<'_, DeclaredSetting>,
}

pub const fn register<B: Build>() -> Registration<B::Live> {
    Registration { permissions: B::PERMISSIONS, build: |live, outcome| B::build(live, outcome).map(erase).boxed() }
}

fn erase((setting, intent): (impl ErasedSetting + 'static, Intent)) -> DeclaredSetting {
    (Box::new(setting), intent)
}
