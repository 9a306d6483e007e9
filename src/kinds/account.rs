//! AwsAccount: reports whether its role can be assumed.

use async_trait::async_trait;

use crate::{
    api::account::AwsAccountSpec,
    aws::call,
    plan::{Halt, Problem},
    reconcile::{ASSUME_ROLE, Outcome, Permissions, Preview, Reconciler, Request},
};

const SETTING: &str = "roleArn";

pub struct AwsAccounts;

#[async_trait]
impl Reconciler for AwsAccounts {
    fn permissions(&self) -> Vec<Permissions> {
        vec![Permissions::new(&ASSUME_ROLE, &[])]
    }

    /// Installations that share a cluster have identities of their own, so each reports only on the
    /// accounts that its namespaces may use.
    fn serves(&self, Request { context, object, .. }: &Request) -> bool {
        context.serves_any(&object.readable_spec())
    }

    async fn preview(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt> {
        let account: AwsAccountSpec = request.spec()?;
        let check = async {
            let session = request.context.session_as(Some(&account), account.region.as_deref()).await?;
            call!(session, sts.get_caller_identity()).map_err(|error| Problem::from_error(SETTING, &error))
        };
        let caller = check.await.map_err(|problem| problem.about(SETTING).on_recheck(outcome.was_ready()))?;
        outcome.status.account_id = caller.account;
        Ok(Preview::default())
    }
}
