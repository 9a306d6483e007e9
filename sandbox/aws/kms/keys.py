"""The life of a key: creation, state, rotation and deletion."""

import time
from datetime import UTC, datetime, timedelta

from moto.kms.models import Key

from sandbox.aws.calls import Account
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.kms import metadata, policy, replicas, tags
from sandbox.aws.kms.access import (
    PENDING_DELETION,
    open_key,
    open_live_key,
    own_ring,
    paged,
    require_enabled,
    states,
)
from sandbox.aws.protocol import invalid, required
from sandbox.aws.state import Alias
from sandbox.wire import Json

S3_ALIAS = "alias/aws/s3"
_CREATING_SECONDS = 0.5

_USAGES = {
    "SYMMETRIC_DEFAULT": ["ENCRYPT_DECRYPT"],
    "ECC_SECG_P256K1": ["SIGN_VERIFY"],
    "ECC_NIST_EDWARDS25519": ["SIGN_VERIFY"],
    "SM2": ["ENCRYPT_DECRYPT", "SIGN_VERIFY", "KEY_AGREEMENT"],
    **{f"RSA_{bits}": ["ENCRYPT_DECRYPT", "SIGN_VERIFY"] for bits in (2048, 3072, 4096)},
    **{f"ECC_NIST_P{bits}": ["SIGN_VERIFY", "KEY_AGREEMENT"] for bits in (256, 384, 521)},
    **{f"HMAC_{bits}": ["GENERATE_VERIFY_MAC"] for bits in (224, 256, 384, 512)},
    **{f"ML_DSA_{level}": ["SIGN_VERIFY"] for level in (44, 65, 87)},
    **{f"ML_KEM_{level}": ["ENCAPSULATE_DECAPSULATE"] for level in (512, 768, 1024)},
}


def _description(text: str) -> str:
    if len(text) > 8192:
        raise invalid("Value at 'description' must have at most 8192 characters")
    return text


def new_key(
    owner: Account, region: str, spec: str, usage: str, description: str, multi_region: bool = False
) -> Key:
    # moto makes a slow RSA key for any spec but an elliptic one, and nothing here uses it.
    key = Key(None, usage, "ECC_NIST_P256", description, owner.id, region, multi_region)
    key.key_spec = spec
    return key


def _store(cx: Context, origin: str) -> Json:
    """What a key's metadata says of its custom key store. Any id names one."""
    store, external = cx.params.get("CustomKeyStoreId"), cx.params.get("XksKeyId")
    if bool(store) != (origin in ("AWS_CLOUDHSM", "EXTERNAL_KEY_STORE")):
        raise invalid(f"Origin {origin} does not go with CustomKeyStoreId {store}")
    if bool(external) != (origin == "EXTERNAL_KEY_STORE"):
        raise invalid(f"Origin {origin} does not go with XksKeyId {external}")
    if store in cx.weather.disconnected_key_stores:
        raise AwsError("CustomKeyStoreInvalidStateException", f"{store} is not connected.")
    return {"CustomKeyStoreId": store, "XksKeyConfiguration": external and {"Id": external}}


def create_key(cx: Context) -> Json:
    params, ring = cx.params, own_ring(cx)
    spec: str = params.get("KeySpec") or params.get("CustomerMasterKeySpec", "SYMMETRIC_DEFAULT")
    usage, origin = params.get("KeyUsage", "ENCRYPT_DECRYPT"), params.get("Origin", "AWS_KMS")
    if usage not in _USAGES.get(spec, ()):
        raise invalid(f"KeyUsage {usage} is not compatible with KeySpec {spec}")
    store = _store(cx, origin)
    description = _description(params.get("Description", ""))
    key_tags = tags.merged(cx, {}, params.get("Tags", []))
    key = new_key(
        cx.account, cx.call.region, spec, usage, description, params.get("MultiRegion", False)
    )
    key.origin = origin
    if origin == "EXTERNAL":
        key.key_state = "PendingImport"
    if "Policy" in params:
        key.policy = policy.accept(cx, params["Policy"], key.arn)
    ring.stores[key.id] = store
    cx.write(ring.keys, key.id, key)
    cx.write(ring.tags, key.id, key_tags)
    return {"KeyMetadata": metadata.describe(cx, key, key.key_state, description)}


def replicate_key(cx: Context) -> Json:
    primary, region = open_live_key(cx), required(cx, "ReplicaRegion")
    ring = cx.world.key_rings[cx.account.id, region]
    if not primary.multi_region or replicas.is_replica(primary):
        message = f"{primary.arn} is not a multi-region primary key."
        raise AwsError("UnsupportedOperationException", message)
    if region == primary.region:
        message = f"{region} cannot have a replica because it contains the primary."
        raise AwsError("ValidationException", message)
    require_enabled(cx, primary)
    if primary.id in ring.keys:
        message = "You can create only one replica of each primary key in each AWS Region."
        raise AwsError("AlreadyExistsException", message)
    description = _description(cx.params.get("Description", ""))
    replica = new_key(cx.account, region, primary.key_spec, primary.key_usage, description, True)
    replica_tags = tags.merged(cx, {}, cx.params.get("Tags", []))
    if "Policy" in cx.params:
        replica.policy = policy.accept(cx, cx.params["Policy"], replicas.arn_in(primary, region))
    replica.origin, replica.key_state = primary.origin, "Creating"
    replicas.link(cx, primary, replica)
    ring.creating[replica.id] = time.monotonic() + _CREATING_SECONDS
    cx.write(ring.keys, replica.id, replica)
    cx.write(ring.tags, replica.id, replica_tags)
    return {
        "ReplicaKeyMetadata": metadata.describe(cx, replica, "Creating", description),
        "ReplicaPolicy": policy.shown(cx, replica.policy),
    }


