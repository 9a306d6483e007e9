//! Decides what to write, and what to report. Everything here is pure: it has no calls, clock, randomness or metrics.

mod attribution;
pub mod conditions;
mod decide;
mod desired;
pub mod diff;
mod items;
mod ledger;
mod messages;
mod policy_history;
mod problem;
mod recent_reads;
mod setting_plan;
#[cfg(test)]
mod tests;
mod window;

pub use attribution::Attribution;
pub use desired::Desired;
pub use items::{Change, Intent, ItemChange, Items, Label, Plannable, Refusals, Want};
pub use ledger::last_change;
pub use policy_history::{PolicyHistory, Unanswered};
pub use problem::{Halt, Problem, Reader, Retry};
pub use recent_reads::RecentReads;
pub use setting_plan::{SettingPlan, plan};
pub use window::Window;
