//! Says why a setting is not confirmed, in words for the status.

use jiff::Timestamp;

use super::{Problem, SettingPlan, diff, setting_plan::ItemState};
use crate::{api::Reason, aws::Advice};

impl SettingPlan<'_> {
    /// The gravest thing that keeps the chosen items from being confirmed.
    pub fn problem(&self, is_chosen: impl Fn(&str) -> bool) -> Option<Problem> {
        let chosen = || self.states.iter().filter(|(key, state)| is_chosen(key) && **state != ItemState::Settled);
        let (_, worst) = chosen().max_by_key(|(_, state)| state.reason())?;
        let alike = chosen().filter(|(_, other)| other.reason() == worst.reason());
        let differences = diff::summary(self.differences(alike.map(|(key, _)| key)));
        let problem = |message: String| Problem::new(self.name(), worst.reason(), message);
        let written = |at: &Timestamp, shown: &str| {
            problem(format!("written at {}, but AWS {shown} ({differences}).", at.strftime("%TZ")))
        };
        Some(match worst {
            ItemState::Stuck(problem) => problem.clone(),
            ItemState::Awaited { accepted, has_diverged: false } => {
                written(accepted, "still returns the previous value")
                    .advise(Advice::Controller("AWS can take minutes to show a change; nothing to do."))
            }
            ItemState::Awaited { accepted, has_diverged: true } => {
                let check = "Check whether something else changes it, or whether AWS stores the value in another form.";
                let advice =
                    vec![Advice::Controller("Settle writes it again at growing gaps."), Advice::outside(check)];
                Problem { since: Some(*accepted), advice, ..written(accepted, "returns something else") }
            }
            ItemState::Observed => problem(format!("AWS differs from the spec ({differences})."))
                .advise(Advice::spec("observeOnly writes nothing: change the spec to match, or set adopt instead.")),
            _ if differences.is_empty() => {
                problem("writing it again, since the read may be older than an earlier write.".into())
            }
            _ => problem(format!("writing it ({differences}).")),
        })
    }
}

impl ItemState {
    fn reason(&self) -> Reason {
        match self {
            Self::Settled => Reason::Settled,
            Self::Due => Reason::Applying,
            Self::Awaited { has_diverged: false, .. } => Reason::Propagating,
            Self::Awaited { has_diverged: true, .. } => Reason::Diverged,
            Self::Stuck(problem) => problem.reason,
            Self::Observed => Reason::Drifted,
        }
    }
}
