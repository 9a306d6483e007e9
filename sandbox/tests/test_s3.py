import json

import pytest

from sandbox.tests.support import ENABLED, allow, policy, refused

IRELAND = {"LocationConstraint": "eu-west-1"}
TAGS = [{"Key": "team", "Value": ""}]
TOPIC = "arn:aws:sns:eu-west-1:111122223333:removals"
LOCK = {"ObjectLockEnabled": "Enabled"}


def test_a_new_bucket_has_its_tags_and_the_defaults_of_aws(s3, name):
    s3.create_bucket(Bucket=name, CreateBucketConfiguration=IRELAND | {"Tags": TAGS})
    assert s3.get_bucket_tagging(Bucket=name)["TagSet"] == TAGS
    assert s3.get_bucket_encryption(Bucket=name)["ServerSideEncryptionConfiguration"]["Rules"] == [
        {
            "ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "AES256"},
            "BucketKeyEnabled": False,
            "BlockedEncryptionTypes": {"EncryptionType": ["SSE-C"]},
        }
    ]
    block = s3.get_public_access_block(Bucket=name)["PublicAccessBlockConfiguration"]
    assert list(block.values()) == [True] * 4
    assert "Status" not in s3.get_bucket_versioning(Bucket=name)
    assert s3.get_bucket_request_payment(Bucket=name)["Payer"] == "BucketOwner"
    assert s3.head_bucket(Bucket=name)["BucketRegion"] == "eu-west-1"
    assert [b["Name"] for b in s3.list_buckets()["Buckets"]] == [name]


def test_us_east_1_accepts_a_repeat_only_without_tags(world, name):
    s3 = world.client("s3", region="us-east-1")
    with refused("InvalidLocationConstraint"):
        s3.create_bucket(Bucket=name, CreateBucketConfiguration={"LocationConstraint": "us-east-1"})
    s3.create_bucket(Bucket=name, CreateBucketConfiguration={"Tags": TAGS})
    s3.create_bucket(Bucket=name)
    assert s3.get_bucket_tagging(Bucket=name)["TagSet"] == TAGS
    with refused("BucketAlreadyOwnedByYou", status=409):
        s3.create_bucket(Bucket=name, CreateBucketConfiguration={"Tags": TAGS})


def test_a_bucket_belongs_to_one_account_and_region(world, s3, bucket):
    with refused("BucketAlreadyExists", status=409):
        world.client("s3", "member").create_bucket(Bucket=bucket, CreateBucketConfiguration=IRELAND)
    with refused("AccessDenied", status=403):
        world.client("s3", "member").get_bucket_versioning(Bucket=bucket)
    with refused("AccessDenied", status=403):
        s3.get_bucket_versioning(Bucket=bucket, ExpectedBucketOwner=world.ids["member"])
    with refused("IllegalLocationConstraintException"):
        s3.create_bucket(Bucket="elsewhere")
    # boto3 follows the redirect by its region header.
    world.client("s3", region="us-west-2").get_bucket_versioning(Bucket=bucket)
    assert [(c["status"], c["region"]) for c in world.calls()[-2:]] == [
        (301, "us-west-2"),
        (200, "eu-west-1"),
    ]


def test_system_tags_cannot_be_dropped(world, s3, bucket):
    system = [{"Key": "aws:cloudformation:stack-name", "Value": "x"}]
    with refused("InvalidTag"):
        s3.put_bucket_tagging(Bucket=bucket, Tagging={"TagSet": system})
    world.truth("s3", "PutBucketTagging", Bucket=bucket, Tagging={"TagSet": system})
    with refused("InvalidTag", "System tags cannot be removed"):
        s3.put_bucket_tagging(Bucket=bucket, Tagging={"TagSet": TAGS})
    s3.put_bucket_tagging(Bucket=bucket, Tagging={"TagSet": system + TAGS})
    assert s3.get_bucket_tagging(Bucket=bucket)["TagSet"] == system + TAGS


