//! KMS grants. KMS cannot change one, and lets several have one name. So each version of a grant is an item of its
//! own, known by its name and its content, and an edit adds one item and removes another.

mod api;

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::api::Listed;
use super::state::{GRANTS, while_enabled};
use crate::{
    api::{Fingerprint, kms_key::Grant},
    aws::{Arn, AwsError, ErrorKind},
    baseline::Baseline,
    kinds::kms_key::LiveKey,
    plan::{Change, Intent, Items, Label, Plannable, Refusals, SettingPlan},
    policy::principals::is_unique_id,
    reconcile::{Imported, Journal, Outcome, Permissions, When},
    setting::{Build, ErasedSetting, as_set, from_json, to_json},
};

pub struct Grants {
    live: Arc<LiveKey>,
    /// By key, the declared grants that the Baselines allow.
    wanted: Items,
}

/// The grant as an item, with its key.
fn item(grant: &Grant) -> (String, Value) {
    let mut grant = grant.clone();
    as_set(&mut grant.operations);
    let mut value = to_json(&grant);
    value.as_object_mut().into_iter().for_each(|members| members.retain(|_, member| *member != json!({})));
    (format!("{} {}", grant.name, Fingerprint::of(&canonical(&value))), value)
}

/// KMS ignores the case of the keys in a grant's encryption context.
fn canonical(grant: &Value) -> Value {
    let mut grant = grant.clone();
    let constraints = grant.get_mut("constraints").and_then(Value::as_object_mut);
    for context in constraints.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut) {
        *context = std::mem::take(context).into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
    }
    grant
}

fn name_in(key: &str) -> &str {
    key.rsplit_once(' ').map_or(key, |(name, _)| name)
}

fn grantee(grant: &Grant) -> &str {
    grant.grantee_principal.as_ref().or(grant.grantee_service_principal.as_ref()).map_or("", String::as_str)
}

/// Each Baseline that does not trust the grant, with the cause. A service counts as the account that it acts for.
fn distrust<'a>(live: &'a LiveKey, grant: &'a Grant) -> impl Iterator<Item = (&'a Baseline, String)> {
    let acts_for = grant.grantee_service_principal.as_ref().and(grant.constraints.source_arn.as_ref());
    let named = [&grant.grantee_principal, &grant.retiring_principal].into_iter().flatten().chain(acts_for);
    live.request.limiting_baselines().filter_map(move |baseline| {
        let is_trusted =
            |arn: &str| Arn::parse(arn).is_some_and(|arn| baseline.trusts(arn.account, &live.session.account));
        let outsider = named.clone().find(|name| !is_unique_id(name) && !is_trusted(name))?;
        let subject = if grant.name.is_empty() { "a grant".to_owned() } else { format!("the grant {:?}", grant.name) };
        Some((baseline, format!("{subject} names {outsider}, which is not provably inside its trustedAccounts")))
    })
}

impl Build for Grants {
    type Live = LiveKey;

    const PERMISSIONS: Permissions =
        Permissions::new(&["kms:ListGrants"], &["kms:CreateGrant", "kms:RevokeGrant"]).when(When::Declared(&[GRANTS]));

    async fn build(live: Arc<LiveKey>, outcome: &mut Outcome) -> (Self, Intent) {
        let (mut wanted, mut refusal) = (Items::new(), None);
        for grant in &live.spec.grants {
            let breaches =
                distrust(&live, grant).map(|(baseline, cause)| outcome.breach(&baseline.name, GRANTS, &cause));
            match breaches.reduce(|first, _| first) {
                Some(problem) => refusal = refusal.or(Some(problem)),
                None => wanted.extend([item(grant)]),
            }
        }
        refusal.into_iter().for_each(|problem| outcome.report(problem));
        // Under trustedAccounts, even grants that nobody declares must be read.
        let is_read = !live.spec.grants.is_empty() || live.request.limiting_baselines().next().is_some();
        let intent = if is_read { Intent::of(wanted.clone()) } else { Intent::Undeclared };
        (Self { live, wanted }, intent)
    }
}

impl Grants {
    fn declared(&self, name: &str) -> Option<&Grant> {
        self.live.spec.grants.iter().find(|grant| grant.name == name)
    }

