use derive_more::Display;
use serde::Deserialize;
use serde_json::Value;
use serde_with::SerializeDisplay;
use sha2::{Digest, Sha256};

/// The hash of a JSON value. Fingerprints are stored in statuses and in grant Sids, so the way
/// they are computed must never change.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, Deserialize)]
#[serde(try_from = "String")]
#[display("{_0:016x}")]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Stands for "no such item".
    pub const ABSENT: Self = Self(0);

    pub fn of(value: &Value) -> Self {
        if value.is_null() {
            return Self::ABSENT;
        }
        // Any crate in the build can make serde_json keep insertion order.
        let mut sorted = value.clone();
        sorted.sort_all_objects();
        let digest = Sha256::digest(sorted.to_string());
        Self(digest.iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte)))
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}
