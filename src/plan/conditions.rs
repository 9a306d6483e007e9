//! Turns what is pending into the status: its `pending` list and kstatus conditions.

use jiff::Timestamp;

use super::{Problem, Reader, Window};
use crate::api::{
    Condition, ConditionStatus,
    ConditionType::{self, Ready, Reconciling, Stalled},
    Pending, Reason, Severity, Status,
};

/// Far below the API's limit for a condition's message, and enough for any that a person reads.
const MAX_MESSAGE_BYTES: usize = 2048;

/// Replaces what is pending. An entry keeps its `since` while its cause lasts and the spec stays the same.
pub fn set_pending(
    status: &mut Status,
    problems: &[Problem],
    reader: Reader,
    generation: i64,
    now: Timestamp,
    window: Window,
) {
    let before =
        if status.observed_generation == generation { std::mem::take(&mut status.pending) } else { Vec::new() };
    let entry = |problem: &Problem| {
        let earlier =
            before.iter().find(|earlier| earlier.setting == problem.setting && earlier.reason == problem.reason);
        let mut message = problem.text(reader);
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        Pending {
            setting: problem.setting.clone(),
            reason: problem.reason,
            since: earlier.map_or_else(|| whole_second_after(problem.since.unwrap_or(now)), |earlier| earlier.since),
            message,
        }
    };
    status.pending = problems.iter().map(entry).collect();
    status.observed_generation = generation;

    // Of several alike, the first is the one that the others wait for.
    let worst = status.pending.iter().rev().max_by_key(|pending| (is_stalled(pending, now, window), pending.reason));
    let (reason, message) = worst.map_or((Reason::Settled, "AWS matches the spec.".to_owned()), |worst| {
        (worst.reason, format!("{}: {}", worst.setting, worst.message))
    });
    let trouble = worst.map(|worst| if is_stalled(worst, now, window) { Stalled } else { Reconciling });
    let condition = |name: ConditionType, value: ConditionStatus| {
        let unchanged = status.condition(name.clone()).filter(|earlier| earlier.status == value);
        let last_transition_time = unchanged.map_or_else(|| whole_second(now), |earlier| earlier.last_transition_time);
        let message = message.clone();
        Condition { name, status: value, reason, message, last_transition_time, observed_generation: generation }
    };
    status.conditions = match trouble {
        Some(name) => vec![condition(Ready, ConditionStatus::False), condition(name, ConditionStatus::True)],
        None => vec![condition(Ready, ConditionStatus::True)],
    };
}

pub fn is_stalled(pending: &Pending, now: Timestamp, window: Window) -> bool {
    match pending.reason.severity() {
        Severity::Stalled => true,
        Severity::Suspect => !window.covers(pending.since, now),
        _ => false,
    }
}

fn whole_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// Rounds up, so that nothing stalls before it has lasted the whole window.
fn whole_second_after(time: Timestamp) -> Timestamp {
    whole_second(time + std::time::Duration::from_millis(999))
}
