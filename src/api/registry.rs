//! From a kind to what its module says about it.

use std::sync::LazyLock;

use super::{Kind, KindInfo, Purpose, ReferenceField, account, baseline, bucket, bucket_policy, kms_key, org_trail};

impl Kind {
    /// In the order of the variants.
    pub const ALL: [Self; 6] =
        [Self::AwsAccount, Self::Baseline, Self::Bucket, Self::BucketPolicy, Self::KmsKey, Self::OrgTrail];

    pub fn info(self) -> &'static KindInfo {
        match self {
            Self::AwsAccount => &account::INFO,
            Self::Baseline => &baseline::INFO,
            Self::Bucket => &bucket::INFO,
            Self::BucketPolicy => &bucket_policy::INFO,
            Self::KmsKey => &kms_key::INFO,
            Self::OrgTrail => &org_trail::INFO,
        }
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub fn plural(self) -> &'static str {
        self.info().plural
    }

    pub fn is_namespaced(self) -> bool {
        self.info().is_namespaced
    }

    pub fn references(self) -> &'static [ReferenceField] {
        static FIELDS: LazyLock<[Vec<ReferenceField>; Kind::ALL.len()]> =
            LazyLock::new(|| Kind::ALL.map(|kind| ReferenceField::all(&(kind.info().spec_schema)(), &[])));
        &FIELDS[self as usize]
    }

    /// Whether its objects stand for a bucket, key or trail.
    pub fn has_resource(self) -> bool {
        self.is_namespaced() && self.policy_reference().is_none()
    }

    /// For a kind that is only statements in another object's policy, the field that names that object.
    pub fn policy_reference(self) -> Option<&'static ReferenceField> {
        self.references().iter().find(|field| field.purpose == Purpose::Statements)
    }
}
