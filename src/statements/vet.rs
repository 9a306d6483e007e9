//! What a target refuses of the offers that it gets: whatever it has not shared, and what its Baselines do not trust.
//! The target decides, so that no source can keep a grant without consent by being suspended, invalid or gone.

use serde_json::Value;

use super::SETTING;
use crate::{
    api::{
        Purpose,
        ledger::{Offer, Origin, Statements},
    },
    baseline::Baseline,
    cluster::Store,
    plan::{Problem, Reader},
    policy::{Contribution, grants, replication, trust},
    reconcile::{Outcome, Request},
};

/// Only grants cross a namespace, and only for a use that the target shares with it.
pub(super) fn by_consent(list: &mut Vec<Contribution>, request: &Request, arn: &str, outcome: &Outcome) {
    let (target, sources) = (&request.object, &outcome.status.ledger.sources);
    let store = &request.context.store;
    let consent = |namespace: &str, key: &str, statement: Option<&Value>| {
        if statement.is_some_and(|statement| is_for_unshared_bucket(statement, namespace, store)) {
            return Some(false);
        }
        grants::purpose(key).map_or(Some(false), |purpose| store.consents(target, namespace, purpose))
    };
    for this in list.iter_mut() {
        let Some(Origin::Namespace(namespace)) = &this.origin else { continue };
        let Some(offer) = this.offer.as_ref().or(this.paused.as_ref()).filter(|offer| !offer.withdrawn) else {
            continue;
        };
        let good = sources.get(&this.source).and_then(|known| known.good.as_ref()).into_iter().flatten();
        let revoked =
            offer.statements.iter().chain(good).filter(|(key, one)| consent(namespace, key, Some(one)) == Some(false));
        this.veto.revoked = revoked.map(|(key, statement)| (key.clone(), statement.clone())).collect();
        let answers: Vec<_> = offer.statements.iter().map(|(key, one)| consent(namespace, key, Some(one))).collect();
        if answers.contains(&Some(false)) {
            let title = format!("{} {:?}", target.key.kind, target.key.full_name());
            this.veto.cause = Some(format!("{title} is no longer shared with this namespace for that."));
        }
        let offer = this.offer.take();
        if !this.veto.revoked.is_empty() {
            this.offer = offer.or(this.paused.take());
        } else if answers.contains(&None) {
            // The namespace's labels will wake the target.
            this.paused = offer.or(this.paused.take());
        } else {
            this.offer = offer;
        }
    }

    // A source that has gone, or has lost its status, gets an offer of just those grants that it may keep.
    for (name, known) in sources {
        let Some(Origin::Namespace(namespace)) = &known.origin else { continue };
        let is_revoked =
            |key: &String| consent(namespace, key, known.good.as_ref().and_then(|good| good.get(key))) == Some(false);
        if !known.claimed.iter().any(is_revoked) || list.iter().any(|this| this.source == *name && this.offer.is_some())
        {
            continue;
        }
        let mut statements = known.good.clone().unwrap_or_default();
        statements.retain(|key, _| !is_revoked(key));
        let offer = Some(Offer::new(target.key.kind, &target.key.name, arn, statements));
        list.retain(|this| this.source != *name);
        let (source, title, origin) = (name.clone(), format!("an object in {namespace:?}"), known.origin.clone());
        list.push(Contribution { source, title, origin, offer, ..Contribution::default() });
    }
}

/// A key's grant for replicas lets the role decrypt their whole bucket, so it ends with that bucket's consent too.
pub(super) fn is_for_unshared_bucket(grant: &Value, namespace: &str, store: &Store) -> bool {
    replication::destination_of(grant).is_some_and(|bucket| {
        let mut owners = store.named(bucket);
        owners.retain(|object| !object.common().observe_only);
        owners.iter().any(|owner| store.consents(owner, namespace, Purpose::Replication) == Some(false))
    })
}

