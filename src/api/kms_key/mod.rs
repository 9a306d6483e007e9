mod grant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::grant::{Grant, GrantConstraints, GrantOperation};
use super::{
    Common, KindInfo, Reference, ServiceLinkedRole, Share,
    kind::schema,
    purpose,
    rules::{EXISTING, fixed, not_both, rule, with_common},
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
string_enum!(KeyOrigin {
    AwsKms = "AWS_KMS", External = "EXTERNAL", CloudHsm = "AWS_CLOUDHSM", ExternalKeyStore = "EXTERNAL_KEY_STORE",
});

pub(super) const INFO: KindInfo = KindInfo {
    root_rules,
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
    policy: Some("/policy"),
    ..KindInfo::new("KmsKey", "kmskeys", schema::<KmsKeySpec>)
};

pub const DEFAULT_ROTATION_DAYS: i32 = 365;

/// A KMS key, or a replica of one, with its policy, rotation, aliases and grants.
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
    /// Make this key a replica of that multi-region KmsKey, which is in the same account and another region. Fixed at creation.
    #[schemars(extend("x-literal" = "primaryKeyArn"))]
    pub primary_key_ref: Option<Reference<purpose::Replica>>,
    /// The same by ARN. The primary must belong to this namespace, or to nobody where adoption is allowed. Fixed at creation.
    #[schemars(length(max = 256), extend("x-kubernetes-validations" = [
        rule("self.matches('^arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/mrk-[0-9a-z-]+$')", "primaryKeyArn must be the ARN of a multi-region key, whose id starts with mrk-"),
    ]))]
    pub primary_key_arn: Option<String>,
    /// Where the key material comes from. With EXTERNAL, the key waits until you import it. Default: AWS_KMS. Fixed at creation.
    pub origin: Option<KeyOrigin>,
    /// The custom key store of a key whose origin is AWS_CLOUDHSM or EXTERNAL_KEY_STORE. Fixed at creation.
    #[schemars(length(min = 1, max = 64))]
    pub custom_key_store_id: Option<String>,
    /// The external key of a key whose origin is EXTERNAL_KEY_STORE. Fixed at creation.
    #[schemars(length(max = 128), pattern("^[a-zA-Z0-9_.-]+$"))]
    pub xks_key_id: Option<String>,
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
    /// The whole key policy, apart from what Settle adds for other objects, as a YAML object or a string of JSON. Removing this field leaves the policy as it is.
    pub policy: Option<Value>,
    /// Write a policy even if it stops Settle from ever changing it again.
    pub bypass_policy_lockout_safety_check: bool,
    /// Aliases to point at the key, with or without the leading alias/.
    #[schemars(length(max = 49), inner(length(max = 256)), extend("x-kubernetes-validations" = [
        rule("self.all(a, a.matches('^[a-zA-Z0-9/_-]+$') && a != 'alias/' && (a.startsWith('alias/') || size(a) <= 250))", "an alias has 1 to 250 letters, digits, /, _ and - after alias/"),
        rule("self.all(a, !a.matches('^(alias/)?(aws|settle)/'))", "aliases under aws/ and settle/ are reserved: choose another name"),
    ]))]
    pub aliases: Vec<String>,
    /// KMS grants, which allow use of the key apart from its policy. Other people's grants are left alone.
    #[schemars(length(max = 1000), extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    #[serde(deserialize_with = "super::null_as_empty")]
    pub grants: Vec<Grant>,
    /// Days that KMS waits before it deletes the key. Default: 30.
    #[schemars(range(min = 7, max = 30))]
    pub pending_window_in_days: Option<i32>,
    /// With deletionPolicy Delete, delete the key although a bucket or trail in AWS may still need it, or it has replicas. Data under it becomes unreadable.
    pub force_destroy: bool,
    /// The other namespaces that may refer to this KmsKey. Who may use the key in AWS is still up to its policy.
    #[schemars(length(max = 64))]
    pub shared_with: Vec<Share<KeyUse>>,
}

impl KmsKeySpec {
    pub fn is_replica(&self) -> bool {
        self.primary_key_ref.is_some() || self.primary_key_arn.is_some()
    }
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

fn root_rules() -> Vec<Value> {
    vec![rule(
        "!has(self.spec.primaryKeyRef) || self.spec.primaryKeyRef.name != self.metadata.name",
        "a key cannot be a replica of itself: name another KmsKey in spec.primaryKeyRef",
    )]
}

fn replica_rules() -> Vec<Value> {
    let of_replica = |holds: &str, message: &str| {
        rule(&format!("!(has(self.primaryKeyRef) || has(self.primaryKeyArn)) || ({holds})"), message)
    };
    let shared = ["keySpec", "keyUsage", "multiRegion", "origin", "enableKeyRotation"].map(|field| {
        of_replica(&format!("!has(self.{field})"), &format!("a replica has the {field} of its primary: set it there"))
    });
    let own = [
        not_both("primaryKeyRef", "primaryKeyArn"),
        of_replica("has(self.region)", "a replica needs a region, other than its primary's"),
        rule(
            "!has(self.primaryKeyArn) || !has(self.region) || !self.primaryKeyArn.contains(':kms:' + self.region + ':')",
            "a replica cannot be in its primary's region: choose another region",
        ),
    ];
    own.into_iter().chain(shared).collect()
}

fn origin_rules() -> Vec<Value> {
    let origin_is = |origins: &str| format!("(has(self.origin) && self.origin in [{origins}])");
    let (in_store, in_external_store) =
        (origin_is("'AWS_CLOUDHSM', 'EXTERNAL_KEY_STORE'"), origin_is("'EXTERNAL_KEY_STORE'"));
    vec![
        rule(
            &format!("has(self.customKeyStoreId) ? {in_store} : (!{in_store} || {EXISTING})"),
            "customKeyStoreId goes with origin AWS_CLOUDHSM or EXTERNAL_KEY_STORE: give both, or neither",
        ),
        rule(
            &format!("has(self.xksKeyId) ? {in_external_store} : (!{in_external_store} || {EXISTING})"),
            "xksKeyId goes with origin EXTERNAL_KEY_STORE: give both, or neither",
        ),
        rule(
            &format!(
                "!{in_store} || ((!has(self.keySpec) || self.keySpec == 'SYMMETRIC_DEFAULT') && !(has(self.multiRegion) && self.multiRegion))"
            ),
            "a key in a custom key store is symmetric and in one region: remove keySpec and multiRegion",
        ),
        rule(
            "!has(self.origin) || self.origin == 'AWS_KMS' || !(has(self.enableKeyRotation) && self.enableKeyRotation)",
            "only keys with origin AWS_KMS rotate automatically: remove enableKeyRotation",
        ),
    ]
}

fn rules() -> Vec<Value> {
    let own = [
        fixed("keyId"),
        fixed("keySpec"),
        fixed("keyUsage"),
        fixed("multiRegion"),
        fixed("primaryKeyRef"),
        fixed("primaryKeyArn"),
        fixed("origin"),
        fixed("customKeyStoreId"),
        fixed("xksKeyId"),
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
    with_common(own.into_iter().chain(usage_rules()).chain(replica_rules()).chain(origin_rules()))
}
