//! KMS grants, several of which may have one name.

use aws_sdk_kms::{
    operation::{create_grant::*, list_grants::*, revoke_grant::*},
    types::GrantListEntry,
};
use settle::aws::{AwsError, Call, Output};

use super::{State, kms::key, refuse};

pub fn answer(state: &mut State, call: &Call) -> Result<Output, AwsError> {
    operations! { call,
        CreateGrantInput(input) => {
            let role = input.grantee_principal().unwrap().split_once(":role/");
            if role.is_some_and(|(_, name)| !state.roles.contains_key(name)) {
                return Err(refuse(call, 400, "InvalidArnException", "The grantee is not valid"));
            }
            let key = key(state, call, &input.key_id)?;
            match key.get("state") {
                "Enabled" => {}
                "Disabled" => return Err(refuse(call, 400, "DisabledException", "The key is disabled")),
                _ => return Err(refuse(call, 400, "KMSInvalidStateException", "The key is pending deletion")),
            }
            let mut grant = GrantListEntry::builder()
                .set_name(input.name.clone())
                .set_grantee_principal(input.grantee_principal.clone())
                .set_operations(input.operations.clone())
                .build();
            // KMS returns the grant that it has with the same name and parameters.
            let parts = |grant: &GrantListEntry| (grant.name.clone(), grant.grantee_principal.clone(), grant.operations.clone());
            if key.kms_grants.iter().all(|other| parts(other) != parts(&grant)) {
                let number = key.get("grantsMade").parse().unwrap_or(0) + 1;
                grant.grant_id = Some(format!("grant-{number}"));
                key.set("grantsMade", number).kms_grants.push(grant);
            }
            CreateGrantOutput::builder().build()
        },
        ListGrantsInput(input) => {
            ListGrantsOutput::builder().set_grants(Some(key(state, call, &input.key_id)?.kms_grants.clone())).build()
        },
        RevokeGrantInput(input) => {
            let grants = &mut key(state, call, &input.key_id)?.kms_grants;
            let index = grants.iter().position(|grant| grant.grant_id == input.grant_id);
            grants.remove(index.ok_or_else(|| refuse(call, 400, "NotFoundException", "No such grant"))?);
            RevokeGrantOutput::builder().build()
        },
    }
    panic!("{} is not simulated", call.operation)
}
