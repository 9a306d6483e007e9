//! One caller in one region: its credentials, its clients, and the way that each call takes.

use std::{
    any::Any,
    error::Error,
    fmt::Debug,
    sync::{Arc, OnceLock},
    time::Duration,
};

use aws_config::{Region, SdkConfig, identity::IdentityCache};
use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, SharedCredentialsProvider, error::CredentialsError},
};
use aws_sdk_s3::{
    config::{SharedHttpClient, http::HttpResponse},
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
    pacing::Pacer,
    read_cache::ReadCache,
    recent_ids::RecentIds,
    s3_control, sdk_error,
    service::{is_read, is_write},
};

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

pub(super) enum CredentialSource {
    /// AWS's standard configuration.
    Environment(Option<SharedCredentialsProvider>),
    /// A role, and the controller's own sessions that can assume it, one for each region to try.
    Role(Role, Vec<Session>),
}

/// One set of credentials, shared by every region.
pub(super) struct Identity {
    source: CredentialSource,
    keyring: Keyring,
    /// Where the role was last assumed, and so where STS is active in its account.
    sts_region: Mutex<Option<String>>,
    /// The ARN that STS gives for it.
    caller: OnceCell<String>,
    organization: OnceCell<Organization>,
}

impl Identity {
    pub(super) fn new(source: CredentialSource) -> Self {
        let (keyring, sts_region, caller, organization) = Default::default();
        Self { source, keyring, sts_region, caller, organization }
    }

    /// Its partition and account. They are empty until STS has named the caller.
    pub(super) fn place(&self) -> (String, String) {
        let caller = self.caller.get().and_then(|caller| Arn::parse(caller));
        caller.map(|arn| (arn.partition.to_owned(), arn.account.to_owned())).unwrap_or_default()
    }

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
        Ok(Err(error)) => Err(sdk_error::without_credentials(&error)),
    }
}

