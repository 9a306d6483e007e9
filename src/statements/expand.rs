//! From the policy or the presets in a spec to statements, with what they leave open filled in.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;

use super::SETTING;
use crate::{
    api::{
        Kind, Reason,
        bucket_policy::Preset,
        ledger::{DefaultEncryption, Statements},
    },
    aws::{Arn, Organization, Session},
    plan::Problem,
    policy::{
        Document,
        placeholders::{self, Placeholder},
        presets,
    },
    reconcile::{Outcome, Request},
};

/// The bucket or key that statements are for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The request of the object that stands for it, whose credentials reach its account.
    pub owner: &'a Request,
    /// Its ARN's parts, with the account and region even of a bucket.
    pub place: Arn<'a>,
}

impl Target<'_> {
    pub async fn session(self) -> Result<Arc<Session>, Problem> {
        self.owner.session(Some(self.place.region)).await
    }

    async fn organization(self) -> Result<Organization, Problem> {
        self.session().await?.organization().await.cloned().map_err(|error| Problem::from_error(SETTING, &error))
    }

    pub fn bucket_arn(self) -> String {
        format!("arn:{}:s3:::{}", self.place.partition, self.place.resource)
    }
}

/// A policy that an object of the kind `author` declares. The organization is asked for only if it is mentioned.
pub async fn expand(policy: &Value, author: Kind, request: &Request, target: Target<'_>) -> Result<Document, Problem> {
    let ((decoded, mentioned), place) = (check(policy, author)?, target.place);
    let needs_organization =
        mentioned.iter().any(|name| matches!(name, Placeholder::OrganizationId | Placeholder::ManagementAccountId));
    let organization = if needs_organization { Some(target.organization().await?) } else { None };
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
            Placeholder::BucketArn => target.bucket_arn(),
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
    // A cluster-scoped object's policy is for buckets in many namespaces, whose teams must not decide what it means.
    if !kind.is_namespaced() && mentioned.iter().any(|name| matches!(name, Placeholder::ArnOf(..))) {
        return Err(Problem::invalid("policy", "its placeholders cannot name other objects; write the ARN itself"));
    }
    if names_its_bucket && kind.is_namespaced() && kind.policy_reference().is_none() {
        let cause = "$(bucketName) and $(bucketArn) exist only in a BucketPolicy; use $(bucketArn:NAME)";
        return Err(Problem::invalid("policy", cause));
    }
    Ok((decoded, mentioned))
}

/// The statements of a preset, for a bucket that encrypts like this.
pub async fn preset(
    preset: &Preset,
    target: Target<'_>,
    encryption: Option<&DefaultEncryption>,
    outcome: &mut Outcome,
) -> Result<Statements, Problem> {
    let organization =
        if *preset == Preset::DenyOutsideOrganization { Some(target.organization().await?) } else { None };
    let (Arn { partition, region, account, .. }, arn) = (target.place, &target.bucket_arn());
    let organization = organization.as_ref().map(|organization| organization.id.as_str());
    if *preset == Preset::DenyOtherKeys && encryption.is_some_and(presets::lacks_key_arn) {
        let message = "DenyOtherKeys denies only other algorithms, since S3 compares keys by ARN and the bucket's \
                       encryption gives none. Give the Bucket a kmsKeyRef, or its key's ARN.";
        outcome.add_warning(SETTING, message.into());
    }
    presets::statements(preset, presets::Bucket { arn, partition, region, account, organization, encryption })
        .ok_or_else(|| match preset {
            Preset::Other(name) => Problem::invalid(SETTING, format!("there is no preset {name:?}")),
            _ => waiting_for_encryption(),
        })
}

pub fn waiting_for_encryption() -> Problem {
    Problem::new(SETTING, Reason::WaitingForReference, "waiting for the Bucket to settle which key it encrypts with.")
}
