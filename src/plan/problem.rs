use std::time::Duration;

use jiff::Timestamp;

use crate::{
    api::{Reason, Severity},
    aws::{Advice, AwsError, ErrorKind},
};

/// Why a setting is not confirmed.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub setting: String,
    pub reason: Reason,
    /// The cause. [`Problem::text`] adds the advice.
    pub message: String,
    pub advice: Vec<Advice>,
    /// When the problem began, if that is earlier than its first report.
    pub since: Option<Timestamp>,
    /// The problem only stops a second look at something that was confirmed.
    pub is_recheck: bool,
    /// A new resource did not show this time. That is no news beside what was reported before.
    pub is_flicker: bool,
    pub retry: Retry,
}

/// When to try again, if the reason is one that may pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    WithBackoff,
    /// The call's turn under AWS's quota comes then.
    After(Duration),
    /// Another object does the retrying, and its news wakes this one.
    ByAnother,
}

/// Who reads a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    Status,
    Plan,
    Validate,
    Import,
}

impl Problem {
    pub fn new(setting: &str, reason: Reason, message: impl Into<String>) -> Self {
        Self {
            setting: setting.to_owned(),
            reason,
            message: message.into(),
            advice: Vec::new(),
            since: None,
            is_recheck: false,
            is_flicker: false,
            retry: Retry::WithBackoff,
        }
    }

    pub fn invalid(setting: &str, cause: impl std::fmt::Display) -> Self {
        Self::new(setting, Reason::InvalidSpec, format!("{}.", cause.to_string().trim_end_matches('.')))
    }

    pub fn against_baseline(baseline: &str, setting: &str, cause: &str) -> Self {
        Self::new(setting, Reason::NotAllowed, format!("Baseline {baseline:?} does not allow this: {cause}."))
    }

    pub fn from_error(setting: &str, error: &AwsError) -> Self {
        let (reason, remedy, outlook) = match error.kind {
            ErrorKind::NotFound | ErrorKind::Exists => {
                (Reason::Propagating, None, Some("AWS can take minutes to show a new resource; nothing to do."))
            }
            ErrorKind::Conflict => {
                (Reason::Conflict, None, Some("Settle retries for as long as this lasts; nothing to do."))
            }
            ErrorKind::Throttled => (Reason::Throttled, None, Some("Settle slows down and retries; nothing to do.")),
            ErrorKind::Unavailable => (Reason::Unavailable, None, Some("Settle keeps retrying.")),
            ErrorKind::Denied => {
                let remedy = Advice::outside("Check the credentials and permissions.");
                (Reason::AccessDenied, Some(remedy), Some("Settle keeps retrying."))
            }
            ErrorKind::Rejected => (Reason::Rejected, None, Some("Settle keeps retrying, since the cause may be lag.")),
            ErrorKind::NameTaken => (Reason::NameTaken, Some(Advice::spec("Choose another name.")), None),
            ErrorKind::NotEmpty => (Reason::NotEmpty, Some(Advice::spec("Empty it, or set forceDestroy.")), None),
            ErrorKind::Deferred => (Reason::Applying, None, None),
            ErrorKind::Invalid if error.unsupported => {
                let remedy = "AWS does not offer that for this resource, region or account, so it cannot be declared.";
                (Reason::InvalidSpec, Some(Advice::spec(remedy)), None)
            }
            ErrorKind::Invalid => (Reason::InvalidSpec, Some(Advice::spec("Correct the spec.")), None),
        };
        let mut advice = if error.advice.is_empty() { Vec::from_iter(remedy) } else { error.advice.clone() };
        advice.extend(outlook.map(Advice::Controller));
        Self {
            advice,
            is_flicker: error.kind == ErrorKind::NotFound,
            retry: error.turn_in.map_or(Retry::WithBackoff, Retry::After),
            ..Self::new(setting, reason, &error.message)
        }
    }

    pub fn advise(mut self, advice: Advice) -> Self {
        self.advice.push(advice);
        self
    }

    /// The cause, and the advice that this reader can act on.
    pub fn text(&self, reader: Reader) -> String {
        let is_of_use = |advice: &&Advice| match advice {
            Advice::Outside(_) => true,
            Advice::Spec(_) => reader != Reader::Import,
            Advice::Controller(_) => reader == Reader::Status,
        };
        let mut sentences = vec![self.message.as_str()];
        sentences.extend(self.advice.iter().filter(is_of_use).map(Advice::text));
        sentences.join(" ")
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

/// Why a reconcile ends early.
#[derive(Clone, Debug, derive_more::From)]
pub enum Halt {
    Problem(Problem),
    /// The object has changed, or another reconcile has the resource. This one reports nothing and starts over soon.
    Again,
}

impl Halt {
    pub fn map(self, change: impl FnOnce(Problem) -> Problem) -> Self {
        match self {
            Self::Problem(problem) => Self::Problem(change(problem)),
            Self::Again => Self::Again,
        }
    }
}
