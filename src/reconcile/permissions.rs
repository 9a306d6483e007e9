//! What `settle iam-policy` is made of.

/// EKS Pod Identity's session tags are transitive, so assuming a role from it also tags the new session.
pub const ASSUME_ROLE: [&str; 2] = ["sts:AssumeRole", "sts:TagSession"];

/// The IAM actions that a setting, or a step in a resource's life, needs.
#[derive(Clone, Copy, Debug)]
pub struct Permissions {
    pub when: When,
    pub reads: &'static [&'static str],
    /// What only a controller that may write needs. Some are reads, such as the checks before a deletion.
    pub writes: &'static [&'static str],
}

/// The objects that need a permission.
#[derive(Clone, Copy, Debug)]
pub enum When {
    Always,
    /// Those whose spec has any of these fields.
    Declared(&'static [&'static str]),
    /// Those that set `grantAccess` in any of these fields, or in an entry of one.
    Granting(&'static [&'static str]),
    Creating,
    Deleting,
    /// Those that delete their resource, and set this field to true.
    DeletingWith(&'static str),
    /// No object does, but `settle import` and `settle inventory`.
    Importing,
    /// No object does, but `settle plan` for those that delete their resource.
    PlanningDeletion,
}

impl Permissions {
    pub const BUCKET_POLICY: Self =
        Self::new(&["s3:GetBucketPolicy"], &["s3:PutBucketPolicy", "s3:DeleteBucketPolicy"]);
    pub const KEY_POLICY: Self = Self::new(&["kms:GetKeyPolicy"], &["kms:PutKeyPolicy"]);
    /// To find a trail that still logs through a bucket or key.
    pub const TRAILS: Self = Self::new(&["cloudtrail:DescribeTrails", "organizations:DescribeOrganization"], &[]);
    /// For statements that depend on a bucket's key.
    pub const DEFAULT_ENCRYPTION: Self = Self::new(&["s3:GetEncryptionConfiguration"], &[]);
    pub const ORGANIZATION: Self = Self::new(&["organizations:DescribeOrganization"], &[]);

    pub const fn new(reads: &'static [&'static str], writes: &'static [&'static str]) -> Self {
        Self { when: When::Always, reads, writes }
    }

    pub const fn when(self, when: When) -> Self {
        Self { when, ..self }
    }
}
