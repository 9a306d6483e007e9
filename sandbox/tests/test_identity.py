import json
import ssl
from contextlib import closing
from http.client import HTTPSConnection

import pytest
from botocore.config import Config
from botocore.exceptions import ProxyConnectionError

from sandbox.app import ControlError
from sandbox.backstage import CLIENT_CONFIG
from sandbox.tests.support import refused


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


def test_pod_identity_needs_a_role_that_trusts_session_tags(world):
    sts = world.client(
        "sts", access_key=world.control("GET", "credentials/delegate")["AccessKeyId"]
    )
    wary = world.control("POST", "roles", account="member", name="wary", trustsSessionTags=False)
    with refused("AccessDenied", "sts:TagSession"):
        sts.assume_role(RoleArn=wary["arn"], RoleSessionName="pod")
    world.client("sts").assume_role(RoleArn=wary["arn"], RoleSessionName="user")
    assert [call["sessionTags"] for call in world.calls()] == [True, False]
    world.weather(credentialEndpointStatus=503)
    with pytest.raises(ControlError, match="503"):
        world.control("GET", "credentials/delegate")


def test_a_disabled_region_knows_neither_keys_nor_roles(world):
    arn = world.control("POST", "roles", account="member", name="settle")["arn"]
    world.control("PUT", "accounts/member", disabledRegions=["eu-west-1"])
    with refused("UnrecognizedClientException"):
        world.client("kms", "member").list_keys()
    with refused("RegionDisabledException", status=403):
        world.client("sts").assume_role(RoleArn=arn, RoleSessionName="test")
    world.client("kms", "member", "eu-west-2").list_keys()


def test_a_denial_can_name_the_kind_of_policy(world, kms):
    world.fault("deny", by="service control policy")
    with refused("AccessDeniedException", "explicit deny in a service control policy"):
        kms.list_keys()


def test_as_a_proxy_it_gives_each_bucket_a_host_name_and_serves_no_other_domain(world, bucket):
    env = world.sandbox.exports_over_tls(world.info)

    def client(endpoint):
        config = Config(proxies={"https": env["HTTPS_PROXY"]}, s3={"addressing_style": "virtual"})
        return world.session.client(
            "s3",
            env["AWS_REGION"],
            endpoint_url=endpoint,
            verify=env["AWS_CA_BUNDLE"],
            aws_access_key_id=env["AWS_ACCESS_KEY_ID"],
            aws_secret_access_key="dummy",
            config=CLIENT_CONFIG.merge(config),
        )

    client(env["AWS_ENDPOINT_URL_S3"]).put_object(Bucket=bucket, Key="a/b", Body=b"")
    assert world.calls()[-1]["host"] == f"{bucket}.s3.aws.test"
    listed = world.truth("s3", "ListObjectVersions", Bucket=bucket)["result"]
    assert [version["Key"] for version in listed["Versions"]] == ["a/b"]
    with pytest.raises(ProxyConnectionError):
        client("https://other.test").head_bucket(Bucket=bucket)


def test_the_tls_port_needs_the_sandboxs_authority(sandbox):
    tls = sandbox.control("GET", "/tls")

    def status(context):
        address = tls["url"].removeprefix("https://")
        with closing(HTTPSConnection(address, context=context)) as client:
            client.request("GET", "/_sandbox/tls")
            return client.getresponse().status

    assert status(ssl.create_default_context(cafile=tls["caBundle"])) == 200
    with pytest.raises(ssl.SSLCertVerificationError):
        status(ssl.create_default_context())


@pytest.mark.parametrize(
    ("action", "is_secure", "decision"),
    [
        ("s3:GetObject", "true", "allowed"),
        ("s3:GetObject", "false", "explicitDeny"),
        ("s3:PutObject", "true", "implicitDeny"),
    ],
)
def test_a_policy_can_be_evaluated_by_itself(sandbox, action, is_secure, decision):
    everything = {"Principal": "*", "Resource": "*"}
    insecure = {"Bool": {"aws:SecureTransport": "false"}}
    statements = [
        {"Effect": "Allow", "Action": "s3:Get*", **everything},
        {"Effect": "Deny", "Action": "s3:*", "Condition": insecure, **everything},
    ]
    question = {
        "policy": json.dumps({"Statement": statements}),
        "principals": ["somebody"],
        "action": action,
        "resource": "arn:aws:s3:::data/file",
        "context": {"aws:SecureTransport": is_secure},
    }
    assert sandbox.control("POST", "/evaluate", question) == {"decision": decision}
