//! What one reconcile works with, whatever the kind of its object.

mod account;
mod context;
mod imported;
mod journal;
mod outcome;
mod permissions;
mod reconciler;
mod references;
mod request;
mod requeue;

pub use context::{Context, Options, ResourceLock};
pub use imported::Imported;
pub use journal::{Journal, ObjectWriter};
pub use outcome::{Outcome, RetryState};
pub use permissions::{ASSUME_ROLE, Permissions, When};
pub use reconciler::{Preview, Reconciler};
pub use references::Referent;
pub use request::{OWNER_TAG, Request, SUSPEND_TAG};
pub use requeue::{Intervals, Requeue};
