//! What a target gathers from each source before it joins their statements.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::document::SizeLimit;
use crate::api::ledger::{Offer, Origin, Source, Statements};

/// `status.ledger.sources` of the object that has the policy.
pub type Sources = BTreeMap<String, Source>;

#[derive(Default)]
pub struct Contribution {
    /// The key of the object's entry among the sources.
    pub source: String,
    /// How messages name the object.
    pub title: String,
    pub origin: Option<Origin>,
    /// `None` while the source is suspended or cannot say what it wants: its statements stay as they are.
    pub offer: Option<Offer>,
    /// What a suspended source last offered. A ledger that was lost has no other record of it.
    pub paused: Option<Offer>,
    /// What the source knows to be in force instead of its offer, which a lost ledger does not.
    pub last_good: Statements,
    /// Whether AWS has refused this very offer.
    pub is_refused: bool,
    pub veto: Veto,
}

/// What the target does not allow a source.
#[derive(Default)]
pub struct Veto {
    /// Why its offer is not admitted, if it is not.
    pub cause: Option<String>,
    /// The statements that go even where they are in force, each with its key.
    pub revoked: Vec<(String, Value)>,
    /// What takes the place of those that cannot simply go.
    pub narrowed: Statements,
}

impl Veto {
    pub fn revokes(&self, key: &str, statement: &Value) -> bool {
        self.revoked.iter().any(|(revoked, form)| revoked == key && form == statement)
    }
}

impl Contribution {
    pub fn is_baseline(&self) -> bool {
        self.origin == Some(Origin::Baseline)
    }

    /// The statements that it asks to have in the policy.
    pub fn offered(&self) -> Option<&Statements> {
        self.offer.as_ref().filter(|offer| !offer.withdrawn).map(|offer| &offer.statements)
    }
}

/// What limits the offers.
#[derive(Clone)]
pub struct Bounds {
    pub limit: SizeLimit,
    /// The size of the statements that no offer has.
    pub unoffered_bytes: usize,
    /// Whether a source that withdraws leaves its Deny statements behind.
    pub keeps_denies: bool,
    /// Whether public statements must go, since nothing can be written beside them.
    pub is_blocked: bool,
    /// The keys of the grants that give up their room to the statement which stands in for them.
    pub replaceable: BTreeSet<String>,
}
