use serde_json::{Map, Value};

use crate::api::Tags;

/// What `settle import` has learnt about a resource.
#[derive(Debug, Default)]
pub struct Imported {
    /// What people call the resource. Its object is named after that.
    pub known_as: String,
    /// The spec's fields.
    pub fields: Map<String, Value>,
    /// All of its tags, the reserved ones included.
    pub tags: Tags,
    /// What the fields do not say, in words that follow the resource's ARN.
    pub notes: Vec<String>,
}

impl Imported {
    pub fn cannot_express(&mut self, what: &str) {
        self.notes.push(format!("has {what}, which Settle cannot express"));
    }

    pub fn could_not_read(&mut self, what: &str, cause: &str) {
        self.notes.push(format!("is imported without {what}: {cause}"));
    }
}