@pytest.mark.parametrize(
    ("setting", "member", "value", "absent"),
    [
        (
            "cors",
            "CORSConfiguration",
            {"CORSRules": [{"AllowedMethods": ["GET"], "AllowedOrigins": ["*"]}]},
            "NoSuchCORSConfiguration",
        ),
        (
            "website",
            "WebsiteConfiguration",
            {"IndexDocument": {"Suffix": "index.html"}},
            "NoSuchWebsiteConfiguration",
        ),
        ("tagging", "Tagging", {"TagSet": TAGS}, "NoSuchTagSet"),
    ],
)
def test_a_setting_reads_back_until_it_is_deleted(s3, bucket, setting, member, value, absent):
    getattr(s3, f"put_bucket_{setting}")(Bucket=bucket, **{member: value})
    assert value.items() <= getattr(s3, f"get_bucket_{setting}")(Bucket=bucket).items()
    getattr(s3, f"delete_bucket_{setting}")(Bucket=bucket)
    with refused(absent, status=404):
        getattr(s3, f"get_bucket_{setting}")(Bucket=bucket)


def test_lifecycle_reads_back_in_the_form_sent(s3, bucket):
    filters = [{}, {"Prefix": ""}, {"And": {"Prefix": "a", "ObjectSizeGreaterThan": 5}}]
    rules = [
        {"ID": str(i), "Filter": f, "Expiration": {"Days": 1}} | ENABLED
        for i, f in enumerate(filters)
    ]
    s3.put_bucket_lifecycle_configuration(Bucket=bucket, LifecycleConfiguration={"Rules": rules})
    seen = s3.get_bucket_lifecycle_configuration(Bucket=bucket)
    assert seen["Rules"] == rules
    assert seen["TransitionDefaultMinimumObjectSize"] == "all_storage_classes_128K"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"Filter": {"Prefix": "a", "ObjectSizeLessThan": 5}}, "MalformedXML"),
        ({"Filter": {"And": {"Prefix": "a"}}}, "MalformedXML"),
        ({"Expiration": {"Days": 1, "ExpiredObjectDeleteMarker": True}}, "MalformedXML"),
        ({"NoncurrentVersionExpiration": {"NewerNoncurrentVersions": 2}}, "MalformedXML"),
        ({"Expiration": {"Days": 0}}, "InvalidArgument"),
        ({"Expiration": {"Date": "2040-01-01T10:00:00Z"}}, "InvalidArgument"),
    ],
)
def test_a_bad_lifecycle_rule_is_refused(s3, bucket, change, code):
    rules = {"Rules": [{"Filter": {}, "Expiration": {"Days": 1}} | ENABLED | change]}
    with refused(code):
        s3.put_bucket_lifecycle_configuration(Bucket=bucket, LifecycleConfiguration=rules)


def test_notifications_get_ids_and_capitals(s3, bucket):
    queue = {
        "QueueArn": "arn:aws:sqs:eu-west-1:111122223333:q",
        "Events": ["s3:ObjectCreated:*"],
        "Filter": {"Key": {"FilterRules": [{"Name": "prefix", "Value": "a"}]}},
    }
    s3.put_bucket_notification_configuration(
        Bucket=bucket, NotificationConfiguration={"QueueConfigurations": [queue]}
    )
    [seen] = s3.get_bucket_notification_configuration(Bucket=bucket)["QueueConfigurations"]
    assert seen["Id"]
    assert seen["Filter"]["Key"]["FilterRules"] == [{"Name": "Prefix", "Value": "a"}]