/// Holds each offer that would let in somebody outside the trusted accounts, and revokes such an Allow. A grant that
/// is in force stays, since logs would be lost without it.
pub(super) fn by_trust(list: &mut [Contribution], request: &Request, arn: &str, outcome: &mut Outcome) {
    let (baselines, own) = (&request.effective.baselines, outcome.status.account_id.clone().unwrap_or_default());
    if baselines.iter().all(|baseline| baseline.trusted_accounts.is_none()) {
        return;
    }
    for this in list.iter_mut().filter(|this| !this.is_baseline()) {
        let (known, is_own) = (outcome.status.ledger.sources.get(&this.source), this.source == super::OWN_POLICY);
        let good = known.and_then(|known| known.good.clone());
        // Like a BucketPolicy's last offer, a policy that cannot be worked out now stands as it was accepted.
        if let Some((known, good)) = known.zip(good.clone()).filter(|_| is_own && this.offer.is_none()) {
            let offer = Offer::new(request.object.key.kind, "", arn, good);
            this.offer = Some(Offer { exclusive: known.exclusive, ..offer });
        }
        let Some(offered) = this.offer.as_ref().map(|_| this.offered().cloned().unwrap_or_default()) else { continue };
        let declared = offered.iter().chain(good.iter().flatten()).filter(|(key, _)| grants::purpose(key).is_none());
        let revoked = declared
            .filter(|(_, statement)| baselines.iter().any(|baseline| outsider(statement, baseline, &own).is_some()));
        this.veto.revoked.extend(revoked.map(|(key, statement)| (key.clone(), statement.clone())));
        if is_own {
            let is_trusted = |account: &str| baselines.iter().all(|baseline| baseline.trusts(account, &own));
            let narrow = |statement: &Value| trust::narrowed_administrator(statement, arn, &own, &is_trusted);
            let accepted = good.iter().flatten().filter(|(key, statement)| this.veto.revokes(key, statement));
            this.veto.narrowed = accepted.filter_map(|(_, statement)| narrow(statement)).flatten().collect();
            // With no record of what is in force, narrowing could add access. The others must still be able to go.
            this.veto.revoked.retain(|(_, statement)| good.is_some() || narrow(statement).is_none());
        }

        for (baseline, cause) in untrusted(&offered, baselines, &own) {
            // The breach is that of the object which declares the statement.
            let problem = match is_own {
                true => outcome.breach(baseline, SETTING, &cause),
                false => Problem::against_baseline(baseline, SETTING, &cause),
            };
            this.veto.cause.get_or_insert(problem.text(Reader::Status));
        }
    }
}

/// Notes a breach of each Baseline that does not trust one of the statements, and returns the first. `own` is the
/// account of the bucket or key.
pub fn check_trusted(
    statements: &Statements,
    baselines: &[Baseline],
    own: &str,
    outcome: &mut Outcome,
) -> Result<(), Problem> {
    let mut result = Ok(());
    for (baseline, cause) in untrusted(statements, baselines, own) {
        result = result.and(Err(outcome.breach(baseline, SETTING, &cause)));
    }
    result
}

/// The name of each Baseline that does not trust one of the statements, with the cause.
fn untrusted<'a>(statements: &Statements, baselines: &'a [Baseline], own: &str) -> Vec<(&'a str, String)> {
    let cause = |baseline| statements.iter().find_map(|(key, statement)| describe(key, statement, baseline, own));
    baselines.iter().filter_map(|baseline| Some((baseline.name.as_str(), cause(baseline)?))).collect()
}

/// What Settle does not revoke is a breach all the same: a stranger's statement, a suspended object's, or a grant.
pub(super) fn warn_of_outsiders(in_force: &Statements, request: &Request, outcome: &mut Outcome) {
    let own = outcome.status.account_id.clone().unwrap_or_default();
    for baseline in &request.effective.baselines {
        for cause in in_force.iter().filter_map(|(key, statement)| describe(key, statement, baseline, &own)) {
            outcome.warn_of_standing_breach(&baseline.name, SETTING, &cause);
        }
    }
}

/// A role's grant stays when its object goes under `Retain` or is lost in a rebuild, and nothing else would show it.
pub(super) fn warn_of_left_roles<'a>(left: impl Iterator<Item = (&'a String, &'a Value)>, outcome: &mut Outcome) {
    for (sid, role) in left.filter_map(|(sid, statement)| Some((sid, replication::role_of(statement)?))) {
        if outcome.item(SETTING, sid).is_none_or(|item| !item.removed) {
            let message =
                format!("the statement {sid:?} is a grant for {role} to replicate, and no object asks for it.");
            outcome
                .add_warning(SETTING, message + " If no bucket needs it any more, remove it from the policy in AWS.");
        }
    }
}

fn describe(key: &str, statement: &Value, baseline: &Baseline, own: &str) -> Option<String> {
    let outsider = outsider(statement, baseline, own)?;
    Some(format!("the statement {key:?} admits {outsider}, which is not provably inside its trustedAccounts"))
}

fn outsider(statement: &Value, baseline: &Baseline, own: &str) -> Option<String> {
    baseline.trusted_accounts.as_ref()?;
    trust::outsider(statement, &|account| baseline.trusts(account, own))
}
