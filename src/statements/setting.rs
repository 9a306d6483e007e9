//! The policy setting of buckets and keys, to which several objects contribute.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use async_trait::async_trait;
use serde_json::Value;

use super::{
    OWN_POLICY, PLACEHOLDER_SID, PolicyStore, SETTING, allowed, baselines,
    offers::{Contributions, report_undeclared},
    vet,
    write::{Writer, does_not_fit},
};
use crate::{
    api::{
        Reason,
        ledger::{Source, Statements, Verdict},
    },
    aws::{Advice, AwsError, ErrorKind},
    plan::{Change, Intent, Items, Label, Plannable, Problem, Refusals, SettingPlan, Unanswered, Want},
    policy::{
        Bounds, Contribution, Document, Hold, access,
        compose::{self, Composition, Part},
        delivery, grants,
        stand_in::{self, Kept, StandIn},
        statement,
    },
    reconcile::{Imported, Journal, Outcome, Permissions},
    setting::{Build, ErasedSetting},
};

pub struct Policy<S: PolicyStore> {
    live: Arc<S::Live>,
    composition: Composition,
    /// Some object's statements are not known yet, and would look undeclared.
    is_incomplete: bool,
    /// The object that has the policy is being deleted.
    is_being_deleted: bool,
    /// The grants that were withdrawn meanwhile. Their objects may have gone before the deletion turned out to be held.
    ended_grants: BTreeSet<String>,
    /// The statement that can stand in for grants, and what it means now.
    stand_in: (Option<Value>, StandIn),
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

/// Records which of the part's statements AWS has accepted, and forgets those that have read back as gone.
fn note_taken(source: &mut Source, part: &Part, plan: &SettingPlan<'_>) {
    if part.known.claimed.iter().all(|key| plan.is_accepted(key)) {
        (source.good, source.exclusive) = (Some(part.next.clone()), part.exclusive);
    }
    source.claimed.retain(|key| part.next.contains_key(key) || !plan.is_confirmed(key));
    source.good.iter_mut().for_each(|good| good.retain(|key, _| source.claimed.contains(key)));
    let is_taken = |key: &String| part.next.contains_key(key) && plan.is_accepted(key);
    source.unproven.retain(|key, _| source.claimed.contains(key) && !is_taken(key));
    source.remnants.retain(|key, _| source.claimed.contains(key));
}

/// Whether the object that has the policy reports on the part itself, since no other object does.
fn is_own(part: &Part) -> bool {
    part.source == OWN_POLICY || part.is_baseline()
}

fn kept_stand_in(kept: Kept) -> Problem {
    let (reason, cause, advice) = match kept {
        Kept::UntilGranted => (Reason::Applying, "until the buckets that log here have their grants", Advice::WAIT),
        Kept::ForLackOfRoom => {
            let advice = Advice::outside("Keep the preset, or point some of them elsewhere.");
            (Reason::InUse, "since the grants of the buckets that log here would not fit in the policy", advice)
        }
    };
    Problem::new(SETTING, reason, format!("AcceptAccessLogs stays {cause}.")).advise(advice)
}

impl<S: PolicyStore> Policy<S> {
    fn problem_of(&self, part: &Part, plan: &SettingPlan<'_>) -> Option<Problem> {
        let held = part.hold.as_ref().map(|hold| match hold {
            Hold::SidTaken { sid, holder } => {
                let message = format!("the Sid {sid:?} belongs to {holder}, which had it first. Choose another Sid.");
                Problem::new(SETTING, Reason::NameTaken, message)
            }
            Hold::SidInRemoval { sid, holder } => {
                let message = format!("it is tried again once the statement {sid:?} of {holder} is removed.");
                Problem::new(SETTING, Reason::Applying, message).advise(Advice::WAIT)
            }
            Hold::Public(key) => {
                let message = format!(
                    "the statement {key:?} is public, which the Bucket's public access block forbids. S3 takes no other \
                     change to the policy beside it, so it is left out."
                );
                let advice = "Narrow it, or set publicAccessBlock.blockPublicPolicy to false on the Bucket.";
                Problem::new(SETTING, Reason::Rejected, message).advise(Advice::spec(advice))
            }
            Hold::Vetoed(cause) => Problem::new(SETTING, Reason::NotAllowed, cause),
            Hold::DoesNotFit => Problem::from_error(SETTING, &does_not_fit::<S>(&self.live)),
        });
        let message = "undeclared statements are removed once every other BucketPolicy of the bucket has resolved its \
                       references, since they may be its own.";
        let waiting = (part.exclusive && self.is_incomplete).then(|| Problem::new(SETTING, Reason::Applying, message));
        held.or_else(|| plan.failure.clone())
            .or_else(|| plan.problem(|key| self.composition.falls_on(part, key)))
            .or_else(|| self.stand_in.1.kept.get(&part.source).map(|kept| kept_stand_in(*kept)))
            .or(waiting)
    }

