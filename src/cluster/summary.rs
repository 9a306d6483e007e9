use jiff::Timestamp;

use crate::api::{ConditionType, Reason, Status};

/// What the gauges need of an object's status.
#[derive(Debug)]
pub(super) struct Summary {
    pub reason: Option<Reason>,
    pub state: ConditionType,
    pub reconciling_since: Option<Timestamp>,
    pub not_ready_since: Option<Timestamp>,
    pub undeclared_statements: usize,
    pub warnings: usize,
}

impl Summary {
    pub fn of(status: &Status, created: Timestamp) -> Self {
        let state = match status.reason() {
            Some(Reason::Settled) => ConditionType::Ready,
            _ if status.stalled().is_some() => ConditionType::Stalled,
            _ => ConditionType::Reconciling,
        };
        // A suspended object waits because somebody wants it to.
        let is_waiting = state == ConditionType::Reconciling && status.reason() != Some(Reason::Suspended);
        let since =
            status.condition(ConditionType::Reconciling).map_or(created, |condition| condition.last_transition_time);
        let not_ready = status.condition(ConditionType::Ready).map_or(created, |ready| ready.last_transition_time);
        Self {
            reason: status.reason(),
            not_ready_since: (state != ConditionType::Ready).then_some(not_ready),
            state,
            reconciling_since: is_waiting.then_some(since),
            undeclared_statements: status.undeclared_statements.len(),
            warnings: status.warnings.len(),
        }
    }
}
