//! The account and region that an object acts in, and whether it may.

use std::sync::Arc;

use super::{Context, Outcome, Request};
use crate::{
    api::{
        Reason,
        account::AwsAccountSpec,
        ledger::{Claim, Creation},
    },
    aws::{Advice, Role, Session},
    plan::Problem,
};

const ACCOUNT: &str = "account";

impl Request {
    /// The object's session. Its account and region are pinned in the status, which is stored before the first write.
    pub async fn pinned_session(&self, outcome: &mut Outcome) -> Result<Arc<Session>, Problem> {
        let (was_ready, status) = (outcome.was_ready(), &mut outcome.status);
        let is_pinned = status.arn.is_some()
            || status.ledger.published_key.is_some()
            || matches!(status.ledger.claim, Claim::Ours | Claim::Adopting)
            || status.ledger.creation != Creation::default();
        if !is_pinned {
            status.unpin();
        }
        let session = self.session(status.region.as_deref()).await.map_err(|problem| problem.on_recheck(was_ready))?;
        let account = &session.account;
        if let Some(pinned) = status.account_id.as_ref().filter(|pinned| *pinned != account) {
            let message =
                format!("the resource is in account {pinned}, but the credentials are now those of {account}.");
            return Err(Problem::new(ACCOUNT, Reason::NotAllowed, message).advise(Advice::outside("Restore them.")));
        }
        (status.account_id, status.region) = (Some(account.clone()), Some(session.region.clone()));
        Ok(session)
    }

    /// A session in the object's account, if its namespace may use that.
    pub async fn session(&self, pinned_region: Option<&str>) -> Result<Arc<Session>, Problem> {
        let account = self.account()?;
        let account_region = account.as_ref().and_then(|account| account.region.as_deref());
        let region = pinned_region.or(self.common.region.as_deref()).or(account_region);
        self.context.session_as(account.as_ref(), region).await
    }

    /// Why the object may not adopt a resource, if it may not.
    pub fn adoption_refusal(&self) -> Result<Option<&'static str>, Problem> {
        Ok(match self.account()? {
            Some(account) => (!account.allow_adoption).then_some("its AwsAccount does not set allowAdoption."),
            None => (!self.context.options.allow_adoption).then_some("the controller runs without --allow-adoption."),
        })
    }

    /// `None` for the controller's own identity.
    fn account(&self) -> Result<Option<AwsAccountSpec>, Problem> {
        let Some(reference) = &self.common.account_ref else {
            let problem = Problem::new(ACCOUNT, Reason::NotAllowed, "the controller runs with --require-account-ref.")
                .advise(Advice::spec("Create the object again with an accountRef."));
            return if self.context.options.require_account_ref { Err(problem) } else { Ok(None) };
        };
        let key = self.object.key.referent(reference);
        let waiting = |why| Problem::new(ACCOUNT, Reason::WaitingForReference, format!("waiting for {key}, {why}."));
        let object = self.context.store.get(&key).ok_or_else(|| waiting("which does not exist"))?;
        let account: AwsAccountSpec = object.spec().map_err(|_| waiting("whose spec is invalid"))?;
        let namespace = &self.object.key.namespace;
        let (reason, message) = match self.context.store.selects(&account.admitted(), namespace) {
            Some(true) => return Ok(Some(account)),
            Some(false) => (
                Reason::NotAllowed,
                format!("{key} does not admit the namespace {namespace:?}. A cluster admin can add it there."),
            ),
            None => (
                Reason::Unavailable,
                format!("{key} selects namespaces by label, and the labels of {namespace:?} have not been read yet."),
            ),
        };
        Err(Problem::new(ACCOUNT, reason, message))
    }
}

impl Context {
    pub async fn session_as(
        &self,
        account: Option<&AwsAccountSpec>,
        region: Option<&str>,
    ) -> Result<Arc<Session>, Problem> {
        let region = region
            .or(self.sessions.default_region())
            .ok_or_else(|| Problem::invalid("region", "no region is set; set spec.region"))?;
        let role = account.map(|account| Role {
            arn: account.role_arn.clone(),
            read_only_arn: account.read_only_role_arn.clone(),
            external_id: account.external_id.clone(),
            region: account.region.clone(),
        });
        self.sessions.get(role, region).await.map_err(|error| Problem::from_error(ACCOUNT, &error))
    }
}
