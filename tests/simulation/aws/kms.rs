//! Keys and aliases. The keys are numbered in the order in which they are made: `key-0`, `key-1` and so on.

use aws_sdk_kms::{
    operation::{
        cancel_key_deletion::*, create_alias::*, create_key::*, delete_alias::*, describe_key::*, disable_key::*,
        enable_key::*, get_key_policy::*, list_aliases::*, list_keys::*, list_resource_tags::*, put_key_policy::*,
        schedule_key_deletion::*, tag_resource::*, untag_resource::*, update_alias::*, update_key_description::*,
    },
    types::*,
};
use serde_json::json;
use settle::aws::{AwsError, Call, Output};

use super::{ACCOUNT, Resource, State, key_arn, policy, refuse};

/// The id of the key that an id, an ARN or an alias names.
fn id_of(state: &State, call: &Call, name: &Option<String>) -> Result<String, AwsError> {
    let name = name.as_deref().unwrap();
    let id = state.get(name).map_or(name.rsplit('/').next().unwrap(), |alias| alias.get("target"));
    let found = state.get(&format!("key/{id}")).map(|_| id.to_owned());
    found.ok_or_else(|| refuse(call, 400, "NotFoundException", "No such key"))
}

fn key<'a>(state: &'a mut State, call: &Call, name: &Option<String>) -> Result<&'a mut Resource, AwsError> {
    let id = id_of(state, call, name)?;
    Ok(state.edit(&format!("key/{id}")).unwrap())
}

/// KMS refuses nearly every change to a key that is pending deletion.
fn usable<'a>(state: &'a mut State, call: &Call, name: &Option<String>) -> Result<&'a mut Resource, AwsError> {
    let key = Some(key(state, call, name)?).filter(|key| key.get("state") != "PendingDeletion");
    key.ok_or_else(|| refuse(call, 400, "KMSInvalidStateException", "The key is pending deletion"))
}

fn metadata(id: &str, key: &Resource) -> Result<KeyMetadata, AwsError> {
    let metadata = KeyMetadata::builder().key_id(id).arn(key_arn(id)).key_state(key.get("state").into());
    let metadata = metadata.key_spec(KeySpec::SymmetricDefault).key_usage(KeyUsageType::EncryptDecrypt);
    Ok(metadata.origin(OriginType::AwsKms).description(key.get("description")).build()?)
}

fn pairs(tags: &[Tag]) -> impl Iterator<Item = (String, String)> {
    tags.iter().map(|tag| (tag.tag_key.clone(), tag.tag_value.clone()))
}

