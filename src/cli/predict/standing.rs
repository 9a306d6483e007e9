//! Tells the warnings that a change adds from those that stood before it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    object_plan::{Action, ObjectPlan, title_of_change, title_of_warning},
    rounds::Subject,
};
use crate::{
    cluster::{ObjectKey, Store},
    plan::ItemChange,
};

/// The warnings that each object has without the change. Those of a write stand for as long as it is not made.
pub struct Standing(BTreeMap<ObjectKey, BTreeSet<String>>);

/// Two writes with the same warning are different if they write different values.
fn identify(change: &ItemChange) -> Option<String> {
    Some(format!("{} {}", title_of_change(change)?, change.after))
}

impl Standing {
    pub fn of(subjects: &BTreeMap<ObjectKey, Subject>) -> Self {
        let warnings = |Subject { status, preview, .. }: &Subject| {
            status.warnings.iter().map(title_of_warning).chain(preview.changes.iter().filter_map(identify)).collect()
        };
        Self(subjects.iter().map(|(key, subject)| (key.clone(), warnings(subject))).collect())
    }

    pub fn mark_added(&self, plan: &mut ObjectPlan, before: &Store) {
        let key = plan.key();
        let stored = || before.get(&key).map(|live| live.status().warnings).unwrap_or_default();
        let stood = self.0.get(&key).cloned().unwrap_or_else(|| stored().iter().map(title_of_warning).collect());
        let changes = plan.changes.iter().filter(|change| identify(change).is_some_and(|id| !stood.contains(&id)));
        let warnings = plan.warnings.iter().map(title_of_warning).filter(|warning| !stood.contains(warning));
        plan.added_warnings = changes.filter_map(title_of_change).chain(warnings).collect();
    }
}

/// With nothing to compare with, a warning stands if neither its object nor one that it uses changes.
pub fn unmark_unchanged(plans: &mut [ObjectPlan], store: &Store) {
    let changing: BTreeSet<_> = plans.iter().filter(|plan| plan.action != Action::None).map(ObjectPlan::key).collect();
    for plan in plans.iter_mut().filter(|plan| plan.action == Action::None) {
        if store.get(&plan.key()).is_none_or(|object| object.uses().iter().all(|used| !changing.contains(used))) {
            plan.added_warnings.clear();
        }
    }
}
