//! Keeps `ledger.used`: the buckets and keys that a resource uses in AWS. A setting that is held or refused goes on
//! using what it did, although its spec no longer shows that.

use std::collections::BTreeSet;

use crate::{
    api::{Reason, ledger::Use},
    plan::Problem,
    reconcile::{Outcome, Request},
};

/// What one reconcile may change.
pub(super) struct Uses {
    before: BTreeSet<Use>,
    /// What the spec names, in the settings that are not held.
    named: BTreeSet<Use>,
}

impl Uses {
    pub fn new(request: &Request, outcome: &Outcome) -> Self {
        let mut named = named(request);
        named.retain(|used| !outcome.has_problem_with(&used.setting));
        Self { before: outcome.status.ledger.used.clone(), named }
    }

    /// Records new uses ahead of their write, in case of a crash. A retry would only rewrite the status.
    pub fn announce(&self, outcome: &mut Outcome) {
        let mut retried: Vec<Problem> = outcome.reported();
        retried.retain(|problem| problem.reason != Reason::WaitingForReference);
        let is_new = |used: &&Use| retried.iter().all(|problem| problem.setting != used.setting);
        outcome.status.ledger.used.extend(self.named.iter().filter(is_new).cloned());
    }

    /// For a reconcile that has written nothing after all.
    pub fn restore(&self, outcome: &mut Outcome) {
        outcome.status.ledger.used.clone_from(&self.before);
    }

    /// A use ends once its setting has read back without it. One that AWS refuses never begins, or any tenant could
    /// hold any resource.
    pub fn conclude(mut self, outcome: &mut Outcome) {
        self.before.retain(|used| outcome.has_problem_with(&used.setting));
        self.named.retain(|used| !outcome.has_problem_with(&used.setting) || outcome.may_have_written(&used.setting));
        outcome.status.ledger.used = &self.before | &self.named;
    }
}

/// What the spec's literals and resolved references name, where the use would hold a deletion.
fn named(request: &Request) -> BTreeSet<Use> {
    let (object, mut named) = (&request.object, BTreeSet::new());
    if object.literals.is_empty() && object.uses().is_empty() {
        return named;
    }
    let mut spec = object.readable_spec();
    for field in object.key.kind.references().iter().filter(|field| field.purpose.holds_deletion()) {
        let Some(setting) = field.path.first() else { continue };
        for parent in field.parents(&mut spec) {
            let target = object.key.referent_in(field, parent).and_then(|key| request.context.store.get(&key));
            let target = target.filter(|target| target.serves(object));
            let name = field.literal_in(parent).or(target.as_ref().and_then(|target| target.arn.as_deref()));
            let kind = field.purpose.target();
            named.extend(name.map(|name| Use { setting: setting.clone(), kind, name: name.to_owned() }));
        }
    }
    named
}
