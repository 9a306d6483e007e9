"""Grants. They are kept and listed, and give nobody access here."""

import re
import secrets
import time

from moto.kms.models import Key

from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.kms.access import open_key, own_ring, paged, require_enabled
from sandbox.aws.policy import document
from sandbox.aws.protocol import invalid, required
from sandbox.wire import Json

_PRINCIPALS = ("GranteePrincipal", "RetiringPrincipal")
_MEMBERS = (
    *_PRINCIPALS,
    "GranteeServicePrincipal",
    "RetiringServicePrincipal",
    "Name",
    "Operations",
    "Constraints",
)
_NOT_SYMMETRIC = {"Sign", "Verify", "GetPublicKey", "GenerateMac", "VerifyMac"}


def _grants(cx: Context, key: Key) -> dict[str, Json]:
    return own_ring(cx).grants.setdefault(key.id, {})


def _check(cx: Context, key: Key) -> None:
    params = cx.params
    if ("GranteePrincipal" in params) == ("GranteeServicePrincipal" in params):
        raise invalid("Specify either GranteePrincipal or GranteeServicePrincipal")
    if key.key_spec == "SYMMETRIC_DEFAULT" and _NOT_SYMMETRIC & set(required(cx, "Operations")):
        raise invalid("The grant has an operation that this key does not support")
    # Only the sandbox's own calls stand in for a service that makes a grant for itself.
    for name in (params[member] for member in _PRINCIPALS if member in params and not cx.backstage):
        is_arn = re.fullmatch(r"arn:[a-z-]+:(iam|sts)::\d{12}:.+", name)
        if not is_arn or name in cx.weather.invalid_principals + cx.weather.deleted_principals:
            raise AwsError(
                "InvalidArnException", f"ARN does not refer to a valid principal: {name}"
            )


def create_grant(cx: Context) -> Json:
    key = open_key(cx)
    require_enabled(cx, key)
    _check(cx, key)
    sent = {member: cx.params[member] for member in _MEMBERS if member in cx.params}
    # With a name and identical parameters, the call returns the grant that is there.
    same = (id_ for id_, grant in _grants(cx, key).items() if grant["sent"] == sent)
    grant_id = next(same, None) if "Name" in sent else None
    if not grant_id:
        grant_id = secrets.token_hex(32)
        cx.write(_grants(cx, key), grant_id, {"sent": sent, "created": time.time()})
    return {"GrantId": grant_id, "GrantToken": secrets.token_urlsafe(64)}


def _entry(cx: Context, key: Key, grant_id: str, grant: Json) -> Json:
    sent = grant["sent"]
    shown = {name: document.shown_principal(cx, sent[name]) for name in _PRINCIPALS if name in sent}
    return {
        "KeyId": key.arn,
        "GrantId": grant_id,
        "Name": "",
        "CreationDate": grant["created"],
        "IssuingAccount": f"arn:{cx.call.partition}:iam::{key.account_id}:root",
        **sent,
        **shown,
    }


def list_grants(cx: Context) -> Json:
    key = open_key(cx)
    grants = cx.read_all(_grants(cx, key)).items()
    return paged(cx, "Grants", {id_: _entry(cx, key, id_, grant) for id_, grant in grants}, 50, 100)


def revoke_grant(cx: Context) -> None:
    grants, grant_id = _grants(cx, open_key(cx)), required(cx, "GrantId")
    if not cx.find(grants, grant_id):
        raise AwsError("NotFoundException", f"Grant ID {grant_id} not found")
    cx.write(grants, grant_id, None)
