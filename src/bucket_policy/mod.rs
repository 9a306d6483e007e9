//! BucketPolicy. It never writes to AWS: it offers its statements to the Bucket, the bucket's one writer.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;

use crate::{
    api::{Kind, Reason, bucket_policy::BucketPolicySpec, ledger::Offer},
    aws::Arn,
    cluster::Object,
    engine::{
        Context, Halt, Pass, Permissions, Problem, References,
        controller::{self, Reconciler},
        expansion, offers,
    },
};

const SETTING: &str = "policy";

/// `kubectl delete -f` has no order, so the Bucket may be about to go as well.
const WAIT_FOR_THE_BUCKET: Duration = Duration::from_secs(5);

pub struct BucketPolicies;

#[async_trait]
impl Reconciler for BucketPolicies {
    fn kind(&self) -> Kind {
        Kind::BucketPolicy
    }

    fn permissions(&self) -> Vec<Permissions> {
        vec![Permissions::BUCKET_POLICY, Permissions::ORGANIZATION]
    }

    /// Whatever stops it leaves the last offer published, and so in force.
    async fn settle(&self, context: &Context, object: &Arc<Object>, pass: &mut Pass<'_>) -> Result<(), Halt> {
        let spec: BucketPolicySpec = controller::spec(object)?;
        expansion::check(&spec.policy, Kind::BucketPolicy)?;
        let references = context.references(object);
        let bucket =
            references.resolve(Kind::Bucket, &spec.bucket_ref.name).map_err(|problem| problem.about("bucketRef"))?;
        let status = &bucket.status;
        (pass.status.bucket_name, pass.status.account_id, pass.status.region) =
            (status.bucket_name.clone(), status.account_id.clone(), status.region.clone());

        let arn = Arn::parse(&bucket.arn)
            .ok_or_else(|| Problem::invalid("bucketRef", "the Bucket's status.arn is not an ARN"))?;
        let place = Arn {
            account: status.account_id.as_deref().unwrap_or_default(),
            region: status.region.as_deref().unwrap_or_default(),
            ..arn
        };
        let was_ready = pass.was_ready();
        let organization = async {
            let session = context.session(&bucket.object, Some(place.region)).await?;
            session.organization().await.cloned().map_err(|fault| Problem::from_fault(SETTING, &fault))
        };
        let document = expansion::expand(&spec.policy, &references, place, organization)
            .await
            .map_err(|problem| problem.on_recheck(was_ready))?;

        pass.status.ledger.offers.retain(|offer| offer.arn == bucket.arn);
        let offer = Offer {
            id: document.id,
            exclusive: spec.exclusive,
            ..Offer::new(Kind::Bucket, &spec.bucket_ref.name, &bucket.arn, document.statements)
        };
        let offer = offers::publish(pass, offer);
        offers::report_undeclared(pass, status.undeclared_statements.clone());
        Ok(offers::verdict(status, &object.source_name(), &offer, SETTING)?)
    }

    fn withdraw(&self, references: &References, pass: &mut Pass<'_>) -> Result<(), Problem> {
        // The timestamp is cut to whole seconds.
        let decided_at = references.object().deleted.unwrap_or_default() + WAIT_FOR_THE_BUCKET + Duration::from_secs(1);
        let stays = |offer| offers::target(references, offer).is_some_and(|bucket| bucket.object.deleted.is_none());
        if pass.now() < decided_at && pass.status.ledger.offers.iter().any(stays) {
            pass.look_at(decided_at);
            let message = "waiting a few seconds to see whether the Bucket goes too.";
            return Err(Problem::new(SETTING, Reason::Deleting, message));
        }
        offers::withdraw_all(pass, references, SETTING)
    }
}
