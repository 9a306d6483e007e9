//! The short way to write a setting: a typed value, a read and a write.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{Build, Defaults, ErasedSetting, import::prune};
use crate::{
    aws::{AwsError, ErrorKind},
    plan::{Change, Intent, Items, Plannable, Problem, Refusals, SettingPlan, Want},
    reconcile::{Imported, Journal, Outcome, Permissions, When},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// The value is ours as a whole.
    Whole,
    /// Each member of the value is owned apart, and one that is `None` is undeclared.
    Members,
}

pub trait Setting: Send + Sync + 'static {
    /// The resource, with its spec and session.
    type Live: Send + Sync;
    type Value: Serialize + DeserializeOwned + Send + Sync;

    const NAME: &'static str;
    const SHAPE: Shape = Shape::Whole;
    /// The spec's fields that declare it. If they are not just its name, they are the members of its value.
    const FIELDS: &'static [&'static str] = &[Self::NAME];
    /// The IAM actions that it needs.
    const READS: &'static [&'static str];
    const WRITES: &'static [&'static str];
    /// Whether it is managed even where the spec is silent. No default applies under `adopt`, so `import` writes it out.
    const HAS_DEFAULT: bool = false;
    /// The objects that need those actions. A setting with no field of its own is always managed.
    const WHEN: When =
        if Self::HAS_DEFAULT || Self::FIELDS.is_empty() { When::Always } else { When::Declared(Self::FIELDS) };
    /// What `import` can leave out, besides what is empty or false.
    const DEFAULTS: Defaults = &[];

    /// `None` when the spec is silent.
    fn declared(live: &Self::Live) -> Option<Self::Value>;

    /// Replaces the references in the declared value, and checks it. A problem holds the setting as it is in AWS.
    fn resolve(
        _live: &Self::Live,
        _declared: &mut Option<Self::Value>,
        _outcome: &mut Outcome,
    ) -> impl Future<Output = Result<(), Problem>> + Send {
        async { Ok(()) }
    }

    /// Makes values that mean the same serialise alike.
    fn canonical(_value: &mut Self::Value) {}

    /// What AWS gives a new resource, or `None` where going back to that would weaken protection.
    /// A member that it lacks is left as it is.
    fn reset() -> Option<Self::Value>;

    fn read(live: &Self::Live) -> impl Future<Output = Result<Self::Value, AwsError>> + Send;

    fn write(live: &Self::Live, goal: Self::Value) -> impl Future<Output = Result<(), AwsError>> + Send;

    /// Whether the goal that `write` gets has this member, given those that must be written.
    fn sends(_member: &str, _due: &BTreeSet<String>) -> bool {
        true
    }

    /// See [`Plannable::needs`].
    fn needs(_live: &Self::Live) -> &'static [&'static str] {
        &[]
    }

    /// See [`ErasedSetting::follows`].
    fn follows(_live: &Self::Live) -> &'static [&'static str] {
        &[]
    }

    /// The settings that need this one to have a value. See [`Intent::Implied`].
    fn implied(_live: &Self::Live) -> Option<(&'static [&'static str], Self::Value)> {
        None
    }

    /// What a change puts at risk, in words that follow "this". `before` is `None` for a new resource.
    /// With [`Shape::Members`], both values have only the member that changes.
    fn warning(_before: Option<Self::Value>, _after: Self::Value) -> Option<&'static str> {
        None
    }

    /// Takes note of what AWS has, or has accepted, after each reconcile in which the setting is declared.
    fn note(_live: &Self::Live, _in_force: impl FnOnce() -> Option<Self::Value>, _outcome: &mut Outcome) {}

    /// Whether the resource can have this setting. Where it cannot, the setting is neither reset nor imported.
    fn applies(_live: &Self::Live) -> bool {
        true
    }

    /// Whether `import` writes the value out. It leaves out one that goes without saying, or that it notes instead.
    fn imports(value: Self::Value, _into: &mut Imported) -> bool {
        Self::HAS_DEFAULT || Self::reset().map(Self::items) != Some(Self::items(value))
    }

    /// The reverse of [`Self::items`].
    fn value(items: Items) -> Result<Self::Value, AwsError> {
        from_json(join(Self::SHAPE, items))
    }

    fn items(mut value: Self::Value) -> Items {
        Self::canonical(&mut value);
        match (Self::SHAPE, to_json(&value)) {
            (Shape::Members, Value::Object(members)) => members.into_iter().collect(),
            (_, whole) => Items::from([(String::new(), whole)]),
        }
    }
}

