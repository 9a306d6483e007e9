//! The statements that a BucketPolicy's spec stands for, and the checks that come before they are offered.

use crate::{
    api::{
        Kind,
        baseline::Mode,
        bucket_policy::{BucketPolicySpec, Preset},
        ledger::{Limitation, Offer, Statements},
    },
    aws::Advice,
    plan::Problem,
    policy::{Document, access},
    reconcile::{Outcome, Referent, Request},
    statements::{
        SETTING,
        expand::{self, Target},
        lockout, vet,
    },
};

pub async fn statements(
    spec: &BucketPolicySpec,
    bucket: &Referent,
    target: Target<'_>,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<Document, Problem> {
    let mut generated = Statements::new();
    if !spec.allow.is_empty() {
        let allowed = expand::expand(&access::on_bucket(&spec.allow), Kind::BucketPolicy, request, target).await;
        generated = allowed.map_err(|problem| problem.about("allow"))?.statements;
    }
    for preset in &spec.presets {
        // The guides of S3 and of Application Load Balancers admit only S3's own keys for these logs.
        if matches!(preset, Preset::AcceptAccessLogs | Preset::AcceptLoadBalancerLogs)
            && bucket.has(Limitation::KmsEncryption)
        {
            let message = format!(
                "{} encrypts with a KMS key, so some logs that {} admits cannot arrive.",
                bucket.title,
                preset.as_ref()
            );
            outcome.add_warning(SETTING, format!("{message} Give it sseAlgorithm: AES256."));
        }
        generated
            .extend(expand::preset(preset, target, bucket.status.ledger.default_encryption.as_ref(), outcome).await?);
    }
    let mut document = match &spec.policy {
        Some(policy) => expand::expand(policy, Kind::BucketPolicy, request, target).await?,
        None => Document::default(),
    };
    if let Some(sid) = generated.keys().find(|sid| document.statements.contains_key(*sid)) {
        return Err(Problem::invalid(
            SETTING,
            format!("presets or allow stand for a statement with the Sid {sid:?} too; choose another"),
        ));
    }
    document.statements.extend(generated);
    Ok(document)
}

/// Notes the object's breaches. A statement outside the trusted accounts is still offered, since only the Bucket can
/// revoke what is in force of it.
pub fn check_baselines(
    spec: &BucketPolicySpec,
    statements: &Statements,
    request: &Request,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let (account, mut result) = (outcome.status.account_id.clone().unwrap_or_default(), Ok(()));
    for baseline in request.covering(&outcome.status)?.into_iter().filter(|baseline| !baseline.is_withdrawn) {
        let bypass = spec.bypass_policy_lockout_safety_check.then(|| outcome.forbid_bypass(&baseline));
        let outside = vet::check_trusted(statements, std::slice::from_ref(&baseline), &account, outcome).err();
        match baseline.mode {
            Mode::Enforce => result = result.and(bypass.map_or(Ok(()), Err)),
            Mode::Audit => bypass.iter().chain(&outside).for_each(|problem| outcome.warn_of_refusal(problem)),
        }
    }
    result
}

/// Refuses a new Deny that certainly locks Settle out of the bucket, and warns of any other that may. It returns
/// whether that is put off, since the bucket is only observed.
pub async fn check_lockout(
    spec: &BucketPolicySpec,
    statements: &Statements,
    target: Target<'_>,
    outcome: &mut Outcome,
) -> Result<bool, Problem> {
    let (suspects, is_bypassed) = (lockout::suspects(statements, target), spec.bypass_policy_lockout_safety_check);
    if target.owner.common.observe_only {
        return Ok(!suspects.is_empty());
    }
    for found in lockout::find(&suspects, target, outcome).await? {
        let lacks_it = |offer: &Offer| offer.unchecked || offer.statements.get(&found.key) != suspects.get(&found.key);
        if found.is_certain && !is_bypassed && outcome.status.ledger.offers.iter().all(lacks_it) {
            let advice =
                format!("{} To write it all the same, set bypassPolicyLockoutSafetyCheck: true.", found.exemption);
            return Err(found.refusal().advise(Advice::spec(advice)));
        }
        if found.is_certain || !is_bypassed {
            outcome.add_warning(SETTING, found.warning(target));
        }
    }
    Ok(false)
}
