//! KmsKey: how an object comes to its key, how that is made and deleted, and its settings.

pub mod api;
mod fixed;
pub mod identity;
pub mod import;
mod replica;
mod resource;
mod settings;

use std::sync::Arc;

use self::identity::KeyIdentity;
use crate::{api::kms_key::KmsKeySpec, aws::Session, reconcile::Request, resource::Live};

/// A key, as one reconcile sees it.
pub struct KmsKey {
    spec: KmsKeySpec,
    session: Arc<Session>,
    request: Request,
    identity: KeyIdentity<Arc<Session>>,
    /// Whether disabling the key still waits for its rotation and grants.
    may_delay_disabling: bool,
}

type LiveKey = Live<KmsKey>;
