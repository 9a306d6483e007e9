//! Credentials and clients, cached for each role and region.

use std::{
    any::Any,
    collections::HashMap,
    error::Error,
    fmt::Debug,
    sync::{Arc, OnceLock},
    time::Duration,
};

use aws_config::{BehaviorVersion, Region, SdkConfig, identity::IdentityCache, retry::RetryConfig};
use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, SharedCredentialsProvider, error::CredentialsError},
};
use aws_sdk_s3::{
    config::http::HttpResponse,
    error::{ProvideErrorMetadata, SdkError},
    operation::RequestId,
};
use futures::future::BoxFuture;
use heck::ToUpperCamelCase;
use parking_lot::Mutex;
use tokio::{sync::OnceCell, time::timeout};

use super::{
    Advice, Arn, AwsError, Backend, Call, ErrorKind, Output, Service, call,
    credentials::Keyring,
    http,
    pacing::Pacer,
    read_cache::ReadCache,
    recent_ids::RecentIds,
    s3_control,
    service::{is_read, is_write},
};

/// The one region of the `aws` partition in which an account cannot turn STS off.
const ALWAYS_ACTIVE: &str = "us-east-1";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    pub arn: String,
    /// The role that a command assumes instead, if there is one.
    pub read_only_arn: Option<String>,
    pub external_id: Option<String>,
    /// A region that the role's account is known to use.
    pub region: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Organization {
    pub id: String,
    pub management_account: String,
}

enum CredentialSource {
    /// AWS's standard configuration.
    Environment(Option<SharedCredentialsProvider>),
    /// A role, and the controller's own sessions that can assume it, one for each region to try.
    Role(Role, Vec<Session>),
}

/// One set of credentials, shared by every region.
struct Identity {
    source: CredentialSource,
    keyring: Keyring,
    /// Where the role was last assumed, and so where STS is active in its account.
    sts_region: Mutex<Option<String>>,
    /// The ARN that STS gives for it.
    caller: OnceCell<String>,
    organization: OnceCell<Organization>,
}

impl Identity {
    async fn prepare(&self, deadline: Duration) -> Result<(), AwsError> {
        self.keyring.prepare(|| self.obtain(deadline)).await
    }

    /// Boxed, since assuming a role is itself a call that needs credentials.
    fn obtain(&self, deadline: Duration) -> BoxFuture<'_, Result<Credentials, AwsError>> {
        match &self.source {
            CredentialSource::Environment(provider) => Box::pin(load(provider.as_ref(), deadline)),
            CredentialSource::Role(role, controllers) => Box::pin(self.assume_somewhere(role, controllers)),
        }
    }

    /// STS gives credentials only in a region that is active in the role's account. They then work in all.
    async fn assume_somewhere(&self, role: &Role, controllers: &[Session]) -> Result<Credentials, AwsError> {
        let mut result = Err(AwsError::new(ErrorKind::Invalid, "there is no region in which to call STS."));
        for (tried, controller) in controllers.iter().enumerate() {
            result = assume(role, controller).await;
            match &result {
                Ok(_) => *self.sts_region.lock() = Some(controller.region.clone()),
                Err(error) if error.code == "RegionDisabledException" => continue,
                // An opt-in region that only the role's account has enabled does not know the controller.
                Err(error) if error.code == "InvalidClientTokenId" && tried > 0 => continue,
                Err(_) => {}
            }
            break;
        }
        result
    }
}

async fn load(provider: Option<&SharedCredentialsProvider>, deadline: Duration) -> Result<Credentials, AwsError> {
    let provider = provider.ok_or_else(|| AwsError::new(ErrorKind::Denied, "no AWS credentials are configured."))?;
    let silence = "the source of the controller's AWS credentials gave no answer in time.";
    match timeout(deadline, provider.provide_credentials()).await {
        Ok(Ok(credentials)) => Ok(credentials),
        Err(_) | Ok(Err(CredentialsError::ProviderTimedOut(_))) => Err(AwsError::new(ErrorKind::Unavailable, silence)),
        Ok(Err(error)) => Err(call::without_credentials(&error)),
    }
}

