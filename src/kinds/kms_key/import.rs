//! Finds keys for `import`, and adds what is fixed at their creation.

use std::sync::Arc;

use anyhow::{Context, ensure};
use async_trait::async_trait;
use serde_json::json;

use super::{
    KmsKey,
    api::{KeyMetadata, KeyState, KmsApi},
    fixed,
    identity::ALIASES,
    settings::state::Enabled,
};
use crate::{
    api::kms_key::KmsKeySpec,
    aws::{Arn, AwsError, ErrorKind, Optional, Session},
    plan::Halt,
    reconcile::{Imported, Outcome, Request},
    resource::import::{self, Importer, Located, Tagged},
    setting::Setting,
};

pub struct Keys;

#[async_trait(?Send)]
impl Importer for Keys {
    async fn list(&self, session: &Arc<Session>) -> Result<Vec<String>, AwsError> {
        session.list().await
    }

    async fn locate(&self, session: &Arc<Session>, name: &str) -> anyhow::Result<Option<Located>> {
        if name.contains("alias/aws/") {
            return Ok(None);
        }
        let mut key = session.describe(name).await.unless(ErrorKind::NotFound)?;
        if key.is_none() && !name.contains("alias/") && !name.contains(':') {
            key = session.describe(&format!("alias/{name}")).await.unless(ErrorKind::NotFound)?;
        }
        let key = key.with_context(|| format!("KMS has no such key in {}", session.region))?;
        ensure!(Arn::parse(&key.arn).is_none_or(|arn| arn.account == session.account), "it is in another account");
        ensure!(!key.is_pending_deletion(), "it is pending deletion, and adopting it would restore it");
        let located = Located { arn: key.arn, region: session.region.clone(), identity: json!({"keyId": key.id}) };
        Ok((!key.is_aws_managed).then_some(located))
    }

    async fn tagged(&self, session: &Arc<Session>, id: &str) -> Result<Option<Tagged>, AwsError> {
        let key = session.describe(id).await.unless(ErrorKind::NotFound)?;
        let Some(key) = key.filter(|key| !key.is_aws_managed) else { return Ok(None) };
        let (tags, is_pending_deletion) = (session.tags(id).await?, key.is_pending_deletion());
        Ok(Some(Tagged { arn: key.arn, name: key.id, tags, is_pending_deletion }))
    }

    async fn read(&self, request: &Request, outcome: &mut Outcome) -> Result<Imported, Halt> {
        let live = import::find::<KmsKey>(request, outcome).await?;
        let mut imported = import::add_settings(&live, request, outcome, from_metadata(&live.metadata)).await?;
        let alias = imported.fields.get(ALIASES).and_then(|aliases| aliases[0].as_str());
        imported.known_as = alias.unwrap_or(&live.id).trim_start_matches("alias/").to_owned();
        Ok(imported)
    }
}

fn from_metadata(key: &KeyMetadata) -> Imported {
    let mut imported = Imported::default();
    // Its type, origin and rotation are its primary's.
    if let Some(primary) = &key.primary {
        imported.fields.insert("primaryKeyArn".to_owned(), json!(primary));
    } else {
        let unusual =
            fixed::fields(&KmsKeySpec::default(), key).into_iter().filter(|field| field.actual != field.usual);
        imported.fields.extend(unusual.map(|field| (field.name.to_owned(), field.actual)));
    }
    imported.notes.extend(key.replicas.iter().map(|arn| format!("has the replica {arn}, which is a key of its own")));
    let state = match &key.state {
        KeyState::PendingImport => "PendingImport",
        KeyState::Unavailable => "Unavailable",
        KeyState::Changing(state) => state,
        KeyState::Enabled | KeyState::Disabled | KeyState::PendingDeletion => return imported,
    };
    imported.could_not_read(Enabled::NAME, &format!("the key is {state}. Add that field once the key can be used."));
    imported
}
