//! A stand-in for the network, so that the whole controller can run in memory.

use std::any::Any;

use futures::future::BoxFuture;

use super::{AwsError, Service};

/// The SDK's output of the operation, such as `GetBucketPolicyOutput`.
pub type Output = Box<dyn Any + Send>;

pub struct Call {
    pub service: Service,
    pub operation: String,
    pub access_key_id: String,
    pub region: String,
    /// The SDK's input of the operation, such as `GetBucketPolicyInput`.
    pub input: Box<dyn Any + Send>,
}

/// Answers calls in the SDK's place. Pacing, deadlines and credentials still apply.
pub trait Backend: Send + Sync {
    fn send(&self, call: Call) -> BoxFuture<'_, Result<Output, AwsError>>;

    /// Whether its calls are paced.
    fn has_quotas(&self) -> bool {
        true
    }
}
