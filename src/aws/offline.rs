//! Sessions for a command that must work without AWS. They know who they are, and can read nothing.

use std::time::Duration;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use aws_sdk_organizations::{operation::describe_organization::DescribeOrganizationOutput, types::Organization};
use aws_sdk_sts::{
    operation::{
        assume_role::{AssumeRoleInput, AssumeRoleOutput},
        get_caller_identity::GetCallerIdentityOutput,
    },
    primitives::DateTime,
};
use futures::future::BoxFuture;

use super::{Arn, AwsError, Backend, Call, ErrorKind, Output, Sessions};

/// These stand for an account and a region that nothing gives.
pub const UNKNOWN_ACCOUNT: &str = "000000000000";
pub const UNKNOWN_REGION: &str = "unknown-region-0";

pub fn sessions(account: &str, region: &str) -> Sessions {
    let credentials = Credentials::new(format!("arn:aws:iam::{account}:role/settle"), "", None, None, "offline");
    let config = SdkConfig::builder().behavior_version(BehaviorVersion::latest());
    let config = config.region(Region::new(region.to_owned()));
    let config = config.credentials_provider(SharedCredentialsProvider::new(credentials));
    Sessions::new(config.build(), Duration::from_secs(20)).with_backend(Offline).caching_reads()
}

/// The id of an access key is the ARN of its caller.
struct Offline;

impl Backend for Offline {
    fn send(&self, call: Call) -> BoxFuture<'_, Result<Output, AwsError>> {
        Box::pin(std::future::ready(answer(call)))
    }

    fn has_quotas(&self) -> bool {
        false
    }
}

fn answer(Call { operation, access_key_id: caller, input, .. }: Call) -> Result<Output, AwsError> {
    if let Some(input) = input.downcast_ref::<AssumeRoleInput>() {
        let credentials = aws_sdk_sts::types::Credentials::builder().set_access_key_id(input.role_arn.clone());
        let never = DateTime::from_secs(u32::MAX.into());
        let credentials = credentials.secret_access_key("").session_token("").expiration(never).build()?;
        return Ok(Box::new(AssumeRoleOutput::builder().credentials(credentials).build()));
    }
    let account = Arn::parse(&caller).map_or(UNKNOWN_ACCOUNT, |arn| arn.account);
    match operation.as_str() {
        "GetCallerIdentity" => Ok(Box::new(GetCallerIdentityOutput::builder().account(account).arn(&caller).build())),
        "DescribeOrganization" => {
            let organization = Organization::builder().id("o-unknown000").master_account_id(account).build();
            Ok(Box::new(DescribeOrganizationOutput::builder().organization(organization).build()))
        }
        _ => Err(AwsError::new(ErrorKind::NotFound, format!("{operation} needs AWS."))),
    }
}
