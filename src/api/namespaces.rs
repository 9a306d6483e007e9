//! A set of namespaces, by name or by label.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::SelectorExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Tags,
    rules::{NAMESPACE_PATTERN, rule},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Namespaces {
    /// The namespaces, by name.
    #[schemars(inner(pattern(NAMESPACE_PATTERN)))]
    pub namespaces: Vec<String>,
    /// The namespaces, by label. An empty selector selects all.
    pub namespace_selector: Option<Selector>,
}

impl Namespaces {
    /// `None` if that depends on labels which are not known.
    pub fn contains(&self, namespace: &str, labels: Option<&Tags>) -> Option<bool> {
        match &self.namespace_selector {
            Some(selector) if selector.match_labels.is_empty() && selector.match_expressions.is_empty() => Some(true),
            Some(selector) => labels.map(|labels| selector.matches(labels)),
            None => Some(self.namespaces.iter().any(|listed| listed == namespace)),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Selector {
    /// Labels that a namespace must have.
    pub match_labels: Tags,
    /// Requirements that a namespace's labels must all meet.
    #[schemars(length(max = 64))]
    pub match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [
    rule("(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)", "In and NotIn need values; Exists and DoesNotExist take none"),
]))]
pub struct Requirement {
    /// The label's key.
    pub key: String,
    /// How the label relates to the values.
    pub operator: Operator,
    /// The values, for In and NotIn.
    #[serde(default)]
    pub values: Vec<String>,
}

string_enum!(Operator { In, NotIn, Exists, DoesNotExist });

impl Selector {
    /// Whether it is certain to match every namespace that the other does, since it asks for nothing more.
    pub fn includes(&self, other: &Self) -> bool {
        let is_implied = |own: &Requirement| {
            let of_labels = other.match_labels.get(&own.key).is_some_and(|value| match own.operator {
                Operator::In => own.values.contains(value),
                _ => own.operator == Operator::Exists,
            });
            let mut alike = other
                .match_expressions
                .iter()
                .filter(|theirs| (&theirs.key, &theirs.operator) == (&own.key, &own.operator));
            of_labels
                || alike.any(|theirs| match own.operator {
                    Operator::In => theirs.values.iter().all(|value| own.values.contains(value)),
                    _ => own.values.iter().all(|value| theirs.values.contains(value)),
                })
        };
        self.match_labels.iter().all(|(key, value)| other.match_labels.get(key) == Some(value))
            && self.match_expressions.iter().all(is_implied)
    }

    fn matches(&self, labels: &Tags) -> bool {
        let selector = LabelSelector::deserialize(serde_json::json!(self)).ok();
        let selector = selector.and_then(|selector| kube::core::Selector::try_from(selector).ok());
        selector.is_some_and(|selector| selector.matches(labels))
    }
}
