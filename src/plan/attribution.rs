//! Which reported calls may have caused a setting's drift. They only ever go into words, and decide nothing.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::{Window, diff};
use crate::aws::CloudTrailEvent;

/// The most calls that are kept for one setting. So many of the usual length fit in a Kubernetes event.
const MAX_CALLS: usize = 3;
/// Above the longest ARN of a role's session. Escapes can make a forged text ten times as long as it was.
const MAX_QUOTED_BYTES: usize = 260;

#[derive(Default)]
pub struct Attribution {
    calls: Vec<Call>,
    /// The latest of each setting.
    repairs: Vec<Repair>,
}

struct Repair {
    setting: &'static str,
    time: Timestamp,
    /// How many late calls have been named for it.
    late_calls: usize,
}

struct Call {
    setting: &'static str,
    event: CloudTrailEvent,
    /// The event's time, but never after its arrival.
    made: Timestamp,
}

impl Attribution {
    /// Of one caller's calls to one operation, the latest stands for all.
    pub fn add(&mut self, setting: &'static str, event: CloudTrailEvent, now: Timestamp) {
        let made = event.time.min(now);
        let is_alike = |call: &Call| (&call.event.name, &call.event.principal) == (&event.name, &event.principal);
        if self.calls.iter().any(|call| is_alike(call) && call.made > made) {
            return;
        }
        self.calls.retain(|call| !is_alike(call));
        self.calls.push(Call { setting, event, made });
        let same: Vec<_> = self.calls.iter().enumerate().filter(|(_, call)| call.setting == setting).collect();
        if let Some(&(oldest, _)) = same.iter().min_by_key(|(_, call)| call.made).filter(|_| same.len() > MAX_CALLS) {
            self.calls.remove(oldest);
        }
    }

    pub fn extend(&mut self, newer: Self) {
        newer.calls.into_iter().for_each(|call| self.add(call.setting, call.event, call.made));
    }

    /// For after a check. It has seen all that calls from before the window did, so those explain no later drift.
    pub fn prune(&mut self, now: Timestamp, window: Window) {
        self.calls.retain(|call| window.covers(call.made, now));
        self.repairs.retain(|repair| window.covers(repair.time, now));
    }

    /// The calls for a drift that lasts, in words, the latest first. Of the `earlier` ones, those that began it stay.
    pub fn lasting(&self, setting: &str, earlier: &[String]) -> Vec<String> {
        let mut calls = phrases(self.calls.iter().filter(|call| call.setting == setting));
        let older: Vec<_> = earlier.iter().filter(|call| !calls.contains(call)).cloned().collect();
        calls.extend_from_slice(&older[older.len().saturating_sub(MAX_CALLS)..]);
        calls
    }

    /// Notes that the setting is being set back, and takes its calls.
    pub fn take_for_repair(&mut self, setting: &'static str, now: Timestamp) -> Vec<String> {
        self.repairs.retain(|repair| repair.setting != setting);
        self.repairs.push(Repair { setting, time: now, late_calls: 0 });
        take(&mut self.calls, |call| call.setting == setting)
    }

    /// Takes the calls whose events came only after a periodic check had undone them, with the time of that.
    pub fn take_late(&mut self, window: Window) -> Vec<(&'static str, Timestamp, Vec<String>)> {
        let open = self.repairs.iter_mut().filter(|repair| repair.late_calls < MAX_CALLS);
        let late = open.map(|Repair { setting, time, late_calls }| {
            // An event's time has whole seconds, so a call in the repair's own second may have come after it.
            let is_before = |call: &Call| call.made.as_second() < time.as_second() && window.covers(call.made, *time);
            let calls = take(&mut self.calls, |call| call.setting == *setting && is_before(call));
            *late_calls += calls.len();
            (*setting, *time, calls)
        });
        late.filter(|(.., calls)| !calls.is_empty()).collect()
    }
}

fn take(calls: &mut Vec<Call>, is_chosen: impl Fn(&Call) -> bool) -> Vec<String> {
    phrases(Vec::from_iter(calls.extract_if(.., |call| is_chosen(call))).iter())
}

