//! BucketPolicy. It never writes to AWS: it offers its statements to the Bucket, the bucket's one writer.

use std::time::Duration;

use async_trait::async_trait;

use crate::{
    api::{Kind, Reason, bucket_policy::BucketPolicySpec, ledger::Offer},
    aws::Arn,
    plan::{Halt, Problem},
    reconcile::{Journal, Outcome, Permissions, Preview, Reconciler, Request},
    statements::{expand, offers},
};

const SETTING: &str = "policy";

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

        outcome.status.ledger.offers.retain(|offer| offer.arn == bucket.arn);
        let offer = Offer::new(Kind::Bucket, &spec.bucket_ref.name, &bucket.arn, document.statements);
        let offer = offers::publish(outcome, Offer { id: document.id, exclusive: spec.exclusive, ..offer });
        offers::report_undeclared(outcome, status.undeclared_statements.clone());
        offers::verdict(status, &request.object.source_name(), &offer, SETTING)?;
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