async fn assume(role: &Role, controller: &Session) -> Result<Credentials, AwsError> {
    let (arn, name) = match controller.shared.command {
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
        let caller = if controller.shared.command.is_some() { "whoever runs this command" } else { "the controller" };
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
    session.identity.prepare(session.shared.deadline).await?;
    let answer = timeout(session.shared.deadline * 2, cell.get_or_try_init(|| ask)).await;
    answer.map_err(|_| AwsError::unanswered(format!("{operation} got no answer in time.")))?
}

/// What every session starts from.
#[derive(Clone)]
pub(super) struct Shared {
    pub config: SdkConfig,
    /// The HTTP client for S3, instead of the configuration's.
    pub s3_http: Option<SharedHttpClient>,
    pub backend: Option<Arc<dyn Backend>>,
    /// The command that the sessions are for, unless that is `run`.
    pub command: Option<&'static str>,
    pub cache: Option<Arc<ReadCache>>,
    pub deadline: Duration,
    /// The ids that AWS gave to the latest writes, by which their events are known.
    pub own_requests: Arc<RecentIds>,
}

pub struct Session {
    pub partition: String,
    pub account: String,
    pub region: String,
    pub(super) identity: Arc<Identity>,
    pub(super) shared: Shared,
    pacer: Arc<Pacer>,
    s3: OnceLock<aws_sdk_s3::Client>,
    kms: OnceLock<aws_sdk_kms::Client>,
    cloudtrail: OnceLock<aws_sdk_cloudtrail::Client>,
    sqs: OnceLock<aws_sdk_sqs::Client>,
}

impl Session {
    pub(super) fn new(mut shared: Shared, identity: Arc<Identity>, region: &str, pacer: Arc<Pacer>) -> Self {
        let credentials = SharedCredentialsProvider::new(identity.keyring.clone());
        let config = shared.config.into_builder().region(Region::new(region.to_owned()));
        shared.config = config.credentials_provider(credentials).identity_cache(IdentityCache::no_cache()).build();
        let ((partition, account), (s3, kms, cloudtrail, sqs)) = (identity.place(), Default::default());
        Self { partition, account, region: region.to_owned(), identity, shared, pacer, s3, kms, cloudtrail, sqs }
    }

    pub fn s3(&self) -> (Service, &aws_sdk_s3::Client) {
        let client = self.s3.get_or_init(|| {
            // A custom endpoint seldom has a DNS name for each bucket.
            let mut config = aws_sdk_s3::config::Builder::from(&self.shared.config)
                .force_path_style(self.shared.config.endpoint_url().is_some());
            if let Some(http) = &self.shared.s3_http {
                config = config.http_client(http.clone());
            }
            aws_sdk_s3::Client::from_conf(config.build())
        });
        (Service::S3, client)
    }

    /// Its calls on a bucket count as S3's, as they do in IAM and in CloudTrail.
    pub fn s3_control(&self) -> (Service, aws_sdk_s3control::Client) {
        (Service::S3, s3_control::client(&self.shared.config))
    }

    pub fn kms(&self) -> (Service, &aws_sdk_kms::Client) {
        (Service::Kms, self.kms.get_or_init(|| aws_sdk_kms::Client::new(&self.shared.config)))
    }

    pub fn cloudtrail(&self) -> (Service, &aws_sdk_cloudtrail::Client) {
        (Service::CloudTrail, self.cloudtrail.get_or_init(|| aws_sdk_cloudtrail::Client::new(&self.shared.config)))
    }

    pub(super) fn sqs(&self) -> (Service, &aws_sdk_sqs::Client) {
        (Service::Sqs, self.sqs.get_or_init(|| aws_sdk_sqs::Client::new(&self.shared.config)))
    }

    pub fn sts(&self) -> (Service, aws_sdk_sts::Client) {
        let region = self.identity.sts_region.lock().clone().unwrap_or_else(|| self.region.clone());
        let config = aws_sdk_sts::config::Builder::from(&self.shared.config).region(Region::new(region));
        (Service::Sts, aws_sdk_sts::Client::from_conf(config.build()))
    }

    fn organizations(&self) -> (Service, aws_sdk_organizations::Client) {
        (Service::Organizations, aws_sdk_organizations::Client::new(&self.shared.config))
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
        let cache = self.shared.cache.as_ref().zip(cache_key);
        if let Some(answer) = cache.as_ref().and_then(|(cache, key)| cache.get(key)) {
            return answer;
        }
        self.identity.prepare(self.shared.deadline).await?;
        let operation = &method.to_upper_camel_case();
        let answer = async {
            let Some((backend, input)) = self.shared.backend.as_ref().zip(input) else {
                let (result, id) = super::call::from_sdk(operation, request.await);
                id.iter().filter(|_| is_write(service, operation)).for_each(|id| self.shared.own_requests.insert(id));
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
        let pacer =
            Some(&*self.pacer).filter(|_| self.shared.backend.as_ref().is_none_or(|backend| backend.has_quotas()));
        let answer = super::call::send(pacer, self.shared.deadline, service, operation, answer).await;
        cache.into_iter().for_each(|(cache, key)| cache.put(key, &answer));
        answer
    }

    /// `None` for a call whose answer is not cached.
    pub fn cache_key(&self, method: &str, input: &dyn Debug) -> Option<String> {
        let caller = self.shared.cache.as_ref().and(self.identity.caller.get())?;
        is_read(&method.to_upper_camel_case()).then(|| format!("{caller} {} {input:?}", self.region))
    }

    pub fn has_backend(&self) -> bool {
        self.shared.backend.is_some()
    }

    pub(super) async fn identify(&self) -> Result<(), AwsError> {
        let ask = async {
            let caller = call!(self, sts.get_caller_identity())?.arn.unwrap_or_default();
            Arn::parse(&caller).ok_or_else(|| AwsError::incomplete("caller ARN"))?;
            tracing::info!(caller, "using an AWS identity");
            Ok(caller)
        };
        ask_once(&self.identity.caller, self, "GetCallerIdentity", ask).await.map(drop)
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