def describe_key(cx: Context) -> Json:
    key = open_key(cx)
    state, description = cx.read_field(key, "key_state"), cx.read_field(key, "description")
    return {"KeyMetadata": metadata.describe(cx, key, state, description)}


def provide_s3_key(cx: Context) -> None:
    """S3 has a key of its own once a bucket asks for aws:kms and names no key."""
    where, keys = (cx.account.id, cx.call.region), own_ring(cx).keys
    defaults = [
        bucket.settings["encryption"].text
        for bucket in cx.world.cloud.buckets.values()
        if (bucket.owner.id, bucket.region) == where and "encryption" in bucket.settings
    ]
    is_needed = any("aws:kms" in text and "KMSMasterKeyID" not in text for text in defaults)
    if is_needed and all(key.key_manager != "AWS" for key in keys.values()):
        purpose = "Default key that protects my S3 objects when no other key is defined"
        key = new_key(cx.account, cx.call.region, "SYMMETRIC_DEFAULT", "ENCRYPT_DECRYPT", purpose)
        key.key_manager = "AWS"
        cx.write(keys, key.id, key)
        cx.write(own_ring(cx).tags, key.id, {})
        cx.write(own_ring(cx).aliases, S3_ALIAS, Alias(key.id, time.time(), time.time()))


def list_keys(cx: Context) -> Json:
    provide_s3_key(cx)
    keys = cx.read_all(own_ring(cx).keys).values()
    return paged(cx, "Keys", {k.id: {"KeyId": k.id, "KeyArn": k.arn} for k in keys}, 100, 1000)


def update_key_description(cx: Context) -> None:
    cx.write_field(open_live_key(cx), "description", _description(required(cx, "Description")))


def _switch(cx: Context, state: str) -> None:
    key = open_live_key(cx)
    refusals = {"PendingImport": "pending import", "Creating": "creating", "Updating": "updating"}
    if key.key_state in refusals:
        raise AwsError("KMSInvalidStateException", f"{key.arn} is {refusals[key.key_state]}.")
    # In a key store that is disconnected the call succeeds, and nothing shows.
    if key.key_state != "Unavailable":
        cx.write_field(key, "key_state", state)


def enable_key(cx: Context) -> None:
    _switch(cx, "Enabled")


def disable_key(cx: Context) -> None:
    _switch(cx, "Disabled")


def _refuse_imported(key: Key) -> None:
    if key.origin != "AWS_KMS":
        message = f"{key.arn} origin is {key.origin} which is not valid for this operation."
        raise AwsError("UnsupportedOperationException", message)


def get_key_rotation_status(cx: Context) -> Json:
    key = open_key(cx)
    _refuse_imported(key)
    days = cx.read(replicas.primary_ring(cx, key).rotation_days, key.id)
    if days is None or cx.read_field(key, "key_state") == "PendingDeletion":
        return {"KeyId": key.arn, "KeyRotationEnabled": False}
    return {
        "KeyId": key.arn,
        "KeyRotationEnabled": True,
        "RotationPeriodInDays": days,
        "NextRotationDate": key.creation_date.replace(tzinfo=UTC).timestamp() + days * 86400,
    }


def _rotate(cx: Context, days: int | None) -> None:
    key = open_live_key(cx)
    _refuse_imported(key)
    if key.key_spec != "SYMMETRIC_DEFAULT":
        message = f"{key.arn} key spec is {key.key_spec} which is not valid for this operation."
        raise AwsError("UnsupportedOperationException", message)
    if replicas.is_replica(key):
        operation = cx.call.action.operation
        message = f"{key.arn} is a multi-region replica key which is not valid for {operation}."
        raise AwsError("UnsupportedOperationException", message)
    if "Disabled" in states(cx, key):
        raise AwsError("DisabledException", f"{key.arn} is disabled.")
    cx.write(own_ring(cx).rotation_days, key.id, days)


def enable_key_rotation(cx: Context) -> None:
    current = own_ring(cx).rotation_days.get(open_key(cx).id, 365)
    days = cx.params.get("RotationPeriodInDays", current)
    if not 90 <= days <= 2560:
        raise invalid(f"Value '{days}' at 'rotationPeriodInDays' must be from 90 to 2560")
    _rotate(cx, days)


def disable_key_rotation(cx: Context) -> None:
    _rotate(cx, None)


def schedule_key_deletion(cx: Context) -> Json:
    days = cx.params.get("PendingWindowInDays", 30)
    if not 7 <= days <= 30:
        raise invalid("PendingWindowInDays must be between 7 and 30")
    key = open_live_key(cx)
    if replicas.has_replicas(key):
        cx.write(own_ring(cx).deletion_windows, key.id, days)
        cx.write_field(key, "key_state", "PendingReplicaDeletion")
        return {"KeyId": key.arn, "KeyState": "PendingReplicaDeletion", "PendingWindowInDays": days}
    cx.write_field(key, "deletion_date", datetime.now(UTC) + timedelta(days))
    cx.write_field(key, "key_state", "PendingDeletion")
    return {
        "KeyId": key.arn,
        "KeyState": "PendingDeletion",
        "DeletionDate": time.time() + days * 86400,
        "PendingWindowInDays": days,
    }


def cancel_key_deletion(cx: Context) -> Json:
    key = open_key(cx)
    if not states(cx, key) <= PENDING_DELETION:
        raise AwsError("KMSInvalidStateException", f"{key.arn} is not pending deletion.")
    cx.write_field(key, "key_state", "PendingImport" if key.origin == "EXTERNAL" else "Disabled")
    return {"KeyId": key.arn}
