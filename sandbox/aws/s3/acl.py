"""Bucket ACLs. They are kept and returned, and give nobody access here."""

import hashlib
import json
import re

from sandbox.aws.calls import Account
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.markup import element, leaves, xml_response
from sandbox.aws.s3 import xml
from sandbox.aws.s3.access import open_bucket, text_at
from sandbox.aws.state import Bucket, Document
from sandbox.wire import Response

# A canonical id or a group's URI, and a permission.
Grants = list[list[str]]

_GROUPS = "http://acs.amazonaws.com/groups/"
_EVERYONE, _SIGNED_IN = f"{_GROUPS}global/AllUsers", f"{_GROUPS}global/AuthenticatedUsers"
_LOGS = f"{_GROUPS}s3/LogDelivery"
_PERMISSIONS = ("FULL_CONTROL", "READ", "READ_ACP", "WRITE", "WRITE_ACP")
_CANNED: dict[str, Grants] = {
    "private": [],
    "public-read": [[_EVERYONE, "READ"]],
    "public-read-write": [[_EVERYONE, "READ"], [_EVERYONE, "WRITE"]],
    "authenticated-read": [[_SIGNED_IN, "READ"]],
    "log-delivery-write": [[_LOGS, "WRITE"], [_LOGS, "READ_ACP"]],
}


def canonical_id(account: Account) -> str:
    return hashlib.sha256(account.id.encode()).hexdigest()


def _private(bucket: Bucket) -> Grants:
    return [[canonical_id(bucket.owner), "FULL_CONTROL"]]


def _render(grantee: str, permission: str) -> str:
    kind, name = (
        ("Group", leaves(URI=grantee)) if "/" in grantee else ("CanonicalUser", leaves(ID=grantee))
    )
    attributes = f'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="{kind}"'
    return element(
        "Grant", f"<Grantee {attributes}>{name}</Grantee>", leaves(Permission=permission)
    )


def get_bucket_acl(cx: Context) -> Response:
    bucket = open_bucket(cx)
    stored = cx.read(bucket.settings, "acl")
    grants = json.loads(stored.text) if stored else _private(bucket)
    # S3's guide to the public access block says that the answer is the ACL in effect.
    block = cx.read(bucket.settings, "publicAccessBlock")
    if not cx.backstage and text_at(block, "IgnorePublicAcls") == "true":
        grants = [grant for grant in grants if grant[0] not in (_EVERYONE, _SIGNED_IN)]
    listing = element("AccessControlList", *(_render(*grant) for grant in grants))
    owner = element("Owner", leaves(ID=canonical_id(bucket.owner)))
    return xml_response(xml.wrap("AccessControlPolicy", owner, listing))


def _sent(cx: Context, bucket: Bucket) -> Grants:
    if canned := cx.call.request.headers.get("x-amz-acl"):
        if canned not in _CANNED:
            raise AwsError("InvalidArgument", f"Invalid x-amz-acl header: {canned}")
        return _private(bucket) + _CANNED[canned]
    sent = xml.parse(cx.call.request.body, "AccessControlPolicy")
    xml.require(sent.findtext("Owner/ID") == canonical_id(bucket.owner))
    grants = []
    for grant in sent.findall("AccessControlList/Grant"):
        grantee = grant.findtext("Grantee/ID") or grant.findtext("Grantee/URI", "")
        if grantee not in (_EVERYONE, _SIGNED_IN, _LOGS) and not re.fullmatch(
            "[0-9a-f]{64}", grantee
        ):
            raise AwsError("InvalidArgument", "Invalid id")
        xml.require(grant.findtext("Permission") in _PERMISSIONS)
        grants.append([grantee, grant.findtext("Permission", "")])
    return grants


def _anywhere(cx: Context, bucket: Bucket, query: str, path: str) -> set[str | None]:
    """A write must suit both the true setting and the one that has spread so far."""
    return {
        text_at(one, path) for one in (bucket.settings.get(query), cx.read(bucket.settings, query))
    }


def put_bucket_acl(cx: Context) -> Response:
    bucket = open_bucket(cx)
    grants = _sent(cx, bucket)
    if "BucketOwnerEnforced" in _anywhere(cx, bucket, "ownershipControls", "Rule/ObjectOwnership"):
        raise AwsError("AccessControlListNotSupported", "The bucket does not allow ACLs")
    is_public = any(grantee in (_EVERYONE, _SIGNED_IN) for grantee, _ in grants)
    if is_public and "true" in _anywhere(cx, bucket, "publicAccessBlock", "BlockPublicAcls"):
        raise AwsError(
            "AccessDenied",
            f"User: {cx.call.principal} is not authorized to perform: s3:PutBucketAcl because "
            "public ACLs are prevented by the BlockPublicAcls setting in S3 Block Public Access.",
        )
    is_private = grants == _private(bucket)
    cx.write(bucket.settings, "acl", None if is_private else Document(json.dumps(grants)))
    return Response()
