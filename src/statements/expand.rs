//! From the policy in a spec to a document, with its placeholders filled in.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    api::Kind,
    aws::{Arn, Organization},
    plan::Problem,
    policy::{
        Document,
        placeholders::{self, Placeholder},
    },
    reconcile::Request,
};

/// The policy for the resource at `place`. The organization is asked for only if the policy mentions it.
pub async fn expand(
    policy: &Value,
    request: &Request,
    place: Arn<'_>,
    organization: impl Future<Output = Result<Organization, Problem>>,
) -> Result<Document, Problem> {
    let (decoded, mentioned) = check(policy, request.object.key.kind)?;
    let needs_organization =
        mentioned.iter().any(|name| matches!(name, Placeholder::OrganizationId | Placeholder::ManagementAccountId));
    let organization = if needs_organization { Some(organization.await?) } else { None };
    let mut values = BTreeMap::new();
    for placeholder in &mentioned {
        let value = match placeholder {
            Placeholder::AccountId => place.account.to_owned(),
            Placeholder::Partition => place.partition.to_owned(),
            Placeholder::Region => place.region.to_owned(),
            Placeholder::OrganizationId => organization.iter().map(|found| found.id.as_str()).collect(),
            Placeholder::ManagementAccountId => {
                organization.iter().map(|found| found.management_account.as_str()).collect()
            }
            Placeholder::BucketName => place.resource.to_owned(),
            Placeholder::BucketArn => format!("arn:{}:s3:::{}", place.partition, place.resource),
            Placeholder::ArnOf(kind, name) => {
                let referent = request.look_up(&request.object.key.sibling(*kind, name));
                referent.map_err(|problem| problem.about("policy"))?.arn
            }
        };
        values.insert(placeholder, value);
    }
    placeholders::expand(&decoded, &mut |placeholder| values.get(&placeholder).cloned().unwrap_or_default())
        .and_then(|expanded| Document::declared(&expanded))
        .map_err(|cause| Problem::invalid("policy", cause))
}

/// Finds what is wrong with a policy whatever its placeholders stand for, and returns it decoded, with those.
pub fn check(policy: &Value, kind: Kind) -> Result<(Value, BTreeSet<Placeholder>), Problem> {
    let invalid = |cause| Problem::invalid("policy", cause);
    let decoded = Document::decode(policy).map_err(invalid)?;
    let mentioned = placeholders::mentioned(&decoded).map_err(invalid)?;
    Document::declared(&decoded).map_err(invalid)?;
    let names_its_bucket = mentioned.contains(&Placeholder::BucketName) || mentioned.contains(&Placeholder::BucketArn);
    if names_its_bucket && kind.policy_reference().is_none() {
        let cause = "$(bucketName) and $(bucketArn) exist only in a BucketPolicy; use $(bucketArn:NAME)";
        return Err(Problem::invalid("policy", cause));
    }
    Ok((decoded, mentioned))
}