fn join(shape: Shape, items: Items) -> Value {
    if shape == Shape::Whole { json!(items.get("")) } else { json!(items) }
}

/// For a list whose order means nothing.
pub fn as_set<T: Ord>(list: &mut Vec<T>) {
    list.sort();
    list.dedup();
}

/// For text that means the same when empty as when missing.
pub fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

/// A [`Setting`] of one resource.
pub struct Typed<S: Setting>(Arc<S::Live>);

impl<S: Setting> Build for Typed<S> {
    type Live = S::Live;

    const PERMISSIONS: Permissions = Permissions::new(S::READS, S::WRITES).when(S::WHEN);

    async fn build(live: Arc<S::Live>, outcome: &mut Outcome) -> (Self, Intent) {
        let mut declared = S::declared(&live);
        let intent = match (S::resolve(&live, &mut declared, outcome).await, declared, S::implied(&live)) {
            (Err(problem), ..) => Intent::Held(problem),
            (_, Some(value), _) => Intent::of(S::items(value)),
            (_, None, Some((by, value))) => Intent::Implied { by, items: S::items(value) },
            (_, None, None) => Intent::Undeclared,
        };
        (Self(live), intent)
    }
}

impl<S: Setting> Plannable for Typed<S> {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn reset(&self, key: &str) -> Want {
        let reset = S::reset().filter(|_| S::applies(&self.0));
        reset.and_then(|value| S::items(value).remove(key)).map_or(Want::Leave(None), Want::Value)
    }

    fn needs(&self) -> &[&'static str] {
        S::needs(&self.0)
    }

    fn warning(&self, key: &str, before: &Value, after: &Value) -> Option<&'static str> {
        let typed = |item: &Value| S::value([(key.to_owned(), item.clone())].into()).ok();
        S::warning(typed(before).filter(|_| !before.is_null()), typed(after)?)
    }
}

#[async_trait]
impl<S: Setting> ErasedSetting for Typed<S> {
    async fn read(&self) -> Result<Items, AwsError> {
        S::read(&self.0).await.map(S::items)
    }

    async fn write(&self, change: &Change, _: &mut Journal) -> Result<Refusals, AwsError> {
        let mut goal = change.goal.clone();
        goal.retain(|member, _| S::sends(member, &change.due));
        S::write(&self.0, S::value(goal)?).await.map(|()| Refusals::new())
    }

    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        outcome.report_plan(plan, |_| true);
        if plan.failure.is_none() && plan.is_declared() {
            S::note(&self.0, || S::value(plan.in_force()).ok(), outcome);
        }
    }

    fn follows(&self) -> &'static [&'static str] {
        S::follows(&self.0)
    }

    fn applies(&self) -> bool {
        S::applies(&self.0)
    }

    fn fields(&self, seen: Items) -> Map<String, Value> {
        let mut value = join(S::SHAPE, seen);
        prune(&mut value, "", S::DEFAULTS);
        match value {
            Value::Object(members) if S::FIELDS != [S::NAME] => members,
            value => Map::from_iter([(S::NAME.to_owned(), value)]),
        }
    }

    fn import(&self, seen: Items, into: &mut Imported) {
        let has_fields = seen.get("").is_none_or(|whole| !whole.is_null()) && !S::FIELDS.is_empty();
        if has_fields && S::value(seen.clone()).is_ok_and(|value| S::imports(value, into)) {
            into.fields.extend(self.fields(seen));
        }
    }
}

pub fn from_json<T: DeserializeOwned>(value: Value) -> Result<T, AwsError> {
    serde_json::from_value(value)
        .map_err(|error| AwsError::new(ErrorKind::Invalid, format!("the value cannot be written: {error}.")))
}

pub fn to_json<T: Serialize>(value: &T) -> Value {
    without_nulls(json!(value))
}

/// A field that a later release adds must not change the fingerprint of values that do not use it.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            let given = members.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(name, value)| (name, without_nulls(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}
