//! `sharedWith`: a target's consent to references from other namespaces.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Namespaces, rules::exactly_one};

// Each is spelled as the `Purpose` that it stands for.
string_enum!(BucketUse { AccessLogs, TrailLogs, Replication, Reports });
string_enum!(KeyUse { Encryption });

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("namespaces", "namespaceSelector")]))]
pub struct Share<U> {
    #[serde(flatten)]
    pub with: Namespaces,
    /// What those namespaces may refer to this object for.
    #[schemars(length(min = 1, max = 8))]
    pub uses: Vec<U>,
}
