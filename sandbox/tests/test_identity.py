from support import refused


def test_members_share_an_organization(world):
    organization = world.client("organizations", "member").describe_organization()["Organization"]
    assert organization["MasterAccountId"] == world.ids["management"]
    with refused("AWSOrganizationsNotInUseException"):
        world.client("organizations", "outsider").describe_organization()


def test_a_role_needs_its_external_id_and_its_sessions_expire(world):
    sts = world.client("sts")
    arn = world.control("POST", "roles", account="member", name="settle", externalId="xx")["arn"]

    def assume(**more):
        answer = sts.assume_role(RoleArn=arn, RoleSessionName="test", **more)
        return answer["Credentials"]["AccessKeyId"]

    with refused("AccessDenied", status=403):
        assume()
    identity = world.client("sts", access_key=assume(ExternalId="xx")).get_caller_identity()
    assert identity["Account"] == world.ids["member"]
    assert world.calls()[-1]["role"] == arn
    world.weather(sessionSeconds=0)
    with refused("ExpiredTokenException"):
        world.client("kms", access_key=assume(ExternalId="xx")).list_keys()


def test_credentials_can_be_unknown_or_expired(world, s3):
    with refused("InvalidAccessKeyId"):
        world.client("s3", access_key="dummy").list_buckets()
    world.weather(credentialsExpired=True)
    with refused("ExpiredToken"):
        s3.list_buckets()
