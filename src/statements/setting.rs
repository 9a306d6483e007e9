//! The policy setting of buckets and keys, to which several objects contribute.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use async_trait::async_trait;
use serde_json::Value;

use super::{OWN_POLICY, PLACEHOLDER_SID, PolicyStore, SETTING, allowed, offers::Contributions, vet, write::Writer};
use crate::{
    aws::{AwsError, ErrorKind},
    plan::{Change, Intent, Items, Label, Plannable, Refusals, SettingPlan, Unanswered, Want},
    policy::{
        Bounds, Contribution, Document, access,
        compose::{Composition, Part},
        delivery, grants,
        stand_in::{self, StandIn},
        statement,
    },
    reconcile::{Imported, Journal, Outcome, Permissions},
    setting::{Build, ErasedSetting},
};

pub struct Policy<S: PolicyStore> {
    pub(super) live: Arc<S::Live>,
    pub(super) composition: Composition,
    /// Some object's statements are not known yet, and would look undeclared.
    pub(super) is_incomplete: bool,
    /// The object that has the policy is being deleted.
    is_being_deleted: bool,
    /// The grants that were withdrawn meanwhile. Their objects may have gone before the deletion turned out to be held.
    ended_grants: BTreeSet<String>,
    /// The statement that can stand in for grants, and what it means now.
    pub(super) stand_in: (Option<Value>, StandIn),
}

impl<S: PolicyStore> Build for Policy<S> {
    type Live = S::Live;

    const PERMISSIONS: Permissions = S::PERMISSIONS;

    async fn build(live: Arc<S::Live>, outcome: &mut Outcome) -> (Self, Intent) {
        let Contributions { mut list, mut is_incomplete, is_being_deleted, stand_in: preset } =
            S::contributions(&live, outcome).await;
        let request = S::request(&live);
        vet::by_consent(&mut list, request, S::arn(&live), outcome);
        vet::by_trust(&mut list, request, S::arn(&live), outcome);

        // What is left of a resource whose deletion is held keeps its protection.
        let (unoffered_bytes, ledger) = (outcome.retry_state.policy.unoffered_bytes, &outcome.status.ledger);
        let mut bounds = Bounds {
            limit: S::LIMIT,
            unoffered_bytes,
            keeps_denies: is_being_deleted,
            is_blocked: false,
            replaceable: BTreeSet::new(),
        };
        let arrange =
            |preset| stand_in::arrange(&mut list, preset, ledger.stand_in.is_some(), &ledger.sources, &bounds);
        let stand_in = preset.as_ref().map(arrange).unwrap_or_default();
        is_incomplete |= defer_newcomers(&mut list, outcome) || stand_in.is_awaited;

        let (generation, now, history) = (outcome.generation(), outcome.now(), &mut outcome.retry_state.policy);
        let published =
            |source: &str| list.iter().find(|each| each.source == source)?.offer.as_ref().map(|offer| offer.published);
        let is_first = history.is_empty();
        history.update(generation, |source, offer| published(source) == Some(offer));
        list.iter_mut().for_each(|each| each.is_refused = history.refusal(&each.source).is_some());

        (bounds.is_blocked, bounds.replaceable) = (history.is_blocked, stand_in.grants.clone());
        let composition = Composition::new(list, bounds, &mut outcome.status.ledger.sources, now);
        if is_first {
            assume_unanswered(&composition, outcome);
        }
        let left = composition.left_alone.iter().map(|(key, content)| (key.clone(), Want::Leave(content.clone())));
        let want = |(key, statement): (String, Option<Value>)| (key, statement.map_or(Want::Removed, Want::Value));
        let wants: BTreeMap<_, _> = left.chain(composition.wanted().into_iter().map(want)).collect();
        // Under trustedAccounts, even a policy that nobody declares must be read.
        let is_limited = request.limiting_baselines().next().is_some();
        let ended_grants = outcome.status.ledger.ended_grants.clone();
        let has_grants = !stand_in.grants.is_empty() || !ended_grants.is_empty();
        let is_declared = !wants.is_empty() || !composition.parts.is_empty() || has_grants || is_limited;
        if !is_declared {
            (outcome.status.ledger.obstacles, outcome.status.ledger.stand_in) = (Vec::new(), None);
        }
        let intent = if is_declared { Intent::Declared(wants) } else { Intent::Undeclared };
        (
            Self { live, composition, is_incomplete, is_being_deleted, ended_grants, stand_in: (preset, stand_in) },
            intent,
        )
    }
}

/// Whether the object that has the policy reports on the part itself, since no other object does.
pub(super) fn is_own(part: &Part) -> bool {
    part.source == OWN_POLICY || part.is_baseline()
}

/// While new sources keep arriving, they go in in batches. Edits and revocations never wait. Returns whether any waits.
fn defer_newcomers(list: &mut Vec<Contribution>, outcome: &mut Outcome) -> bool {
    let (now, sources) = (outcome.now(), &outcome.status.ledger.sources);
    // A statement that moves here from another source must not be absent meanwhile.
    let is_claimed = |key: &String| sources.values().any(|source| source.claimed.contains(key));
    let is_new = |this: &Contribution| {
        let is_urgent = this.is_baseline() || this.source == OWN_POLICY || this.veto.cause.is_some();
        !is_urgent
            && !sources.contains_key(&this.source)
            && this.offered().is_some_and(|offered| !offered.keys().any(is_claimed))
    };
    if !list.iter().any(is_new) {
        return false;
    }
    let Some(next_batch) = outcome.retry_state.policy.next_batch(now) else {
        outcome.retry_state.policy.note_batch(now);
        return false;
    };
    list.retain(|contribution| !is_new(contribution));
    outcome.requeue_at(next_batch);
    true
}

