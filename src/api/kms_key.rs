use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Common, KindInfo, ServiceLinkedRole, Share,
    kind::schema,
    rules::{EXISTING, fixed, rule, with_common},
    sharing::KeyUse,
};

string_enum!(KeySpec {
    SymmetricDefault = "SYMMETRIC_DEFAULT", Rsa2048 = "RSA_2048", Rsa3072 = "RSA_3072", Rsa4096 = "RSA_4096",
    EccNistP256 = "ECC_NIST_P256", EccNistP384 = "ECC_NIST_P384", EccNistP521 = "ECC_NIST_P521",
    EccNistEdwards25519 = "ECC_NIST_EDWARDS25519", EccSecgP256k1 = "ECC_SECG_P256K1", Hmac224 = "HMAC_224",
    Hmac256 = "HMAC_256", Hmac384 = "HMAC_384", Hmac512 = "HMAC_512", MlDsa44 = "ML_DSA_44", MlDsa65 = "ML_DSA_65",
    MlDsa87 = "ML_DSA_87", MlKem512 = "ML_KEM_512", MlKem768 = "ML_KEM_768", MlKem1024 = "ML_KEM_1024", Sm2 = "SM2",
});
string_enum!(KeyUsage {
    EncryptDecrypt = "ENCRYPT_DECRYPT", SignVerify = "SIGN_VERIFY", GenerateVerifyMac = "GENERATE_VERIFY_MAC",
    KeyAgreement = "KEY_AGREEMENT", EncapsulateDecapsulate = "ENCAPSULATE_DECAPSULATE",
});

pub(super) const INFO: KindInfo = KindInfo {
    is_spec_required: false,
    columns: &[("Key", "string", "keyId")],
    status_fields: &["arn", "accountId", "region", "warnings", "breaches", "ledger"],
    exports: &[("KEY_ID", "keyId"), ("KEY_ARN", "arn")],
    arn_placeholder: Some("kmsKeyArn"),
    // An account's first multi-region key makes the role.
    service_linked_role: Some(ServiceLinkedRole {
        sid: "MultiRegionKeyRole",
        service: "mrk.kms.amazonaws.com",
        is_needed_by: |spec| spec["multiRegion"] == true && spec["adopt"] != true,
    }),
    ..KindInfo::new("KmsKey", "kmskeys", schema::<KmsKeySpec>)
};

pub const DEFAULT_ROTATION_DAYS: i32 = 365;

/// A KMS key with its policy, rotation and aliases.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = rules()))]
pub struct KmsKeySpec {
    #[serde(flatten)]
    pub common: Common,
    /// The id or ARN of the key to adopt or observe. Fixed at creation.
    #[schemars(length(max = 2048), extend("x-kubernetes-validations" = [
        rule("self.matches('^(arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/)?[0-9a-z-]+$')", "keyId must be a key's id or ARN; an alias can move, so give the key that it points to"),
    ]))]
    pub key_id: Option<String>,
    /// The type of key material. Default: SYMMETRIC_DEFAULT. Fixed at creation.
    pub key_spec: Option<KeySpec>,
    /// What the key is for. Default: ENCRYPT_DECRYPT. Fixed at creation.
    pub key_usage: Option<KeyUsage>,
    /// Create a multi-region primary key. Fixed at creation.
    pub multi_region: Option<bool>,
    /// The key's description.
    #[schemars(length(max = 8192))]
    pub description: Option<String>,
    /// Whether the key can be used. Default: true, except under adopt or observeOnly.
    pub enabled: Option<bool>,
    /// Rotate the key material automatically. Removing this field leaves rotation as it is.
    pub enable_key_rotation: Option<bool>,
    /// Days between rotations. Default: 365.
    #[schemars(range(min = 90, max = 2560))]
    pub rotation_period_in_days: Option<i32>,
    /// The whole key policy, grants aside, as a YAML object or a string of JSON. Removing this field leaves the policy as it is.
    pub policy: Option<Value>,
    /// Write a policy even if it stops Settle from ever changing it again.
    pub bypass_policy_lockout_safety_check: bool,
    /// Aliases to point at the key, with or without the leading alias/.
    #[schemars(length(max = 49), inner(length(max = 256)), extend("x-kubernetes-validations" = [
        rule("self.all(a, a.matches('^[a-zA-Z0-9/_-]+$') && a != 'alias/' && (a.startsWith('alias/') || size(a) <= 250))", "an alias has 1 to 250 letters, digits, /, _ and - after alias/"),
        rule("self.all(a, !a.matches('^(alias/)?(aws|settle)/'))", "aliases under aws/ and settle/ are reserved: choose another name"),
    ]))]
    pub aliases: Vec<String>,
    /// Days that KMS waits before it deletes the key. Default: 30.
    #[schemars(range(min = 7, max = 30))]
    pub pending_window_in_days: Option<i32>,
    /// With deletionPolicy Delete, delete the key although a bucket or trail in AWS may still need it. Data under it becomes unreadable.
    pub force_destroy: bool,
    /// The other namespaces that may refer to this KmsKey. Who may use the key in AWS is still up to its policy.
    #[schemars(length(max = 64))]
    pub shared_with: Vec<Share<KeyUse>>,
}

