use std::fmt;

use serde::{Deserialize, Serialize};

pub const GROUP: &str = "aws.settle.dev";
pub const VERSION: &str = "v1alpha1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    AwsAccount,
    Bucket,
    BucketPolicy,
    KmsKey,
    OrgTrail,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::AwsAccount, Self::Bucket, Self::BucketPolicy, Self::KmsKey, Self::OrgTrail];

    pub fn name(self) -> &'static str {
        match self {
            Self::AwsAccount => "AwsAccount",
            Self::Bucket => "Bucket",
            Self::BucketPolicy => "BucketPolicy",
            Self::KmsKey => "KmsKey",
            Self::OrgTrail => "OrgTrail",
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::AwsAccount => "awsaccounts",
            Self::Bucket => "buckets",
            Self::BucketPolicy => "bucketpolicies",
            Self::KmsKey => "kmskeys",
            Self::OrgTrail => "orgtrails",
        }
    }

    pub fn is_namespaced(self) -> bool {
        self != Self::AwsAccount
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
