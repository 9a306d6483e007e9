use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    KindInfo, Namespaces,
    kind::schema,
    namespaces::Selector,
    rules::{REGION_PATTERN, not_both, rule},
};

pub(super) const INFO: KindInfo = KindInfo {
    is_namespaced: false,
    has_finalizer: false,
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
    /// The role that plan, import and inventory assume instead, in the same account. The controller never does.
    #[schemars(length(max = 2048), extend("x-kubernetes-validations" = [
        rule("self.matches('^arn:[a-z-]+:iam::[0-9]{12}:role/.+$')", "readOnlyRoleArn must look like arn:aws:iam::123456789012:role/name"),
    ]))]
    pub read_only_role_arn: Option<String>,
    /// The external id that the roles' trust policies ask for.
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

impl AwsAccountSpec {
    pub fn admitted(&self) -> Namespaces {
        Namespaces { namespaces: self.namespaces.clone(), namespace_selector: self.namespace_selector.clone() }
    }
}