    /// `shown` has the grants that KMS lists now, by key, and `refusals` those that it would not create.
    async fn remove(
        &self,
        key: &str,
        shown: &[(String, Listed)],
        refusals: &Refusals,
        journal: &Journal,
    ) -> Result<(), AwsError> {
        let name = name_in(key);
        let wait =
            |cause: &str| Err(AwsError::new(ErrorKind::Exists, format!("the grant {name:?} is revoked {cause}.")));
        let successor = self.declared(name).map(|grant| item(grant).0).filter(|successor| successor != key);
        let is_replaced = successor.is_none_or(|successor| {
            !refusals.contains_key(&successor) && shown.iter().any(|(key, _)| *key == successor)
        });

        let mut is_revoked = false;
        for (_, Listed { id, grant }) in shown.iter().filter(|(other, _)| other == key) {
            if !is_replaced && distrust(&self.live, grant).next().is_none() {
                return wait("once its new version is in force");
            }
            is_revoked |= api::revoke(&self.live, id).await?;
        }
        // Only its id can revoke a grant. One that is too new to show would otherwise be forgotten, and stay.
        let may_be_hidden = journal
            .item(GRANTS, key)
            .is_some_and(|item| !item.removed && item.has_changed_lately(journal.now(), journal.window));
        if !is_revoked && may_be_hidden { wait("once KMS shows it") } else { Ok(()) }
    }
}

impl Plannable for Grants {
    fn name(&self) -> &'static str {
        GRANTS
    }

    /// After a rebuild, the ledger does not know a grant's old version, so its name and grantee must tell. One with
    /// another grantee may be anybody's. KMS lists a grantee that was deleted as its unique id.
    fn evicts(&self, _: &str, value: &Value) -> bool {
        Grant::deserialize(value).is_ok_and(|found| {
            let is_version = |declared| grantee(declared) == grantee(&found) || is_unique_id(grantee(&found));
            self.declared(&found.name).is_some_and(is_version)
        })
    }

    fn canonical(&self, value: &Value) -> Value {
        canonical(value)
    }

    fn needs(&self) -> &[&'static str] {
        while_enabled(&self.live)
    }

    /// KMS revokes a grant whatever the key's state.
    fn waits(&self, key: &str) -> bool {
        self.wanted.contains_key(key)
    }

    fn label(&self, key: &str) -> Label {
        Label::Id(key.to_owned())
    }

    fn warning(&self, _: &str, _: &Value, after: &Value) -> Option<&'static str> {
        (!after.is_null()).then_some("opens access")
    }
}

#[async_trait]
impl ErasedSetting for Grants {
    async fn read(&self) -> Result<Items, AwsError> {
        Ok(api::list(&self.live).await?.iter().map(|listed| item(&listed.grant)).collect())
    }

    async fn write(&self, change: &Change, journal: &mut Journal) -> Result<Refusals, AwsError> {
        let (mut refusals, mut removed) = (Refusals::new(), Vec::new());
        for key in &change.due {
            match change.goal.get(key) {
                Some(grant) => {
                    let result = api::create(&self.live, from_json(grant.clone())?).await;
                    refusals.extend(result.err().map(|error| (key.clone(), error)));
                }
                None => removed.push(key),
            }
        }
        if removed.is_empty() {
            return Ok(refusals);
        }
        let with_key = |listed: Listed| (item(&listed.grant).0, listed);
        let shown = api::list(&self.live).await.map(|listed| Vec::from_iter(listed.into_iter().map(with_key)));
        for key in removed {
            let result = match &shown {
                Ok(shown) => self.remove(key, shown, &refusals, journal).await,
                // A read that gets no answer has changed nothing.
                Err(error) => Err(AwsError { unclear: false, ..error.clone() }),
            };
            refusals.extend(result.err().map(|error| (key.clone(), error)));
        }
        Ok(refusals)
    }

    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        outcome.report_plan(plan, |_| true);
        let others = plan.seen.iter().filter(|(key, _)| !plan.has_goal(key));
        for other in others.filter_map(|(_, value)| Grant::deserialize(value).ok()) {
            for (baseline, cause) in distrust(&self.live, &other) {
                outcome.warn_of_standing_breach(&baseline.name, GRANTS, &cause);
            }
            if self.declared(&other.name).is_some() {
                let message = format!(
                    "another grant is named {:?} too, for {}. Settle cannot tell that it made that one, and leaves it.",
                    other.name,
                    grantee(&other)
                );
                outcome.add_warning(GRANTS, message + " If it is left over, revoke it with `aws kms revoke-grant`.");
            }
        }
    }

    fn import(&self, seen: Items, into: &mut Imported) {
        let mut by_name: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
        seen.iter().for_each(|(key, grant)| by_name.entry(name_in(key)).or_default().push(grant));
        let mut grants = Vec::new();
        for (name, versions) in by_name {
            match versions[..] {
                _ if name.is_empty() => into.cannot_express("grants that have no name or are another account's"),
                [grant] if grant["granteePrincipal"].as_str().is_some_and(is_unique_id) => {
                    into.cannot_express(&format!("the grant {name:?} for a deleted principal"))
                }
                [grant] => grants.push(grant.clone()),
                _ => into.cannot_express(&format!("several grants named {name:?}")),
            }
        }
        into.fields.extend((!grants.is_empty()).then(|| (GRANTS.to_owned(), grants.into())));
    }
}
