//! How a bucket answers browsers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::rules::{filled, not_both, rule};

string_enum!(Method { Get = "GET", Put = "PUT", Post = "POST", Delete = "DELETE", Head = "HEAD" });
string_enum!(Protocol { Http = "http", Https = "https" });

const ONE_WILDCARD: &str = r"^[^*]*\*?[^*]*$";

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cors {
    /// The rules, of which the first that matches applies. An empty list declares that there are none.
    #[schemars(length(max = 100))]
    pub rules: Vec<CorsRule>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CorsRule {
    /// A label for people.
    #[schemars(length(max = 255))]
    pub id: Option<String>,
    /// The methods that the origins may use.
    #[schemars(length(min = 1))]
    pub allowed_methods: Vec<Method>,
    /// The origins, each with at most one *.
    #[schemars(length(min = 1), inner(pattern(ONE_WILDCARD)))]
    pub allowed_origins: Vec<String>,
    /// The headers that a preflight request may ask for, each with at most one *.
    #[schemars(inner(pattern(ONE_WILDCARD)))]
    #[serde(default)]
    pub allowed_headers: Vec<String>,
    /// The response headers that scripts may read.
    #[serde(default)]
    pub expose_headers: Vec<String>,
    /// How long a browser may cache the preflight response.
    pub max_age_seconds: Option<i32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    not_both("redirectAllRequestsTo", "indexDocument"),
    rule(
        &format!("has(self.indexDocument) || !(has(self.errorDocument) || {})", filled("self.routingRules")),
        "errorDocument and routingRules need an indexDocument, and do not go with redirectAllRequestsTo",
    ),
]))]
pub struct Website {
    /// What a request for a folder gets.
    pub index_document: Option<IndexDocument>,
    /// What a request that fails gets.
    pub error_document: Option<ErrorDocument>,
    /// Send every request to another host, instead of serving any.
    pub redirect_all_requests_to: Option<RedirectAll>,
    /// Redirects, of which the first that matches applies.
    #[schemars(length(max = 50))]
    pub routing_rules: Vec<RoutingRule>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IndexDocument {
    /// What is added to the folder's path, such as index.html. It has no slash.
    #[schemars(length(max = 1024), pattern("^[^/]+$"))]
    pub suffix: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErrorDocument {
    /// The object's key.
    #[schemars(length(min = 1, max = 1024))]
    pub key: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RedirectAll {
    /// The host to redirect to.
    #[schemars(length(min = 1))]
    pub host_name: String,
    /// Default: that of the request.
    pub protocol: Option<Protocol>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RoutingRule {
    /// The requests that it applies to. Default: all.
    #[serde(default)]
    pub condition: RoutingCondition,
    /// Where they go.
    pub redirect: Redirect,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RoutingCondition {
    /// The status that the request would get, as a string such as "404".
    pub http_error_code_returned_equals: Option<String>,
    /// The start of the key that was asked for.
    pub key_prefix_equals: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    not_both("replaceKeyPrefixWith", "replaceKeyWith"),
    rule(
        "has(self.hostName) || has(self.httpRedirectCode) || has(self.protocol) || has(self.replaceKeyPrefixWith) || has(self.replaceKeyWith)",
        "a redirect must change something: give hostName, protocol, httpRedirectCode, replaceKeyPrefixWith or replaceKeyWith",
    ),
]))]
pub struct Redirect {
    /// Default: the same host.
    pub host_name: Option<String>,
    /// The status of the redirect, as a string such as "302". Default: "301".
    pub http_redirect_code: Option<String>,
    /// Default: that of the request.
    pub protocol: Option<Protocol>,
    /// What takes the place of the condition's prefix.
    pub replace_key_prefix_with: Option<String>,
    /// What takes the place of the whole key.
    pub replace_key_with: Option<String>,
}