def test_lock_and_replication_need_versioning(s3, bucket):
    rule = {"Prefix": "", "Destination": {"Bucket": "arn:aws:s3:::missing"}} | ENABLED
    replication = {"Role": "arn:aws:iam::111122223333:role/r", "Rules": [rule]}
    with refused("InvalidRequest", "Versioning must be 'Enabled'"):
        s3.put_bucket_replication(Bucket=bucket, ReplicationConfiguration=replication)
    with refused("InvalidBucketState", status=409):
        s3.put_object_lock_configuration(Bucket=bucket, ObjectLockConfiguration=LOCK)
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration=ENABLED)
    with refused("InvalidRequest", "Destination bucket must have versioning"):
        s3.put_bucket_replication(Bucket=bucket, ReplicationConfiguration=replication)
    s3.put_object_lock_configuration(Bucket=bucket, ObjectLockConfiguration=LOCK)
    with refused("InvalidBucketState"):
        s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Suspended"})


def test_a_policy_is_respelled(world, s3, bucket):
    arn, condition = f"arn:aws:s3:::{bucket}", {"Bool": {"aws:SecureTransport": [True]}}
    sent = allow({"AWS": ["111122223333"] * 2}, ["s3:ListBucket"], [arn], Condition=condition)
    s3.put_bucket_policy(Bucket=bucket, Policy=json.dumps({"Statement": sent | {"Sid": ""}}))
    root, condition = "arn:aws:iam::111122223333:root", {"Bool": {"aws:SecureTransport": "true"}}
    assert json.loads(s3.get_bucket_policy(Bucket=bucket)["Policy"]) == {
        "Version": "2008-10-17",
        "Statement": [allow({"AWS": root}, "s3:ListBucket", arn, Condition=condition)],
    }
    world.weather(unknownRewrite=True)
    assert "nowhere" in s3.get_bucket_policy(Bucket=bucket)["Policy"]
    assert "nowhere" not in world.truth("s3", "GetBucketPolicy", Bucket=bucket)["result"]["Policy"]


@pytest.mark.parametrize(
    ("change", "code", "text"),
    [
        ({"Resource": "*"}, "MalformedPolicy", "invalid resource"),
        ({"Action": "s3:Nonsense"}, "MalformedPolicy", "invalid action"),
        ({"Action": "s3:ListBucket"}, "MalformedPolicy", "does not apply to any resource"),
        ({"Principal": {"AWS": "arn:aws:iam::111122223333:role/new"}}, "MalformedPolicy", "princ"),
        ({"Sid": "x" * 21000}, "MalformedPolicy", "exceeds the maximum allowed size"),
        ({"Principal": "*"}, "AccessDenied", "BlockPublicPolicy"),
    ],
)
def test_a_bad_policy_is_refused(world, s3, bucket, change, code, text):
    world.weather(invalidPrincipals=["arn:aws:iam::111122223333:role/new"])
    good = allow({"AWS": "111122223333"}, "s3:GetObject", f"arn:aws:s3:::{bucket}/*")
    s3.put_bucket_policy(Bucket=bucket, Policy=policy(good))
    with refused(code, text):
        s3.put_bucket_policy(Bucket=bucket, Policy=policy(good | change))


def principal_read(s3, bucket):
    return json.loads(s3.get_bucket_policy(Bucket=bucket)["Policy"])["Statement"][0]["Principal"]


def test_a_deleted_role_reads_as_an_id_and_neither_form_is_taken(world, s3, bucket):
    role, objects = "arn:aws:iam::111122223333:role/app", f"arn:aws:s3:::{bucket}/*"
    s3.put_bucket_policy(Bucket=bucket, Policy=policy(allow({"AWS": role}, "s3:*", objects)))
    world.weather(deletedPrincipals=[role])
    unique_id = principal_read(s3, bucket)["AWS"]
    assert unique_id.startswith("AROA")
    for name in (role, unique_id):
        with refused("MalformedPolicy", "Invalid principal"):
            s3.put_bucket_policy(
                Bucket=bucket, Policy=policy(allow({"AWS": name}, "s3:*", objects))
            )


