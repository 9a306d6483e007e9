//! The calls to KMS that find, tag and delete keys.

use std::sync::Arc;

use async_trait::async_trait;
use aws_sdk_kms::types::{self as kms, KeyManagerType, MultiRegionKeyType, OriginType, Tag};

use crate::{
    api::{
        Tags, from_sdk,
        kms_key::{KeyOrigin, KeySpec, KeyUsage},
    },
    aws::{AwsError, ErrorKind, Session, all_pages, call},
};

#[derive(Clone, Debug, Default)]
pub struct KeyMetadata {
    pub id: String,
    pub arn: String,
    pub description: String,
    pub state: KeyState,
    pub is_aws_managed: bool,
    pub origin: Option<KeyOrigin>,
    pub custom_key_store_id: Option<String>,
    pub xks_key_id: Option<String>,
    /// The ARN of the key that this one is a replica of.
    pub primary: Option<String>,
    /// The ARNs of its replicas, if it is a primary.
    pub replicas: Vec<String>,
    pub key_spec: Option<KeySpec>,
    pub key_usage: Option<KeyUsage>,
    pub is_multi_region: bool,
    pub can_rotate: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum KeyState {
    #[default]
    Enabled,
    Disabled,
    PendingDeletion,
    PendingImport,
    /// Its custom key store is disconnected.
    Unavailable,
    /// `Creating` or `Updating`, which last seconds, or a state that KMS has added since.
    Changing(String),
}

impl KeyMetadata {
    pub fn is_pending_deletion(&self) -> bool {
        self.state == KeyState::PendingDeletion
    }
}

/// How the id starts that `settle plan` gives a key which does not exist yet.
pub const PREDICTED: &str = "(new:";

/// The id in a key's ARN.
pub fn id_in(key: &str) -> &str {
    key.split_once(":key/").map_or(key, |(_, id)| id)
}

pub fn is_predicted(key: &str) -> bool {
    id_in(key).starts_with(PREDICTED)
}

/// The calls that `identity.rs` makes, but for CreateKey.
#[async_trait]
pub trait KmsApi: Send + Sync {
    /// Takes an id, an ARN or an alias.
    async fn describe(&self, key: &str) -> Result<KeyMetadata, AwsError>;
    async fn tags(&self, id: &str) -> Result<Tags, AwsError>;
    async fn list(&self) -> Result<Vec<String>, AwsError>;
    async fn create_alias(&self, alias: &str, id: &str) -> Result<(), AwsError>;
    async fn move_alias(&self, alias: &str, id: &str) -> Result<(), AwsError>;
    async fn schedule_deletion(&self, id: &str, days: i32) -> Result<(), AwsError>;
}

pub fn tag_list(tags: &Tags) -> Result<Vec<Tag>, AwsError> {
    tags.iter().map(|(key, value)| Ok(Tag::builder().tag_key(key).tag_value(value).build()?)).collect()
}

#[async_trait]
impl KmsApi for Arc<Session> {
    async fn describe(&self, key: &str) -> Result<KeyMetadata, AwsError> {
        let key = call!(self, kms.describe_key().key_id(key))?
            .key_metadata
            .ok_or_else(|| AwsError::incomplete("key metadata"))?;
        let related = key.multi_region_configuration.as_ref();
        let is_replica = related.is_some_and(|keys| keys.multi_region_key_type == Some(MultiRegionKeyType::Replica));
        let replicas = related.into_iter().filter(|_| !is_replica).flat_map(|keys| keys.replica_keys());
        Ok(KeyMetadata {
            // `Enabled` is false in every state but one, also for a key that works while it is updating.
            state: match key.key_state.ok_or_else(|| AwsError::incomplete("key state"))? {
                kms::KeyState::Enabled => KeyState::Enabled,
                kms::KeyState::Disabled => KeyState::Disabled,
                kms::KeyState::PendingDeletion | kms::KeyState::PendingReplicaDeletion => KeyState::PendingDeletion,
                kms::KeyState::PendingImport => KeyState::PendingImport,
                kms::KeyState::Unavailable => KeyState::Unavailable,
                other => KeyState::Changing(other.to_string()),
            },
            is_aws_managed: key.key_manager == Some(KeyManagerType::Aws),
            primary: related.filter(|_| is_replica).and_then(|keys| keys.primary_key()?.arn.clone()),
            replicas: replicas.filter_map(|replica| replica.arn.clone()).collect(),
            can_rotate: key.key_spec == Some(kms::KeySpec::SymmetricDefault) && key.origin == Some(OriginType::AwsKms),
            is_multi_region: key.multi_region == Some(true),
            origin: key.origin.map(from_sdk),
            custom_key_store_id: key.custom_key_store_id,
            xks_key_id: key.xks_key_configuration.and_then(|external| external.id),
            key_spec: key.key_spec.map(from_sdk),
            key_usage: key.key_usage.map(from_sdk),
            description: key.description.unwrap_or_default(),
            arn: key.arn.ok_or_else(|| AwsError::incomplete("key ARN"))?,
            id: key.key_id,
        })
    }

    async fn tags(&self, id: &str) -> Result<Tags, AwsError> {
        let page = |marker| async move {
            call!(self, kms.list_resource_tags().key_id(id).set_marker(marker))
                .map(|page| (page.tags, page.next_marker))
        };
        Ok(all_pages(page).await?.into_iter().map(|tag| (tag.tag_key, tag.tag_value)).collect())
    }

    async fn list(&self) -> Result<Vec<String>, AwsError> {
        let page = |marker| async move {
            call!(self, kms.list_keys().limit(1000).set_marker(marker)).map(|page| (page.keys, page.next_marker))
        };
        Ok(all_pages(page).await?.into_iter().filter_map(|key| key.key_id).collect())
    }

    async fn create_alias(&self, alias: &str, id: &str) -> Result<(), AwsError> {
        call!(self, kms.create_alias().alias_name(alias).target_key_id(id)).map(drop)
    }

    async fn move_alias(&self, alias: &str, id: &str) -> Result<(), AwsError> {
        match call!(self, kms.update_alias().alias_name(alias).target_key_id(id)) {
            // UpdateAlias moves an alias only between keys of the same type and usage.
            Err(error) if error.kind == ErrorKind::Invalid => {
                call!(self, kms.delete_alias().alias_name(alias))?;
                self.create_alias(alias, id).await
            }
            result => result.map(drop),
        }
    }

    async fn schedule_deletion(&self, id: &str, days: i32) -> Result<(), AwsError> {
        let is_scheduled = |message: &str| message.contains("is pending") && message.contains("deletion");
        match call!(self, kms.schedule_key_deletion().key_id(id).pending_window_in_days(days)) {
            Err(error) if error.code == "KMSInvalidStateException" && is_scheduled(&error.message) => Ok(()),
            result => result.map(drop),
        }
    }
}