fn phrases<'a>(calls: impl Iterator<Item = &'a Call>) -> Vec<String> {
    let mut events: Vec<_> = calls.map(|call| &call.event).collect();
    events.sort_by_key(|event| Reverse(event.time));
    let phrase = |CloudTrailEvent { name, principal, source_address, time, has_own_agent, .. }: &CloudTrailEvent| {
        // Anybody can send that user agent, so it is no reason to leave a call out.
        let remark = if *has_own_agent { ", with Settle's user agent" } else { "" };
        format!("{name} by {} from {} at {time:.0}{remark}", quoted(principal), quoted(source_address))
    };
    events.into_iter().map(phrase).collect()
}

/// The quotes and escapes keep a forged event from passing for Settle's own words.
fn quoted(text: &str) -> String {
    let mut quoted = format!("{text:?}");
    quoted.pop();
    diff::shorten(quoted, MAX_QUOTED_BYTES) + "\""
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const W: Window = Window(Duration::from_secs(10));

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn add(attribution: &mut Attribution, setting: &'static str, principal: &str, second: i64) {
        let (name, principal) = (format!("Put{setting}"), principal.to_owned());
        attribution.add(
            setting,
            CloudTrailEvent { name, principal, time: at(second), ..Default::default() },
            at(second),
        );
    }

    fn callers(calls: &[String]) -> String {
        calls.iter().map(|call| call.split('"').nth(1).unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_call_is_named_once_and_only_for_its_own_setting() {
        let mut attribution = Attribution::default();
        add(&mut attribution, "Acl", "a", 1);
        add(&mut attribution, "Tags", "b", 2);
        assert_eq!(attribution.take_for_repair("Acl", at(3)), [r#"PutAcl by "a" from "" at 1970-01-01T00:00:01Z"#]);
        assert_eq!((attribution.take_late(W), attribution.take_for_repair("Acl", at(4))), (vec![], vec![]));
        assert_eq!(callers(&attribution.lasting("Tags", &[])), "b");
        attribution.prune(at(12), W);
        assert_eq!(callers(&attribution.lasting("Tags", &[])), "");
    }

    #[test]
    fn a_storm_displaces_no_other_setting_nor_the_calls_that_began_a_lasting_drift() {
        let mut attribution = Attribution::default();
        add(&mut attribution, "Acl", "a", 0);
        add(&mut attribution, "Tags", "b", 50);
        (1..100).rev().for_each(|second| add(&mut attribution, "Tags", "c", second));
        let mut lasting = attribution.lasting("Tags", &[]);
        assert_eq!(callers(&lasting), "c b");
        for second in 100..200 {
            add(&mut attribution, "Tags", &second.to_string(), second);
            lasting = attribution.lasting("Tags", &lasting);
            assert_eq!(attribution.lasting("Tags", &lasting), lasting);
        }
        assert_eq!([callers(&lasting), callers(&attribution.lasting("Acl", &[]))], ["199 198 197 100 c b", "a"]);
    }

    #[test]
    fn a_late_event_is_named_only_if_its_call_surely_came_before_the_repair() {
        let mut attribution = Attribution::default();
        attribution.take_for_repair("Acl", at(5) + Duration::from_millis(500));
        add(&mut attribution, "Acl", "long-before", -5);
        add(&mut attribution, "Acl", "before", 4);
        add(&mut attribution, "Acl", "perhaps-after", 5);
        assert_eq!(callers(&attribution.take_late(W)[0].2), "before");
        assert_eq!(
            (attribution.take_late(W), callers(&attribution.lasting("Acl", &[]))),
            (vec![], "perhaps-after long-before".into())
        );
    }

    #[test]
    fn backdated_events_displace_no_later_call_and_raise_few_warnings() {
        let mut attribution = Attribution::default();
        attribution.take_for_repair("Acl", at(8));
        add(&mut attribution, "Acl", "latest", 9);
        let is_named = |second: &i64| {
            add(&mut attribution, "Acl", &second.to_string(), *second);
            !attribution.take_late(W).is_empty()
        };
        assert_eq!((0..8).filter(is_named).count(), MAX_CALLS);
        assert_eq!(callers(&attribution.lasting("Acl", &[])), "latest 7 6");
    }

    #[test]
    fn a_time_in_the_far_future_counts_as_the_arrival() {
        let mut attribution = Attribution::default();
        attribution.add("Acl", CloudTrailEvent { time: Timestamp::MAX, ..Default::default() }, at(0));
        attribution.prune(at(10), W);
        assert_eq!(callers(&attribution.lasting("Acl", &[])), "");
    }

    #[test]
    fn a_text_of_escapes_is_cut() {
        assert!(quoted(&"\u{202e}".repeat(256)).len() < 270);
    }
}
