//! What to do about one item: a pure function of the wanted value, the value read, the ledger and the time.

use jiff::Timestamp;

use super::Window;
use crate::api::{
    Fingerprint,
    ledger::{Item, Phase},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// AWS has the wanted value.
    Confirm,
    /// It was confirmed, and the read is probably stale.
    Relapse,
    /// It was written; give AWS time.
    Await,
    Write,
    /// It was confirmed, and somebody has changed it.
    Repair,
}

pub fn decide(item: &Item, want: Fingerprint, seen: Fingerprint, now: Timestamp, window: Window) -> Step {
    let may_be_stale = item.is_in_doubt(now, window);
    let is_recorded = item.value == Some(want);

    // After A, B, A a read of A may be the first A, with B in force. It counts once A was the last
    // value written.
    let is_last_written = item.phase == Phase::Confirmed || item.accepted.is_some() || !item.may_still_show(want);
    if seen == want && (!may_be_stale || is_recorded && is_last_written) {
        return Step::Confirm;
    }
    match item.phase {
        // Reads may go new, old, new.
        Phase::Confirmed if is_recorded => {
            let is_unbroken = item.notes.relapsed.is_some_and(|since| now >= since + window.tenth());
            if may_be_stale && item.may_still_show(seen) && !is_unbroken { Step::Relapse } else { Step::Repair }
        }
        Phase::Open if is_recorded && item.notes.resend_at.is_some_and(|resend_at| now < resend_at) => Step::Await,
        _ => Step::Write,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;

    use super::{Step::*, *};
    use crate::aws::{AwsError, ErrorKind};

    const W: Window = Window(Duration::from_secs(600));

    fn value(name: &str) -> Fingerprint {
        Fingerprint::of(&json!(name))
    }

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// A was in force, and B was sent at second 0.
    fn sent(result: Result<(), &AwsError>) -> Item {
        let mut item = Item::default();
        item.confirm(value("A"), at(0));
        item.announce(value("B"), value("A"), at(0), W);
        item.note_call(result, at(0), W);
        item
    }

    #[test]
    fn each_state_of_the_ledger_gives_its_step() {
        let accepted = sent(Ok(()));
        let unanswered = sent(Err(&AwsError::unanswered("")));
        let refused = sent(Err(&AwsError::new(ErrorKind::Conflict, "")));
        let mut confirmed = accepted.clone();
        confirmed.confirm(value("B"), at(0));
        let mut relapsed = confirmed.clone();
        relapsed.notes.relapsed = Some(at(10));
        let mut reverted = accepted.clone();
        reverted.announce(value("A"), value("B"), at(1), W);

        for (case, item, want, seen, second, step) in [
            ("first meeting, matches", &Item::default(), "A", "A", 0, Confirm),
            ("first meeting, differs", &Item::default(), "B", "A", 0, Write),
            ("read back", &accepted, "B", "B", 1, Confirm),
            ("not yet read back", &accepted, "B", "A", 29, Await),
            ("may be lost", &accepted, "B", "A", 30, Write),
            ("unanswered, read back", &unanswered, "B", "B", 1, Confirm),
            ("refused", &refused, "B", "A", 1, Write),
            ("refused, then reverted", &refused, "A", "A", 1, Confirm),
            ("A, B, A", &accepted, "A", "A", 1, Write),
            ("A, B, A, recorded but not sent", &reverted, "A", "A", 2, Write),
            ("A, B, A after the window", &accepted, "A", "A", 600, Confirm),
            ("A, unanswered B, A", &unanswered, "A", "A", 600, Write),
            ("old value again", &confirmed, "B", "A", 10, Relapse),
            ("old value for less than W/10", &relapsed, "B", "A", 69, Relapse),
            ("old value for W/10", &relapsed, "B", "A", 70, Repair),
            ("old value after the window", &confirmed, "B", "A", 600, Repair),
            ("third value", &confirmed, "B", "C", 10, Repair),
        ] {
            assert_eq!(decide(item, value(want), value(seen), at(second), W), step, "{case}");
        }
    }
}
