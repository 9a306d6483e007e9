//! What the principals of `allow` need in the policies of the bucket's keys. It is worked out from the statements that
//! the bucket has accepted, so that both stay or go together.

use crate::{
    api::{
        Kind, Purpose,
        bucket_policy::BucketPolicySpec,
        ledger::{Offer, Statements},
    },
    policy::access,
    reconcile::{Outcome, Referent, Request},
    statements::{expand::waiting_for_encryption, grants::set_required, offers},
};

const SETTING: &str = "allow";

fn offers_to_keys(outcome: &Outcome) -> Vec<Offer> {
    outcome.status.ledger.offers.iter().filter(|offer| offer.kind == Kind::KmsKey).cloned().collect()
}

pub fn follow(spec: &BucketPolicySpec, bucket: &Referent, request: &Request, outcome: &mut Outcome) {
    let (ledger, source, earlier) = (&bucket.status.ledger, request.object.source_name(), offers_to_keys(outcome));
    set_required(outcome, SETTING, []);
    if spec.allow.is_empty() && earlier.is_empty() {
        return;
    }
    // Nothing is written to an observed bucket, so there the offer has to do.
    let is_observed = bucket.object.common().observe_only;
    let offered =
        outcome.status.ledger.offers.iter().find(|offer| offer.arn == bucket.arn).map(|offer| &offer.statements);
    let accepted = ledger.sources.get(&source).and_then(|known| known.good.as_ref());
    let Some(of_bucket) = (if is_observed { offered } else { accepted }) else { return };
    let statements = access::on_key(of_bucket, &bucket.arn, bucket.status.region.as_deref().unwrap_or_default());
    match &ledger.default_encryption {
        _ if spec.allow.is_empty() => {}
        None => return outcome.report(waiting_for_encryption().about(SETTING)),
        Some(encryption) if encryption.algorithm.starts_with("aws:kms") && encryption.key.is_empty() => {
            let message = "the bucket encrypts with the key that AWS manages, which no other account can use.";
            let account = format!(":{}:", bucket.status.account_id.as_deref().unwrap_or_default());
            let mut principals = spec.allow.iter().flat_map(|entry| &entry.principals);
            if principals.any(|arn| !arn.contains(&account) && !arn.contains("$(accountId)")) {
                outcome.add_warning(SETTING, format!("{message} Give the Bucket a kmsKeyRef."));
            }
        }
        Some(_) => {}
    }

    let (mut wanted, mut required) = (Vec::new(), Vec::new());
    for name in ledger.keys.iter().filter(|_| !statements.is_empty()) {
        match request.named(Purpose::Encryption, name).filter(|key| !is_observed && !key.object.common().observe_only) {
            Some(key) => wanted.push(Offer::new(Kind::KmsKey, &key.object.key.name, &key.arn, statements.clone())),
            None => required.push((name.clone(), statements.clone())),
        }
    }
    set_required(outcome, SETTING, required);
    if !is_observed {
        update(wanted, earlier, &statements, request, outcome);
    }
}

fn update(
    mut wanted: Vec<Offer>,
    earlier: Vec<Offer>,
    statements: &Statements,
    request: &Request,
    outcome: &mut Outcome,
) {
    for offer in earlier {
        if statements.is_empty() || offers::target(request, &offer).is_none() {
            offers::withdraw(outcome, request, &offer, SETTING)
                .err()
                .into_iter()
                .for_each(|problem| outcome.report(problem));
        } else {
            // A Bucket that has lost its status has forgotten its earlier keys.
            wanted.push(Offer::new(offer.kind, &offer.name, &offer.arn, statements.clone()));
        }
    }
    wanted.sort_by(|one, other| one.name.cmp(&other.name));
    wanted.dedup();
    for offer in wanted {
        let offer = offers::publish(outcome, offer);
        report_verdict(&offer, request, outcome);
    }
}

fn report_verdict(offer: &Offer, request: &Request, outcome: &mut Outcome) {
    let verdict = |key: Referent| offers::verdict(&key.status, &request.object.source_name(), offer, SETTING, outcome);
    if let Some(Err(problem)) = offers::target(request, offer).map(verdict) {
        outcome.report(problem);
    }
}

/// For a Bucket object that has gone: its statements have stayed with the bucket, or gone with it.
pub fn stay_unless_deleted(bucket: &str, request: &Request, outcome: &mut Outcome) {
    if request.context.recently_deleted(bucket, outcome.now()).is_some() {
        offers_to_keys(outcome).iter().for_each(|offer| drop(offers::withdraw(outcome, request, offer, SETTING)));
    } else {
        outcome.status.ledger.offers.retain(|offer| offer.kind != Kind::KmsKey || offer.withdrawn);
    }
}

/// The same for an object that lives on, and waits for a new Bucket.
pub fn follow_deleted_bucket(request: &Request, outcome: &mut Outcome) {
    let now = outcome.now();
    let is_deleted = outcome
        .status
        .ledger
        .offers
        .iter()
        .any(|offer| offer.kind == Kind::Bucket && request.context.recently_deleted(&offer.arn, now).is_some());
    for offer in offers_to_keys(outcome) {
        if is_deleted || offer.withdrawn {
            drop(offers::withdraw(outcome, request, &offer, SETTING));
        } else {
            report_verdict(&offer, request, outcome);
        }
    }
}
