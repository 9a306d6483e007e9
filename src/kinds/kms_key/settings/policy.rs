use super::state::{DESCRIPTION, RESTORED, ROTATION};
use crate::{
    api::{Kind, Reason, ledger::Offer},
    aws::{Advice, AwsError, ErrorKind, call},
    kinds::kms_key::{KmsKey, LiveKey},
    plan::Problem,
    policy::{Contribution, Document, SizeLimit, placeholders::Placeholder},
    reconcile::{Outcome, Permissions, Request, When},
    statements::{
        OWN_POLICY, PolicyStore,
        expand::{self, Target},
        offers::{self, Contributions},
        vet,
    },
};

/// The only name that KMS has for a policy.
const POLICY_NAME: &str = "default";

async fn declared(key: &KmsKey) -> Result<Option<Document>, Problem> {
    let Some(policy) = &key.spec.policy else { return Ok(None) };
    let place = key.session.place();
    let document = expand::expand(policy, Kind::KmsKey, &key.request, Target { owner: &key.request, place }).await?;
    if document.statements.is_empty() {
        return Err(Problem::invalid("policy", "it has no statements, which would lock everybody out of the key"));
    }
    Ok(Some(document))
}

/// The policy to create the key with. One that mentions a key with no ARN yet follows later, since
/// that key may be this one, or be waiting for it.
pub async fn at_creation(key: &KmsKey, outcome: &mut Outcome) -> Result<Option<String>, Problem> {
    let Some(policy) = &key.spec.policy else { return Ok(None) };
    let (_, mentioned) = expand::check(policy, Kind::KmsKey)?;
    let mentions_key = mentioned.iter().any(|name| matches!(name, Placeholder::ArnOf(Kind::KmsKey, _)));
    match declared(key).await {
        Err(problem) if problem.reason == Reason::WaitingForReference && mentions_key => Ok(None),
        result => {
            let document = result?.unwrap_or_default();
            vet::check_trusted(&document.statements, &key.request.effective.baselines, &key.session.account, outcome)?;
            Ok(Some(document.to_json()))
        }
    }
}

pub fn explain(error: AwsError) -> AwsError {
    if !error.message.contains("will not allow you") {
        return error;
    }
    error.advise(Advice::spec("The policy would lock Settle out of the key. Add a statement that allows kms:* to the principal arn:$(partition):iam::$(accountId):root."))
}

pub struct KeyPolicyStore;

impl PolicyStore for KeyPolicyStore {
    type Live = LiveKey;

    const PERMISSIONS: Permissions = Permissions::KEY_POLICY.when(When::Declared(&["policy"]));
    const LIMIT: SizeLimit = SizeLimit { bytes: 32_768, expands_accounts: false };
    const REPORTS_UNDECLARED: bool = false;
    const NEEDS: &[&str] = RESTORED;

    fn arn(live: &LiveKey) -> &str {
        &live.arn
    }

    fn request(live: &LiveKey) -> &Request {
        &live.request
    }

    /// A declared policy may deny these writes. It does not follow KMS grants and aliases, which can take minutes.
    fn follows(live: &LiveKey) -> &'static [&'static str] {
        if live.spec.policy.is_some() { &[ROTATION, DESCRIPTION] } else { &[] }
    }

    /// The spec's policy, which is the whole policy, and then the grants.
    async fn contributions(live: &LiveKey, outcome: &mut Outcome) -> Contributions {
        let mut contributions = offers::gather(&live.request, &live.arn);
        let offer = match declared(live).await {
            Ok(None) => return contributions,
            Ok(Some(Document { id, statements })) => {
                Some(Offer { id, exclusive: true, ..Offer::new(Kind::KmsKey, "", &live.arn, statements) })
            }
            Err(problem) => {
                outcome.report(problem.on_recheck(outcome.was_ready()));
                None
            }
        };
        contributions.list.insert(
            0,
            Contribution { source: OWN_POLICY.into(), title: OWN_POLICY.into(), offer, ..Contribution::default() },
        );
        contributions
    }

    async fn get(live: &LiveKey) -> Result<Option<String>, AwsError> {
        Ok(call!(live.session, kms.get_key_policy().key_id(&live.id).policy_name(POLICY_NAME))?.policy)
    }

    async fn put(live: &LiveKey, policy: Option<String>) -> Result<(), AwsError> {
        let empty = || AwsError::new(ErrorKind::Rejected, "no statement would be left, and a key must have a policy.");
        let policy = policy.ok_or_else(empty)?;
        let bypass = live.spec.bypass_policy_lockout_safety_check;
        call!(
            live.session,
            kms.put_key_policy()
                .key_id(&live.id)
                .policy_name(POLICY_NAME)
                .policy(policy)
                .bypass_policy_lockout_safety_check(bypass)
        )
        .map(drop)
        .map_err(explain)
    }
}