/// What KMS lets each family of key specs be used for.
const USAGES: [(&str, &[&str]); 9] = [
    ("SYMMETRIC_DEFAULT", &["ENCRYPT_DECRYPT"]),
    ("RSA_*", &["ENCRYPT_DECRYPT", "SIGN_VERIFY"]),
    ("ECC_NIST_P*", &["SIGN_VERIFY", "KEY_AGREEMENT"]),
    ("ECC_NIST_EDWARDS25519", &["SIGN_VERIFY"]),
    ("ECC_SECG_P256K1", &["SIGN_VERIFY"]),
    ("HMAC_*", &["GENERATE_VERIFY_MAC"]),
    ("ML_DSA_*", &["SIGN_VERIFY"]),
    ("ML_KEM_*", &["ENCAPSULATE_DECAPSULATE"]),
    ("SM2", &["ENCRYPT_DECRYPT", "SIGN_VERIFY", "KEY_AGREEMENT"]),
];

/// A key that exists may be of any type, so there only a pair that is spelled out can be wrong.
fn usage_rules() -> impl Iterator<Item = Value> {
    let existing = format!("has(self.keyId) || {EXISTING}");
    let without_spec = rule(
        &format!("has(self.keySpec) || !has(self.keyUsage) || self.keyUsage == 'ENCRYPT_DECRYPT' || {existing}"),
        "a key is symmetric by default, and only encrypts: set a keySpec that suits this keyUsage",
    );
    let by_family = USAGES.into_iter().map(move |(family, usages)| {
        let (start, listed) = (family.trim_end_matches('*'), usages.join("', '"));
        let when_absent = if usages.contains(&"ENCRYPT_DECRYPT") { "true" } else { &existing };
        rule(
            &format!(
                "!has(self.keySpec) || !self.keySpec.startsWith('{start}') || (has(self.keyUsage) ? self.keyUsage in ['{listed}'] : {when_absent})"
            ),
            &format!("with keySpec {family}, set keyUsage to {}", usages.join(" or ")),
        )
    });
    by_family.chain([without_spec])
}

pub(super) fn period_needs_rotation() -> Value {
    rule(
        "!has(self.rotationPeriodInDays) || (has(self.enableKeyRotation) && self.enableKeyRotation)",
        "rotationPeriodInDays needs enableKeyRotation: true",
    )
}

fn rules() -> Vec<Value> {
    let own = [
        fixed("keyId"),
        fixed("keySpec"),
        fixed("keyUsage"),
        fixed("multiRegion"),
        period_needs_rotation(),
        rule(
            "!(has(self.enableKeyRotation) && self.enableKeyRotation && ((has(self.keySpec) && self.keySpec != 'SYMMETRIC_DEFAULT') || (has(self.keyUsage) && self.keyUsage != 'ENCRYPT_DECRYPT')))",
            "only SYMMETRIC_DEFAULT keys rotate: remove enableKeyRotation",
        ),
        rule(
            &format!("!has(self.tags) || size(self.tags) <= 47 || has(self.keyId) || {EXISTING}"),
            "a key holds 50 tags and Settle needs three of them: give at most 47 tags",
        ),
    ];
    with_common(own.into_iter().chain(usage_rules()))
}
