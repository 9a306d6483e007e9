//! KMS's own grants. They are apart from a key's policy, and so from the statements that Settle offers for one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::rules::{exactly_one, not_both, rule};

string_enum!(GrantOperation {
    CreateGrant,
    Decapsulate,
    Decrypt,
    DeriveSharedSecret,
    DescribeKey,
    Encapsulate,
    Encrypt,
    GenerateDataKey,
    GenerateDataKeyPair,
    GenerateDataKeyPairWithoutPlaintext,
    GenerateDataKeyWithoutPlaintext,
    GenerateMac,
    GetPublicKey,
    ReEncryptFrom,
    ReEncryptTo,
    RetireGrant,
    Sign,
    Verify,
    VerifyMac,
});

const PRINCIPAL: &str = "^arn:[a-z-]+:(iam|sts)::[0-9]{12}:[a-zA-Z0-9_+=,.@:/-]+$";
const SERVICE: &str = "^[a-z0-9-]+([.][a-z0-9-]+)+$";

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    exactly_one("granteePrincipal", "granteeServicePrincipal"),
    not_both("retiringPrincipal", "retiringServicePrincipal"),
    rule(
        "!has(self.granteeServicePrincipal) || (has(self.constraints) && has(self.constraints.sourceArn) && (has(self.retiringPrincipal) || has(self.retiringServicePrincipal)))",
        "granteeServicePrincipal needs constraints.sourceArn, and retiringPrincipal or retiringServicePrincipal",
    ),
]))]
pub struct Grant {
    /// The grant's name in KMS, unique in this list.
    #[schemars(length(max = 256), pattern("^[a-zA-Z0-9:/_-]+$"))]
    pub name: String,
    /// The ARN of the role, user or account root that may use the key.
    #[schemars(length(max = 256), pattern(PRINCIPAL))]
    pub grantee_principal: Option<String>,
    /// The AWS service that may use the key, instead of a granteePrincipal.
    #[schemars(length(max = 128), pattern(SERVICE))]
    pub grantee_service_principal: Option<String>,
    /// What the grantee may do.
    #[schemars(length(min = 1, max = 32))]
    pub operations: Vec<GrantOperation>,
    /// Limits on the requests that the grant allows.
    #[serde(default)]
    pub constraints: GrantConstraints,
    /// The ARN of a principal that may retire the grant. Settle then creates it again.
    #[schemars(length(max = 256), pattern(PRINCIPAL))]
    pub retiring_principal: Option<String>,
    /// An AWS service that may retire the grant, instead of a retiringPrincipal.
    #[schemars(length(max = 128), pattern(SERVICE))]
    pub retiring_service_principal: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [not_both("encryptionContextEquals", "encryptionContextSubset")]))]
pub struct GrantConstraints {
    /// The request's encryption context must have exactly these pairs.
    #[schemars(extend("minProperties" = 1, "maxProperties" = 8, "additionalProperties" = context_value()))]
    pub encryption_context_equals: Option<BTreeMap<String, String>>,
    /// The request's encryption context must have at least these pairs.
    #[schemars(extend("minProperties" = 1, "maxProperties" = 8, "additionalProperties" = context_value()))]
    pub encryption_context_subset: Option<BTreeMap<String, String>>,
    /// The request must be made on behalf of the resource with this ARN.
    #[schemars(length(max = 512), pattern("^arn:"))]
    pub source_arn: Option<String>,
}

fn context_value() -> Value {
    json!({"type": "string", "maxLength": 384})
}
