"""Finding the key that a call names, and what its policy and state let the caller do."""

import re
import time
from collections.abc import Sequence
from typing import TypeVar

from moto.kms.models import Key

from sandbox.aws import errors
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.policy.caller import access_of
from sandbox.aws.policy.evaluate import allows
from sandbox.aws.protocol import invalid, required
from sandbox.aws.state import KeyRing
from sandbox.wire import Json

T = TypeVar("T")

PENDING_DELETION = {"PendingDeletion", "PendingReplicaDeletion"}

_ARN = re.compile(r"arn:([a-z-]+):kms:([a-z0-9-]+):(\d{12}):(?:key/(.+)|(alias/.+))")


def own_ring(cx: Context) -> KeyRing:
    return cx.world.key_rings[cx.account.id, cx.call.region]


def arn_of(cx: Context, resource: str) -> str:
    return f"arn:{cx.call.partition}:kms:{cx.call.region}:{cx.account.id}:{resource}"


def look_up(cx: Context, name: str, *, any_region: bool = False) -> Key:
    """The key with this id, ARN, alias or alias ARN."""
    ring = own_ring(cx)
    if name.startswith("arn:"):
        arn = _ARN.fullmatch(name)
        if not arn:
            raise AwsError("InvalidArnException", f"Invalid arn {name}")
        if arn[1] != cx.call.partition or (arn[2] != cx.call.region and not any_region):
            raise AwsError("NotFoundException", f"Invalid arn {arn[2]}")
        ring, name = cx.world.key_rings[arn[3], arn[2]], arn[4] or arn[5]
    if name.startswith("alias/"):
        alias = cx.find(ring.aliases, name)
        if not alias:
            raise AwsError("NotFoundException", f"Alias {arn_of(cx, name)} is not found.")
        name = alias.key_id
    key = cx.find(ring.keys, name)
    if not key:
        raise AwsError("NotFoundException", f"Key '{arn_of(cx, f'key/{name}')}' does not exist")
    if time.monotonic() >= ring.creating.get(key.id, float("inf")):
        del ring.creating[key.id]
        if key.key_state == "Creating":
            key.key_state = "PendingImport" if key.origin == "EXTERNAL" else "Enabled"
    return key


def caller_may(cx: Context, policy: str, operation: str, key_arn: str) -> bool:
    return cx.backstage or allows(policy, access_of(cx, f"kms:{operation}", key_arn))


def authorize(cx: Context, key: Key) -> None:
    operation = cx.call.action.operation
    # Of the calls modelled here, a policy can open only DescribeKey to another account.
    reachable = key.account_id == cx.account.id or operation == "DescribeKey"
    # The policy of a key that AWS manages lets the account only read it.
    is_read_only = key.key_manager == "AWS" and cx.call.action.write
    if not reachable or is_read_only or not caller_may(cx, key.policy, operation, key.arn):
        what = f"{operation} on resource: {key.arn} because no resource-based policy allows it"
        raise errors.denied("kms", cx.call.principal, what)


def open_key(cx: Context, member: str = "KeyId") -> Key:
    name = required(cx, member)
    if "alias/" in name and cx.call.action.operation != "DescribeKey":
        raise AwsError("InvalidArnException", "Key Aliases are not supported for this operation.")
    key = look_up(cx, name)
    authorize(cx, key)
    return key


def states(cx: Context, key: Key) -> set[str]:
    """A write must suit both the true state and the one that has spread so far."""
    return {key.key_state, cx.read_field(key, "key_state")}


def open_live_key(cx: Context, member: str = "KeyId") -> Key:
    key = open_key(cx, member)
    if PENDING_DELETION & states(cx, key):
        raise AwsError("KMSInvalidStateException", f"{key.arn} is pending deletion.")
    return key


def require_enabled(cx: Context, key: Key) -> None:
    for state in states(cx, key) - {"Enabled"}:
        if state == "Disabled":
            raise AwsError("DisabledException", f"{key.arn} is disabled.")
        words = re.sub("(?<=.)([A-Z])", r" \1", state).lower()
        raise AwsError("KMSInvalidStateException", f"{key.arn} is {words}.")


def paged(cx: Context, member: str, items: dict[str, T], default: int, most: int) -> Json:
    """One page of the items, whose keys serve as markers."""
    limit, marker = cx.params.get("Limit", default), cx.params.get("Marker", "after:")
    if not 1 <= limit <= most:
        raise invalid(f"Value '{limit}' at 'limit' must be from 1 to {most}")
    if not marker.startswith("after:"):
        raise AwsError("InvalidMarkerException", "The marker is not valid")
    rest: Sequence[str] = sorted(name for name in items if name > marker.removeprefix("after:"))
    names, more = cx.page(rest, limit)
    answer = {member: [items[name] for name in names], "Truncated": more}
    return answer | {"NextMarker": f"after:{names[-1]}"} if more else answer
