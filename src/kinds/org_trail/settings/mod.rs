//! A trail's settings, one file each.

pub mod configuration;
mod event_selectors;
pub mod insight_selectors;
pub mod logging;

use super::LiveTrail;
use crate::setting::{Registration, Typed, register};

/// In the order in which they are written. Logging needs no other, so no failure keeps it off;
/// it comes after the selectors so that it starts with the right ones.
pub const SETTINGS: &[Registration<LiveTrail>] = &[
    register::<Typed<configuration::Configured>>(),
    register::<Typed<event_selectors::EventSelectors>>(),
    register::<logging::Logging>(),
    register::<Typed<insight_selectors::Insights>>(),
];
