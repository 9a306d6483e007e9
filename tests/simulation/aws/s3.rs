//! Buckets, with the settings that tie them to other resources and one that does not.

use aws_sdk_s3::{
    operation::{
        create_bucket::*, delete_bucket::*, delete_bucket_inventory_configuration::*, delete_bucket_policy::*,
        delete_bucket_replication::*, delete_objects::*, get_bucket_abac::*, get_bucket_acl::*,
        get_bucket_encryption::*, get_bucket_logging::*, get_bucket_policy::*, get_bucket_replication::*,
        get_bucket_tagging::*, get_bucket_versioning::*, get_public_access_block::*, head_bucket::*,
        list_bucket_inventory_configurations::*, list_multipart_uploads::*, list_object_versions::*, put_bucket_acl::*,
        put_bucket_encryption::*, put_bucket_inventory_configuration::*, put_bucket_logging::*, put_bucket_policy::*,
        put_bucket_replication::*, put_bucket_tagging::*, put_bucket_versioning::*, put_public_access_block::*,
    },
    types::*,
};
use settle::aws::{AwsError, Call, Output};

use super::{Resource, State, policy, refuse};

const MAX_POLICY_BYTES: usize = 20_480;
const MAX_TAGS: usize = 50;
const OWNER: &str = "owner";

fn bucket<'a>(state: &'a mut State, call: &Call, name: &Option<String>) -> Result<&'a mut Resource, AwsError> {
    let bucket = state.edit(&format!("bucket/{}", name.as_ref().unwrap()));
    let bucket = bucket.ok_or_else(|| refuse(call, 404, "NoSuchBucket", "The specified bucket does not exist"))?;
    if bucket.account != call.access_key_id || bucket.is("denies") {
        return Err(refuse(call, 403, "AccessDenied", "Access Denied"));
    }
    Ok(bucket)
}

fn pairs(tags: &[Tag]) -> impl Iterator<Item = (String, String)> {
    tags.iter().map(|tag| (tag.key.clone(), tag.value.clone()))
}