def test_a_canonical_user_reads_as_an_arn(s3, bucket):
    statement = allow({"CanonicalUser": "ab" * 32}, "s3:GetObject", f"arn:aws:s3:::{bucket}/*")
    s3.put_bucket_policy(Bucket=bucket, Policy=policy(statement))
    assert principal_read(s3, bucket)["AWS"].startswith("arn:aws:iam::cloudfront:user/")


def test_a_deny_applies_to_the_buckets_own_account(s3, bucket):
    deny = allow("*", "s3:GetBucketVersioning", f"arn:aws:s3:::{bucket}") | {"Effect": "Deny"}
    s3.put_bucket_policy(Bucket=bucket, Policy=policy(deny))
    s3.get_bucket_policy(Bucket=bucket)
    with refused("AccessDenied", "explicit deny in a resource-based policy"):
        s3.get_bucket_versioning(Bucket=bucket)


def test_emptying_a_bucket_is_paged_and_respects_object_lock(world, s3, bucket):
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration=ENABLED)
    s3.put_object_lock_configuration(Bucket=bucket, ObjectLockConfiguration=LOCK)
    for key in "aab":
        s3.put_object(Bucket=bucket, Key=key, Body=b"x")
    s3.delete_object(Bucket=bucket, Key="b")
    s3.put_object(Bucket=bucket, Key="held", Body=b"x", ObjectLockLegalHoldStatus="ON")
    world.weather(pageSize=2)
    deleted, locked = [], []
    for page in s3.get_paginator("list_object_versions").paginate(Bucket=bucket):
        listed = page.get("Versions", []) + page.get("DeleteMarkers", [])
        objects = [{"Key": v["Key"], "VersionId": v["VersionId"]} for v in listed]
        answer = s3.delete_objects(Bucket=bucket, Delete={"Objects": objects})
        deleted += [item["Key"] for item in answer.get("Deleted", [])]
        locked += answer.get("Errors", [])
    assert deleted == list("aabb")
    assert [(item["Key"], item["Code"]) for item in locked] == [("held", "AccessDenied")]
    with refused("BucketNotEmpty", status=409):
        s3.delete_bucket(Bucket=bucket)
    s3.put_object_legal_hold(Bucket=bucket, Key="held", LegalHold={"Status": "OFF"})
    s3.delete_object(Bucket=bucket, Key="held", VersionId=locked[0]["VersionId"])
    s3.delete_bucket(Bucket=bucket)
    assert world.control("GET", "state")["buckets"] == []


def test_multipart_uploads_are_listed_until_they_are_aborted(s3, bucket):
    ids = {key: s3.create_multipart_upload(Bucket=bucket, Key=key)["UploadId"] for key in "ab"}
    assert [u["Key"] for u in s3.list_multipart_uploads(Bucket=bucket)["Uploads"]] == ["a", "b"]
    for key, upload_id in ids.items():
        s3.abort_multipart_upload(Bucket=bucket, Key=key, UploadId=upload_id)
    assert "Uploads" not in s3.list_multipart_uploads(Bucket=bucket)


def test_a_bucket_acl_gives_its_owner_full_control(s3, bucket):
    acl = s3.get_bucket_acl(Bucket=bucket)
    owner = {"Type": "CanonicalUser", "ID": acl["Owner"]["ID"]}
    assert acl["Grants"] == [{"Grantee": owner, "Permission": "FULL_CONTROL"}]


