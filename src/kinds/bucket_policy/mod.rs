//! BucketPolicy. It never writes to AWS: it offers its statements to the Bucket, the bucket's one writer.

mod declared;
mod keys;

use std::time::Duration;

use async_trait::async_trait;

use crate::{
    api::{
        Kind, Reason,
        bucket_policy::BucketPolicySpec,
        ledger::{Offer, Statements},
    },
    aws::Arn,
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Permissions, Preview, Reconciler, Referent, Request, When},
    statements::{
        SETTING,
        expand::{self, Target},
        offers,
    },
};

/// `kubectl delete -f` has no order, so the Bucket may be about to go as well.
const WAIT_FOR_THE_BUCKET: Duration = Duration::from_secs(5);

pub struct BucketPolicies;

#[async_trait]
impl Reconciler for BucketPolicies {
    fn permissions(&self) -> Vec<Permissions> {
        vec![
            Permissions::BUCKET_POLICY,
            Permissions::ORGANIZATION,
            Permissions::DEFAULT_ENCRYPTION.when(When::Declared(&["presets", "allow"])),
            Permissions::KEY_POLICY.when(When::Declared(&["allow"])),
        ]
    }

    /// This is also its reconcile, since it changes only its own status.
    /// Whatever stops it leaves the last offer published, and so in force.
    async fn preview(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        let spec: BucketPolicySpec = request.spec()?;
        if let Some(policy) = &spec.policy {
            expand::check(policy, Kind::BucketPolicy)?;
        }
        let bucket = request.resolve(&spec.bucket_ref).map_err(|problem| {
            keys::follow_deleted_bucket(request, outcome);
            problem.about("bucketRef")
        })?;
        let status = &bucket.status;
        (outcome.status.bucket_name, outcome.status.account_id, outcome.status.region) =
            (status.bucket_name.clone(), status.account_id.clone(), status.region.clone());

        let arn = Arn::parse(&bucket.arn)
            .ok_or_else(|| Problem::invalid("bucketRef", "the Bucket's status.arn is not an ARN"))?;
        let place = Arn {
            account: status.account_id.as_deref().unwrap_or_default(),
            region: status.region.as_deref().unwrap_or_default(),
            ..arn
        };
        let target = Target { owner: &Request::new(&request.context, &bucket.object), place };
        let result = offer_to_bucket(&spec, &bucket, target, request, outcome).await;
        // The keys follow what the bucket has, even while this object's new statements are refused or wait.
        keys::follow(&spec, &bucket, request, outcome);
        Ok(result.map(|()| Preview::default())?)
    }

    async fn cleanup(&self, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
        // The timestamp is cut to whole seconds.
        let decided_at = request.object.deleted.unwrap_or_default() + WAIT_FOR_THE_BUCKET + Duration::from_secs(1);
        let bucket = offer_to_its_bucket(journal).and_then(|offer| offers::target(request, &offer));
        if journal.now() < decided_at && bucket.is_some_and(|bucket| bucket.object.deleted.is_none()) {
            journal.requeue_at(decided_at);
            let message = "waiting a few seconds to see whether the Bucket goes too.";
            return Err(Problem::new(SETTING, Reason::Deleting, message).into());
        }
        Ok(withdraw(request, journal)?)
    }

    async fn preview_cleanup(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        let describe = |offer: Offer| {
            let (arn, with) = (&offer.arn, |note| Preview { note: Some(note), ..Preview::default() });
            match offers::target(request, &offer) {
                Some(bucket) if bucket.object.deleted.is_none() => {
                    with(format!("Its statements leave the policy of {arn}, as the plan of that Bucket shows."))
                }
                None if !request.context.expected.is_deleted(arn) => Preview::sparing(format!(
                    "Its statements stay in the policy of {arn}, since no Bucket is left that writes to it."
                )),
                _ => with(format!("Its statements go with {arn}. Until then, each Deny stays.")),
            }
        };
        let preview = offer_to_its_bucket(outcome).map(describe).unwrap_or_default();
        withdraw(request, outcome).unwrap_or_else(|problem| outcome.report(problem));
        Ok(preview)
    }
}

fn offer_to_its_bucket(outcome: &Outcome) -> Option<Offer> {
    outcome.status.ledger.offers.iter().find(|offer| offer.kind == Kind::Bucket).cloned()
}

/// The statements leave the bucket's policy first, and then those of its keys.
fn withdraw(request: &Request, outcome: &mut Outcome) -> Result<(), Problem> {
    if let Some(offer) = offer_to_its_bucket(outcome) {
        let result = offers::withdraw(outcome, request, &offer, SETTING);
        match offers::target(request, &offer) {
            Some(bucket) => keys::follow(&BucketPolicySpec::default(), &bucket, request, outcome),
            None if result.is_ok() => keys::stay_unless_deleted(&offer.arn, request, outcome),
            None => {}
        }
        result?;
    }
    offers::withdraw_all(outcome, request, SETTING)
}

async fn offer_to_bucket(
    spec: &BucketPolicySpec,
    bucket: &Referent,
    target: Target<'_>,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let (status, was_ready) = (&bucket.status, outcome.was_ready());
    let document = declared::statements(spec, bucket, target, request, outcome).await;
    let document = document.map_err(|problem| problem.on_recheck(was_ready))?;
    declared::check_baselines(spec, &document.statements, request, outcome)
        .map_err(|problem| problem.on_recheck(was_ready))?;
    let unchecked = declared::check_lockout(spec, &document.statements, target, outcome).await?;
    for obstacle in &status.ledger.obstacles {
        if document.statements.contains_key(&obstacle.statement) {
            outcome.add_warning(SETTING, obstacle.describe(&bucket.arn));
        }
    }

    outcome.status.ledger.offers.retain(|offer| offer.kind != Kind::Bucket || offer.arn == bucket.arn);
    let source = request.object.source_name();
    if let Some(good) = status.ledger.sources.get(&source).and_then(|source| source.good.as_ref()) {
        outcome.status.ledger.last_good = if *good == document.statements { Statements::new() } else { good.clone() };
    }
    let offer = Offer::new(Kind::Bucket, &spec.bucket_ref.name, &bucket.arn, document.statements);
    let offer = offers::publish(outcome, Offer { id: document.id, exclusive: spec.exclusive, unchecked, ..offer });
    offers::report_undeclared(outcome, status.undeclared_statements.clone());
    match offers::verdict(status, &source, &offer, SETTING, outcome) {
        Ok(()) => outcome.status.ledger.last_good.clear(),
        Err(problem) => outcome.report(problem),
    }
    Ok(())
}