pub fn answer(state: &mut State, call: &Call) -> Result<Output, AwsError> {
    operations! { call,
        CreateBucketInput(input) => {
            let id = format!("bucket/{}", input.bucket().unwrap());
            match state.get(&id).map(|bucket| bucket.account == call.access_key_id) {
                Some(true) => return Err(refuse(call, 409, "BucketAlreadyOwnedByYou", "")),
                Some(false) => return Err(refuse(call, 409, "BucketAlreadyExists", "")),
                None => {}
            }
            let tags = pairs(input.create_bucket_configuration().unwrap().tags());
            state.resources.insert(id, Resource::new(&call.access_key_id, tags).into());
            CreateBucketOutput::builder().build()
        },
        DeleteBucketInput(input) => {
            if bucket(state, call, &input.bucket)?.is("holdsObjects") {
                return Err(refuse(call, 409, "BucketNotEmpty", "The bucket you tried to delete is not empty"));
            }
            state.resources.remove(&format!("bucket/{}", input.bucket().unwrap()));
            DeleteBucketOutput::builder().build()
        },
        ListMultipartUploadsInput(input) => bucket(state, call, &input.bucket).map(|_| ListMultipartUploadsOutput::builder().build())?,
        ListObjectVersionsInput(input) => {
            let version = || vec![ObjectVersion::builder().key("data").build()];
            ListObjectVersionsOutput::builder().set_versions(bucket(state, call, &input.bucket)?.is("holdsObjects").then(version)).build()
        },
        DeleteObjectsInput(input) => {
            bucket(state, call, &input.bucket)?.set("holdsObjects", false);
            DeleteObjectsOutput::builder().build()
        },
        HeadBucketInput(input) => bucket(state, call, &input.bucket).map(|_| HeadBucketOutput::builder().build())?,
        GetBucketTaggingInput(input) => {
            let tags = &bucket(state, call, &input.bucket)?.tags;
            if tags.is_empty() {
                return Err(refuse(call, 404, "NoSuchTagSet", ""));
            }
            let tags = tags.iter().map(|(key, value)| Tag::builder().key(key).value(value).build().unwrap());
            GetBucketTaggingOutput::builder().set_tag_set(Some(tags.collect())).build()?
        },
        PutBucketTaggingInput(input) => {
            if input.tagging().unwrap().tag_set().len() > MAX_TAGS {
                return Err(refuse(call, 400, "BadRequest", "Bucket tag count cannot be greater than 50"));
            }
            bucket(state, call, &input.bucket)?.tags = pairs(input.tagging().unwrap().tag_set()).collect();
            PutBucketTaggingOutput::builder().build()
        },
        GetBucketAbacInput(input) => bucket(state, call, &input.bucket).map(|_| GetBucketAbacOutput::builder().build())?,
        GetBucketVersioningInput(input) => {
            let status = bucket(state, call, &input.bucket)?.optional("versioning");
            GetBucketVersioningOutput::builder().set_status(status.as_deref().map(Into::into)).build()
        },
        PutBucketVersioningInput(input) => {
            let status = input.versioning_configuration().unwrap().status().unwrap();
            let bucket = bucket(state, call, &input.bucket)?;
            if bucket.replication.is_some() && *status != BucketVersioningStatus::Enabled {
                return Err(refuse(call, 409, "InvalidBucketState", "A replication configuration is present"));
            }
            bucket.set("versioning", status);
            PutBucketVersioningOutput::builder().build()
        },
        GetPublicAccessBlockInput(input) => {
            let block = PublicAccessBlockConfiguration::builder()
                .block_public_policy(!bucket(state, call, &input.bucket)?.is("mayBePublic"))
                .block_public_acls(true)
                .ignore_public_acls(true)
                .restrict_public_buckets(true);
            GetPublicAccessBlockOutput::builder().public_access_block_configuration(block.build()).build()
        },
        PutPublicAccessBlockInput(input) => {
            let blocks = input.public_access_block_configuration().unwrap().block_public_policy.unwrap();
            bucket(state, call, &input.bucket)?.set("mayBePublic", !blocks);
            PutPublicAccessBlockOutput::builder().build()
        },
        GetBucketEncryptionInput(input) => {
            let key = bucket(state, call, &input.bucket)?.optional("key");
            let algorithm = if key.is_some() { ServerSideEncryption::AwsKms } else { ServerSideEncryption::Aes256 };
            let default = ServerSideEncryptionByDefault::builder().sse_algorithm(algorithm).set_kms_master_key_id(key);
            let rule = ServerSideEncryptionRule::builder().apply_server_side_encryption_by_default(default.build()?);
            let rules = ServerSideEncryptionConfiguration::builder().rules(rule.build()).build()?;
            GetBucketEncryptionOutput::builder().server_side_encryption_configuration(rules).build()
        },
        PutBucketEncryptionInput(input) => {
            let rule = &input.server_side_encryption_configuration().unwrap().rules[0];
            let key = rule.apply_server_side_encryption_by_default().unwrap().kms_master_key_id();
            bucket(state, call, &input.bucket)?.set("key", key.unwrap_or_default());
            PutBucketEncryptionOutput::builder().build()
        },
        GetBucketLoggingInput(input) => {
            let target = bucket(state, call, &input.bucket)?.optional("logsTo");
            let logging = target.map(|target| LoggingEnabled::builder().target_bucket(target).target_prefix("").build());
            GetBucketLoggingOutput::builder().set_logging_enabled(logging.transpose()?).build()
        },
        PutBucketLoggingInput(input) => {
            let target = input.bucket_logging_status().unwrap().logging_enabled().map_or("", |to| &to.target_bucket);
            if !target.is_empty() && state.get(&format!("bucket/{target}")).is_none() {
                return Err(refuse(call, 400, "InvalidTargetBucketForLogging", "The target bucket does not exist"));
            }
            bucket(state, call, &input.bucket)?.set("logsTo", target);
            PutBucketLoggingOutput::builder().build()
        },
        GetBucketReplicationInput(input) => {
            let replication = bucket(state, call, &input.bucket)?.replication.clone();
            let replication = replication.ok_or_else(|| refuse(call, 404, "ReplicationConfigurationNotFoundError", ""))?;
            GetBucketReplicationOutput::builder().replication_configuration(replication).build()
        },
        PutBucketReplicationInput(input) => {
            let is_versioned = |bucket: &Resource| bucket.get("versioning") == "Enabled";
            let to = &input.replication_configuration().unwrap().rules[0].destination().unwrap().bucket;
            let is_destination_versioned = state.get(&to.replace("arn:aws:s3:::", "bucket/")).map(is_versioned);
            let bucket = bucket(state, call, &input.bucket)?;
            let refusal = match is_destination_versioned {
                _ if !is_versioned(bucket) => Some("Versioning must be 'Enabled' on the bucket"),
                None => Some("Destination bucket must exist."),
                Some(is_versioned) => (!is_versioned).then_some("Destination bucket must have versioning enabled."),
            };
            refusal.map_or(Ok(()), |text| Err(refuse(call, 400, "InvalidRequest", text)))?;
            bucket.replication.clone_from(&input.replication_configuration);
            PutBucketReplicationOutput::builder().build()
        },
        DeleteBucketReplicationInput(input) => {
            bucket(state, call, &input.bucket)?.replication = None;
            DeleteBucketReplicationOutput::builder().build()
        },
        ListBucketInventoryConfigurationsInput(input) => {
            let entries = bucket(state, call, &input.bucket)?.inventories.values().cloned().collect();
            ListBucketInventoryConfigurationsOutput::builder().set_inventory_configuration_list(Some(entries)).build()
        },
        PutBucketInventoryConfigurationInput(input) => {
            let entry = input.inventory_configuration.clone().unwrap();
            bucket(state, call, &input.bucket)?.inventories.insert(entry.id.clone(), entry);
            PutBucketInventoryConfigurationOutput::builder().build()
        },
        DeleteBucketInventoryConfigurationInput(input) => {
            let removed = bucket(state, call, &input.bucket)?.inventories.remove(input.id().unwrap());
            removed.ok_or_else(|| refuse(call, 404, "NoSuchConfiguration", ""))?;
            DeleteBucketInventoryConfigurationOutput::builder().build()
        },
        GetBucketAclInput(input) => {
            let grants = bucket(state, call, &input.bucket)?.acl.clone();
            GetBucketAclOutput::builder().owner(Owner::builder().id(OWNER).build()).set_grants(Some(grants)).build()
        },
        PutBucketAclInput(input) => {
            let grants = input.access_control_policy().unwrap().grants().iter();
            let others = grants.filter(|grant| grant.grantee().unwrap().id() != Some(OWNER));
            bucket(state, call, &input.bucket)?.acl = others.cloned().collect();
            PutBucketAclOutput::builder().build()
        },
        GetBucketPolicyInput(input) => {
            let statements = bucket(state, call, &input.bucket)?.statements.clone();
            if statements.is_empty() {
                return Err(refuse(call, 404, "NoSuchBucketPolicy", ""));
            }
            GetBucketPolicyOutput::builder().policy(policy::render(state, &statements)).build()
        },
        PutBucketPolicyInput(input) => {
            let text = input.policy().unwrap();
            let stored = policy::store(state, policy::parse(text));
            let bucket = bucket(state, call, &input.bucket)?;
            if text.len() > MAX_POLICY_BYTES {
                return Err(refuse(call, 400, "MalformedPolicy", "Policy exceeds the maximum allowed document size"));
            }
            let stored = stored.ok_or_else(|| refuse(call, 400, "MalformedPolicy", "Invalid principal in policy"))?;
            if stored.iter().any(policy::is_public) && !bucket.is("mayBePublic") {
                return Err(refuse(call, 403, "AccessDenied", "public policies are blocked by BlockPublicPolicy"));
            }
            bucket.statements = stored;
            PutBucketPolicyOutput::builder().build()
        },
        DeleteBucketPolicyInput(input) => {
            bucket(state, call, &input.bucket)?.statements.clear();
            DeleteBucketPolicyOutput::builder().build()
        },
    }
    panic!("{} is not simulated", call.operation)
}
