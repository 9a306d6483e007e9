//! What a person can do about CloudTrail's refusals. `docs/organization.md` has the same commands.

use super::Trail;
use crate::{
    aws::{Advice, AwsError, ErrorKind},
    plan::Problem,
};

const CREATE_ROLE: &str = "aws iam create-service-linked-role --aws-service-name cloudtrail.amazonaws.com";

pub fn explain(trail: &Trail, error: AwsError) -> AwsError {
    let advice = match error.code.trim_end_matches("Exception") {
        "InsufficientS3BucketPolicy" | "InsufficientEncryptionPolicy" => about_policies(trail.lacks_grants),
        "OrganizationNotInAllFeaturesMode" => {
            missing_step("The organization has only billing features.", "aws organizations enable-all-features")
        }
        "CloudTrailAccessNotEnabled" => missing_step(
            "CloudTrail has no trusted access to the organization.",
            "aws organizations enable-aws-service-access --service-principal cloudtrail.amazonaws.com",
        ),
        "NotOrganizationMasterAccount" => register_delegate(trail),
        "NoManagementAccountSLRExists" => missing_step("CloudTrail's service-linked role is missing.", CREATE_ROLE),
        "InsufficientDependencyServiceAccessPermission" => missing_step(
            "Unless the caller lacks an organizations: or iam: action that `settle iam-policy` prints, \
             CloudTrail's service-linked role is missing.",
            CREATE_ROLE,
        ),
        // Lag no longer explains these, so the object must not wait for ever without stalling.
        "InvalidTrailName" | "CloudTrailARNInvalid" if trail.is_established => {
            return AwsError { kind: ErrorKind::Rejected, ..error };
        }
        _ => return error,
    };
    AwsError { advice: vec![advice], ..error }
}

/// With `lacks_grants`, somebody else must write some of the statements that the trail needs.
fn about_policies(lacks_grants: bool) -> Advice {
    Advice::outside(if lacks_grants {
        // CloudTrail answers the same for a key that does not exist.
        "status.requiredStatements has what to add to the policies that Settle does not write. \
         Check too that each resource named there exists."
    } else {
        "A new grant can take minutes to reach CloudTrail; if this lasts, look for a statement that denies it."
    })
}

pub fn register_delegate(trail: &Trail) -> Advice {
    let account = &trail.session.account;
    missing_step(
        &format!("Only the management account and a delegated administrator may do that, and {account} is neither."),
        &format!("aws cloudtrail register-organization-delegated-admin --member-account-id {account}"),
    )
}

fn missing_step(what: &str, command: &str) -> Advice {
    Advice::outside(format!("{what} In the management account, run `{command}`."))
}

pub fn without_organization(error: AwsError) -> Problem {
    let advice = Advice::spec("For a trail of this account alone, create the object with isOrganizationTrail: false.");
    Problem::from_error("isOrganizationTrail", &error.advise_on("AWSOrganizationsNotInUseException", advice))
}
