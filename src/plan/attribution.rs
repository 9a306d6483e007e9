//! Which reported calls may have caused a setting's drift. They only ever go into words, and decide nothing.

use std::cmp::Reverse;

use jiff::Timestamp;

use super::Window;
use crate::aws::CloudTrailEvent;

/// The most calls that are kept for one setting. They fit in a Kubernetes event.
const MAX_CALLS: usize = 3;

#[derive(Default)]
pub struct Attribution {
    calls: Vec<Call>,
    /// When each setting was last set back.
    repairs: Vec<(&'static str, Timestamp)>,
}

struct Call {
    setting: &'static str,
    event: CloudTrailEvent,
    arrived: Timestamp,
    /// Whether a repair has named it. It is kept so that a repeat of its event is known.
    is_named: bool,
}

impl Attribution {
    /// Of one caller's calls to one operation, the latest stands for all.
    pub fn add(&mut self, setting: &'static str, event: CloudTrailEvent, now: Timestamp) {
        let is_alike = |call: &Call| (&call.event.name, &call.event.principal) == (&event.name, &event.principal);
        let is_no_news = |call: &Call| call.event == event || !call.is_named && call.event.time > event.time;
        if self.calls.iter().any(|call| is_alike(call) && is_no_news(call)) {
            return;
        }
        self.calls.retain(|call| !is_alike(call));
        self.calls.push(Call { setting, event, arrived: now, is_named: false });
        let mut same = self.calls.iter().enumerate().filter(|(_, call)| call.setting == setting);
        if let Some((oldest, _)) = same.next().filter(|_| same.count() >= MAX_CALLS) {
            self.calls.remove(oldest);
        }
    }

    pub fn extend(&mut self, newer: Self) {
        newer.calls.into_iter().for_each(|call| self.add(call.setting, call.event, call.arrived));
    }

    /// A change shows in reads within W.
    pub fn prune(&mut self, now: Timestamp, window: Window) {
        self.calls.retain(|call| window.covers(call.arrived, now));
        self.repairs.retain(|(_, then)| window.covers(*then, now));
    }

    /// A sentence about the calls that no repair has named yet, if there are any.
    pub fn describe(&self, setting: &str) -> Option<String> {
        sentence(self.calls.iter().filter(|call| call.setting == setting && !call.is_named))
    }

    /// Notes that the setting is being set back, and describes its calls for the last time.
    pub fn repair(&mut self, setting: &'static str, now: Timestamp) -> Option<String> {
        self.repairs.retain(|(other, _)| *other != setting);
        self.repairs.push((setting, now));
        self.name(setting, Timestamp::MAX)
    }

    /// Describes the calls whose events came only after a periodic check had undone them, with the time of that.
    pub fn late(&mut self) -> Vec<(&'static str, Timestamp, String)> {
        let repairs = self.repairs.clone().into_iter();
        repairs.filter_map(|(setting, then)| Some((setting, then, self.name(setting, then)?))).collect()
    }

    fn name(&mut self, setting: &str, made_by: Timestamp) -> Option<String> {
        let is_chosen = |call: &&mut Call| call.setting == setting && !call.is_named && call.event.time <= made_by;
        sentence(self.calls.iter_mut().filter(is_chosen).map(|call| {
            call.is_named = true;
            &*call
        }))
    }
}

/// The quotes and escapes keep a forged event from passing for Settle's own words.
fn sentence<'a>(calls: impl Iterator<Item = &'a Call>) -> Option<String> {
    let mut events: Vec<_> = calls.map(|call| &call.event).collect();
    events.sort_by_key(|event| Reverse(event.time));
    let phrase = |CloudTrailEvent { name, principal, source_address, time, .. }: &CloudTrailEvent| {
        format!("{name} by {principal:?} from {source_address:?} at {time:.0}")
    };
    let phrases: Vec<_> = events.into_iter().map(phrase).collect();
    (!phrases.is_empty()).then(|| format!("Reported: {}.", phrases.join("; ")))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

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

    fn named(sentence: Option<String>) -> String {
        sentence.unwrap_or_default().split('"').skip(1).step_by(4).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_call_is_named_once_and_only_for_its_own_setting() {
        let mut attribution = Attribution::default();
        add(&mut attribution, "Acl", "a", 1);
        add(&mut attribution, "Tags", "b", 2);
        let expected = r#"Reported: PutAcl by "a" from "" at 1970-01-01T00:00:01Z."#;
        assert_eq!(attribution.repair("Acl", at(3)).unwrap(), expected);
        add(&mut attribution, "Acl", "a", 1);
        assert_eq!((attribution.late(), attribution.repair("Acl", at(4))), (Vec::new(), None));
        assert_eq!(named(attribution.describe("Tags")), "b");
        attribution.prune(at(12), Window(Duration::from_secs(10)));
        assert_eq!(attribution.describe("Tags"), None);
    }

    #[test]
    fn a_storm_keeps_the_latest_callers_and_displaces_no_other_setting() {
        let mut attribution = Attribution::default();
        add(&mut attribution, "Acl", "a", 0);
        add(&mut attribution, "Tags", "b", 50);
        (1..100).rev().for_each(|second| add(&mut attribution, "Tags", "c", second));
        assert_eq!(named(attribution.describe("Tags")), "c b");
        (100..200).for_each(|second| add(&mut attribution, "Tags", &second.to_string(), second));
        assert_eq!([named(attribution.describe("Tags")), named(attribution.describe("Acl"))], ["199 198 197", "a"]);
    }

    #[test]
    fn a_late_event_is_named_only_if_its_call_came_before_the_repair() {
        let mut attribution = Attribution::default();
        assert_eq!(attribution.repair("Acl", at(5)), None);
        add(&mut attribution, "Acl", "before", 4);
        add(&mut attribution, "Acl", "after", 6);
        assert_eq!(named(attribution.late().pop().map(|(.., sentence)| sentence)), "before");
        assert_eq!((attribution.late(), named(attribution.describe("Acl"))), (Vec::new(), "after".into()));
    }
}
