//! Keys and aliases. The keys are numbered in the order in which they are made: `key-0`, `key-1` and so on, or
//! `mrk-0` for a multi-region key.

use aws_sdk_kms::{
    operation::{
        cancel_key_deletion::*, create_alias::*, create_key::*, delete_alias::*, describe_key::*, disable_key::*,
        enable_key::*, get_key_policy::*, list_aliases::*, list_keys::*, list_resource_tags::*, put_key_policy::*,
        replicate_key::*, schedule_key_deletion::*, tag_resource::*, untag_resource::*, update_alias::*,
        update_key_description::*,
    },
    types::*,
};
use serde_json::json;
use settle::aws::{AwsError, Call, Output};

use super::{ACCOUNT, Resource, State, id_and_region, in_region, key_arn, kms_grants, policy, refuse};

/// The id of the key that an id, an ARN or an alias names in the call's region.
fn id_of(state: &State, call: &Call, name: &Option<String>) -> Result<String, AwsError> {
    let name = name.as_deref().unwrap();
    let is_here = name.split(':').nth(3).is_none_or(|region| region == call.region);
    let id = match state.get(&in_region(name, &call.region)) {
        Some(alias) => alias.get("target").to_owned(),
        None => in_region(name.rsplit('/').next().unwrap(), &call.region),
    };
    let found = state.get(&format!("key/{id}")).filter(|_| is_here).map(|_| id);
    found.ok_or_else(|| refuse(call, 400, "NotFoundException", "No such key"))
}

pub fn key<'a>(state: &'a mut State, call: &Call, name: &Option<String>) -> Result<&'a mut Resource, AwsError> {
    let id = id_of(state, call, name)?;
    Ok(state.edit(&format!("key/{id}")).unwrap())
}

/// KMS refuses nearly every change to a key that is pending deletion.
fn usable<'a>(state: &'a mut State, call: &Call, name: &Option<String>) -> Result<&'a mut Resource, AwsError> {
    let key = Some(key(state, call, name)?).filter(|key| key.get("state") != "PendingDeletion");
    key.ok_or_else(|| refuse(call, 400, "KMSInvalidStateException", "The key is pending deletion"))
}

fn metadata(state: &State, id: &str) -> Result<KeyMetadata, AwsError> {
    let (key, shared_id) = (state.get(&format!("key/{id}")).unwrap(), id_and_region(id).0);
    let related = |id: &str| MultiRegionKey::builder().arn(key_arn(id)).build();
    let replicas = state.all("key/").filter(|(other, _)| *other != shared_id && id_and_region(other).0 == shared_id);
    let replicas: Vec<_> = replicas.map(|(id, _)| related(id)).collect();
    let awaits_replicas = id == shared_id && key.get("state") == "PendingDeletion" && !replicas.is_empty();
    let configuration = MultiRegionConfiguration::builder()
        .multi_region_key_type(if id == shared_id { MultiRegionKeyType::Primary } else { MultiRegionKeyType::Replica })
        .primary_key(related(shared_id))
        .set_replica_keys(Some(replicas));
    Ok(KeyMetadata::builder()
        .key_id(shared_id)
        .arn(key_arn(id))
        .key_state(if awaits_replicas { KeyState::PendingReplicaDeletion } else { key.get("state").into() })
        .key_spec(KeySpec::SymmetricDefault)
        .key_usage(KeyUsageType::EncryptDecrypt)
        .origin(OriginType::AwsKms)
        .description(key.get("description"))
        .multi_region(id.starts_with("mrk-"))
        .set_multi_region_configuration(id.starts_with("mrk-").then(|| configuration.build()))
        .build()?)
}

fn invalid_principal(call: &Call) -> AwsError {
    refuse(call, 400, "MalformedPolicyDocumentException", "Policy has invalid principals")
}

fn add_key(
    state: &mut State,
    call: &Call,
    id: &str,
    (policy, description, tags): (Option<&str>, Option<&str>, &[Tag]),
) -> Result<KeyMetadata, AwsError> {
    let root = json!({"AWS": format!("arn:aws:iam::{ACCOUNT}:root")});
    let default = json!({"Sid": "Root", "Effect": "Allow", "Principal": root, "Action": "kms:*", "Resource": "*"});
    let statements = policy.map_or(vec![default], policy::parse);
    let mut key = Resource::new(ACCOUNT, pairs(tags));
    key.statements = policy::store(state, statements).ok_or_else(|| invalid_principal(call))?;
    key.set("state", "Enabled").set("description", description.unwrap_or_default());
    state.resources.insert(format!("key/{id}"), key.into());
    metadata(state, id)
}

fn pairs(tags: &[Tag]) -> impl Iterator<Item = (String, String)> {
    tags.iter().map(|tag| (tag.tag_key.clone(), tag.tag_value.clone()))
}

pub fn answer(state: &mut State, call: &Call) -> Result<Output, AwsError> {
    operations! { call,
        CreateKeyInput(input) => {
            let id = format!("{}-{}", if input.multi_region == Some(true) { "mrk" } else { "key" }, state.all("key/").count());
            let parts = (input.policy(), input.description(), input.tags());
            CreateKeyOutput::builder().key_metadata(add_key(state, call, &in_region(&id, &call.region), parts)?).build()
        },
        ReplicateKeyInput(input) => {
            let primary = id_of(state, call, &input.key_id)?;
            let id = in_region(&primary, input.replica_region().unwrap());
            if state.get(&format!("key/{id}")).is_some() {
                return Err(refuse(call, 400, "AlreadyExistsException", "The key has a replica there"));
            }
            if usable(&mut state.clone(), call, &input.key_id)?.get("state") == "Disabled" {
                return Err(refuse(call, 400, "DisabledException", "The key is disabled"));
            }
            let parts = (input.policy(), input.description(), input.tags());
            ReplicateKeyOutput::builder().replica_key_metadata(add_key(state, call, &id, parts)?).build()
        },
        DescribeKeyInput(input) => {
            DescribeKeyOutput::builder().key_metadata(metadata(state, &id_of(state, call, &input.key_id)?)?).build()
        },
        ListKeysInput(_) => {
            let ids = state.all("key/").map(|(id, _)| id_and_region(id)).filter(|(_, region)| *region == call.region);
            let keys = ids.map(|(id, _)| KeyListEntry::builder().key_id(id).build());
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
            key(state, call, &input.key_id)?.statements = stored.ok_or_else(|| invalid_principal(call))?;
            PutKeyPolicyOutput::builder().build()
        },
        ListAliasesInput(input) => {
            let id = id_of(state, call, &input.key_id)?;
            let names = state.all("alias/").filter(|(_, alias)| alias.get("target") == id).map(|(name, _)| id_and_region(name).0);
            let aliases = names.map(|name| AliasListEntry::builder().alias_name(format!("alias/{name}")).build());
            ListAliasesOutput::builder().set_aliases(Some(aliases.collect())).build()
        },
        CreateAliasInput(input) => {
            if state.get(&in_region(input.alias_name().unwrap(), &call.region)).is_some() {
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
            state.resources.remove(&in_region(input.alias_name().unwrap(), &call.region));
            DeleteAliasOutput::builder().build()
        },
    }
    kms_grants::answer(state, call)
}

fn point(state: &mut State, call: &Call, alias: &Option<String>, target: &Option<String>) -> Result<(), AwsError> {
    usable(&mut state.clone(), call, target)?;
    let mut new = Resource::default();
    new.set("target", id_of(state, call, target)?);
    state.resources.insert(in_region(alias.as_ref().unwrap(), &call.region), new.into());
    Ok(())
}
