//! A bucket's access control list.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::rules::{EXISTING, exactly_one, filled, rule};

string_enum!(CannedAcl {
    Private = "private", PublicRead = "public-read", PublicReadWrite = "public-read-write",
    AuthenticatedRead = "authenticated-read", LogDeliveryWrite = "log-delivery-write",
});
string_enum!(Permission {
    FullControl = "FULL_CONTROL", Read = "READ", ReadAcp = "READ_ACP", Write = "WRITE", WriteAcp = "WRITE_ACP",
});
string_enum!(Group {
    AllUsers = "http://acs.amazonaws.com/groups/global/AllUsers",
    AuthenticatedUsers = "http://acs.amazonaws.com/groups/global/AuthenticatedUsers",
    LogDelivery = "http://acs.amazonaws.com/groups/s3/LogDelivery",
});

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("canned", "grants")]))]
pub struct Acl {
    /// One of S3's canned ACLs.
    pub canned: Option<CannedAcl>,
    /// Every grant besides the owner's FULL_CONTROL, which Settle always adds.
    #[schemars(length(max = 99))]
    pub grants: Option<Vec<AclGrant>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct AclGrant {
    /// Who gets the permission.
    pub grantee: Grantee,
    /// READ lists the objects and WRITE adds some. READ_ACP and WRITE_ACP are about the ACL itself.
    pub permission: Permission,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [exactly_one("id", "uri")]))]
pub struct Grantee {
    /// An account's canonical user id, which is not its account id.
    #[schemars(length(max = 128), pattern("^[0-9a-f]{64,128}$"))]
    pub id: Option<String>,
    /// One of S3's groups.
    pub uri: Option<Group>,
}

impl Acl {
    /// The grants that it stands for, as the table of canned ACLs in S3's guide gives them.
    pub fn expand(self) -> Vec<AclGrant> {
        let (group, permissions) = match self.canned {
            Some(CannedAcl::PublicRead) => (Group::AllUsers, vec![Permission::Read]),
            Some(CannedAcl::PublicReadWrite) => (Group::AllUsers, vec![Permission::Read, Permission::Write]),
            Some(CannedAcl::AuthenticatedRead) => (Group::AuthenticatedUsers, vec![Permission::Read]),
            Some(CannedAcl::LogDeliveryWrite) => (Group::LogDelivery, vec![Permission::ReadAcp, Permission::Write]),
            Some(CannedAcl::Private | CannedAcl::Other(_)) | None => return self.grants.unwrap_or_default(),
        };
        let grantee = Grantee { id: None, uri: Some(group) };
        permissions.into_iter().map(|permission| AclGrant { grantee: grantee.clone(), permission }).collect()
    }
}

impl AclGrant {
    /// Anybody can open an AWS account, so S3 counts authenticated users as the public too.
    pub fn is_public(&self) -> bool {
        matches!(self.grantee.uri, Some(Group::AllUsers | Group::AuthenticatedUsers))
    }
}

/// The rules of a Bucket's spec that are about its ACL. A bucket that exists may have what S3 would refuse now.
pub(super) fn acl_rules() -> [Value; 3] {
    let grants = filled("self.acl.grants");
    let is_private = format!("(has(self.acl.canned) ? self.acl.canned == 'private' : !{grants})");
    let is_public = format!(
        "(has(self.acl.canned) ? self.acl.canned in ['public-read', 'public-read-write', 'authenticated-read'] : \
         ({grants} && self.acl.grants.exists(g, has(g.grantee.uri) && g.grantee.uri != '{}')))",
        Group::LogDelivery.as_ref()
    );
    [
        rule(
            &format!(
                "!has(self.acl) || {is_private} || (has(self.objectOwnership) ? self.objectOwnership != 'BucketOwnerEnforced' : {EXISTING})"
            ),
            "an acl that is not private needs objectOwnership BucketOwnerPreferred or ObjectWriter",
        ),
        rule(
            &format!(
                "!has(self.acl) || !{is_public} || {EXISTING} || (has(self.publicAccessBlock) && has(self.publicAccessBlock.blockPublicAcls) && !self.publicAccessBlock.blockPublicAcls)"
            ),
            "a public acl needs publicAccessBlock.blockPublicAcls: false",
        ),
        // S3 does not show a public grant that it ignores, so such an ACL could never be read back.
        rule(
            &format!(
                "!has(self.acl) || !{is_public} || (has(self.publicAccessBlock) ? (has(self.publicAccessBlock.ignorePublicAcls) && !self.publicAccessBlock.ignorePublicAcls) : {EXISTING})"
            ),
            "a public acl needs publicAccessBlock.ignorePublicAcls: false",
        ),
    ]
}
