//! What Baselines make of an object's spec. Everything here is pure.

mod merge;
mod scope;
#[cfg(test)]
mod tests;
mod weakening;

pub use merge::{Choice, Merged, make_room_for_tags, merge, overruled};
pub use scope::{Baseline, Subject};
pub use weakening::{openings, weakenings};
