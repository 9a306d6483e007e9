//! What one reconcile works with, whatever the kind of its object.

mod account;
mod baselines;
mod breaches;
mod context;
mod destinations;
mod drift;
mod effective;
mod expected;
mod imported;
mod journal;
mod outcome;
mod permissions;
mod reconciler;
mod references;
mod request;
mod requeue;
mod retry_state;

pub use context::{Context, Options, ResourceLock};
pub use imported::Imported;
pub use journal::{Journal, ObjectWriter};
pub use outcome::{BASELINE, Outcome};
pub use permissions::{ASSUME_ROLE, Permissions, When};
pub use reconciler::{Preview, Reconciler};
pub use references::Referent;
pub use request::{Effective, OWNER_TAG, Request, SUSPEND_TAG};
pub use requeue::{Intervals, Requeue};
pub use retry_state::RetryState;
