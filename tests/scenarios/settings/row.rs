//! What a row of the settings table says.

use crate::support::*;

/// Fields of the spec, and what AWS then answers: a value in its own spelling, or an error's code.
pub type State = (&'static str, &'static str);
/// An operation and its parameters, without the one that names the resource.
pub type Call = (&'static str, &'static str);

pub enum Removed {
    /// A protection, which stays at its last value.
    Kept,
    Reset(&'static str),
}

pub struct Row {
    pub kind: Kind,
    pub name: &'static str,
    /// Fields that the spec has throughout. A null in a value takes one out.
    pub base: &'static str,
    pub read: &'static str,
    /// The part of that operation's answer that the states give.
    pub view: fn(Value) -> Value,
    /// The first is created, and the rest are edits.
    pub values: &'static [State],
    /// Other people's items, added after the first value.
    pub others: &'static [Call],
    /// Spoils the last value.
    pub drift: Call,
    pub empty: Option<State>,
    pub removed: Removed,
}

impl Row {
    pub fn last(&self) -> State {
        *self.values.last().unwrap()
    }
}

pub const ROW: Row = Row {
    kind: Bucket,
    name: "",
    base: "{}",
    read: "",
    view: |answer| answer,
    values: &[],
    others: &[],
    drift: ("", ""),
    empty: None,
    removed: Removed::Kept,
};
