//! Reads that matched moments ago. They spare a retry, or a reconcile that another object has caused, from reading
//! every other setting again.

use jiff::Timestamp;

use super::{Desired, Items, SettingPlan, Window, plan};

struct Read {
    setting: &'static str,
    at: Timestamp,
    /// As JSON, which takes a fraction of the memory while thousands of objects are new.
    items: Box<str>,
}

#[derive(Default)]
pub struct RecentReads(Vec<Read>);

impl RecentReads {
    /// Returns a read that can stand in for a new one. It shows only what was confirmed already, so no write rests on it.
    pub fn reuse(&mut self, desired: &Desired<'_>, now: Timestamp, window: Window) -> Option<Items> {
        let read = self.0.extract_if(.., |read| read.setting == desired.setting.name()).next()?;
        if now >= read.at + window.moment() || !desired.is_unchanged() {
            return None;
        }
        let trial = plan(desired.clone(), Ok(serde_json::from_str(&read.items).ok()?), false, now, window);
        trial.matches_read().then(|| {
            self.0.push(read);
            trial.seen
        })
    }

    /// A read that was reused keeps its time.
    pub fn note(&mut self, plan: &SettingPlan<'_>, at: Timestamp) {
        let setting = plan.name();
        if !plan.matches_read() {
            self.0.retain(|read| read.setting != setting);
        } else if self.0.iter().all(|read| read.setting != setting) {
            self.0.extend(serde_json::to_string(&plan.seen).map(|items| Read { setting, at, items: items.into() }));
        }
    }
}
