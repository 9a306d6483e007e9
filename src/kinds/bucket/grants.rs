//! The grants for a bucket's replicas and reports. Unlike those for logs, they are written only on request.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::LiveBucket;
use crate::{
    api::{
        HasPurpose, Kind, Purpose, Reference,
        kms_key::KmsKeySpec,
        ledger::{Phase, Statements},
        purpose,
    },
    aws::Arn,
    plan::Problem,
    policy::{coverage, grants::is_named},
    reconcile::{Outcome, Referent},
    statements::grants::{keep_offers, set_required},
};

/// A bucket or key that a setting uses.
#[derive(Clone)]
pub struct Target {
    pub arn: String,
    pub object: Option<Referent>,
    /// Whether Settle may add statements to its policy.
    pub takes_grants: bool,
    /// Whose it is, if anything says.
    pub account: Option<String>,
}

impl Target {
    /// `is_reached` tells whether the spec leads to the object, rather than only to its resource.
    pub fn new(arn: String, object: Option<Referent>, is_reached: bool) -> Self {
        let takes_grants = is_reached && object.as_ref().is_some_and(|object| !object.object.common().observe_only);
        let account = object.as_ref().and_then(|object| object.status.account_id.clone());
        Self { arn, object, takes_grants, account }
    }

    pub fn bucket<P: HasPurpose>(
        live: &LiveBucket,
        reference: Option<Reference<P>>,
        literal: Option<&str>,
    ) -> Result<Self, Problem> {
        let referent = reference.as_ref().map(|bucket| live.request.resolve(bucket)).transpose()?;
        let arn = live.session.bucket_arn(&live.bucket_named(reference, literal)?);
        let is_reached = referent.is_some();
        let object = referent.or_else(|| live.request.named(P::PURPOSE, &arn));
        Ok(Self::new(arn, object, is_reached))
    }

    /// The key, if any, under which the setting puts data in this bucket.
    pub fn key(
        &self,
        live: &LiveBucket,
        (reference, literal): (Option<Reference<purpose::Encryption>>, Option<&str>),
        setting: &str,
        outcome: &mut Outcome,
    ) -> Result<Option<Self>, Problem> {
        if let Some(key) = reference {
            let name = Arn::parse(&self.arn).map_or("", |arn| arn.resource);
            let arn = live.request.key_for_bucket(&key, name, setting, outcome)?;
            return Ok(Some(Self::new(arn, Some(live.request.resolve(&key)?), true)));
        }
        Ok(literal.filter(|literal| !literal.is_empty()).map(|literal| {
            let arn = live.session.place().of_key(literal);
            Self::new(arn.clone(), live.request.named(Purpose::Encryption, &arn), false)
        }))
    }

    pub fn region(&self) -> Option<&str> {
        let in_arn = Arn::parse(&self.arn).map(|arn| arn.region).filter(|region| !region.is_empty());
        in_arn.or_else(|| self.object.as_ref()?.status.region.as_deref())
    }
}

/// Statements that a setting needs in a target's policy.
pub struct Need {
    pub target: Target,
    pub statements: Statements,
    /// Whether the spec sets `grantAccess` for them.
    pub is_asked_for: bool,
}

/// Offers what is asked for, reports what is missing, and returns `Ok` once the offers are in force. `sids` is how
/// the names of the setting's grants start.
pub fn arrange(
    live: &LiveBucket,
    (setting, sids): (&str, &str),
    needs: &[Need],
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    if needs.iter().any(|need| need.is_asked_for) {
        let mut untrusted = live.request.untrusted_destinations(outcome).into_iter();
        untrusted.find(|problem| problem.setting == setting).map_or(Ok(()), Err)?;
    }
    let (mut offered, mut missing) = (Vec::new(), BTreeMap::<String, Statements>::new());
    for need in needs {
        let Need { target, statements, is_asked_for } = need;
        let is_written = *is_asked_for && target.takes_grants && !live.spec.common.observe_only;
        offered.extend(target.object.as_ref().filter(|_| is_written).map(|object| (object, statements)));
        let lacking = check(live, need, is_written, setting, outcome);
        if !lacking.is_empty() {
            missing.entry(target.arn.clone()).or_default().extend(lacking);
        }
    }
    set_required(outcome, setting, missing);

    let is_needed = |arn: &str, sid: &str| {
        needs.iter().any(|need| need.is_asked_for && need.target.arn == arn && need.statements.contains_key(sid))
    };
    // Until AWS is known to have the declared setting, it may still use any earlier grant.
    let is_in_step = outcome.status.observed_generation == outcome.generation()
        && outcome.reported().iter().all(|problem| problem.setting != setting)
        && outcome.items(setting).all(|item| item.phase == Phase::Confirmed);
    let mut earlier =
        outcome.status.ledger.offers.iter().flat_map(|offer| offer.statements.keys().map(move |sid| (&offer.arn, sid)));
    if !is_in_step && earlier.any(|(arn, sid)| is_named(sid, sids) && !is_needed(arn, sid)) {
        outcome.requeue_at(outcome.now() + outcome.window.tenth());
    }
    keep_offers(outcome, &live.request, &offered, sids, |arn, sid| !is_in_step || is_needed(arn, sid))
}

/// Warns of a Deny that is in the way, and returns the statements that somebody else must add.
fn check(live: &LiveBucket, need: &Need, is_written: bool, setting: &str, outcome: &mut Outcome) -> Statements {
    let Target { arn, object, .. } = &need.target;
    let sources = object.iter().flat_map(|object| &object.status.ledger.sources);
    // Each grant is limited to its own user. This bucket's own may be on their way out.
    let accepted = sources.flat_map(|(_, source)| source.good.iter().flatten());
    let known: Vec<_> = accepted.filter(|(sid, _)| !is_named(sid, "")).collect();

    let mut lacking = Statements::new();
    for (sid, grant) in &need.statements {
        if let Some((deny, action)) = coverage::denial(grant, arn, &known) {
            let message =
                format!("the statement {deny:?} in the policy of {arn} denies {action}, which S3 needs for this.");
            outcome.add_warning(setting, message + " Narrow that statement.");
        }
        let mut offers = outcome.status.ledger.offers.iter().filter(|offer| offer.arn == *arn && !offer.withdrawn);
        let is_kept = need.is_asked_for && offers.any(|offer| offer.statements.contains_key(sid));
        if !(is_written
            || is_kept
            || leaves_it_to_iam(live, &need.target, grant)
            || coverage::is_covered(grant, arn, &known))
        {
            lacking.insert(sid.clone(), grant.clone());
        }
    }
    lacking
}

/// Whether the role's own policy is enough. It is for a bucket in its account, and for such a key with the default policy.
fn leaves_it_to_iam(live: &LiveBucket, target: &Target, grant: &Value) -> bool {
    let root = |account| json!(format!("arn:{}:iam::{account}:root", live.session.partition));
    let has_default_policy = |key: &Referent| {
        let spec: KmsKeySpec = key.object.readable_spec();
        spec.common.creates() && spec.policy.is_none()
    };
    let is_open = match &target.object {
        Some(object) if object.object.key.kind == Kind::KmsKey => has_default_policy(object),
        _ => Arn::parse(&target.arn).is_some_and(|arn| arn.account.is_empty()),
    };
    is_open && target.account.as_ref().is_some_and(|account| grant["Principal"]["AWS"] == root(account))
}
