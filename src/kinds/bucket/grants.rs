//! The grants for a bucket's replicas and reports. Unlike those for logs, they are written only on request.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::LiveBucket;
use crate::{
    api::{
        HasPurpose, Kind, Purpose, Reference,
        kms_key::KmsKeySpec,
        ledger::{Phase, Statements, Use},
        purpose,
    },
    aws::Arn,
    plan::Problem,
    policy::{GRANT_SID_PREFIX, coverage, grants::is_named},
    reconcile::{Outcome, Referent},
    statements::{
        OWN_POLICY,
        grants::{keep_offers, set_required},
    },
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
    /// One whose object, if it has any, is asked for grants.
    pub fn new(arn: String, object: Option<Referent>) -> Self {
        let takes_grants = object.as_ref().is_some_and(|object| !object.object.common().observe_only);
        let account = object.as_ref().and_then(|object| object.status.account_id.clone());
        Self { arn, object, takes_grants, account }
    }

    /// One that the spec names by a literal, which means that Settle must leave its policy alone.
    pub fn literal(arn: String, object: Option<Referent>) -> Self {
        Self { takes_grants: false, ..Self::new(arn, object) }
    }

    pub fn bucket<P: HasPurpose>(
        live: &LiveBucket,
        reference: Option<Reference<P>>,
        literal: Option<&str>,
    ) -> Result<Self, Problem> {
        let referent = reference.as_ref().map(|bucket| live.request.resolve(bucket)).transpose()?;
        let arn = live.session.bucket_arn(&live.bucket_named(reference, literal)?);
        Ok(match referent {
            Some(_) => Self::new(arn, referent),
            None => Self::literal(arn.clone(), live.request.named(P::PURPOSE, &arn)),
        })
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
            return Ok(Some(Self::new(arn, Some(live.request.resolve(&key)?))));
        }
        Ok(literal.filter(|literal| !literal.is_empty()).map(|literal| {
            let arn = self.arn_of_key(live, literal);
            Self::literal(arn.clone(), live.request.named(Purpose::Encryption, &arn))
        }))
    }

    /// A key that is named without an ARN is in this bucket's account and region.
    pub fn arn_of_key(&self, live: &LiveBucket, key: &str) -> String {
        let mut place = live.session.place();
        place.account = self.account.as_deref().unwrap_or(place.account);
        place.region = self.region().unwrap_or(place.region);
        place.of_key(key)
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

/// Offers what is asked for, reports what is missing, and returns `Ok` once the offers are in force. `sid_prefix` is
/// how the names of the setting's grants start.
pub fn arrange(
    live: &LiveBucket,
    (setting, sid_prefix): (&str, &str),
    needs: &[Need],
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let is_any_asked_for = needs.iter().any(|need| need.is_asked_for);
    if is_any_asked_for {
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

    // Until AWS is known to have the declared setting, it may still use an earlier grant.
    let has_problem = outcome.reported().iter().any(|problem| problem.setting == setting);
    let is_in_step = outcome.status.observed_generation == outcome.generation()
        && !has_problem
        && outcome.items(setting).all(|item| item.phase == Phase::Confirmed);
    let needed_by = |arn: &str, sid: &str| {
        let by = needs.iter().filter(|need| need.target.arn == arn && need.statements.contains_key(sid));
        by.map(|need| need.is_asked_for).max()
    };
    let (ledger, mut in_doubt) = (&outcome.status.ledger, BTreeSet::new());
    for offer in ledger.offers.iter().filter(|offer| !is_in_step && is_any_asked_for && !offer.withdrawn) {
        // The ledger knows which buckets AWS sends to, but not every key that it needs for that.
        let is_used = |used: &Use| used.setting == setting && Arn::is_named(&offer.arn, &used.name);
        if offer.kind == Kind::KmsKey || ledger.used.iter().any(is_used) {
            // A mere edit does not restart a grant's wait. A problem does: a reconcile that ended early may have hidden it.
            let may_stay = |sid: &String| has_problem || !offer.superseded.contains_key(sid);
            let sids = offer.statements.keys().filter(|sid| is_named(sid, sid_prefix) && may_stay(sid));
            let unneeded = sids.filter(|sid| needed_by(&offer.arn, sid).is_none());
            in_doubt.extend(unneeded.map(|sid| (offer.arn.clone(), sid.clone())));
        }
    }
    if !in_doubt.is_empty() {
        outcome.requeue_at(outcome.now() + outcome.window.tenth());
    }
    let is_in_doubt = |arn: &str, sid: &str| in_doubt.contains(&(arn.to_owned(), sid.to_owned()));
    keep_offers(outcome, &live.request, &offered, sid_prefix, |arn, sid| needed_by(arn, sid) == Some(true), is_in_doubt)
}

/// Ends the grants of a setting that no longer asks for any, even if its references cannot be resolved.
pub fn end_unless(is_asked_for: bool, live: &LiveBucket, sid_prefix: &str, outcome: &mut Outcome) {
    if !is_asked_for {
        // With nothing offered, there is no verdict to wait for.
        drop(keep_offers(outcome, &live.request, &[], sid_prefix, |_, _| false, |_, _| false));
    }
}

/// Warns of a Deny that is in the way, and returns the statements that somebody else must add.
fn check(live: &LiveBucket, need: &Need, is_written: bool, setting: &str, outcome: &mut Outcome) -> Statements {
    let Target { arn, object, .. } = &need.target;
    let sources = object.iter().flat_map(|object| &object.status.ledger.sources);
    // No grant counts: those of other buckets do not help this one, and its own may be about to go.
    let accepted = sources.flat_map(|(_, source)| source.good.iter().flatten());
    let known: Vec<_> = accepted.filter(|(sid, _)| !sid.starts_with(GRANT_SID_PREFIX)).collect();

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
        // A policy stays when its field is removed.
        spec.common.creates() && spec.policy.is_none() && !key.status.ledger.sources.contains_key(OWN_POLICY)
    };
    let is_open = match &target.object {
        Some(object) if object.object.key.kind == Kind::KmsKey => has_default_policy(object),
        _ => Arn::parse(&target.arn).is_some_and(|arn| arn.account.is_empty()),
    };
    is_open && target.account.as_ref().is_some_and(|account| grant["Principal"]["AWS"] == root(account))
}