    /// Tells the part's source how its offer has fared.
    fn give_verdict(&self, part: &Part, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        let (mut problem, reader) = (self.problem_of(part, plan), outcome.reader);
        problem.iter_mut().for_each(|problem| outcome.attribute(problem));
        problem.iter().for_each(|problem| outcome.retry_for_problem(problem));
        // Once reads have failed for a whole window, the source is told so instead.
        if !outcome.has_failed_for_a_window() {
            outcome.answered.insert(part.source.clone());
        }
        let source = outcome.status.ledger.sources.entry(part.source.clone()).or_default();
        let earlier = source.verdict.as_ref().filter(|verdict| verdict.offer == part.published);
        let earlier = earlier.map(|verdict| verdict.reason);
        match &plan.failure {
            // A drift check that fails for a passing cause leaves the source Ready, as it does the target.
            Some(failure) if failure.is_recheck && earlier == Some(Reason::Settled) => return,
            // One failed read must not replace the message about what the source really waits for.
            Some(failure) if failure.is_flicker && earlier.is_some_and(|reason| reason != Reason::Settled) => return,
            Some(_) => {}
            None => note_taken(source, part, plan),
        }
        let (reason, message, since) = problem.map_or((Reason::Settled, String::new(), None), |problem| {
            (problem.reason, problem.text(reader), problem.since)
        });
        source.verdict = Some(Verdict { offer: part.published, reason, message, since });
        outcome.answered.insert(part.source.clone());
    }

    /// Takes from the read what later reconciles and other objects need to know.
    fn note_read(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        let (seen, now) = (Document::from_items(plan.seen.clone()).statements, outcome.now());
        let in_force = Document::from_items(plan.in_force()).statements;
        compose::note_remnants(&mut outcome.status.ledger.sources, &seen);
        for orphan in
            outcome.status.ledger.sources.values_mut().filter(|source| source.is_long_gone(now, outcome.window))
        {
            compose::forget_unseen(orphan, &seen, &self.composition);
        }
        self.note_stand_in(&in_force, outcome);
        vet::warn_of_outsiders(&in_force, S::request(&self.live), outcome);
        let is_left = |key: &str| !self.is_incomplete && self.composition.has_no_object(key);
        vet::warn_of_left_roles(in_force.iter().filter(|(key, _)| is_left(key)), outcome);

        let foreign = in_force.iter().filter(|(key, _)| self.composition.is_in_no_offer(key));
        let unoffered_bytes = foreign.map(|(_, statement)| S::LIMIT.size_of(statement)).sum();
        let history = &mut outcome.retry_state.policy;
        history.note_read(&seen, now);
        // The offers were admitted by the last read's figure.
        if std::mem::replace(&mut history.unoffered_bytes, unoffered_bytes) != unoffered_bytes
            && self.composition.parts.iter().any(|part| {
                part.hold == Some(Hold::DoesNotFit)
                    || part.is_baseline() && part.is_untried()
                    || self.stand_in.1.kept.contains_key(&part.source)
            })
        {
            outcome.requeue_at(now);
        }

        let arn = S::arn(&self.live);
        outcome.status.ledger.obstacles = delivery::obstacles(&in_force, arn);
        for obstacle in outcome.status.ledger.obstacles.clone() {
            // An object that has offered the statement carries the warning itself.
            let mut others = self.composition.parts.iter().filter(|part| !is_own(part));
            if !others.any(|part| part.known.claimed.contains(&obstacle.statement)) {
                outcome.add_warning(SETTING, obstacle.describe(arn));
            }
        }

        allowed::note_read(S::request(&self.live), &in_force, arn, self.composition.is_exclusive(), outcome);
        if S::REPORTS_UNDECLARED {
            let is_known = !self.is_incomplete && !self.composition.parts.is_empty();
            let undeclared = seen.into_iter().filter(|(key, statement)| {
                is_known && !plan.has_goal(key) && self.composition.is_undeclared(key, statement)
            });
            report_undeclared(outcome, undeclared.map(|(key, _)| key).collect());
        }
    }

    /// Tells the buckets that log here whether they need a grant of their own.
    fn note_stand_in(&self, in_force: &Statements, outcome: &mut Outcome) {
        let (preset, StandIn { grants, is_awaited, .. }) = &self.stand_in;
        let is_in_force = preset.as_ref().is_some_and(|preset| stand_in::is_in(in_force, preset));
        let verdict = is_in_force.then(|| Verdict::settled(Default::default()));
        let was_in_force = std::mem::replace(&mut outcome.status.ledger.stand_in, verdict).is_some();
        // The grants were arranged by what the last read showed.
        if !grants.is_empty() && is_in_force != was_in_force {
            outcome.requeue_at(outcome.now());
        } else if *is_awaited {
            outcome.retry_for(Reason::Applying);
        }
    }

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
        let parts = &self.composition.parts;
        let is_unclaimed = |key: &str| !parts.iter().any(|part| self.composition.falls_on(part, key));
        let own = parts.iter().find(|part| part.source == OWN_POLICY);
        match own.filter(|own| own.hold.is_some()) {
            Some(held) => self.problem_of(held, plan).into_iter().for_each(|problem| outcome.report(problem)),
            None => outcome.report_plan(plan, |key| {
                is_unclaimed(key) || own.is_some_and(|own| self.composition.falls_on(own, key))
            }),
        }
        for part in parts.iter().filter(|part| part.is_baseline() && plan.failure.is_none()) {
            self.problem_of(part, plan)
                .into_iter()
                .for_each(|problem| outcome.report(baselines::blame(&part.title, problem)));
        }
        parts.iter().for_each(|part| self.give_verdict(part, plan, outcome));
        outcome.has_checked_stand_in =
            plan.failure.as_ref().is_none_or(|failure| failure.is_recheck && !outcome.has_failed_for_a_window());
        if plan.failure.is_none() {
            self.note_read(plan, outcome);
        }
    }
}