async fn assume(role: &Role, controller: &Session) -> Result<Credentials, AwsError> {
    let (arn, name) = match controller.command {
        Some(command) => (role.read_only_arn.as_ref().unwrap_or(&role.arn), format!("settle-{command}")),
        None => (&role.arn, "settle".to_owned()),
    };
    if Arn::parse(arn).map(|arn| arn.account) != Arn::parse(&role.arn).map(|arn| arn.account) {
        let error =
            AwsError::new(ErrorKind::Invalid, format!("the readOnlyRoleArn {arn} is not in the account of roleArn."));
        return Err(error.advise(Advice::outside("Correct the AwsAccount.")));
    }
    let id = role.external_id.clone();
    let assumed = call!(controller, sts.assume_role().role_arn(arn).role_session_name(name).set_external_id(id));
    let assumed = assumed.map_err(|error| {
        let caller = if controller.command.is_some() { "whoever runs this command" } else { "the controller" };
        let trust = Advice::outside(format!("The role must exist and trust {caller}, with the same externalId."));
        let region = Advice::outside("Set the AwsAccount's region to one that is enabled in its account.");
        error.advise_on("AccessDenied", trust).advise_on("RegionDisabledException", region)
    })?;
    let given = assumed.credentials.ok_or_else(|| AwsError::incomplete("credentials"))?;
    let expiry = given.expiration.try_into().map_err(|_| AwsError::incomplete("valid expiry"))?;
    let token = Some(given.session_token);
    Ok(Credentials::new(given.access_key_id, given.secret_access_key, token, Some(expiry), "AssumeRole"))
}

/// Asks AWS for something that never changes. Those who queue behind a call that hangs must not
/// each wait out a deadline of their own in turn.
async fn ask_once<'a, T>(
    cell: &'a OnceCell<T>,
    session: &Session,
    operation: &str,
    ask: impl Future<Output = Result<T, AwsError>>,
) -> Result<&'a T, AwsError> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    session.identity.prepare(session.deadline).await?;
    let answer = timeout(session.deadline * 2, cell.get_or_try_init(|| ask)).await;
    answer.map_err(|_| AwsError::unanswered(format!("{operation} got no answer in time.")))?
}

/// A role, or the controller itself.
type Caller = Option<Role>;

