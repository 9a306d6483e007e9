//! A key's settings, one file each.

pub mod aliases;
pub mod description;
pub mod grants;
pub mod policy;
mod rotation;
pub mod state;

use super::LiveKey;
use crate::{
    setting::{Registration, Typed, register},
    statements::Policy,
};

/// In the order in which they are written, unless one needs or follows a later one. A new one that a disabled key
/// refuses must be added to `Enabled::follows`.
pub const SETTINGS: &[Registration<LiveKey>] = &[
    register::<Typed<state::Restored>>(),
    register::<Typed<state::Enabled>>(),
    // Other objects wait for their statements in the policy, so it comes here unless the key's spec declares one.
    register::<Policy<policy::KeyPolicyStore>>(),
    register::<Typed<rotation::Rotation>>(),
    register::<Typed<description::Description>>(),
    register::<grants::Grants>(),
    register::<aliases::Aliases>(),
];