/// After a restart, nothing says which policy may still land. With several parts under way it may be any selection
/// of them, so every write waits. With one, it is the very policy that is written next.
fn assume_unanswered(composition: &Composition, outcome: &mut Outcome) {
    let now = outcome.now();
    let lands_by =
        |part: &Part| part.known.claimed.iter().filter_map(|key| outcome.item(SETTING, key)?.last_change()).max();
    let under_way: Vec<_> = composition.parts.iter().filter_map(lands_by).filter(|time| now < *time).collect();
    if under_way.len() > 1 {
        outcome.retry_state.policy.unanswered =
            under_way.into_iter().max().map(|lands_by| Unanswered { policy: None, lands_by });
    }
}

impl<S: PolicyStore> Policy<S> {
    fn public_parts(&self) -> impl Iterator<Item = &Part> {
        self.composition.parts.iter().filter(|part| part.may_go_public())
    }
}

impl<S: PolicyStore> Plannable for Policy<S> {
    fn name(&self) -> &'static str {
        SETTING
    }

    /// Only a source's own word removes its statements.
    fn reset(&self, _key: &str) -> Want {
        Want::Leave(None)
    }

    fn evicts(&self, key: &str, statement: &Value) -> bool {
        let is_exclusive = self.composition.is_exclusive() && !self.is_incomplete;
        let is_kept = self.is_being_deleted && statement["Effect"] == "Deny";
        let is_unwanted = is_exclusive && !is_kept || key == PLACEHOLDER_SID || self.composition.shadows(statement);
        key != Document::ID && self.composition.is_undeclared(key, statement) && is_unwanted
            || self.composition.is_vetoed(key, statement)
            || self.composition.has_no_object(key) && self.ended_grants.contains(key)
            || self.composition.has_no_object(key) && allowed::is_left_over(S::request(&self.live), key, statement)
    }

    fn spares(&self, key: &str, statement: &Value) -> bool {
        self.composition.is_foreign(key, statement)
    }

    fn canonical(&self, statement: &Value) -> Value {
        statement::canonical(statement)
    }

    fn needs(&self) -> &[&'static str] {
        if S::NEEDS.is_empty() && self.public_parts().next().is_some() {
            S::needs_to_go_public(&self.live)
        } else {
            S::NEEDS
        }
    }

    fn waits(&self, key: &str) -> bool {
        !S::NEEDS.is_empty() || self.public_parts().any(|part| self.composition.falls_on(part, key))
    }

    fn label(&self, key: &str) -> Label {
        Label::Statement(key.to_owned())
    }

    fn warning(&self, _: &str, before: &Value, after: &Value) -> Option<&'static str> {
        if statement::allows_everyone(after) && after["Condition"].is_null() {
            Some("opens access to everyone")
        } else if after["Effect"] == "Allow" && (!grants::is_grant(after) || after["Principal"]["Service"].is_null()) {
            Some("opens access")
        } else if before["Effect"] == "Deny" {
            Some("lifts or changes a Deny, which may open access")
        } else {
            let remaining = self.composition.parts.iter().flat_map(|part| part.next.values());
            (after.is_null() && delivery::is_needed(before, remaining, S::arn(&self.live)))
                .then_some("stops logging, unless another statement allows it")
        }
    }
}

#[async_trait]
impl<S: PolicyStore> ErasedSetting for Policy<S> {
    async fn read(&self) -> Result<Items, AwsError> {
        let stored = S::get(&self.live).await?.map(|text| Document::stored(&text)).transpose();
        let mut document = stored
            .map_err(|cause| AwsError::new(ErrorKind::Rejected, format!("the policy in AWS cannot be read: {cause}.")))?
            .unwrap_or_default();
        self.composition.recognize(&mut document.statements);
        Ok(document.into_items())
    }

    async fn write(&self, change: &Change, journal: &mut Journal) -> Result<Refusals, AwsError> {
        Ok(Writer::<S>::new(&self.live, &self.composition, change, journal).write().await)
    }

    fn follows(&self) -> &'static [&'static str] {
        S::follows(&self.live)
    }

    /// Grants are left out: their Sids are reserved, and Settle keeps them undeclared.
    fn import(&self, seen: Items, into: &mut Imported) {
        let mut document = Document::from_items(seen);
        document.statements.retain(|_, statement| !access::outlives_its_source(statement));
        if !document.statements.is_empty() {
            let policy = document.to_json().replace("$(", "$$(");
            into.fields.extend(serde_json::from_str(&policy).map(|policy| (SETTING.to_owned(), policy)));
        }
    }

    fn is_own(&self, key: &str) -> bool {
        self.composition.parts.iter().any(|part| is_own(part) && self.composition.falls_on(part, key))
    }

    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        self.report_parts(plan, outcome);
    }
}
