import json

from support import allow, policy, refused


def test_the_state_of_a_key_limits_what_can_be_done(kms, key):
    kms.enable_key_rotation(KeyId=key, RotationPeriodInDays=100)
    assert kms.get_key_rotation_status(KeyId=key)["RotationPeriodInDays"] == 100
    kms.disable_key(KeyId=key)
    with refused("DisabledException"):
        kms.disable_key_rotation(KeyId=key)
    kms.schedule_key_deletion(KeyId=key, PendingWindowInDays=7)
    assert "DeletionDate" in kms.describe_key(KeyId=key)["KeyMetadata"]
    assert kms.get_key_rotation_status(KeyId=key)["KeyRotationEnabled"] is False
    with refused("KMSInvalidStateException", "is pending deletion"):
        kms.enable_key(KeyId=key)
    kms.cancel_key_deletion(KeyId=key)
    assert kms.describe_key(KeyId=key)["KeyMetadata"]["KeyState"] == "Disabled"
    with refused("KMSInvalidStateException", "is not pending deletion"):
        kms.cancel_key_deletion(KeyId=key)


def test_the_key_policy_decides_who_may_call(world, kms, key):
    own = {"AWS": world.ids["delegate"]}
    assert json.loads(kms.get_key_policy(KeyId=key)["Policy"])["Id"] == "key-default-1"
    with refused("AccessDeniedException"):
        world.client("kms", "member").describe_key(KeyId=key)
    with refused("MalformedPolicyDocumentException", "will not allow you to update"):
        kms.put_key_policy(KeyId=key, Policy=policy(allow(own, "kms:Describe*")))
    with refused("MalformedPolicyDocumentException", "invalid principals"):
        kms.put_key_policy(KeyId=key, Policy=policy(allow({"AWS": "nobody"}, "kms:*")))
    kms.put_key_policy(KeyId=key, Policy=policy(allow(own, "kms:PutKeyPolicy")))
    with refused("AccessDeniedException"):
        kms.describe_key(KeyId=key)
    assert world.truth("kms", "DescribeKey", KeyId=key)["result"]["KeyMetadata"]["Arn"] == key


def test_aliases_are_unique_and_go_with_their_key(world, kms, key):
    other = kms.create_key()["KeyMetadata"]["KeyId"]
    kms.create_alias(AliasName="alias/a", TargetKeyId=key)
    with refused("AlreadyExistsException"):
        kms.create_alias(AliasName="alias/a", TargetKeyId=other)
    with refused("InvalidAliasNameException"):
        kms.create_alias(AliasName="alias/aws/a", TargetKeyId=other)
    kms.update_alias(AliasName="alias/a", TargetKeyId=other)
    assert kms.describe_key(KeyId="alias/a")["KeyMetadata"]["KeyId"] == other
    assert kms.list_aliases(KeyId=key)["Aliases"] == []
    world.control("DELETE", f"keys/{other}")
    assert kms.list_aliases()["Aliases"] == []
    with refused("NotFoundException"):
        kms.describe_key(KeyId=other)


def test_tags_merge_and_listings_are_paged(world, kms, key):
    for name in "abc":
        kms.tag_resource(KeyId=key, Tags=[{"TagKey": name, "TagValue": ""}])
    kms.untag_resource(KeyId=key, TagKeys=["b"])
    with refused("TagException"):
        kms.tag_resource(KeyId=key, Tags=[{"TagKey": "AWS:x", "TagValue": ""}])
    world.weather(pageSize=1)
    pages = kms.get_paginator("list_resource_tags").paginate(KeyId=key)
    assert [[tag["TagKey"] for tag in page["Tags"]] for page in pages] == [["a"], ["c"]]
    assert world.control("GET", "state")["keys"][0]["tags"] == {"a": "", "c": ""}


def test_arns_follow_the_partition(world):
    kms = world.client("kms", region="cn-north-1")
    key = kms.create_key()["KeyMetadata"]["Arn"]
    assert key.startswith("arn:aws-cn:kms:cn-north-1:")
    assert "arn:aws-cn:iam::" in kms.get_key_policy(KeyId=key)["Policy"]
