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
        bucket_policy::Preset,
        ledger::{Offer, Origin, Source, Statements},
    },
    aws::Advice,
    baseline::Baseline,
    plan::Problem,
    policy::{Contribution, presets, statement},
    reconcile::Outcome,
};

/// The contributions of each enforcing Baseline that has statements, or has had some.
pub async fn gather(target: Target<'_>, outcome: &mut Outcome) -> Vec<Contribution> {
    let (baselines, mut list) = (&target.owner.effective.baselines, Vec::new());
    let in_effect: Vec<_> = baselines.iter().flat_map(Baseline::source_names).collect();
    let mut left = outcome.status.ledger.sources.clone();
    left.retain(|name, known| known.origin == Some(Origin::Baseline) && !in_effect.contains(name));
    // The statements of all Baselines add up, those that a former one has left included.
    let mut taken: Statements = left.values().filter_map(|known| known.good.clone()).flatten().collect();

    for baseline in baselines {
        let (title, was_ready) = (baseline.title(), outcome.was_ready());
        for (source, results) in baseline.source_names().into_iter().zip(declared(baseline, target, outcome).await) {
            let known = outcome.status.ledger.sources.get(&source).filter(|known| !known.claimed.is_empty());
            let good = known.map(|known| known.good.clone().unwrap_or_default());
            if results.is_empty() && good.is_none() {
                continue;
            }
            let mut statements: Statements = results.iter().flatten().flat_map(Statements::clone).collect();
            rename_clashing(&mut statements, &taken);
            // The rest still goes in, and nothing goes out for the sake of a statement that cannot be written.
            if results.iter().any(Result::is_err) {
                statements = good.into_iter().flatten().chain(statements).collect();
            }
            for problem in results.into_iter().filter_map(Result::err) {
                outcome.report(blame(&title, problem.on_recheck(was_ready).about(SETTING)));
            }
            taken.extend(statements.clone());
            list.push(contribution((source, title.clone()), baseline.generation, statements, target));
        }
    }
    for (source, known) in left.into_iter().filter(|(_, known)| has_deny_of_other_keys(known)) {
        let statements = follow_key(&known, target, outcome).await;
        list.extend(statements.map(|new| contribution((source, "a former Baseline".into()), 0, new, target)));
    }
    list
}

fn contribution((source, title): (String, String), edit: i64, statements: Statements, target: Target) -> Contribution {
    // `published` only tells offers apart. Each edit of the Baseline is a new one, which AWS has not refused yet.
    let (key, published) = (&target.owner.object.key, Timestamp::from_second(edit).unwrap_or_default());
    let offer = Some(Offer { published, ..Offer::new(key.kind, &key.name, &target.bucket_arn(), statements) });
    Contribution { source, title, origin: Some(Origin::Baseline), offer, ..Contribution::default() }
}

pub fn has_deny_of_other_keys(source: &Source) -> bool {
    source.origin == Some(Origin::Baseline) && source.claimed.iter().any(|sid| presets::denies_other_keys(sid))
}

/// What a former Baseline has left stays as it is, unless its `DenyOtherKeys` would now deny the bucket's own key.
async fn follow_key(known: &Source, target: Target<'_>, outcome: &mut Outcome) -> Option<Statements> {
    let (encryption, mut statements) = (outcome.status.ledger.default_encryption.clone(), known.good.clone()?);
    statements.retain(|sid, _| !presets::denies_other_keys(sid));
    statements.extend(expand::preset(&Preset::DenyOtherKeys, target, encryption.as_ref(), outcome).await.ok()?);
    let is_current = known.has_all(&statements) && known.claimed.iter().eq(statements.keys());
    (!is_current).then_some(statements)
}

/// Says whose statements a problem of the bucket's is about.
pub(super) fn blame(title: &str, mut problem: Problem) -> Problem {
    for advice in problem.advice.iter_mut().filter(|advice| matches!(advice, Advice::Spec(_))) {
        *advice = Advice::outside("A cluster admin may have to correct the Baseline.");
    }
    Problem { message: format!("the statements of {title}: {}", problem.message), ..problem }
}

/// The statements of each preset, and those of the policy.
async fn declared(
    baseline: &Baseline,
    target: Target<'_>,
    outcome: &mut Outcome,
) -> [Vec<Result<Statements, Problem>>; 2] {
    let (encryption, mut of_presets, mut of_policy) =
        (outcome.status.ledger.default_encryption.clone(), vec![], vec![]);
    for preset in &baseline.bucket_policy.presets {
        of_presets.push(expand::preset(preset, target, encryption.as_ref(), outcome).await);
    }
    if let Some(policy) = &baseline.bucket_policy.policy {
        of_policy.push(own_policy(policy, baseline, target, outcome).await);
    }
    [of_presets, of_policy]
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

/// Of two different statements with one Sid, the later gets another.
fn rename_clashing(statements: &mut Statements, taken: &Statements) {
    let clashes = |key: &String, own: &mut serde_json::Value| {
        taken.get(key).is_some_and(|other| statement::canonical(other) != statement::canonical(own))
    };
    for (key, mut statement) in Vec::from_iter(statements.extract_if(.., clashes)) {
        let sid = format!("{key}{}", Fingerprint::of(&statement::canonical(&statement)));
        statement["Sid"] = json!(sid);
        statements.insert(sid, statement);
    }
}
