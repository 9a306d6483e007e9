//! Holds a spec's destinations and keys against the `trustedAccounts` of its Baselines.

use serde_json::Value;

use super::{Outcome, Request};
use crate::{
    api::{Purpose, objects_at},
    aws::{Advice, Arn},
    baseline::Baseline,
    plan::Problem,
};

/// Where one part of a spec sends data, or which key it uses.
struct Destination {
    /// The field of the spec that it is in.
    field: String,
    title: String,
    /// `None` where nothing proves whose it is.
    account: Result<Option<String>, Problem>,
}

impl Request {
    /// The enforcing Baselines that have `trustedAccounts`.
    pub fn limiting_baselines(&self) -> impl Iterator<Item = &Baseline> {
        self.effective.baselines.iter().filter(|baseline| baseline.trusted_accounts.is_some())
    }

    /// A problem for each destination or key that is not provably inside the trusted accounts, about its field.
    pub fn untrusted_destinations(&self, outcome: &mut Outcome) -> Vec<Problem> {
        let mut limits = self.limiting_baselines().peekable();
        let Some(spec) = limits.peek().and_then(|_| self.effective.spec.clone()) else { return Vec::new() };
        let own = outcome.status.account_id.clone().unwrap_or_default();
        let (destinations, mut problems) = (self.destinations(spec, &own), Vec::new());
        for (baseline, Destination { field, title, account }) in
            limits.flat_map(|baseline| destinations.iter().map(move |destination| (baseline, destination)))
        {
            problems.extend(match account {
                Ok(Some(account)) if baseline.trusts(account, &own) => None,
                Ok(Some(account)) => {
                    let cause = format!("{title} is in account {account}, which is not among its trustedAccounts");
                    Some(outcome.breach(&baseline.name, field, &cause))
                }
                Ok(None) => {
                    let cause = format!("nothing shows that {title} is in one of its trustedAccounts");
                    let advice =
                        Advice::spec("Refer to an object that stands for it, in this namespace or shared with it.");
                    Some(outcome.breach(&baseline.name, field, &cause).advise(advice))
                }
                Err(unresolved) => Some(unresolved.clone().about(field)),
            });
        }
        problems
    }

    fn destinations(&self, mut spec: Value, own: &str) -> Vec<Destination> {
        let (key, mut found) = (&self.object.key, Vec::new());
        // A name that is no ARN is looked up in the caller's own account.
        let account_in = |literal: &str| Arn::parse(literal).map_or(own, |arn| arn.account).to_owned();
        // A replica is always in its primary's account.
        for field in key.kind.references().iter().filter(|field| field.purpose.may_be_shared()) {
            for parent in field.parents(&mut spec) {
                let (title, account) = match (key.referent_in(field, parent), field.literal_in(parent)) {
                    (Some(target), _) => {
                        let referent = self.look_up_for(&target, field.purpose);
                        (key.title_of(&target), referent.map(|referent| referent.status.account_id.clone()))
                    }
                    // S3 sends access logs only within an account.
                    (None, Some(_)) if field.purpose == Purpose::AccessLogs => continue,
                    (None, Some(literal)) if field.purpose == Purpose::Encryption => {
                        (literal.to_owned(), Ok(Some(account_in(literal))))
                    }
                    // A bucket's name and ARN do not say whose it is.
                    (None, Some(literal)) => {
                        let named = self.named(field.purpose, literal);
                        (format!("the bucket {literal}"), Ok(named.and_then(|named| named.status.account_id.clone())))
                    }
                    (None, None) => continue,
                };
                found.push(Destination { field: field.path.first().unwrap_or(&field.name).clone(), title, account });
            }
        }
        for (path, name) in key.kind.info().sends_to {
            for parent in objects_at(path, &mut spec) {
                let Some(literal) = parent.get(*name).and_then(Value::as_str) else { continue };
                let field = (*path.first().unwrap_or(name)).to_owned();
                found.push(Destination { field, title: literal.to_owned(), account: Ok(Some(account_in(literal))) });
            }
        }
        found
    }
}
