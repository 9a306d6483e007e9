//! What Baselines do to a resource's settings, besides giving them values.

use crate::{
    api::Fingerprint,
    aws::Advice,
    plan::{Intent, Problem, Want},
    reconcile::{Outcome, Request},
    setting::{DeclaredSetting, ErasedSetting},
};

/// Why the resource may not be created, if it may not.
pub(super) fn check_creation(request: &Request) -> Result<(), Problem> {
    let gravest = request.effective.refusals.iter().rev().max_by_key(|problem| problem.reason);
    gravest.map_or(Ok(()), |problem| Err(problem.clone().advise(Advice::outside("Nothing is created meanwhile."))))
}

/// Holds what a Baseline forbids, leaves what it once gave, and reports what the spec says against it.
pub(super) fn constrain(settings: &mut [DeclaredSetting], request: &Request, outcome: &mut Outcome) {
    let (effective, untrusted) = (&request.effective, request.untrusted_destinations(outcome));
    for refusal in effective.refusals.iter().filter(|refusal| !effective.held.contains_key(&refusal.setting)) {
        outcome.report(refusal.clone());
    }
    for (setting, intent) in settings {
        let name = setting.name();
        if let Some(choice) = request.inherited(name).filter(|choice| choice.is_contradicted && setting.applies()) {
            let problem =
                outcome.breach(&choice.baseline, name, &format!("it enforces another {name}, which is used instead"));
            outcome.report(problem.advise(Advice::spec("Remove the field, or ask a cluster admin for an exemption.")));
        }
        let outside = untrusted.iter().filter(|problem| problem.setting == name).max_by_key(|problem| problem.reason);
        if let Some(problem) = effective.held.get(name).or(outside) {
            *intent = Intent::Held(problem.clone());
        } else if outcome.is_left(name) {
            leave(setting.as_ref(), intent, outcome);
        }
    }
}

/// Neither a reset nor Settle's own default may change what a Baseline has left.
fn leave(setting: &dyn ErasedSetting, intent: &mut Intent, outcome: &mut Outcome) {
    let name = setting.name();
    let is_recorded = |(key, want): (&String, &Want)| {
        let recorded = outcome.item(name, key).and_then(|item| item.value);
        matches!(want, Want::Value(value) if recorded == Some(Fingerprint::of(value)))
    };
    match intent {
        Intent::Held(_) | Intent::Implied { .. } => {}
        // Settle's default is the same, and goes on protecting the resource.
        Intent::Declared(wants) if wants.iter().all(is_recorded) => drop(outcome.status.ledger.inherited.remove(name)),
        Intent::Declared(_) | Intent::Undeclared => {
            let items = outcome.ledger_of(name);
            let wants: Vec<_> = items.keys().map(|key| (key.clone(), Want::Leave(None))).collect();
            *intent = if wants.is_empty() { Intent::Undeclared } else { Intent::Declared(wants.into_iter().collect()) };
        }
    }
}
