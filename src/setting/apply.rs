//! Carries out a plan: one status write, then one AWS write at a time.

use super::{DeclaredSetting, ErasedSetting, Prefetched, read, read::Plan};
use crate::{
    api::Reason,
    plan::{Halt, Problem, SettingPlan, diff},
    reconcile::Journal,
    telemetry::metrics::METRICS,
};

/// A plan whose writes are in the stored ledger. Only such a plan can be written.
pub struct RecordedPlan<'a>(Plan<'a>);

/// Takes some settings through every step, apart from the others.
pub async fn apply(
    settings: &[DeclaredSetting],
    reads: &Prefetched,
    in_a_row: usize,
    journal: &mut Journal,
) -> Result<(), Halt> {
    let plan = read(settings, reads, in_a_row, journal).await.plan(journal);
    let recorded = plan.record(journal).await?;
    recorded.write(journal).await;
    Ok(())
}

impl<'a> Plan<'a> {
    /// Puts the plan in the ledger, and stores the status if any write is due.
    pub async fn record(self, journal: &mut Journal) -> Result<RecordedPlan<'a>, Halt> {
        let (mut is_any_due, mut starting) = (false, Vec::new());
        for (setting, plan) in &self.settings {
            journal.ledger_of(setting.name()).clone_from(plan.ledger());
            let due = plan.due();
            is_any_due |= !due.is_empty();
            starting.extend(plan.problem(|key| due.contains(key) && setting.is_own(key)));
        }
        if is_any_due {
            journal.checkpoint(starting).await?;
        }
        Ok(RecordedPlan(self))
    }
}

impl<'a> RecordedPlan<'a> {
    /// Writes each setting after those that it needs, reads it back, and puts how it fared in the working status.
    pub async fn write(self, journal: &mut Journal) -> Plan<'a> {
        let (mut waiting, mut written, mut unconfirmed) = (self.0.settings, Vec::new(), self.0.held.clone());
        while let Some(next) = next_to_write(&waiting) {
            let (setting, mut plan) = waiting.remove(next);
            let name = setting.name();
            if let Some(need) = setting.needs().iter().find(|need| unconfirmed.contains(need)) {
                let waiting = Problem::new(name, Reason::Applying, format!("it is written once {need} is confirmed."));
                plan.hold(&waiting, |key| setting.waits(key));
            }
            if !plan.drift.is_empty() {
                METRICS.drift_repairs.with_label_values(&[name]).inc();
                let drift = diff::summary(plan.drift.clone());
                journal.warn_of_repair(
                    "Drifted",
                    name,
                    format!("{name}: changed outside Settle ({drift}); setting it back."),
                );
            }

            let is_awaited = plan.due().iter().any(|key| !setting.is_own(key));
            write_one(setting, &mut plan, journal).await;
            setting.report(&plan, journal);
            // Other objects need not wait for the remaining writes. If this fails, those go on, since they are
            // recorded, and the end of the reconcile stores the verdict.
            if is_awaited && plan.is_settled() && waiting.iter().any(|(_, later)| !later.due().is_empty()) {
                drop(journal.checkpoint(Vec::new()).await);
            }

            let began = journal.began;
            journal.retry_state.recent_reads.note(&plan, began);
            plan.requeues.iter().for_each(|time| journal.requeue_at(*time));
            if let Some(accepted) = plan.propagated {
                let waited = journal.now().duration_since(accepted);
                METRICS.propagation_time.with_label_values(&[name]).observe(waited.as_secs_f64());
            }
            if plan.is_newly_confirmed {
                journal.recheck_soon();
            }
            if !plan.is_settled() {
                unconfirmed.push(name);
            }
            written.push((setting, plan));
        }
        Plan { settings: written, held: self.0.held }
    }
}

/// The first setting that neither needs nor follows a waiting one. Should they form a cycle, the listed order decides.
fn next_to_write(waiting: &[(&dyn ErasedSetting, SettingPlan<'_>)]) -> Option<usize> {
    let is_waiting = |name: &&str| waiting.iter().any(|(setting, _)| setting.name() == *name);
    let first_free =
        waiting.iter().position(|(setting, _)| !setting.needs().iter().chain(setting.follows()).any(is_waiting));
    (!waiting.is_empty()).then_some(first_free.unwrap_or_default())
}

async fn write_one(setting: &dyn ErasedSetting, plan: &mut SettingPlan<'_>, journal: &mut Journal) {
    let change = plan.change();
    if change.due.is_empty() {
        return;
    }
    let result = setting.write(&change, journal).await;
    if plan.note_write(&result, journal.now(), journal.window)
        && let Ok(seen) = setting.read().await
    {
        plan.note_read_back(seen, journal.now(), journal.window);
    }
    journal.ledger_of(setting.name()).clone_from(plan.ledger());
}