pub fn answer(state: &mut State, call: &Call) -> Result<Output, AwsError> {
    let invalid_principal = || refuse(call, 400, "MalformedPolicyDocumentException", "Policy has invalid principals");
    operations! { call,
        CreateKeyInput(input) => {
            let id = format!("key-{}", state.all("key/").count());
            let root = json!({"AWS": format!("arn:aws:iam::{ACCOUNT}:root")});
            let default = json!({"Sid": "Root", "Effect": "Allow", "Principal": root, "Action": "kms:*", "Resource": "*"});
            let statements = input.policy().map_or(vec![default], policy::parse);
            let mut key = Resource::new(ACCOUNT, pairs(input.tags()));
            key.statements = policy::store(state, statements).ok_or_else(invalid_principal)?;
            key.set("state", "Enabled").set("description", input.description().unwrap_or_default());
            let output = CreateKeyOutput::builder().key_metadata(metadata(&id, &key)?).build();
            state.resources.insert(format!("key/{id}"), key.into());
            output
        },
        DescribeKeyInput(input) => {
            let id = id_of(state, call, &input.key_id)?;
            DescribeKeyOutput::builder().key_metadata(metadata(&id, key(state, call, &input.key_id)?)?).build()
        },
        ListKeysInput(_) => {
            let keys = state.all("key/").map(|(id, _)| KeyListEntry::builder().key_id(id).build());
            ListKeysOutput::builder().set_keys(Some(keys.collect())).build()
        },
        ListResourceTagsInput(input) => {
            let tags = key(state, call, &input.key_id)?.tags.iter();
            let tags = tags.map(|(key, value)| Tag::builder().tag_key(key).tag_value(value).build().unwrap());
            ListResourceTagsOutput::builder().set_tags(Some(tags.collect())).build()
        },
        TagResourceInput(input) => {
            usable(state, call, &input.key_id)?.tags.extend(pairs(input.tags()));
            TagResourceOutput::builder().build()
        },
        UntagResourceInput(input) => {
            usable(state, call, &input.key_id)?.tags.retain(|key, _| !input.tag_keys().contains(key));
            UntagResourceOutput::builder().build()
        },
        UpdateKeyDescriptionInput(input) => {
            usable(state, call, &input.key_id)?.set("description", input.description().unwrap());
            UpdateKeyDescriptionOutput::builder().build()
        },
        EnableKeyInput(input) => {
            usable(state, call, &input.key_id)?.set("state", "Enabled");
            EnableKeyOutput::builder().build()
        },
        DisableKeyInput(input) => {
            usable(state, call, &input.key_id)?.set("state", "Disabled");
            DisableKeyOutput::builder().build()
        },
        ScheduleKeyDeletionInput(input) => {
            usable(state, call, &input.key_id)?.set("state", "PendingDeletion");
            ScheduleKeyDeletionOutput::builder().build()
        },
        CancelKeyDeletionInput(input) => {
            let key = key(state, call, &input.key_id)?;
            if key.get("state") != "PendingDeletion" {
                return Err(refuse(call, 400, "KMSInvalidStateException", "The key is not pending deletion"));
            }
            key.set("state", "Disabled");
            CancelKeyDeletionOutput::builder().build()
        },
        GetKeyPolicyInput(input) => {
            let statements = key(state, call, &input.key_id)?.statements.clone();
            GetKeyPolicyOutput::builder().policy(policy::render(state, &statements)).build()
        },
        PutKeyPolicyInput(input) => {
            let statements = input.policy().map(policy::parse).unwrap_or_default();
            if statements.iter().all(|statement| statement["Action"] != "kms:*") {
                let text = "The new key policy will not allow you to update the key policy in the future.";
                return Err(refuse(call, 400, "MalformedPolicyDocumentException", text));
            }
            let stored = policy::store(state, statements);
            key(state, call, &input.key_id)?.statements = stored.ok_or_else(invalid_principal)?;
            PutKeyPolicyOutput::builder().build()
        },
        ListAliasesInput(input) => {
            let id = id_of(state, call, &input.key_id)?;
            let names = state.all("alias/").filter(|(_, alias)| alias.get("target") == id).map(|(name, _)| name);
            let aliases = names.map(|name| AliasListEntry::builder().alias_name(format!("alias/{name}")).build());
            ListAliasesOutput::builder().set_aliases(Some(aliases.collect())).build()
        },
        CreateAliasInput(input) => {
            if state.get(input.alias_name().unwrap()).is_some() {
                return Err(refuse(call, 400, "AlreadyExistsException", "The alias exists"));
            }
            point(state, call, &input.alias_name, &input.target_key_id)?;
            CreateAliasOutput::builder().build()
        },
        UpdateAliasInput(input) => {
            id_of(state, call, &input.alias_name)?;
            point(state, call, &input.alias_name, &input.target_key_id)?;
            UpdateAliasOutput::builder().build()
        },
        DeleteAliasInput(input) => {
            id_of(state, call, &input.alias_name)?;
            state.resources.remove(input.alias_name().unwrap());
            DeleteAliasOutput::builder().build()
        },
    }
    panic!("{} is not simulated", call.operation)
}

fn point(state: &mut State, call: &Call, alias: &Option<String>, target: &Option<String>) -> Result<(), AwsError> {
    usable(&mut state.clone(), call, target)?;
    let mut new = Resource::default();
    new.set("target", id_of(state, call, target)?);
    state.resources.insert(alias.clone().unwrap(), new.into());
    Ok(())
}
