//! What a reconcile has learnt about a joint policy: a verdict for each source, and notes for later reconciles.

use super::{
    OWN_POLICY, Policy, PolicyStore, SETTING, allowed, baselines, offers::report_undeclared, setting::is_own, vet,
    write::does_not_fit,
};
use crate::{
    api::{
        Reason,
        ledger::{Source, Statements, Verdict},
    },
    aws::Advice,
    plan::{Problem, SettingPlan},
    policy::{
        Document, Hold,
        compose::{self, Part},
        delivery, sources,
        stand_in::{self, Kept, StandIn},
    },
    reconcile::Outcome,
};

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
    pub(super) fn report_parts(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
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
        sources::note_remnants(&mut outcome.status.ledger.sources, &seen);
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
}
