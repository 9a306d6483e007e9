//! The calls on a key's grants.

use std::collections::HashMap;

use aws_sdk_kms::types as kms;

use crate::{
    api::{
        from_sdk,
        kms_key::{Grant, GrantConstraints},
        to_sdk,
    },
    aws::{Advice, Arn, AwsError, ErrorKind, Optional, all_pages, call},
    kinds::kms_key::{LiveKey, settings::state::Enabled},
    policy::{principals::is_unique_id, statement::is_account_id},
    setting::Setting,
};

/// A grant in KMS.
pub struct Listed {
    pub id: String,
    /// Its name is empty if it has none, or if a service or another account has made it. Either way it cannot be Settle's.
    pub grant: Grant,
}

/// Leaves out the grants that AWS's services make for themselves, of which a key can have 50,000.
pub async fn list(live: &LiveKey) -> Result<Vec<Listed>, AwsError> {
    let page = |marker| async move {
        let page = call!(live.session, kms.list_grants().key_id(&live.id).limit(100).set_marker(marker))?;
        let entries =
            page.grants.into_iter().flatten().filter(|entry| !is_made_by_a_service(entry, &live.session.account));
        Ok((Some(entries.filter_map(|entry| read(entry, live)).collect()), page.next_marker))
    };
    all_pages(page).await
}

/// Such a grant has a service's name, or `AWS Internal`, where an ARN would be.
fn is_service(principal: Option<&str>) -> bool {
    principal.is_some_and(|name| !name.starts_with("arn:") && !is_account_id(name) && !is_unique_id(name))
}

fn is_retired_by_a_service(entry: &kms::GrantListEntry) -> bool {
    entry.retiring_service_principal.is_none() && is_service(entry.retiring_principal())
}

/// Anybody may name a service as the retiring principal, so a grant to another account always counts.
fn is_made_by_a_service(entry: &kms::GrantListEntry, account: &str) -> bool {
    let grantee = entry.grantee_principal();
    let is_own = |name| Arn::parse(name).map_or(name, |arn| arn.account) == account || is_unique_id(name);
    entry.grantee_service_principal.is_none() && is_service(grantee)
        || is_retired_by_a_service(entry) && grantee.is_none_or(is_own)
}

fn read(entry: kms::GrantListEntry, live: &LiveKey) -> Option<Listed> {
    let session = &live.session;
    // An account may show as its id, and a spec gives its root's ARN.
    let spell = |name: String| match is_account_id(&name) {
        true => format!("arn:{}:iam::{name}:root", session.partition),
        false => name,
    };
    let is_services = is_retired_by_a_service(&entry);
    let may_be_ours = !is_services && entry.issuing_account.is_none_or(|issuer| issuer.contains(&session.account));
    let pairs = |pairs: Option<HashMap<_, _>>| pairs.filter(|pairs| !pairs.is_empty()).map(FromIterator::from_iter);
    let constraints = entry.constraints.map(|constraints| GrantConstraints {
        encryption_context_equals: pairs(constraints.encryption_context_equals),
        encryption_context_subset: pairs(constraints.encryption_context_subset),
        source_arn: constraints.source_arn,
    });
    let grant = Grant {
        name: entry.name.filter(|_| may_be_ours).unwrap_or_default(),
        grantee_principal: entry.grantee_principal.filter(|_| entry.grantee_service_principal.is_none()).map(spell),
        grantee_service_principal: entry.grantee_service_principal,
        operations: entry.operations.into_iter().flatten().map(from_sdk).collect(),
        constraints: constraints.unwrap_or_default(),
        retiring_principal: entry
            .retiring_principal
            .filter(|_| !is_services && entry.retiring_service_principal.is_none())
            .map(spell),
        retiring_service_principal: entry.retiring_service_principal,
    };
    Some(Listed { id: entry.grant_id?, grant })
}

/// With the same name and parameters, KMS returns the grant that it has. So a call that got no answer can be repeated.
pub async fn create(live: &LiveKey, grant: Grant) -> Result<(), AwsError> {
    let GrantConstraints { encryption_context_equals: equals, encryption_context_subset: subset, source_arn } =
        grant.constraints;
    let constraints = (equals.is_some() || subset.is_some() || source_arn.is_some()).then(|| {
        kms::GrantConstraints::builder()
            .set_encryption_context_equals(equals.map(HashMap::from_iter))
            .set_encryption_context_subset(subset.map(HashMap::from_iter))
            .set_source_arn(source_arn)
            .build()
    });
    let created = call!(
        live.session,
        kms.create_grant()
            .key_id(&live.id)
            .name(grant.name)
            .set_grantee_principal(grant.grantee_principal)
            .set_grantee_service_principal(grant.grantee_service_principal)
            .set_operations(Some(grant.operations.iter().map(to_sdk).collect()))
            .set_constraints(constraints)
            .set_retiring_principal(grant.retiring_principal)
            .set_retiring_service_principal(grant.retiring_service_principal)
    );
    created.map(drop).map_err(|error| match error.code.as_str() {
        // A role that is not visible yet looks just like a misspelt one.
        "InvalidArnException" => AwsError { kind: ErrorKind::Rejected, ..error }
            .advise(Advice::outside("Check that the grantee and the retiring principal exist.")),
        "DisabledException" if Enabled::declared(live) != Some(true) => {
            error.advise(Advice::spec("KMS makes grants only on an enabled key: set enabled: true until that is done."))
        }
        _ => error,
    })
}

/// Returns `false` if KMS does not know the grant.
pub async fn revoke(live: &LiveKey, id: &str) -> Result<bool, AwsError> {
    let revoked = call!(live.session, kms.revoke_grant().key_id(&live.id).grant_id(id));
    Ok(revoked.unless(ErrorKind::NotFound)?.is_some())
}
