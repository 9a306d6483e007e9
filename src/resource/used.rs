//! Keeps `ledger.used`: the buckets and keys that a resource uses in AWS. The spec alone does not show them, since a
//! setting that is held or refused goes on using what it did. And a use that AWS refuses must hold nothing, or any
//! tenant could hold any resource.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{
    api::{Reason, ledger::Use},
    plan::Problem,
    reconcile::{Outcome, Request},
    setting::Unsettled,
};

/// What one reconcile changes in it.
pub(super) struct Update<'a> {
    request: &'a Request,
    before: BTreeSet<Use>,
    /// What the spec names, in the settings that are not held.
    named: BTreeSet<Use>,
}

impl<'a> Update<'a> {
    pub fn new(request: &'a Request, outcome: &Outcome) -> Self {
        let mut named = named_in(request.spec().unwrap_or_default(), request);
        named.retain(|used| !outcome.has_problem_with(&used.setting) && !outcome.is_left(&used.setting));
        Self { request, before: outcome.status.ledger.used.clone(), named }
    }

    /// Records new uses ahead of their write, in case of a crash. For a retry, that would only rewrite the status.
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

    /// A setting that has read back uses what the spec names, and an unsettled one what AWS shows.
    pub fn conclude(mut self, unsettled: Unsettled, outcome: &mut Outcome) {
        // An earlier use stays where no read has shown for certain that it has ended. So does a key that the
        // resource's own data may be under.
        let is_known = |setting: &str| {
            let is_shown = unsettled.contains_key(setting) && !outcome.is_in_doubt(setting);
            !outcome.is_left(setting) && (!outcome.has_problem_with(setting) || is_shown)
        };
        self.before.retain(|used| !is_known(&used.setting) || used.is_for_own_data(self.request.object.key.kind));
        // A write that got no answer may have landed.
        self.named.retain(|used| !outcome.has_problem_with(&used.setting) || outcome.is_unanswered(&used.setting));
        let shown = unsettled.into_values().flat_map(|fields| named_in(Value::Object(fields), self.request));
        outcome.status.ledger.used = shown.chain(self.before).chain(self.named).collect();
    }
}

/// What a spec's literals and resolved references name, where the use would hold a deletion.
fn named_in(mut spec: Value, Request { object, context, .. }: &Request) -> BTreeSet<Use> {
    let mut named = BTreeSet::new();
    for field in object.key.kind.references().iter().filter(|field| field.purpose.is_use()) {
        let Some(setting) = field.path.first() else { continue };
        for parent in field.parents(&mut spec) {
            let target = object.key.referent_in(field, parent).and_then(|key| context.store.get(&key));
            let target = target.filter(|target| target.serves(object));
            let name = field.literal_in(parent).or(target.as_ref().and_then(|target| target.arn.as_deref()));
            let kind = field.purpose.target();
            named.extend(name.map(|name| Use { setting: setting.clone(), kind, name: name.to_owned() }));
        }
    }
    named
}
