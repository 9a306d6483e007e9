use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::SelectorExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    KindInfo, Tags,
    common::REGION_PATTERN,
    kind::schema,
    rules::{not_both, rule},
};

pub(super) const INFO: KindInfo = KindInfo {
    is_namespaced: false,
    columns: &[("Account", "string", "accountId")],
    ..KindInfo::new("AwsAccount", "awsaccounts", schema::<AwsAccountSpec>)
};

/// An IAM role that Settle assumes, and the namespaces that may use it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [not_both("namespaces", "namespaceSelector")]))]
pub struct AwsAccountSpec {
    /// The role to assume.
    #[schemars(length(max = 2048), extend("x-kubernetes-validations" = [
        rule("self.matches('^arn:[a-z-]+:iam::[0-9]{12}:role/.+$')", "roleArn must look like arn:aws:iam::123456789012:role/name"),
    ]))]
    pub role_arn: String,
    /// The external id that the role's trust policy asks for.
    #[schemars(length(min = 2, max = 1224), pattern("^[a-zA-Z0-9_+=,.@:/-]*$"))]
    pub external_id: Option<String>,
    /// The region of objects that name none. Default: the controller's.
    #[schemars(length(max = 32), pattern(REGION_PATTERN))]
    pub region: Option<String>,
    /// Let objects take over existing resources in this account with adopt.
    #[serde(default)]
    pub allow_adoption: bool,
    /// The namespaces that may use this account. Without this or namespaceSelector, none may.
    #[serde(default)]
    pub namespaces: Vec<String>,
    /// Selects by label the namespaces that may use this account. An empty selector selects all.
    pub namespace_selector: Option<Selector>,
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
    pub fn matches(&self, labels: &Tags) -> bool {
        let selector = LabelSelector::deserialize(serde_json::json!(self)).ok();
        let selector = selector.and_then(|selector| kube::core::Selector::try_from(selector).ok());
        selector.is_some_and(|selector| selector.matches(labels))
    }
}
