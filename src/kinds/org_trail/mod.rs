//! OrgTrail: how an object comes to its trail, how that is made and deleted, and its settings.

/// `cloudtrail!(trail, get_trail().name(arn))` makes that call, and gives a refusal the advice that fits it.
macro_rules! cloudtrail {
    ($trail:expr, $operation:ident() $($members:tt)*) => {
        $crate::aws::call!($trail.session, cloudtrail.$operation() $($members)*)
            .map_err(|error| $crate::kinds::org_trail::advice::explain($trail, error))
    };
}

mod advice;
mod configuration;
pub mod gauges;
mod grants;
pub mod import;
mod resource;
mod settings;

use std::sync::Arc;

use crate::{api::org_trail::OrgTrailSpec, aws::Session, reconcile::Request, resource::Live};

/// A trail, as one reconcile sees it.
#[derive(Clone)]
pub struct Trail {
    spec: OrgTrailSpec,
    name: String,
    /// Used in every call after creation. A bare name would stand for a trail in the caller's
    /// account, and a delegated administrator's trail is in the management account.
    arn: String,
    /// The organization's id, for an organization trail.
    organization: Option<String>,
    /// Whether it was ours before this reconcile, and for longer than lag explains.
    is_established: bool,
    /// Whether the Insights are declared, or are yet to be reset.
    manages_insights: bool,
    session: Arc<Session>,
    request: Request,
    /// Whether somebody else must write some of the statements that it needs.
    lacks_grants: bool,
}

/// Its metadata is `None` in the preview of a new trail.
type LiveTrail = Live<Trail>;
