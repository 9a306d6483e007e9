//! How several objects come to share one bucket policy or key policy, which has only one writer.

mod allowed;
pub mod baselines;
pub mod expand;
pub mod grants;
pub mod lockout;
pub mod offers;
mod report;
mod setting;
mod store;
pub mod vet;
mod write;

pub use setting::Policy;
pub use store::PolicyStore;

pub const SETTING: &str = "policy";
/// The source that stands for the policy in the object's own spec.
pub const OWN_POLICY: &str = "spec";
/// The Sid of a statement that stands in for an empty policy, until that can be deleted.
pub const PLACEHOLDER_SID: &str = "SettlePlaceholder";
