//! What a reconcile has found so far: the working status, the problems, and when to come back. It stores nothing.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::RetryState;
use crate::{
    api::{
        Pending, Reason, Severity, Status, Warning,
        ledger::{Item, SettingLedger},
    },
    cluster::Event,
    plan::{Halt, Problem, Reader, Retry, SettingPlan, Window, conditions},
};

/// The setting of the warnings and problems that are about a Baseline as a whole.
pub const BASELINE: &str = "baseline";

/// Bounds the status of an object with hundreds of rules or statements.
const MAX_WARNINGS: usize = 20;

pub struct Outcome {
    /// The working status.
    pub status: Status,
    pub window: Window,
    /// Who will read the messages.
    pub reader: Reader,
    pub retry_state: RetryState,
    /// The keys that data is about to be put under, each with its bucket. They join the ledger with the
    /// final status, since only that shows whether the object waits for them.
    pub(super) encrypts: BTreeSet<(String, String)>,
    /// The sources whose verdicts this reconcile has given or renewed.
    pub answered: BTreeSet<String>,
    /// Whether it has checked the statement that stands in for grants.
    pub has_checked_stand_in: bool,
    /// What is not as a Baseline demands: that Baseline's name, and the problem.
    pub breaches: Vec<(String, Problem)>,
    /// What the ledger's `reported_calls` become.
    pub(super) reported_calls: BTreeMap<String, Vec<String>>,
    warnings: Vec<Warning>,
    pub(super) generation: i64,
    pub began: Timestamp,
    pub(super) problems: Vec<Problem>,
    /// Problems that other objects report, but that this one's reconciles must resolve.
    pub(super) unreported: Vec<(Reason, Retry)>,
    pub(super) requeue_at: Option<Timestamp>,
    clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    publish: Box<dyn Fn(Event) + Send + Sync>,
    was_ready: bool,
    /// Whether the stored status was about this spec when the reconcile began.
    was_current: bool,
}

impl Outcome {
    pub fn new(
        stored: &Status,
        generation: i64,
        mut retry_state: RetryState,
        window: Window,
        clock: impl Fn() -> Timestamp + Send + Sync + 'static,
        publish: impl Fn(Event) + Send + Sync + 'static,
    ) -> Self {
        let now = clock();
        let mut status = match retry_state.unsaved.take().filter(|unsaved| unsaved.stored == *stored) {
            Some(unsaved) => unsaved.working,
            None => {
                let mut status = stored.clone();
                status.ledger.assume_the_worst(now, window);
                status
            }
        };
        status.ledger.prune(now, window);
        retry_state.recheck_at = retry_state.recheck_at.filter(|recheck_at| now < *recheck_at);
        Self {
            status,
            window,
            reader: Reader::Status,
            retry_state,
            encrypts: BTreeSet::new(),
            answered: BTreeSet::new(),
            has_checked_stand_in: false,
            breaches: Vec::new(),
            reported_calls: BTreeMap::new(),
            warnings: Vec::new(),
            generation,
            began: now,
            problems: Vec::new(),
            unreported: Vec::new(),
            requeue_at: None,
            clock: Box::new(clock),
            publish: Box::new(publish),
            was_ready: stored.is_ready_at(generation),
            was_current: stored.observed_generation == generation,
        }
    }

