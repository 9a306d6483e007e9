//! STS and Organizations. An access key id is the id of its account.

use aws_sdk_organizations::{operation::describe_organization::*, types::Organization};
use aws_sdk_sts::{
    operation::{assume_role::*, get_caller_identity::*},
    primitives::DateTime,
    types::Credentials,
};
use settle::aws::{Arn, AwsError, Call, Output};

use super::ACCOUNT;

pub fn answer(call: &Call) -> Result<Output, AwsError> {
    let account = &call.access_key_id;
    operations! { call,
        GetCallerIdentityInput(_) => {
            GetCallerIdentityOutput::builder().account(account).arn(format!("arn:aws:iam::{account}:role/settle")).build()
        },
        AssumeRoleInput(input) => {
            let account = Arn::parse(input.role_arn().unwrap()).unwrap().account;
            let credentials = Credentials::builder().access_key_id(account).secret_access_key("").session_token("");
            let never = DateTime::from_secs(i64::from(u32::MAX));
            AssumeRoleOutput::builder().credentials(credentials.expiration(never).build()?).build()
        },
        DescribeOrganizationInput(_) => {
            let organization = Organization::builder().id("o-simulated").master_account_id(ACCOUNT);
            DescribeOrganizationOutput::builder().organization(organization.build()).build()
        },
    }
    panic!("{} is not simulated", call.operation)
}
