//! The names of those settings that need each other, so that neither must import the other.

pub const ACL: &str = "acl";
pub const LIFECYCLE: &str = "lifecycle";
pub const OBJECT_LOCK: &str = "objectLock";
pub const OBJECT_OWNERSHIP: &str = "objectOwnership";
pub const PUBLIC_ACCESS_BLOCK: &str = "publicAccessBlock";
pub const REPLICATION: &str = "replication";
