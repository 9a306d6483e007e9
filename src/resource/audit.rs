//! A Baseline under `Audit`: previews the object as if that Baseline were enforced, and warns of the difference.

use super::{Resource, preview::preview, tags::TAGS};
use crate::{
    api::{Reason, Severity, baseline::Mode},
    baseline::Baseline,
    plan::{Halt, ItemChange, Label, Problem, diff},
    reconcile::{BASELINE, Outcome, Request, RetryState},
    statements::SETTING as POLICY,
};

pub(super) async fn audit<R: Resource>(request: &Request, outcome: &mut Outcome) {
    let covering = request.covering(&outcome.status).unwrap_or_default();
    for baseline in covering.iter().filter(|baseline| baseline.mode == Mode::Audit) {
        let (now, generation) = (outcome.now(), outcome.generation());
        let mut trial =
            Outcome::new(&outcome.status, generation, RetryState::default(), outcome.window, move || now, drop);
        trial.reader = outcome.reader;
        let request = Request { audited: Some(baseline.name.clone()), ..request.clone() };
        let result = match request.with_baselines(&mut trial).await {
            Ok(request) => preview::<R>(&request, &mut trial).await.map(|preview| (request, preview.changes)),
            Err(problem) => Err(problem.into()),
        };
        match result {
            Ok((request, changes)) => report(baseline, &request, &changes, &trial, outcome),
            Err(Halt::Problem(problem)) if problem.reason == Reason::NotAllowed => {
                report(baseline, &request, &[], &trial, outcome)
            }
            Err(_) => keep_findings(baseline, outcome),
        }
    }
}

fn report(baseline: &Baseline, request: &Request, changes: &[ItemChange], trial: &Outcome, outcome: &mut Outcome) {
    let (name, title) = (&baseline.name, baseline.title());
    let is_given = |setting: &str| {
        baseline.enforced.settings.contains_key(setting) || baseline.defaults.settings.contains_key(setting)
    };
    let is_of_interest = |problem: &&Problem| is_given(&problem.setting) || problem.setting == POLICY;
    let is_news = |problem: &&Problem| !outcome.has_problem_with(&problem.setting) || problem.is_recheck;
    let obstacles: Vec<_> = trial.problems().iter().filter(is_of_interest).filter(is_news).collect();
    if obstacles
        .iter()
        .any(|problem| problem.reason.severity() == Severity::Passing && problem.reason != Reason::Applying)
    {
        return keep_findings(baseline, outcome);
    }

    let refused: Vec<_> =
        trial.breaches.iter().filter(|(other, _)| other == name).map(|(_, problem)| problem).collect();
    for problem in &refused {
        outcome.warn_of_refusal(problem);
        outcome.breaches.push((name.clone(), (*problem).clone()));
    }
    for problem in
        obstacles.into_iter().filter(|problem| !matches!(problem.reason, Reason::NotAllowed | Reason::Applying))
    {
        let message =
            format!("under Enforce, {title} would leave {} {}: {}", problem.setting, problem.reason, problem.message);
        outcome.add_warning(BASELINE, message);
    }
    for warning in trial.warnings().iter().filter(|warning| warning.message.contains(&title)) {
        outcome.add_warning(BASELINE, format!("under Enforce, {}", warning.message));
    }

    for changes in changes.chunk_by(|one, other| one.setting == other.setting) {
        let caused =
            changes.iter().filter_map(|change| Some((change, cause(baseline, request, change, trial, outcome)?)));
        let (changes, are_enforced): (Vec<_>, Vec<_>) = caused.unzip();
        let Some(setting) = changes.first().map(|change| change.setting) else { continue };
        let describe = |change: &ItemChange| diff::phrases(&change.item.to_string(), &change.after, &change.before);
        let differences = diff::summary(changes.into_iter().flat_map(describe).collect());
        let message = format!("under Enforce, {title} would change {setting} ({differences}).");
        if are_enforced.contains(&true) {
            outcome.breaches.push((name.clone(), Problem::new(setting, Reason::Drifted, &message)));
        }
        outcome.add_warning(BASELINE, message);
    }
}

/// If the change is this Baseline's doing, whether it demands it rather than gives a default.
fn cause(
    baseline: &Baseline,
    request: &Request,
    change: &ItemChange,
    trial: &Outcome,
    outcome: &Outcome,
) -> Option<bool> {
    let (name, merged) = (&baseline.name, &request.effective.merged);
    match (change.setting, &change.item) {
        (TAGS, Label::Tag(key)) => merged.tags.get(key).filter(|tag| tag.baseline == *name).map(|tag| tag.is_enforced),
        (POLICY, Label::Statement(key)) => {
            let is_own = baseline.sources(&trial.status.ledger).any(|own| own.claimed.contains(key));
            // A statement that is on its way out anyway, or that a stale read shows, is no news.
            let is_removed =
                change.after.is_null() && outcome.status.ledger.sources.values().any(|source| source.is_good(key));
            (is_own || is_removed).then_some(true)
        }
        (setting, _) => {
            merged.settings.get(setting).filter(|choice| choice.baseline == *name).map(|choice| choice.is_enforced)
        }
    }
}

/// A check that fails for a passing cause leaves the last findings as they are.
fn keep_findings(baseline: &Baseline, outcome: &mut Outcome) {
    let title = baseline.title();
    for warning in outcome.status.warnings.clone() {
        if warning.setting == BASELINE && warning.message.contains(&title) {
            outcome.add_warning(BASELINE, warning.message);
        }
    }
    if outcome.status.breaches.contains(&baseline.name) {
        outcome.breaches.push((baseline.name.clone(), Problem::new(BASELINE, Reason::Unavailable, "")));
    }
    outcome.retry_for(Reason::Unavailable);
}
