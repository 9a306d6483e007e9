//! A setting is one thing that AWS reads and writes as a whole. These are the ways to define one, and to run a list of them.

mod apply;
mod erased;
mod import;
mod keyed;
pub mod prelude;
mod read;
mod typed;

pub use apply::apply;
pub use erased::{Build, DeclaredSetting, ErasedSetting, Registration, register};
pub use import::{Defaults, import};
pub use keyed::{Keyed, KeyedSetting};
pub use read::{Plan, Prefetched, Unsettled, observe, read};
pub use typed::{Setting, Typed, as_set, from_json, non_empty, to_json};
