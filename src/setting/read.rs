//! Reads a resource's settings, and plans each. Nothing here can write.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::{DeclaredSetting, ErasedSetting};
use crate::{
    aws::{AwsError, ErrorKind},
    plan::{Desired, Intent, ItemChange, Items, SettingPlan, Want, plan},
    reconcile::Outcome,
};

/// What finding the resource has read already, by setting.
pub type Prefetched = BTreeMap<&'static str, Result<Items, AwsError>>;

/// The settings that were read and have reported a problem, each with what AWS has, as the fields of a spec.
pub type Unsettled = BTreeMap<&'static str, Map<String, Value>>;

/// What each managed setting of one resource should be, and what AWS has.
#[derive(Default)]
pub struct Reading<'a> {
    settings: Vec<(&'a dyn ErasedSetting, Desired<'a>, Result<Items, AwsError>)>,
    /// The settings whose value cannot be worked out now.
    held: Vec<&'static str>,
}

/// What to do about each of those settings.
pub struct Plan<'a> {
    pub(super) settings: Vec<(&'a dyn ErasedSetting, SettingPlan<'a>)>,
    pub(super) held: Vec<&'static str>,
}

/// Reports how AWS differs from what is declared. It empties the ledger's settings, so that nothing counts as removed.
pub async fn observe(
    settings: Vec<DeclaredSetting>,
    reads: &Prefetched,
    in_a_row: usize,
    outcome: &mut Outcome,
) -> Unsettled {
    outcome.status.ledger.settings.clear();
    let settings: Vec<_> = settings.into_iter().map(|(setting, intent)| (setting, intent.observed())).collect();
    let mut plan = read(&settings, reads, in_a_row, outcome).await.plan(outcome);
    plan.settings.iter_mut().for_each(|(_, plan)| plan.observe(outcome.was_ready()));
    plan.report(outcome);
    plan.unsettled(outcome)
}

/// Adds the recent reads that can be reused. What another setting needs is read anew, if that one may be written.
fn with_recent(reads: &Prefetched, managed: &[(&dyn ErasedSetting, Desired<'_>)], outcome: &mut Outcome) -> Prefetched {
    let (now, window) = (outcome.now(), outcome.window);
    let (mut recent, mut needed) = (Prefetched::new(), Vec::<&str>::new());
    for (setting, desired) in managed {
        match outcome.retry_state.recent_reads.reuse(desired, now, window) {
            Some(seen) if !reads.contains_key(setting.name()) => drop(recent.insert(setting.name(), Ok(seen))),
            _ => needed.extend(setting.needs()),
        }
    }
    recent.retain(|name, _| !needed.contains(name));
    recent.into_iter().chain(reads.clone()).collect()
}

/// Reads the settings that are declared, implied, or yet to be reset. One read is under way for every `in_a_row`
/// of them, as the kind asks in `Resource::READS_IN_A_ROW`.
pub async fn read<'a>(
    all: &'a [DeclaredSetting],
    reads: &Prefetched,
    in_a_row: usize,
    outcome: &mut Outcome,
) -> Reading<'a> {
    let (mut reading, mut managed, mut implied) = (Reading::default(), Vec::new(), Vec::new());
    for (setting, intent) in all.iter().map(|(setting, intent)| (setting.as_ref(), intent.clone())) {
        match intent {
            Intent::Declared(wants) => managed.extend(desire(setting, Some(wants), outcome)),
            Intent::Undeclared => managed.extend(desire(setting, None, outcome)),
            Intent::Implied { by, items } => implied.push((setting, by, items)),
            Intent::Held(problem) => {
                outcome.report(problem.about(setting.name()));
                reading.held.push(setting.name());
            }
        }
    }
    let reads = &with_recent(reads, &managed, outcome);
    let read = |(setting, desired)| async move { (setting, desired, read_one(setting, reads).await) };
    let at_once = managed.len().div_ceil(in_a_row);
    reading.settings =
        stream::iter(Vec::from_iter(managed.into_iter().map(read))).buffered(at_once.max(1)).collect().await;

    for (setting, by, items) in implied {
        let is_needed = reading.is_any_due(by, outcome);
        let Some(managed) = desire(setting, is_needed.then(|| Want::values(items)), outcome) else { continue };
        match read(managed).await {
            // A role need not be able to read what no spec declares. AWS then judges the write that needs it.
            (.., Err(error)) if error.kind == ErrorKind::Denied => {}
            implied => reading.settings.push(implied),
        }
    }
    reading
}

/// Enters the declared items in the ledger. It returns `None` for a setting with nothing to declare or reset.
fn desire<'a>(
    setting: &'a dyn ErasedSetting,
    declared: Option<BTreeMap<String, Want>>,
    outcome: &mut Outcome,
) -> Option<(&'a dyn ErasedSetting, Desired<'a>)> {
    let (is_declared, ledger) = (declared.is_some(), std::mem::take(outcome.ledger_of(setting.name())));
    let desired = Desired::new(setting, declared.unwrap_or_default(), ledger, outcome.now(), outcome.window);
    outcome.ledger_of(setting.name()).clone_from(&desired.ledger);
    (is_declared || desired.has_goals()).then_some((setting, desired))
}

pub(super) async fn read_one(setting: &dyn ErasedSetting, reads: &Prefetched) -> Result<Items, AwsError> {
    match reads.get(setting.name()) {
        Some(seen) => seen.clone(),
        None => setting.read().await,
    }
}

impl<'a> Reading<'a> {
    pub fn plan(self, outcome: &Outcome) -> Plan<'a> {
        let (was_ready, now, window) = (outcome.was_ready(), outcome.now(), outcome.window);
        let plan_one = |(setting, desired, seen)| (setting, plan(desired, seen, was_ready, now, window));
        Plan { settings: self.settings.into_iter().map(plan_one).collect(), held: self.held }
    }

    /// The reads may be of a resource that was deleted then, so only a write can confirm a value.
    pub fn distrust(&mut self, deleted: Timestamp) {
        self.settings.iter_mut().for_each(|(_, desired, _)| desired.distrust(deleted));
    }

    fn is_any_due(&self, names: &[&str], outcome: &Outcome) -> bool {
        let named = self.settings.iter().filter(|(setting, ..)| names.contains(&setting.name()));
        let trial = Self { settings: named.cloned().collect(), held: Vec::new() }.plan(outcome);
        trial.settings.iter().any(|(_, plan)| !plan.due().is_empty())
    }
}

impl Plan<'_> {
    /// Puts how each setting fared in the working status.
    fn report(&self, outcome: &mut Outcome) {
        self.settings.iter().for_each(|(setting, plan)| setting.report(plan, outcome));
    }

    pub fn unsettled(&self, outcome: &Outcome) -> Unsettled {
        let read = self.settings.iter().filter(|(_, plan)| plan.failure.is_none());
        let unsettled = read.filter(|(setting, _)| outcome.has_problem_with(setting.name()));
        unsettled.map(|(setting, plan)| (setting.name(), setting.fields(plan.in_force()))).collect()
    }

    /// For `settle plan`: returns what would change, and reports as if it had.
    pub fn preview(&mut self, outcome: &mut Outcome) -> Vec<ItemChange> {
        let changes = self.settings.iter_mut().flat_map(|(_, plan)| plan.preview()).collect();
        self.report(outcome);
        for (setting, plan) in self.settings.iter().filter(|(_, plan)| plan.failure.is_none()) {
            *outcome.ledger_of(setting.name()) = plan.ledger_at_rest(outcome.now());
        }
        changes
    }
}
