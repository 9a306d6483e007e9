//! A setting is one thing that AWS reads and writes as a whole. These are the ways to define one, and to run a list of them.

mod apply;
mod erased;
mod import;
mod keyed;
mod read;
mod typed;

pub use apply::apply;
pub use erased::{Bind, ErasedSetting, Registration, Settings, register};
pub use import::{ALWAYS_WRITTEN, Defaults, import};
pub use keyed::{Keyed, KeyedSetting};
pub use read::{Reads, observe, read};
pub use typed::{Setting, Shape, Typed, as_set};
