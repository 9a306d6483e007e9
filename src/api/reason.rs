use derive_more::Display;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why an object is, or is not yet, Ready.
// With several pending, the one declared last here is the object's reason.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Reason {
    Settled,

    Applying,
    Propagating,
    WaitingForResource,
    Deleting,
    Conflict,
    Throttled,
    Unavailable,

    WaitingForReference,
    InUse,
    Suspended,

    NotDelivering,
    Diverged,
    Rejected,
    AccessDenied,

    Drifted,
    Gone,
    NotEmpty,
    NameTaken,
    NotOwned,
    NotAllowed,
    InvalidSpec,
}

/// What a reason implies for the conditions and for the next look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Ready,
    /// Goes away by itself, however long that takes.
    Passing,
    /// Ends when another object changes.
    Waiting,
    /// May be lag, so it stalls only after the propagation window.
    Suspect,
    /// Needs a person.
    Stalled,
}

impl Reason {
    pub fn severity(self) -> Severity {
        use Reason::*;
        match self {
            Settled => Severity::Ready,
            Applying | Propagating | WaitingForResource | Deleting | Conflict | Throttled | Unavailable => {
                Severity::Passing
            }
            WaitingForReference | InUse | Suspended => Severity::Waiting,
            NotDelivering | Diverged | Rejected | AccessDenied => Severity::Suspect,
            Drifted | Gone | NotEmpty | NameTaken | NotOwned | NotAllowed | InvalidSpec => Severity::Stalled,
        }
    }
}