    /// Whether drift checks have failed for so long that the object is no longer Ready.
    pub fn has_failed_for_a_window(&self) -> bool {
        self.retry_state.failing.is_some_and(|since| !self.window.covers(since, self.now()))
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// Whether the object was Ready, with this spec, when the reconcile began.
    pub fn was_ready(&self) -> bool {
        self.was_ready
    }

    /// Whether a command is working out where the object would come to rest, so that no wait counts.
    pub fn is_preview(&self) -> bool {
        self.reader != Reader::Status
    }

    /// Whether the controller would reconcile the object again at once.
    pub fn is_unfinished(&self) -> bool {
        self.requeue_at.is_some_and(|time| time <= self.now())
            || self.unreported.iter().any(|(reason, _)| *reason == Reason::Applying)
    }

    pub fn generation(&self) -> i64 {
        self.generation
    }

    /// Notes something for `status.warnings`.
    pub fn add_warning(&mut self, setting: &str, message: String) {
        let warning = Warning { setting: setting.to_owned(), message };
        if !self.warnings.contains(&warning) && self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        }
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    pub fn ledger_of(&mut self, setting: &str) -> &mut SettingLedger {
        self.status.ledger.settings.entry(setting.to_owned()).or_default()
    }

    pub fn item(&self, setting: &str, key: &str) -> Option<&Item> {
        self.status.ledger.settings.get(setting)?.get(key)
    }

    pub fn items(&self, setting: &str) -> impl Iterator<Item = &Item> {
        self.status.ledger.settings.get(setting).into_iter().flat_map(SettingLedger::values)
    }

    /// Whether reads of a setting may be older than our last write to it.
    pub fn is_in_doubt(&self, setting: &str) -> bool {
        self.items(setting).any(|item| item.is_in_doubt(self.now(), self.window))
    }

    /// Whether a write of the setting has got no answer, and a read may not show it yet.
    pub fn is_unanswered(&self, setting: &str) -> bool {
        self.items(setting).any(|item| item.notes.silence.is_some() && item.is_in_doubt(self.now(), self.window))
    }

    /// Whether the resource is so new that "not found" is lag.
    pub fn is_newly_created(&self) -> bool {
        self.status.ledger.creation.is_recent(self.now(), self.window)
    }

    pub fn report(&mut self, problem: Problem) {
        self.problems.push(problem);
    }

    /// Notes that the Baseline with this name forbids something, and returns the problem for the caller to report.
    pub fn breach(&mut self, baseline: &str, setting: &str, cause: &str) -> Problem {
        let problem = Problem::against_baseline(baseline, setting, cause);
        self.breaches.push((baseline.to_owned(), problem.clone()));
        problem
    }

    /// Reports why the setting could not be read, or else why the chosen items are not confirmed.
    pub fn report_plan(&mut self, plan: &SettingPlan<'_>, is_chosen: impl Fn(&str) -> bool) {
        self.problems.extend(plan.failure.clone().or_else(|| plan.problem(is_chosen)));
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    pub fn has_problem_with(&self, setting: &str) -> bool {
        self.problems.iter().any(|problem| problem.setting == setting)
    }

    /// Requeues as soon as this reason calls for, without reporting it.
    pub fn retry_for(&mut self, reason: Reason) {
        self.unreported.push((reason, Retry::WithBackoff));
    }

    /// Requeues when this problem calls for it, without reporting it.
    pub fn retry_for_problem(&mut self, problem: &Problem) {
        self.unreported.push((problem.reason, problem.retry));
    }

    pub fn requeue_at(&mut self, time: Timestamp) {
        self.requeue_at = Some(self.requeue_at.map_or(time, |earlier| earlier.min(time)));
    }

    /// A first match may itself have been a stale read.
    pub fn recheck_soon(&mut self) {
        self.retry_state.recheck_at = Some(self.now() + self.window.tenth());
    }

    pub fn inform(&self, reason: &str, note: String) {
        (self.publish)(Event { is_warning: false, reason: reason.to_owned(), note });
    }

    pub fn warn(&self, reason: &str, note: String) {
        (self.publish)(Event { is_warning: true, reason: reason.to_owned(), note });
    }

    /// What the status says about the current spec.
    pub fn reported(&self) -> Vec<Problem> {
        let pending = self.status.pending.iter().filter(|_| self.status.observed_generation == self.generation);
        pending.map(|pending| Problem::new(&pending.setting, pending.reason, &pending.message)).collect()
    }

    /// Ends a preview. With no later reconcile to come, it holds back no problem.
    pub fn into_status(mut self, halt: Option<Halt>) -> Status {
        self.problems.extend(halt.map(|halt| match halt {
            Halt::Problem(problem) => problem,
            Halt::Again => Problem::new("name", Reason::Applying, "another object names the same resource."),
        }));
        self.status.ledger.encrypts.append(&mut self.encrypts);
        self.status.warnings = std::mem::take(&mut self.warnings);
        self.set_pending(&self.problems.clone());
        self.mark_verdicts_unconfirmed();
        self.status
    }

    /// Puts the problems in the status, apart from those that are likely to be gone by the next reconcile.
    pub(super) fn update_conditions(&mut self, halt: Option<Problem>) {
        let is_halted = halt.is_some();
        self.update_warnings(is_halted);
        match halt {
            Some(problem) if problem.is_flicker && self.status.arn.is_some() && self.is_new_and_pending() => {
                self.problems = self.reported();
                self.retry_for_problem(&problem);
            }
            halt => self.problems.extend(halt),
        }
        let now = self.now();
        let mut problems = std::mem::take(&mut self.problems);
        self.finish_attribution(&mut problems, is_halted);
        // Nothing is read while the object is suspended, so what was last seen must not pass for current.
        if problems.iter().any(|problem| problem.reason == Reason::Suspended) {
            self.status.clear_delivery_status();
        }
        self.retry_state.failing =
            problems.iter().any(|problem| problem.is_recheck).then(|| self.retry_state.failing.unwrap_or(now));
        if self.retry_state.failing.is_some_and(|since| self.window.covers(since, now)) {
            problems.extract_if(.., |problem| problem.is_recheck).for_each(|problem| self.retry_for_problem(&problem));
        }
        if self.is_new_and_pending() {
            let reported = self.reported();
            for problem in problems.iter_mut().filter(|problem| problem.is_flicker) {
                self.retry_for_problem(problem);
                let is_kept = |earlier: &&Problem| {
                    earlier.setting == problem.setting
                        && matches!(earlier.reason, Reason::Propagating | Reason::Conflict)
                };
                if let Some(earlier) = reported.iter().find(is_kept) {
                    *problem = earlier.clone();
                }
            }
        }
        self.set_pending(&problems);
        self.problems = problems;
        self.mark_verdicts_unconfirmed();
    }

    /// A warning stays while the reconcile has not come to its setting, so that an outage does not raise it anew.
    fn update_warnings(&mut self, is_halted: bool) {
        let is_unchecked = |warning: &Warning| {
            let has_failed = |problem: &Problem| problem.setting == warning.setting && problem.is_recheck;
            self.was_current && (is_halted || self.problems.iter().any(has_failed))
        };
        let is_replaced = |old: &Warning| self.warnings.iter().any(|new| new.setting == old.setting);
        self.status.warnings.retain(|warning| is_unchecked(warning) && !is_replaced(warning));
        self.status.warnings.append(&mut self.warnings);
        self.status.warnings.sort_by(|one, other| one.setting.cmp(&other.setting));
    }

    /// Other objects are Ready only while this one can confirm their statements. A cause that may pass has W to do so.
    fn mark_verdicts_unconfirmed(&mut self) {
        let has_lasted = |(problem, pending): &(&Problem, &Pending)| {
            let may_pass = pending.reason.severity() == Severity::Passing;
            !may_pass || problem.is_recheck || !self.window.covers(pending.since, self.now())
        };
        let Some((_, cause)) = self.problems.iter().zip(&self.status.pending).rfind(has_lasted) else { return };
        let message = format!("cannot check its policy. It is {}: {}", cause.reason, cause.message);
        let unanswered = self.status.ledger.sources.iter_mut().filter(|(name, _)| !self.answered.contains(*name));
        let stand_in = self.status.ledger.stand_in.as_mut().filter(|_| !self.has_checked_stand_in);
        for verdict in unanswered.filter_map(|(_, source)| source.verdict.as_mut()).chain(stand_in) {
            (verdict.reason, verdict.message, verdict.since) = (Reason::WaitingForReference, message.clone(), None);
        }
    }

    fn is_new_and_pending(&self) -> bool {
        self.is_newly_created() && self.reported().iter().any(|problem| problem.reason != Reason::Applying)
    }

    pub(super) fn set_pending(&mut self, problems: &[Problem]) {
        let now = self.now();
        conditions::set_pending(&mut self.status, problems, self.reader, self.generation, now, self.window);
    }
}
