use super::offers::Contributions;
use crate::{
    aws::AwsError,
    policy::SizeLimit,
    reconcile::{Outcome, Permissions, Request},
};

/// What differs between the policies of two kinds.
pub trait PolicyStore: Send + Sync + 'static {
    type Live: Send + Sync;

    const PERMISSIONS: Permissions;
    const LIMIT: SizeLimit;
    /// Whether statements that nobody declares are worth reporting. A key's default policy is not.
    const REPORTS_UNDECLARED: bool;
    /// The settings that must be confirmed before any statement is written.
    const NEEDS: &'static [&'static str] = &[];

    fn arn(live: &Self::Live) -> &str;

    fn request(live: &Self::Live) -> &Request;

    fn contributions(live: &Self::Live, outcome: &mut Outcome) -> impl Future<Output = Contributions> + Send;

    /// See [`crate::setting::ErasedSetting::follows`].
    fn follows(_live: &Self::Live) -> &'static [&'static str] {
        &[]
    }

    /// Where no statement has other needs, the settings that one which may make the policy public must wait for.
    fn needs_to_go_public(_live: &Self::Live) -> &'static [&'static str] {
        &[]
    }

    /// Whether this is the refusal of a public access block that the spec itself asks for, and that shuts the public out.
    fn is_blocked_as_declared(_live: &Self::Live, _error: &AwsError) -> bool {
        false
    }

    fn get(live: &Self::Live) -> impl Future<Output = Result<Option<String>, AwsError>> + Send;

    /// `None` removes the policy.
    fn put(live: &Self::Live, policy: Option<String>) -> impl Future<Output = Result<(), AwsError>> + Send;
}
