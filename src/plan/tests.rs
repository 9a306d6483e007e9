//! The planner, from a spec, a ledger and a read to the write that it asks for.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Desired, Items, Plannable, Refusals, SettingPlan, Want, Window, plan};
use crate::{
    api::{Reason, ledger::SettingLedger},
    aws::{AwsError, ErrorKind},
};

const W: Window = Window(Duration::from_secs(600));

/// Its items are removed when they are dropped, but for `kept`. Values are compared in lower case.
struct Tags;

impl Plannable for Tags {
    fn name(&self) -> &'static str {
        "tags"
    }

    fn reset(&self, key: &str) -> Want {
        if key == "kept" { Want::Leave(None) } else { Want::Removed }
    }

    fn evicts(&self, key: &str, _: &Value) -> bool {
        key == "banned"
    }

    fn canonical(&self, value: &Value) -> Value {
        json!(value.as_str().map(str::to_lowercase))
    }
}

/// From words such as `a=1 b=2`.
fn items(text: &str) -> Items {
    text.split_whitespace()
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.into(), json!(value)))
        .collect()
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn planned(declared: &str, ledger: &SettingLedger, read: Result<Items, AwsError>, second: i64) -> SettingPlan<'static> {
    plan(Desired::new(&Tags, Want::values(items(declared)), ledger.clone(), at(second), W), read, false, at(second), W)
}

/// The ledger once these items were sent at second 0, with this answer.
fn sent(declared: &str, answer: Result<Refusals, AwsError>) -> SettingLedger {
    let mut plan = planned(declared, &SettingLedger::new(), Ok(Items::new()), 0);
    plan.note_write(&answer, at(0), W);
    plan.ledger().clone()
}

fn confirmed(declared: &str) -> SettingLedger {
    planned(declared, &sent(declared, Ok(Refusals::new())), Ok(items(declared)), 1).ledger().clone()
}

fn reason(plan: &SettingPlan<'_>) -> Reason {
    plan.failure.clone().or_else(|| plan.problem(|_| true)).map_or(Reason::Settled, |problem| problem.reason)
}

#[test]
fn each_history_gives_its_write() {
    let accepted = sent("a=1", Ok(Refusals::new()));
    let unanswered = sent("a=1", Err(AwsError::unanswered("no answer.")));
    for (case, declared, ledger, read, second, write, expected) in [
        ("new, beside another's", "a=1", SettingLedger::new(), "x=0", 0, Some("a=1 x=0"), Reason::Applying),
        ("the same in another form", "a=X", SettingLedger::new(), "a=x", 0, None, Reason::Settled),
        ("accepted, and stale", "a=1", accepted.clone(), "", 5, None, Reason::Propagating),
        ("accepted, and changed", "a=1", accepted.clone(), "a=9", 5, None, Reason::Diverged),
        ("accepted long ago", "a=1", accepted, "", 31, Some("a=1"), Reason::Applying),
        ("a write may still land", "a=2", unanswered.clone(), "", 5, None, Reason::Applying),
        ("it can no longer land", "a=2", unanswered, "", 61, Some("a=2"), Reason::Applying),
        ("a stale read after a match", "a=1", confirmed("a=1"), "", 5, None, Reason::Settled),
        ("drift", "a=1", confirmed("a=1"), "a=9", 5, Some("a=1"), Reason::Applying),
        ("dropped", "", confirmed("a=1"), "a=1 x=0", 700, Some("x=0"), Reason::Applying),
        ("dropped, and a stale read hides it", "", confirmed("a=1"), "", 5, Some(""), Reason::Applying),
        ("dropped, but kept", "", confirmed("kept=1"), "kept=1", 700, None, Reason::Settled),
        ("a stale read loses nothing", "a=1 b=2", confirmed("a=1"), "", 5, Some("a=1 b=2"), Reason::Applying),
        ("evicted", "a=1", confirmed("a=1"), "a=1 banned=1", 700, Some("a=1"), Reason::Applying),
    ] {
        let plan = planned(declared, &ledger, Ok(items(read)), second);
        let change = plan.change();
        assert_eq!(
            ((!change.due.is_empty()).then_some(change.goal), reason(&plan)),
            (write.map(items), expected),
            "{case}"
        );
    }
}

#[test]
fn only_a_change_to_what_was_confirmed_is_drift() {
    let drift = |declared, read| planned(declared, &confirmed("a=1"), Ok(items(read)), 700).drift;
    assert_eq!(drift("a=1", "a=9"), [r#"a is "9", not "1""#]);
    assert_eq!(drift("a=2", "a=1"), [""; 0]);
}

#[test]
fn a_failed_read_writes_nothing_and_forgets_only_what_aws_never_offered() {
    let unsupported = AwsError::answered("Get", 501, "", "");
    let never_read = planned("a=1", &SettingLedger::new(), Err(unsupported.clone()), 0).ledger().clone();
    for (declared, ledger, error, expected, is_recorded) in [
        ("a=1", SettingLedger::new(), AwsError::new(ErrorKind::Denied, "no."), Reason::AccessDenied, true),
        ("a=1", SettingLedger::new(), unsupported.clone(), Reason::InvalidSpec, true),
        ("", never_read, unsupported.clone(), Reason::Settled, false),
        ("", confirmed("a=1"), unsupported, Reason::Rejected, true),
    ] {
        let plan = planned(declared, &ledger, Err(error), 700);
        assert_eq!((reason(&plan), plan.ledger().contains_key("a"), plan.due().len()), (expected, is_recorded, 0));
    }
}

#[test]
fn one_plan_is_written_printed_or_reported() {
    let plan = || planned("a=1 b=2", &SettingLedger::new(), Ok(items("a=1 b=9")), 0);
    assert_eq!(Vec::from_iter(plan().due()), ["b"]);
    let printed =
        plan().preview().into_iter().map(|change| format!("{}: {} to {}", change.item, change.before, change.after));
    assert_eq!(Vec::from_iter(printed), [r#"b: "9" to "2""#]);
    let mut observed = plan();
    observed.observe(false);
    assert_eq!((reason(&observed), observed.due().len()), (Reason::Drifted, 0));
}
