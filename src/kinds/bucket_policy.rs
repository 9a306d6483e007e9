//! BucketPolicy. It never writes to AWS: it offers its statements to the Bucket, the bucket's one writer.

use std::time::Duration;

use async_trait::async_trait;

use crate::{
    api::{
        Kind, Reason,
        bucket_policy::BucketPolicySpec,
        ledger::{Offer, Statements},
    },
    aws::{Advice, Arn, ErrorKind},
    plan::{Halt, Problem, Reader},
    policy::{
        evaluate::Answer,
        lockout::{Caller, locks_out, way_back},
    },
    reconcile::{Journal, Outcome, Permissions, Preview, Reconciler, Referent, Request},
    statements::{SETTING, expand, offers},
};

/// `kubectl delete -f` has no order, so the Bucket may be about to go as well.
const WAIT_FOR_THE_BUCKET: Duration = Duration::from_secs(5);

pub struct BucketPolicies;

#[async_trait]
impl Reconciler for BucketPolicies {
    fn permissions(&self) -> Vec<Permissions> {
        vec![Permissions::BUCKET_POLICY, Permissions::ORGANIZATION]
    }

    /// This is also its reconcile, since it changes only its own status.
    /// Whatever stops it leaves the last offer published, and so in force.
    async fn preview(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        let spec: BucketPolicySpec = request.spec()?;
        expand::check(&spec.policy, Kind::BucketPolicy)?;
        let bucket = request.resolve(&spec.bucket_ref).map_err(|problem| problem.about("bucketRef"))?;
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
        let was_ready = outcome.was_ready();
        let organization = async {
            let session = Request::new(&request.context, &bucket.object).session(Some(place.region)).await?;
            session.organization().await.cloned().map_err(|error| Problem::from_error(SETTING, &error))
        };
        let document = expand::expand(&spec.policy, request, place, organization).await;
        let document = document.map_err(|problem| problem.on_recheck(was_ready))?;

        // Most statements are harmless whoever calls, and need no session.
        let anybody = Caller { account: place.account, ..Caller::default() };
        let mut suspects = document.statements.clone();
        suspects.retain(|_, statement| locks_out(statement, &bucket.arn, anybody) != Answer::No);
        let unchecked = !suspects.is_empty() && bucket.object.common().observe_only;
        if !suspects.is_empty() && !unchecked {
            check_lockout(&suspects, &spec, &bucket, request, outcome).await?;
        }
        for obstacle in &status.ledger.obstacles {
            if document.statements.contains_key(&obstacle.statement) {
                outcome.add_warning(SETTING, obstacle.describe(&bucket.arn));
            }
        }

        outcome.status.ledger.offers.retain(|offer| offer.arn == bucket.arn);
        let source = request.object.source_name();
        if let Some(good) = status.ledger.sources.get(&source).and_then(|source| source.good.as_ref()) {
            outcome.status.ledger.last_good =
                if *good == document.statements { Statements::new() } else { good.clone() };
        }
        let offer = Offer::new(Kind::Bucket, &spec.bucket_ref.name, &bucket.arn, document.statements);
        let offer = offers::publish(outcome, Offer { id: document.id, exclusive: spec.exclusive, unchecked, ..offer });
        offers::report_undeclared(outcome, status.undeclared_statements.clone());
        match offers::verdict(status, &source, &offer, SETTING) {
            Ok(()) => outcome.status.ledger.last_good.clear(),
            Err(problem) => outcome.report(problem),
        }
        Ok(Preview::default())
    }

    async fn cleanup(&self, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
        // The timestamp is cut to whole seconds.
        let decided_at = request.object.deleted.unwrap_or_default() + WAIT_FOR_THE_BUCKET + Duration::from_secs(1);
        let stays = |offer| offers::target(request, offer).is_some_and(|bucket| bucket.object.deleted.is_none());
        if journal.now() < decided_at && journal.status.ledger.offers.iter().any(stays) {
            journal.requeue_at(decided_at);
            let message = "waiting a few seconds to see whether the Bucket goes too.";
            return Err(Problem::new(SETTING, Reason::Deleting, message).into());
        }
        Ok(offers::withdraw_all(journal, request, SETTING)?)
    }
}

/// Refuses a new Deny that certainly locks Settle out of the bucket, and warns of any other that may.
async fn check_lockout(
    suspects: &Statements,
    spec: &BucketPolicySpec,
    bucket: &Referent,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let (status, arn) = (&bucket.status, &bucket.arn);
    let mut caller = Caller { account: status.account_id.as_deref().unwrap_or_default(), ..Caller::default() };
    let (of_bucket, was_ready) = (Request::new(&request.context, &bucket.object), outcome.was_ready());
    let session = of_bucket.session(status.region.as_deref()).await.map_err(|problem| problem.on_recheck(was_ready))?;
    // `settle plan` has credentials of its own, which say nothing about the controller's.
    caller.arn =
        session.caller().filter(|_| outcome.reader == Reader::Status || of_bucket.common.account_ref.is_some());
    if suspects
        .iter()
        .any(|(_, statement)| statement["Condition"].to_string().to_lowercase().contains("aws:principalorgid"))
    {
        match session.organization().await {
            Ok(organization) => caller.organization = Some(&organization.id),
            // Not knowing for a moment must not let a certain lockout through as a possible one.
            Err(error) if matches!(error.kind, ErrorKind::Throttled | ErrorKind::Unavailable) => {
                return Err(Problem::from_error(SETTING, &error).on_recheck(was_ready));
            }
            Err(_) => {}
        }
    }

    let (is_bypassed, way_back) =
        (spec.bypass_policy_lockout_safety_check, way_back(status.bucket_name.as_deref().unwrap_or_default()));
    let exemption = caller.exemption();
    for (key, statement) in suspects {
        let is_new = outcome
            .status
            .ledger
            .offers
            .iter()
            .all(|offer| offer.unchecked || offer.statements.get(key) != Some(statement));
        let verb = match locks_out(statement, arn, caller) {
            Answer::Yes if is_new && !is_bypassed => {
                let cause = format!("the statement {key:?} would lock Settle out of the bucket, so it is not written");
                let advice = format!("{exemption} To write it all the same, set bypassPolicyLockoutSafetyCheck: true.");
                return Err(Problem::invalid(SETTING, cause).advise(Advice::spec(advice)));
            }
            Answer::Yes => "locks",
            Answer::Maybe if !is_bypassed => "may lock",
            Answer::Maybe | Answer::No => continue,
        };
        outcome.add_warning(
            SETTING,
            format!("the statement {key:?} {verb} Settle out of the bucket. {exemption} {way_back}"),
        );
    }
    Ok(())
}