def test_s3_control_shares_a_buckets_tags_through_the_proxy(world, s3, bucket):
    control = world.client("s3control", proxies={"http": world.sandbox.url})
    target = {"AccountId": world.ids["delegate"], "ResourceArn": f"arn:aws:s3:::{bucket}"}
    old, new = {"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}
    assert control.list_tags_for_resource(**target)["Tags"] == []
    s3.put_bucket_tagging(Bucket=bucket, Tagging={"TagSet": [old, new | {"Value": "0"}]})
    control.tag_resource(**target, Tags=[new])
    assert control.list_tags_for_resource(**target)["Tags"] == [old, new]
    assert s3.get_bucket_tagging(Bucket=bucket)["TagSet"] == [old, new]
    with refused("AccessDenied"):
        control.list_tags_for_resource(**target | {"AccountId": world.ids["member"]})


@pytest.mark.parametrize(
    "rule",
    [
        {"Redirect": {"Protocol": "gopher"}},
        {"Redirect": {"ReplaceKeyWith": "new.html", "ReplaceKeyPrefixWith": "new/"}},
        {"Redirect": {"HostName": "example.org"}, "Condition": {}},
    ],
)
def test_a_bad_routing_rule_is_refused(s3, bucket, rule):
    def put(only):
        site = {"IndexDocument": {"Suffix": "home.html"}, "RoutingRules": [only]}
        s3.put_bucket_website(Bucket=bucket, WebsiteConfiguration=site)

    put({"Redirect": {"Protocol": "https"}, "Condition": {"KeyPrefixEquals": "old/"}})
    with refused("InvalidRequest"):
        put(rule)


def notify(s3, bucket, *rules, **more):
    target = {"TopicArn": TOPIC, "Events": ["s3:ObjectRemoved:*"]}
    target |= {"Filter": {"Key": {"FilterRules": rules}}} if rules else {}
    s3.put_bucket_notification_configuration(
        Bucket=bucket, NotificationConfiguration={"TopicConfigurations": [target]}, **more
    )
    return s3.get_bucket_notification_configuration(Bucket=bucket)["TopicConfigurations"][0]


def test_filter_rules_need_both_members_and_read_back_prefix_first(s3, bucket):
    for half in ({"Name": "suffix"}, {"Value": ".png"}):
        with refused("MalformedXML"):
            notify(s3, bucket, half)
    rules = [{"Name": "Prefix", "Value": "img/"}, {"Name": "Suffix", "Value": ""}]
    assert notify(s3, bucket, *reversed(rules))["Filter"]["Key"]["FilterRules"] == rules


def test_the_check_of_a_notification_target_can_be_skipped(world, s3, bucket):
    world.weather(invalidPrincipals=[TOPIC])
    with refused("InvalidArgument", "Unable to validate"):
        notify(s3, bucket)
    assert notify(s3, bucket, SkipDestinationValidation=True)["TopicArn"] == TOPIC


def test_a_tag_needs_both_members_but_a_tagging_needs_no_tags(world, bucket):
    s3 = world.client("s3", parameter_validation=False)
    s3.put_bucket_tagging(Bucket=bucket, Tagging={"TagSet": TAGS})
    with refused("MalformedXML"):
        s3.create_bucket(
            Bucket="half", CreateBucketConfiguration=IRELAND | {"Tags": [{"Key": "a"}]}
        )
    s3.put_bucket_tagging(Bucket=bucket, Tagging={})
    with refused("NoSuchTagSet"):
        s3.get_bucket_tagging(Bucket=bucket)


def test_a_dotted_name_is_refused_acceleration_whatever_the_status(s3, name):
    s3.create_bucket(Bucket=f"{name}.x", CreateBucketConfiguration=IRELAND)
    with refused("InvalidRequest", "periods"):
        s3.put_bucket_accelerate_configuration(
            Bucket=f"{name}.x", AccelerateConfiguration={"Status": "On"}
        )


def test_a_bucket_made_in_eu_keeps_that_name_only_as_its_location(s3, name):
    made = s3.create_bucket(Bucket=name, CreateBucketConfiguration={"LocationConstraint": "EU"})
    assert made["Location"].startswith(f"http://{name}.")
    assert s3.get_bucket_location(Bucket=name)["LocationConstraint"] == "EU"
    head = s3.head_bucket(Bucket=name)
    assert (head["BucketRegion"], head["AccessPointAlias"]) == ("eu-west-1", False)


def test_a_listing_names_its_owner_and_takes_only_real_regions(s3, bucket):
    listing = s3.list_buckets(BucketRegion="eu-west-1")
    assert listing["Owner"] == s3.get_bucket_acl(Bucket=bucket)["Owner"]
    with refused("InvalidArgument"):
        s3.list_buckets(BucketRegion="eu-middle-9")


def test_the_sovereign_cloud_takes_tags_only_after_creation(world, name):
    region = "eusc-de-east-1"
    s3, where = world.client("s3", region=region), {"LocationConstraint": region}
    with refused("UnsupportedArgument"):
        s3.create_bucket(Bucket=name, CreateBucketConfiguration=where | {"Tags": TAGS})
    arn = s3.create_bucket(Bucket=name, CreateBucketConfiguration=where)["BucketArn"]
    assert arn == f"arn:aws-eusc:s3:::{name}"
    s3.put_bucket_tagging(Bucket=name, Tagging={"TagSet": TAGS})
    control = world.client("s3control", region=region, proxies={"http": world.sandbox.url})
    with refused("MethodNotAllowed", status=405):
        control.list_tags_for_resource(AccountId=world.ids["delegate"], ResourceArn=arn)


def test_an_acl_stands_in_the_way_of_enforced_ownership(s3, bucket):
    def own(ownership):
        controls = {"Rules": [{"ObjectOwnership": ownership}]}
        s3.put_bucket_ownership_controls(Bucket=bucket, OwnershipControls=controls)

    with refused("AccessControlListNotSupported"):
        s3.put_bucket_acl(Bucket=bucket, ACL="log-delivery-write")
    own("ObjectWriter")
    s3.put_bucket_acl(Bucket=bucket, ACL="log-delivery-write")
    with refused("InvalidBucketAclWithObjectOwnership"):
        own("BucketOwnerEnforced")
    s3.put_bucket_acl(Bucket=bucket, ACL="private")
    own("BucketOwnerEnforced")


def test_replication_rules_must_differ_and_they_pin_versioning(s3, bucket):
    to = {"Bucket": f"arn:aws:s3:::{bucket}"}
    rule = {"Filter": {}, "DeleteMarkerReplication": ENABLED, "Destination": to} | ENABLED

    def put(*changes):
        rules = [rule | change for change in changes]
        configuration = {"Role": "arn:aws:iam::111122223333:role/r", "Rules": rules}
        s3.put_bucket_replication(Bucket=bucket, ReplicationConfiguration=configuration)

    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration=ENABLED)
    with refused("InvalidArgument", "unique"):
        put({"ID": "twin"}, {"ID": "twin"})
    with refused("InvalidRequest", "priority"):
        put({"Priority": 3}, {"Priority": 3})
    with refused("InvalidRequest", "threshold"):
        put({"Destination": to | {"Metrics": ENABLED | {"EventThreshold": {"Minutes": 15}}}})
    put({}, {})
    with refused("InvalidBucketState", "replication"):
        s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Suspended"})


def test_a_public_acl_needs_acls_on_and_the_block_off(s3, bucket):
    with refused("AccessControlListNotSupported"):
        s3.put_bucket_acl(Bucket=bucket, ACL="public-read")
    s3.delete_bucket_ownership_controls(Bucket=bucket)
    with refused("AccessDenied", "BlockPublicAcls"):
        s3.put_bucket_acl(Bucket=bucket, ACL="public-read")
    s3.delete_public_access_block(Bucket=bucket)
    s3.put_bucket_acl(Bucket=bucket, ACL="public-read")
    _, public = s3.get_bucket_acl(Bucket=bucket)["Grants"]
    assert public["Grantee"]["URI"].endswith("/AllUsers")
    assert public["Permission"] == "READ"
    ignore = {"IgnorePublicAcls": True}
    s3.put_public_access_block(Bucket=bucket, PublicAccessBlockConfiguration=ignore)
    assert len(s3.get_bucket_acl(Bucket=bucket)["Grants"]) == 1
