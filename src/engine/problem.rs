use std::time::Duration;

use jiff::Timestamp;

use crate::{
    api::{Reason, Severity},
    aws::{Class, Fault},
};

/// Why a setting is not confirmed.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub setting: String,
    pub reason: Reason,
    pub message: String,
    /// When it began, if that is earlier than its first report.
    pub since: Option<Timestamp>,
    /// It only stops a second look at something that was confirmed.
    pub is_recheck: bool,
    /// A new resource did not show this time. That is no news beside what was reported before.
    pub is_flicker: bool,
    pub retry: Retry,
}

/// When to try again, if the reason is one that may pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    WithBackoff,
    /// Its turn under AWS's quota comes then.
    After(Duration),
    /// Another object does the retrying, and its news wakes this one.
    ByAnother,
}

impl Problem {
    pub fn new(setting: &str, reason: Reason, message: impl Into<String>) -> Self {
        Self {
            setting: setting.to_owned(),
            reason,
            message: message.into(),
            since: None,
            is_recheck: false,
            is_flicker: false,
            retry: Retry::WithBackoff,
        }
    }

    pub fn invalid(setting: &str, cause: impl std::fmt::Display) -> Self {
        Self::new(setting, Reason::InvalidSpec, format!("{}.", cause.to_string().trim_end_matches('.')))
    }

    pub fn from_fault(setting: &str, fault: &Fault) -> Self {
        let (reason, advice) = match fault.class {
            Class::NotFound | Class::Exists => {
                (Reason::Propagating, "AWS can take minutes to show a new resource; nothing to do.")
            }
            Class::Conflict => (Reason::Conflict, "Settle retries for as long as this lasts; nothing to do."),
            Class::Throttled => (Reason::Throttled, "Settle slows down and retries; nothing to do."),
            Class::Unavailable => (Reason::Unavailable, "Settle keeps retrying."),
            Class::Denied => (Reason::AccessDenied, "Check the credentials and permissions; Settle keeps retrying."),
            Class::Rejected => (Reason::Rejected, "Settle keeps retrying, since the cause may be lag."),
            Class::NameTaken => (Reason::NameTaken, "Choose another name."),
            Class::NotEmpty => (Reason::NotEmpty, "Empty it, or set forceDestroy."),
            Class::Invalid => (Reason::InvalidSpec, "Correct the spec."),
        };
        Self {
            is_flicker: fault.class == Class::NotFound,
            retry: fault.turn_in.map_or(Retry::WithBackoff, Retry::After),
            ..Self::new(setting, reason, format!("{} {advice}", fault.message))
        }
    }

    /// Marks a failure to look again at what was confirmed. If it may pass, the object stays Ready for a while.
    pub fn on_recheck(mut self, was_confirmed: bool) -> Self {
        self.is_recheck = was_confirmed && self.reason.severity() == Severity::Passing;
        self
    }

    pub fn about(mut self, setting: &str) -> Self {
        setting.clone_into(&mut self.setting);
        self
    }
}

/// Why a pass ends early.
#[derive(Clone, Debug)]
pub enum Halt {
    Problem(Problem),
    /// Its view is out of date, or it is not its turn. It reports nothing and starts over soon.
    Again,
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl Halt {
    pub fn map(self, change: impl FnOnce(Problem) -> Problem) -> Self {
        match self {
            Self::Problem(problem) => Self::Problem(change(problem)),
            Self::Again => Self::Again,
        }
    }
}
