//! Baseline. It never writes to AWS: each object that it covers applies it, and it counts them.

use std::collections::{BTreeMap, BTreeSet};

use async_trait::async_trait;

use crate::{
    api::{
        Kind, Reason,
        baseline::{BaselineSpec, Mode},
        ledger::Coverage,
    },
    baseline::overruled,
    plan::{Halt, Problem},
    reconcile::{BASELINE, Journal, Outcome, Permissions, Preview, Reconciler, Request, When},
    statements::expand,
};

pub struct Baselines;

#[async_trait]
impl Reconciler for Baselines {
    /// Its settings need the actions that they need in any spec.
    fn permissions(&self) -> Vec<Permissions> {
        let on_policies = When::Declared(&["bucketPolicy", "trustedAccounts"]);
        vec![
            Permissions::BUCKET_POLICY.when(on_policies),
            Permissions::new(&["kms:GetKeyPolicy", "kms:ListGrants", "s3:GetBucketAcl"], &[])
                .when(When::Declared(&["trustedAccounts"])),
            Permissions::ORGANIZATION.when(When::Declared(&["bucketPolicy"])),
            Permissions::DEFAULT_ENCRYPTION.when(When::Declared(&["bucketPolicy"])),
        ]
    }

    /// Of installations that share a cluster, each looks after the Baselines of its own namespaces. Any of them lets
    /// a deleted one go that has nothing to wait for.
    fn serves(&self, request: &Request) -> bool {
        let Request { context, object, .. } = request;
        let coverage = object.status().ledger.coverage;
        let has_counted = context.options.namespaces.iter().any(|namespace| coverage.contains_key(namespace));
        let is_free =
            object.deleted.is_some() && (object.retains() || coverage_elsewhere(request, coverage).is_empty());
        has_counted || is_free || context.serves_any(&object.readable_spec())
    }

    async fn preview(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        count(request, outcome);
        let spec: BaselineSpec = request.spec()?;
        if let Some(policy) = &spec.bucket_policy.policy {
            expand::check(policy, Kind::Baseline).map_err(|problem| problem.about("bucketPolicy"))?;
        }
        warn_of_rivals(&spec, request, outcome);
        Ok(Preview::default())
    }

    /// Each object stops counting as covered once it has removed the Baseline's tags and statements.
    async fn cleanup(&self, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
        count(request, journal);
        let namespaces = Vec::from_iter(journal.status.ledger.coverage.keys().take(3));
        if namespaces.is_empty() || request.object.readable_spec::<BaselineSpec>().mode == Mode::Audit {
            return Ok(());
        }
        let name = &request.object.key.name;
        let own = request.context.store.filter(|object| object.baselines.iter().any(|(other, _)| other == name));
        let example =
            own.first().map_or(format!("those in {namespaces:?}"), |one| request.object.key.title_of(&one.key));
        let message =
            format!("waiting for the objects that it covers to remove its tags and statements, such as {example}.");
        Err(Problem::new(BASELINE, Reason::WaitingForReference, message).into())
    }

    async fn preview_cleanup(&self, request: &Request, _: &mut Outcome) -> Result<Preview, Halt> {
        Ok(match request.object.readable_spec::<BaselineSpec>().mode {
            Mode::Audit => Preview::sparing("It only audits, so AWS stays as it is.".into()),
            Mode::Enforce => {
                let note = "Its tags and statements leave the resources that it covers. Its settings stay.";
                Preview { note: Some(note.into()), ..Preview::default() }
            }
        })
    }
}

/// The counts that other installations keep, for namespaces that still exist.
fn coverage_elsewhere(
    Request { context, .. }: &Request,
    mut coverage: BTreeMap<String, Coverage>,
) -> BTreeMap<String, Coverage> {
    let served = &context.options.namespaces;
    coverage.retain(|namespace, _| {
        !served.is_empty() && !served.contains(namespace) && !context.store.is_namespace_gone(namespace)
    });
    coverage
}

fn count(request: &Request, outcome: &mut Outcome) {
    let (name, status) = (&request.object.key.name, &mut outcome.status);
    let mut coverage = coverage_elsewhere(request, std::mem::take(&mut status.ledger.coverage));
    // Nothing is written once a required Baseline is deleted, so waiting for its objects would keep its successor out.
    let (store, is_deleted) = (&request.context.store, request.object.deleted.is_some());
    let is_counted = !is_deleted || !store.is_required(name);
    for object in store.filter(|object| is_counted && object.baselines.iter().any(|(other, _)| other == name)) {
        let counts = coverage.entry(object.key.namespace.to_string()).or_default();
        counts.covered += 1;
        counts.in_breach += u32::from(object.baselines.contains(&(name.to_string(), true)));
        counts.overlaps.extend(object.baselines.iter().map(|(other, _)| other).filter(|other| *other != name).cloned());
    }
    status.covered = Some(coverage.values().map(|counts| counts.covered).sum());
    status.in_breach = Some(coverage.values().map(|counts| counts.in_breach).sum());
    status.ledger.coverage = coverage;
}

fn warn_of_rivals(spec: &BaselineSpec, request: &Request, outcome: &mut Outcome) {
    let (key, coverage) = (&request.object.key, outcome.status.ledger.coverage.values());
    let names: BTreeSet<_> = coverage.flat_map(|counts| counts.overlaps.clone()).collect();
    for rival in names.iter().filter_map(|name| request.context.store.get(&key.sibling(key.kind, name))) {
        let other: BaselineSpec = rival.readable_spec();
        let lost = overruled((&key.name, spec), (&rival.key.name, &other));
        if other.mode == Mode::Enforce && rival.deleted.is_none() && !lost.is_empty() {
            let message = format!(
                "where {} covers an object too, its values win over this one's {}.",
                rival.key,
                lost.join(", ")
            );
            outcome.add_warning(BASELINE, message);
        }
    }
}