pub struct Sessions {
    base: SdkConfig,
    backend: Option<Arc<dyn Backend>>,
    /// The command that they are for, unless that is `run`.
    command: Option<&'static str>,
    cache: Option<Arc<ReadCache>>,
    deadline: Duration,
    identities: Mutex<HashMap<Caller, Arc<Identity>>>,
    sessions: Mutex<HashMap<(Caller, String), Arc<Session>>>,
    pacers: Mutex<HashMap<(String, String), Arc<Pacer>>>,
    /// The ids that AWS gave to the latest writes, by which their events are known.
    pub(super) own_requests: Arc<RecentIds>,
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
        let base = base.into_builder().http_client(http::pooled_client(tls)).build();
        Ok(Self::new(base, deadline))
    }

    pub fn new(base: SdkConfig, deadline: Duration) -> Self {
        let (identities, sessions, pacers, own_requests) = Default::default();
        Self { base, backend: None, command: None, cache: None, deadline, identities, sessions, pacers, own_requests }
    }

    pub fn with_backend(self, backend: impl Backend + 'static) -> Self {
        Self { backend: Some(Arc::new(backend)), ..self }
    }

    /// For a command that only reads. It prefers read-only roles, and CloudTrail shows its name.
    pub fn for_command(self, command: &'static str) -> Self {
        Self { command: Some(command), ..self }
    }

    pub fn caching_reads(self) -> Self {
        Self { cache: Some(Arc::default()), ..self }
    }

    pub fn default_region(&self) -> Option<&str> {
        self.base.region().map(AsRef::as_ref)
    }

    /// Whether any source of credentials is configured, working or not.
    pub async fn has_credentials(&self) -> bool {
        match self.base.credentials_provider() {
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
        let asker = self.open(identity.clone(), sts_region);
        ask_once(&identity.caller, &asker, "GetCallerIdentity", asker.identify()).await?;
        let session = Arc::new(self.open(identity, region));
        Ok(self.sessions.lock().entry(key).or_insert(session).clone())
    }

    /// For a single call as the same caller in another region.
    pub fn in_region(&self, session: &Session, region: &str) -> Session {
        self.open(session.identity.clone(), region)
    }

    /// The same caller in the same region, for calls that AWS may hold for so much longer.
    pub(super) fn for_long_polls(&self, session: &Session, wait: Duration) -> Session {
        Session { deadline: self.deadline + wait, ..self.in_region(session, &session.region) }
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
            None => CredentialSource::Environment(self.base.credentials_provider()),
        };
        let new = Identity {
            source,
            keyring: Keyring::default(),
            sts_region: Mutex::default(),
            caller: OnceCell::new(),
            organization: OnceCell::new(),
        };
        self.identities.lock().entry(caller).or_insert_with(|| Arc::new(new)).clone()
    }

    fn open(&self, identity: Arc<Identity>, region: &str) -> Session {
        let caller = identity.caller.get().and_then(|caller| Arn::parse(caller));
        let (partition, account) =
            caller.map(|arn| (arn.partition.to_owned(), arn.account.to_owned())).unwrap_or_default();
        let credentials = SharedCredentialsProvider::new(identity.keyring.clone());
        let config = self.base.to_builder().region(Region::new(region.to_owned())).credentials_provider(credentials);
        Session {
            pacer: self.pacers.lock().entry((account.clone(), region.to_owned())).or_default().clone(),
            config: config.identity_cache(IdentityCache::no_cache()).build(),
            backend: self.backend.clone(),
            command: self.command,
            cache: self.cache.clone(),
            own_requests: self.own_requests.clone(),
            deadline: self.deadline,
            region: region.to_owned(),
            s3: OnceLock::new(),
            kms: OnceLock::new(),
            cloudtrail: OnceLock::new(),
            sqs: OnceLock::new(),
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
    backend: Option<Arc<dyn Backend>>,
    command: Option<&'static str>,
    cache: Option<Arc<ReadCache>>,
    own_requests: Arc<RecentIds>,
    pacer: Arc<Pacer>,
    deadline: Duration,
    s3: OnceLock<aws_sdk_s3::Client>,
    kms: OnceLock<aws_sdk_kms::Client>,
    cloudtrail: OnceLock<aws_sdk_cloudtrail::Client>,
    sqs: OnceLock<aws_sdk_sqs::Client>,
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

    /// Its calls on a bucket count as S3's, as they do in IAM and in CloudTrail.
    pub fn s3_control(&self) -> (Service, aws_sdk_s3control::Client) {
        (Service::S3, s3_control::client(&self.config))
    }

    pub fn kms(&self) -> (Service, &aws_sdk_kms::Client) {
        (Service::Kms, self.kms.get_or_init(|| aws_sdk_kms::Client::new(&self.config)))
    }

    pub fn cloudtrail(&self) -> (Service, &aws_sdk_cloudtrail::Client) {
        (Service::CloudTrail, self.cloudtrail.get_or_init(|| aws_sdk_cloudtrail::Client::new(&self.config)))
    }

    pub(super) fn sqs(&self) -> (Service, &aws_sdk_sqs::Client) {
        (Service::Sqs, self.sqs.get_or_init(|| aws_sdk_sqs::Client::new(&self.config)))
    }

    pub fn sts(&self) -> (Service, aws_sdk_sts::Client) {
        let region = self.identity.sts_region.lock().clone().unwrap_or_else(|| self.region.clone());
        let config = aws_sdk_sts::config::Builder::from(&self.config).region(Region::new(region));
        (Service::Sts, aws_sdk_sts::Client::from_conf(config.build()))
    }

    fn organizations(&self) -> (Service, aws_sdk_organizations::Client) {
        (Service::Organizations, aws_sdk_organizations::Client::new(&self.config))
    }

    /// Use [`call!`] rather than this.
    pub async fn send<T: RequestId + Clone + Send + 'static, E: ProvideErrorMetadata + Error + 'static>(
        &self,
        service: Service,
        method: &str,
        input: Option<Box<dyn Any + Send>>,
        cache_key: Option<String>,
        request: impl Future<Output = Result<T, SdkError<E, HttpResponse>>>,
    ) -> Result<T, AwsError> {
        let cache = self.cache.as_ref().zip(cache_key);
        if let Some(answer) = cache.as_ref().and_then(|(cache, key)| cache.get(key)) {
            return answer;
        }
        self.identity.prepare(self.deadline).await?;
        let operation = &method.to_upper_camel_case();
        let answer = async {
            let Some((backend, input)) = self.backend.as_ref().zip(input) else {
                let (result, id) = super::call::from_sdk(operation, request.await);
                id.iter().filter(|_| is_write(service, operation)).for_each(|id| self.own_requests.insert(id));
                return (result, id);
            };
            let call = Call {
                service,
                operation: operation.clone(),
                access_key_id: self.identity.keyring.access_key_id(),
                region: self.region.clone(),
                input,
            };
            let typed =
                |output: Output| output.downcast().map(|output| *output).map_err(|_| AwsError::incomplete("output"));
            (backend.send(call).await.and_then(typed), None)
        };
        let pacer = Some(&*self.pacer).filter(|_| self.backend.as_ref().is_none_or(|backend| backend.has_quotas()));
        let answer = super::call::send(pacer, self.deadline, service, operation, answer).await;
        cache.into_iter().for_each(|(cache, key)| cache.put(key, &answer));
        answer
    }

    /// `None` for a call whose answer is not cached.
    pub fn cache_key(&self, method: &str, input: &dyn Debug) -> Option<String> {
        let caller = self.cache.as_ref().and(self.identity.caller.get())?;
        is_read(&method.to_upper_camel_case()).then(|| format!("{caller} {} {input:?}", self.region))
    }

    pub fn has_backend(&self) -> bool {
        self.backend.is_some()
    }

    async fn identify(&self) -> Result<String, AwsError> {
        let caller = call!(self, sts.get_caller_identity())?.arn.unwrap_or_default();
        Arn::parse(&caller).ok_or_else(|| AwsError::incomplete("caller ARN"))?;
        tracing::info!(caller, "using an AWS identity");
        Ok(caller)
    }

    /// The ARN of the role that the controller assumes, or else of the controller's own user or session.
    pub fn caller(&self) -> Option<&str> {
        match &self.identity.source {
            CredentialSource::Role(role, _) => Some(&role.arn),
            CredentialSource::Environment(_) => self.identity.caller.get().map(String::as_str),
        }
    }

    pub async fn organization(&self) -> Result<&Organization, AwsError> {
        let describe = async {
            let organization = call!(self, organizations.describe_organization())?.organization;
            let found = organization
                .and_then(|found| Some(Organization { id: found.id?, management_account: found.master_account_id? }));
            found.ok_or_else(|| AwsError::incomplete("organization"))
        };
        ask_once(&self.identity.organization, self, "DescribeOrganization", describe).await
    }

    /// The partition, region and account that it calls AWS in.
    pub fn place(&self) -> Arn<'_> {
        Arn { partition: &self.partition, region: &self.region, account: &self.account, resource: "" }
    }

    pub fn bucket_arn(&self, name: &str) -> String {
        format!("arn:{}:s3:::{name}", self.partition)
    }
}
