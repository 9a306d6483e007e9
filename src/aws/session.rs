//! Credentials and clients, cached for each role and region.

use std::{
    collections::HashMap,
    error::Error,
    sync::{Arc, OnceLock},
    time::Duration,
};

use aws_config::{BehaviorVersion, Region, SdkConfig, retry::RetryConfig, sts::AssumeRoleProvider};
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sdk_s3::{
    config::http::HttpResponse,
    error::{ProvideErrorMetadata, SdkError},
    operation::RequestId,
};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{Arn, Fault, Service, call, pacing::Pacer};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    pub arn: String,
    pub external_id: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Organization {
    pub id: String,
    pub management_account: String,
}

/// One set of credentials. The SDK caches them, and renews them before they expire.
struct Identity {
    config: SdkConfig,
    caller_arn: String,
    organization: OnceCell<Organization>,
}

/// A role, or the controller itself.
type Caller = Option<Role>;
type LazyIdentity = OnceCell<Arc<Identity>>;

pub struct Sessions {
    base: SdkConfig,
    deadline: Duration,
    identities: Mutex<HashMap<Caller, Arc<LazyIdentity>>>,
    sessions: Mutex<HashMap<(Caller, String), Arc<Session>>>,
    pacers: Mutex<HashMap<(String, String), Arc<Pacer>>>,
}

impl Sessions {
    /// Reads AWS's standard configuration. No call takes longer than `deadline`.
    pub async fn from_environment(deadline: Duration) -> Self {
        let base = aws_config::defaults(BehaviorVersion::latest()).retry_config(RetryConfig::disabled()).load().await;
        Self { base, deadline, identities: Mutex::default(), sessions: Mutex::default(), pacers: Mutex::default() }
    }

    pub fn default_region(&self) -> Option<&str> {
        self.base.region().map(AsRef::as_ref)
    }

    /// Whether any source of credentials is configured, working or not.
    pub async fn has_credentials(&self) -> bool {
        use aws_credential_types::provider::error::CredentialsError::CredentialsNotLoaded;
        match self.base.credentials_provider() {
            Some(provider) => !matches!(provider.provide_credentials().await, Err(CredentialsNotLoaded(_))),
            None => false,
        }
    }

    /// A session as `role`, or as the controller itself.
    pub async fn get(&self, role: Option<Role>, region: &str) -> Result<Arc<Session>, Fault> {
        let key = (role.clone(), region.to_owned());
        if let Some(session) = self.sessions.lock().get(&key) {
            return Ok(session.clone());
        }
        let cell = self.identities.lock().entry(role.clone()).or_default().clone();
        // Those who queue behind a call that hangs must not each wait out a deadline of their own in turn.
        let identity =
            tokio::time::timeout(self.deadline * 2, cell.get_or_try_init(|| self.identify(role.as_ref(), region)))
                .await
                .map_err(|_| Fault::unanswered("GetCallerIdentity got no answer in time."))??;
        let session = Arc::new(self.open(identity.clone(), region));
        Ok(self.sessions.lock().entry(key).or_insert(session).clone())
    }

    async fn identify(&self, role: Option<&Role>, region: &str) -> Result<Arc<Identity>, Fault> {
        let mut config = self.base.clone();
        if let Some(role) = role {
            let mut provider = AssumeRoleProvider::builder(&role.arn).session_name("settle").configure(&self.base);
            if let Some(external_id) = &role.external_id {
                provider = provider.external_id(external_id);
            }
            config = config
                .into_builder()
                .credentials_provider(SharedCredentialsProvider::new(provider.build().await))
                .build();
        }
        // The controller's own region is known to exist; an object's may be a typing mistake.
        let unknown = Identity { config: config.clone(), caller_arn: String::new(), organization: OnceCell::new() };
        let caller =
            call!(self.open(Arc::new(unknown), self.default_region().unwrap_or(region)), sts.get_caller_identity())?;
        let caller_arn =
            caller.arn.filter(|arn| Arn::parse(arn).is_some()).ok_or_else(|| Fault::incomplete("caller ARN"))?;
        tracing::info!(caller = caller_arn, "using an AWS identity");
        Ok(Arc::new(Identity { config, caller_arn, organization: OnceCell::new() }))
    }

    fn open(&self, identity: Arc<Identity>, region: &str) -> Session {
        let (partition, account) = Arn::parse(&identity.caller_arn)
            .map(|arn| (arn.partition.to_owned(), arn.account.to_owned()))
            .unwrap_or_default();
        Session {
            pacer: self.pacers.lock().entry((account.clone(), region.to_owned())).or_default().clone(),
            config: identity.config.to_builder().region(Region::new(region.to_owned())).build(),
            deadline: self.deadline,
            region: region.to_owned(),
            s3: OnceLock::new(),
            kms: OnceLock::new(),
            cloudtrail: OnceLock::new(),
            partition,
            account,
            identity,
        }
    }
}

pub struct Session {
    pub partition: String,
    pub account: String,
    pub region: String,
    identity: Arc<Identity>,
    config: SdkConfig,
    pacer: Arc<Pacer>,
    deadline: Duration,
    s3: OnceLock<aws_sdk_s3::Client>,
    kms: OnceLock<aws_sdk_kms::Client>,
    cloudtrail: OnceLock<aws_sdk_cloudtrail::Client>,
}

impl Session {
    pub fn s3(&self) -> (Service, &aws_sdk_s3::Client) {
        let client = self.s3.get_or_init(|| {
            // A custom endpoint seldom has a DNS name for each bucket.
            let config =
                aws_sdk_s3::config::Builder::from(&self.config).force_path_style(self.config.endpoint_url().is_some());
            aws_sdk_s3::Client::from_conf(config.build())
        });
        (Service::S3, client)
    }

    pub fn kms(&self) -> (Service, &aws_sdk_kms::Client) {
        (Service::Kms, self.kms.get_or_init(|| aws_sdk_kms::Client::new(&self.config)))
    }

    pub fn cloudtrail(&self) -> (Service, &aws_sdk_cloudtrail::Client) {
        (Service::CloudTrail, self.cloudtrail.get_or_init(|| aws_sdk_cloudtrail::Client::new(&self.config)))
    }

    pub fn sts(&self) -> (Service, aws_sdk_sts::Client) {
        (Service::Sts, aws_sdk_sts::Client::new(&self.config))
    }

    fn organizations(&self) -> (Service, aws_sdk_organizations::Client) {
        (Service::Organizations, aws_sdk_organizations::Client::new(&self.config))
    }

    /// Use [`call!`] rather than this.
    pub async fn send<T: RequestId, E: ProvideErrorMetadata + Error + 'static>(
        &self,
        service: Service,
        method: &str,
        request: impl Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    ) -> Result<T, Fault> {
        super::call::send(&self.pacer, self.deadline, service, method, request).await
    }

    pub async fn organization(&self) -> Result<&Organization, Fault> {
        let describe = async || {
            let organization = call!(self, organizations.describe_organization())?.organization;
            let found = organization
                .and_then(|found| Some(Organization { id: found.id?, management_account: found.master_account_id? }));
            found.ok_or_else(|| Fault::incomplete("organization"))
        };
        self.identity.organization.get_or_try_init(describe).await
    }

    pub fn bucket_arn(&self, name: &str) -> String {
        format!("arn:{}:s3:::{name}", self.partition)
    }
}
