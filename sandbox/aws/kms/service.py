"""KMS's operations by name."""

from sandbox.aws.kms import aliases, grants, keys, policy, tags
from sandbox.aws.protocol import JsonService

SERVICE = JsonService(
    "kms",
    {
        "CancelKeyDeletion": keys.cancel_key_deletion,
        "CreateAlias": aliases.create_alias,
        "CreateGrant": grants.create_grant,
        "CreateKey": keys.create_key,
        "DeleteAlias": aliases.delete_alias,
        "DescribeKey": keys.describe_key,
        "DisableKey": keys.disable_key,
        "DisableKeyRotation": keys.disable_key_rotation,
        "EnableKey": keys.enable_key,
        "EnableKeyRotation": keys.enable_key_rotation,
        "GetKeyPolicy": policy.get_key_policy,
        "GetKeyRotationStatus": keys.get_key_rotation_status,
        "ListAliases": aliases.list_aliases,
        "ListGrants": grants.list_grants,
        "ListKeys": keys.list_keys,
        "ListResourceTags": tags.list_resource_tags,
        "PutKeyPolicy": policy.put_key_policy,
        "ReplicateKey": keys.replicate_key,
        "RevokeGrant": grants.revoke_grant,
        "ScheduleKeyDeletion": keys.schedule_key_deletion,
        "TagResource": tags.tag_resource,
        "UntagResource": tags.untag_resource,
        "UpdateAlias": aliases.update_alias,
        "UpdateKeyDescription": keys.update_key_description,
    },
    resource_members=("AliasName", "KeyId"),
)
