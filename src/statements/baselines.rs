//! The statements that Baselines put in a bucket's policy. The bucket words them itself, so a Baseline needs no
//! status for each bucket.

use jiff::Timestamp;
use serde_json::json;

use super::{
    SETTING,
    expand::{self, Target},
    lockout, vet,
};
use crate::{
    api::{
        Fingerprint, baseline,
        ledger::{Offer, Origin, Statements},
    },
    aws::Advice,
    baseline::Baseline,
    plan::Problem,
    policy::{Contribution, statement},
    reconcile::Outcome,
};

/// One contribution for each enforcing Baseline that has statements, or has had some.
pub async fn gather(target: Target<'_>, outcome: &mut Outcome) -> Vec<Contribution> {
    let (key, mut list) = (&target.owner.object.key, Vec::<Contribution>::new());
    for baseline in &target.owner.effective.baselines {
        let (source, title) = (baseline.source_name(), baseline.title());
        let known = outcome.status.ledger.sources.get(&source).filter(|known| !known.claimed.is_empty());
        let good = known.map(|known| known.good.clone().unwrap_or_default());
        if baseline.bucket_policy.is_empty() && good.is_none() {
            continue;
        }
        let (mut statements, problems) = declared(baseline, target, outcome).await;
        rename_clashing(&mut statements, &list);
        // The rest still goes in, and nothing goes out for the sake of a statement that cannot be written.
        if !problems.is_empty() {
            statements = good.into_iter().flatten().chain(statements).collect();
        }
        for problem in problems {
            outcome.report(blame(&title, problem.about(SETTING)));
        }
        // `published` only tells offers apart. Each edit of the Baseline is a new one, which AWS has not refused yet.
        let published = Timestamp::from_second(baseline.generation).unwrap_or_default();
        let offer = Offer { published, ..Offer::new(key.kind, &key.name, &target.bucket_arn(), statements) };
        list.push(Contribution {
            source,
            title,
            origin: Some(Origin::Baseline),
            offer: Some(offer),
            ..Contribution::default()
        });
    }
    list
}

/// Says whose statements a problem of the bucket's is about.
pub(super) fn blame(title: &str, problem: Problem) -> Problem {
    Problem { message: format!("the statements of {title}: {}", problem.message), ..problem }
}

/// The Baseline's statements that can be written, and why others cannot.
async fn declared(baseline: &Baseline, target: Target<'_>, outcome: &mut Outcome) -> (Statements, Vec<Problem>) {
    let (mut statements, mut problems) = (Statements::new(), Vec::new());
    let (encryption, was_ready) = (outcome.status.ledger.default_encryption.clone(), outcome.was_ready());
    let mut results = Vec::new();
    if let Some(policy) = &baseline.bucket_policy.policy {
        results.push(own_policy(policy, baseline, target, outcome).await);
    }
    for preset in &baseline.bucket_policy.presets {
        results.push(expand::preset(preset, target, encryption.as_ref(), outcome).await);
    }
    for result in results {
        match result {
            Ok(some) => statements.extend(some),
            Err(problem) => problems.push(problem.on_recheck(was_ready)),
        }
    }
    (statements, problems)
}

async fn own_policy(
    policy: &serde_json::Value,
    baseline: &Baseline,
    target: Target<'_>,
    outcome: &mut Outcome,
) -> Result<Statements, Problem> {
    let statements = expand::expand(policy, baseline::KIND, target.owner, target).await?.statements;
    vet::check_trusted(&statements, &target.owner.effective.baselines, target.place.account, outcome)?;
    for found in lockout::find(&lockout::suspects(&statements, target), target, outcome).await? {
        if found.is_certain {
            return Err(found.refusal().advise(Advice::outside(found.exemption.clone())));
        }
        outcome.add_warning(SETTING, format!("of {}, {}", baseline.title(), found.warning(target)));
    }
    Ok(statements)
}

/// The statements of all Baselines add up, so of two different ones with one Sid the later gets another.
fn rename_clashing(statements: &mut Statements, earlier: &[Contribution]) {
    let clashes = |key: &String, own: &mut serde_json::Value| {
        let mut others = earlier.iter().filter_map(|other| other.offered()?.get(key));
        others.any(|other| statement::canonical(other) != statement::canonical(own))
    };
    for (key, mut statement) in Vec::from_iter(statements.extract_if(.., clashes)) {
        let sid = format!("{key}{}", Fingerprint::of(&statement::canonical(&statement)));
        statement["Sid"] = json!(sid);
        statements.insert(sid, statement);
    }
}
