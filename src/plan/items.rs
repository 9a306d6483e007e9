//! What the planner is told about a setting, and what it asks to have written.

use std::collections::{BTreeMap, BTreeSet};

use derive_more::Display;
use serde::Serialize;
use serde_json::Value;
use serde_with::SerializeDisplay;

use super::Problem;
use crate::aws::AwsError;

/// A setting's value as the items that can be owned apart: tags, aliases, statements or fields.
/// A setting that is owned as a whole has one item, whose key is empty.
pub type Items = BTreeMap<String, Value>;

/// What the spec says about one item.
#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    Value(Value),
    /// Absent, and then no longer ours.
    Removed,
    /// Ours, but compared and written as a part of another item. The ledger only notes that it is ours.
    Covered,
    /// No longer ours, and left as it is. Its content, if given, stands in for a read that may be stale.
    Leave(Option<Value>),
}

/// What the spec says about a setting.
#[derive(Clone, Debug)]
pub enum Intent {
    Undeclared,
    /// Declared, but with a value that cannot be worked out now. That is never taken for a removal.
    Held(Problem),
    Declared(BTreeMap<String, Want>),
    /// Undeclared, and left alone and unread until one of the settings named in `by` must be written.
    Implied {
        by: &'static [&'static str],
        items: Items,
    },
}

impl Intent {
    pub fn of(items: Items) -> Self {
        Self::Declared(Want::values(items))
    }

    /// For a resource that is only observed: just the declared values count.
    pub fn observed(self) -> Self {
        match self {
            Self::Declared(mut wants) => {
                wants.retain(|_, want| matches!(want, Want::Value(_)));
                Self::Declared(wants)
            }
            Self::Implied { .. } => Self::Undeclared,
            other => other,
        }
    }
}

impl Want {
    pub fn values(items: Items) -> BTreeMap<String, Self> {
        items.into_iter().map(|(key, value)| (key, Self::Value(value))).collect()
    }
}

/// One write of a setting.
pub struct Change {
    pub seen: Items,
    /// Our items laid over other people's.
    pub goal: Items,
    /// The items that must be written, even where `seen` already shows the goal.
    pub due: BTreeSet<String>,
    /// The items that differ from the goal, and must not be written yet. See [`Plannable::waits`].
    pub held: BTreeSet<String>,
}

/// The items that a write could not set, although it may have set others.
pub type Refusals = BTreeMap<String, AwsError>;

/// How messages name an item.
#[derive(Clone, Debug, Display, SerializeDisplay)]
pub enum Label {
    /// A member of the setting's value. It is empty for a setting that is written as a whole.
    Field(String),
    /// An entry that is nothing but its name, such as an alias.
    Name(String),
    /// An entry of a list, by its id.
    #[display("{_0:?}")]
    Id(String),
    #[display("tag {_0:?}")]
    Tag(String),
    #[display("statement {_0:?}")]
    Statement(String),
}

/// One change that `settle plan` prints.
#[derive(Clone, Debug, Serialize)]
pub struct ItemChange {
    pub setting: &'static str,
    pub item: Label,
    /// `null` stands for absent.
    pub before: Value,
    pub after: Value,
    pub warning: Option<&'static str>,
}

/// The part of a setting that makes no calls.
pub trait Plannable: Send + Sync {
    fn name(&self) -> &'static str;

    /// What becomes of an item that was declared and no longer is.
    fn reset(&self, _key: &str) -> Want {
        Want::Removed
    }

    /// Whether an item that nobody declares must go.
    fn evicts(&self, _key: &str, _value: &Value) -> bool {
        false
    }

    /// Whether an item that is to be removed turns out to be somebody else's, and so stays.
    fn spares(&self, _key: &str, _value: &Value) -> bool {
        false
    }

    /// The form in which values are compared.
    fn canonical(&self, value: &Value) -> Value {
        value.clone()
    }

    /// The settings that, where they are managed, must be confirmed before this one is written. They
    /// depend on the goal: what is added after another setting is removed before it.
    fn needs(&self) -> &[&'static str] {
        &[]
    }

    /// Whether this item waits for those settings. Where some do not, the write must leave the others out.
    fn waits(&self, _key: &str) -> bool {
        true
    }

    fn label(&self, key: &str) -> Label {
        Label::Field(key.to_owned())
    }

    /// What a change of an item puts at risk, in words that follow "this". `null` stands for absent.
    fn warning(&self, _key: &str, _before: &Value, _after: &Value) -> Option<&'static str> {
        None
    }
}
