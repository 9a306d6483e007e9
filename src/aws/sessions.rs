//! Opens a session for each role and region, and keeps it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use aws_config::{BehaviorVersion, Region, SdkConfig, retry::RetryConfig};
use aws_credential_types::provider::{ProvideCredentials, error::CredentialsError};
use parking_lot::Mutex;

use super::{
    AwsError, Backend, Role, Session, http,
    pacing::Pacer,
    session::{CredentialSource, Identity, Shared},
};

/// The one region of the `aws` partition in which an account cannot turn STS off.
const ALWAYS_ACTIVE: &str = "us-east-1";

/// A role, or the controller itself.
type Caller = Option<Role>;

pub struct Sessions {
    pub(super) shared: Shared,
    identities: Mutex<HashMap<Caller, Arc<Identity>>>,
    sessions: Mutex<HashMap<(Caller, String), Arc<Session>>>,
    pacers: Mutex<HashMap<(String, String), Arc<Pacer>>>,
}

impl Sessions {
    /// Reads AWS's standard configuration, over which `region` wins. No call takes longer than `deadline`.
    pub async fn from_environment(region: Option<String>, deadline: Duration) -> anyhow::Result<Self> {
        let tls = http::tls_from_environment()?;
        let mut loader = aws_config::defaults(BehaviorVersion::latest()).retry_config(RetryConfig::disabled());
        if let Some(region) = region {
            loader = loader.region(Region::new(region));
        }
        let base = loader.http_client(http::unpooled_client(tls.clone())).load().await;
        // Only now, so that the sources of credentials keep the client above.
        let base = base.into_builder().http_client(http::pooled_client(tls.clone(), http::LONGEST_IDLE)).build();
        let mut sessions = Self::new(base, deadline);
        sessions.shared.s3_http = Some(http::pooled_client(tls, http::LONGEST_IDLE_TO_A_BUCKET));
        Ok(sessions)
    }

    pub fn new(base: SdkConfig, deadline: Duration) -> Self {
        let (identities, sessions, pacers, own_requests) = Default::default();
        let shared =
            Shared { config: base, s3_http: None, backend: None, command: None, cache: None, deadline, own_requests };
        Self { shared, identities, sessions, pacers }
    }

    pub fn with_backend(mut self, backend: impl Backend + 'static) -> Self {
        self.shared.backend = Some(Arc::new(backend));
        self
    }

    /// For a command that only reads. It prefers read-only roles, and CloudTrail shows its name.
    pub fn for_command(mut self, command: &'static str) -> Self {
        self.shared.command = Some(command);
        self
    }

    pub fn caching_reads(mut self) -> Self {
        self.shared.cache = Some(Arc::default());
        self
    }

    pub fn default_region(&self) -> Option<&str> {
        self.shared.config.region().map(AsRef::as_ref)
    }

    /// Whether any source of credentials is configured, working or not.
    pub async fn has_credentials(&self) -> bool {
        match self.shared.config.credentials_provider() {
            Some(provider) => {
                !matches!(provider.provide_credentials().await, Err(CredentialsError::CredentialsNotLoaded(_)))
            }
            None => false,
        }
    }

    /// A session as `role`, or as the controller itself.
    pub async fn get(&self, role: Option<Role>, region: &str) -> Result<Arc<Session>, AwsError> {
        let key = (role.clone(), region.to_owned());
        if let Some(session) = self.sessions.lock().get(&key) {
            return Ok(session.clone());
        }
        // The controller's own region is known to exist; an object's may be a typing mistake.
        let sts_region = self.default_region().unwrap_or(region);
        let identity = self.identity(role, sts_region);
        self.open(identity.clone(), sts_region).identify().await?;
        let session = Arc::new(self.open(identity, region));
        Ok(self.sessions.lock().entry(key).or_insert(session).clone())
    }

    /// For a single call as the same caller in another region.
    pub fn in_region(&self, session: &Session, region: &str) -> Session {
        self.open(session.identity.clone(), region)
    }

    /// The same caller in the same region, for calls that AWS may hold for so much longer.
    pub(super) fn for_long_polls(&self, session: &Session, wait: Duration) -> Session {
        let mut patient = self.in_region(session, &session.region);
        patient.shared.deadline += wait;
        patient
    }

    fn identity(&self, caller: Caller, sts_region: &str) -> Arc<Identity> {
        let source = match &caller {
            Some(role) => {
                let always_active = role.arn.starts_with("arn:aws:").then_some(ALWAYS_ACTIVE);
                let mut regions: Vec<_> = [Some(sts_region), role.region.as_deref(), always_active].into();
                regions.retain(Option::is_some);
                regions.dedup();
                let controller = self.identity(None, sts_region);
                let sessions = regions.into_iter().flatten().map(|region| self.open(controller.clone(), region));
                CredentialSource::Role(role.clone(), sessions.collect())
            }
            None => CredentialSource::Environment(self.shared.config.credentials_provider()),
        };
        self.identities.lock().entry(caller).or_insert_with(|| Arc::new(Identity::new(source))).clone()
    }

    fn open(&self, identity: Arc<Identity>, region: &str) -> Session {
        let pacer = self.pacers.lock().entry((identity.place().1, region.to_owned())).or_default().clone();
        Session::new(self.shared.clone(), identity, region, pacer)
    }
}
