import json

from sandbox.tests.support import allow, eventually, policy, refused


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
    assert "alias/a" not in [alias["AliasName"] for alias in kms.list_aliases()["Aliases"]]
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


def describe(kms, key):
    return kms.describe_key(KeyId=key)["KeyMetadata"]


def test_rotation_keeps_its_period_when_none_is_given(kms, key):
    kms.enable_key_rotation(KeyId=key, RotationPeriodInDays=120)
    kms.enable_key_rotation(KeyId=key)
    assert kms.get_key_rotation_status(KeyId=key)["RotationPeriodInDays"] == 120


def test_a_key_shows_only_the_members_that_suit_it(kms, key):
    mac = kms.create_key(KeySpec="HMAC_512", KeyUsage="GENERATE_VERIFY_MAC")["KeyMetadata"]
    symmetric = describe(kms, key).keys()
    assert symmetric - mac.keys() == {"CurrentKeyMaterialId", "EncryptionAlgorithms"}
    assert mac.keys() - symmetric == {"MacAlgorithms"}


def test_an_external_key_waits_for_its_material(world, kms):
    made = kms.create_key(Origin="EXTERNAL")["KeyMetadata"]
    key = made["KeyId"]
    assert (made["KeyState"], made["Enabled"]) == ("PendingImport", False)
    with refused("KMSInvalidStateException", "pending import"):
        kms.enable_key(KeyId=key)
    with refused("UnsupportedOperationException"):
        kms.get_key_rotation_status(KeyId=key)
    world.control("PUT", f"keys/{key}", state="Enabled")
    assert describe(kms, key).keys() - made.keys() == {"CurrentKeyMaterialId", "ExpirationModel"}
    world.control("PUT", f"keys/{key}", state="Unavailable")
    kms.enable_key(KeyId=key)
    assert describe(kms, key)["Enabled"] is False


def test_a_replica_shares_material_and_rotation_and_holds_up_deletion(world, kms):
    far = world.client("kms", region="ca-central-1")
    key = kms.create_key(MultiRegion=True)["KeyMetadata"]["KeyId"]
    own = policy(allow({"AWS": world.ids["delegate"]}, "kms:*", Sid="Far"))
    made = kms.replicate_key(KeyId=key, ReplicaRegion="ca-central-1", Policy=own)
    assert made["ReplicaKeyMetadata"]["KeyState"] == "Creating"
    assert '"Far"' in made["ReplicaPolicy"]
    eventually(lambda: describe(far, key)["KeyState"] == "Enabled")
    assert describe(far, key)["CurrentKeyMaterialId"] == describe(kms, key)["CurrentKeyMaterialId"]
    with refused("AlreadyExistsException"):
        kms.replicate_key(KeyId=key, ReplicaRegion="ca-central-1")
    kms.enable_key_rotation(KeyId=key)
    assert far.get_key_rotation_status(KeyId=key)["KeyRotationEnabled"]
    with refused("UnsupportedOperationException", "replica"):
        far.disable_key_rotation(KeyId=key)
    kms.schedule_key_deletion(KeyId=key, PendingWindowInDays=9)
    seen = describe(kms, key)
    assert (seen["KeyState"], seen["PendingDeletionWindowInDays"]) == ("PendingReplicaDeletion", 9)
    assert "DeletionDate" not in seen


def test_the_alias_of_s3_is_listed_before_it_has_a_key(s3, kms, bucket):
    [bare] = kms.list_aliases()["Aliases"]
    assert bare.keys() == {"AliasName", "AliasArn"}
    rules = [{"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms"}}]
    s3.put_bucket_encryption(Bucket=bucket, ServerSideEncryptionConfiguration={"Rules": rules})
    [alias] = kms.list_aliases()["Aliases"]
    assert describe(kms, alias["TargetKeyId"])["KeyManager"] == "AWS"


def test_a_policy_keeps_a_bare_star_and_has_the_layout_of_kms(kms, key):
    kms.put_key_policy(KeyId=key, Policy=policy(allow("*", ["kms:Get*", "kms:Put*"])))
    assert kms.get_key_policy(KeyId=key)["Policy"].splitlines()[2:6] == [
        '  "Statement" : [ {',
        '    "Effect" : "Allow",',
        '    "Principal" : "*",',
        '    "Action" : [ "kms:Get*", "kms:Put*" ],',
    ]


def test_a_named_grant_is_made_once_for_the_same_parameters(world, kms, key):
    role = f"arn:aws:iam::{world.ids['delegate']}:role/app"
    grant = {"KeyId": key, "GranteePrincipal": role, "Operations": ["Decrypt"]}
    first = kms.create_grant(Name="a", **grant)["GrantId"]
    assert kms.create_grant(Name="a", **grant)["GrantId"] == first
    assert kms.create_grant(Name="a", **grant | {"Operations": ["Encrypt"]})["GrantId"] != first
    assert kms.create_grant(**grant)["GrantId"] != kms.create_grant(**grant)["GrantId"]
    assert sorted(one["Name"] for one in kms.list_grants(KeyId=key)["Grants"]) == ["", "", "a", "a"]

    world.weather(deletedPrincipals=[role])
    assert kms.list_grants(KeyId=key)["Grants"][0]["GranteePrincipal"].startswith("AROA")
    with refused("InvalidArnException"):
        kms.create_grant(**grant)
    kms.disable_key(KeyId=key)
    with refused("DisabledException"):
        kms.create_grant(**grant)
    kms.revoke_grant(KeyId=key, GrantId=first)
    with refused("NotFoundException"):
        kms.revoke_grant(KeyId=key, GrantId=first)


def test_a_key_in_a_custom_store_needs_that_store_connected(world, kms):
    external = {"Origin": "EXTERNAL_KEY_STORE", "CustomKeyStoreId": "cks-1"}
    with refused("ValidationException"):
        kms.create_key(**external)
    made = kms.create_key(XksKeyId="x", **external)["KeyMetadata"]
    assert (made["CustomKeyStoreId"], made["XksKeyConfiguration"]) == ("cks-1", {"Id": "x"})
    world.weather(disconnectedKeyStores=["cks-1"])
    with refused("CustomKeyStoreInvalidStateException"):
        kms.create_key(XksKeyId="y", **external)
