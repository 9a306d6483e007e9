//! Types that several settings share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::Tags;

string_enum!(RuleStatus { Enabled, Disabled });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Toggle {
    /// Enabled or Disabled.
    pub status: RuleStatus,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Filter {
    /// The start of the objects' keys.
    #[schemars(length(max = 1024))]
    pub prefix: Option<String>,
    /// Tags that the objects must all have.
    pub tags: Tags,
}

// An element of AWS's that says everything by being there.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Flag {}
