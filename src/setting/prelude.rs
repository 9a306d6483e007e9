//! What nearly every implementation of [`Setting`] or [`KeyedSetting`] needs.

pub use super::{
    import::{ALWAYS_WRITTEN, Defaults},
    keyed::KeyedSetting,
    typed::{Setting, Shape, as_set, non_empty},
};
pub use crate::{
    api::{from_sdk, to_sdk},
    aws::{Advice, AwsError, ErrorKind, Optional, Page},
    plan::Problem,
    reconcile::{Imported, Outcome, When},
};
