"""How KMS describes a key."""

import hashlib
from datetime import UTC, datetime

from moto.kms.models import Key

from sandbox.aws.context import Context
from sandbox.wire import Json


def describe(cx: Context, key: Key, state: str, description: str) -> Json:
    ring = cx.world.key_rings[key.account_id, key.region]
    metadata = key.to_dict()["KeyMetadata"] | {
        **ring.stores.get(key.id, {}),
        "KeyState": state,
        "Enabled": state == "Enabled",
        "Description": description,
        "DeletionDate": key.deletion_date if state == "PendingDeletion" else None,
    }
    if state == "PendingReplicaDeletion":
        metadata["PendingDeletionWindowInDays"] = ring.deletion_windows.get(key.id)
    if state not in ("Creating", "PendingImport"):
        metadata |= _material(key)
    # moto lists algorithms also for usages that the key does not have.
    if key.key_usage != "ENCRYPT_DECRYPT":
        del metadata["EncryptionAlgorithms"]
    if key.key_usage != "SIGN_VERIFY":
        del metadata["SigningAlgorithms"]
    return {
        name: value.replace(tzinfo=UTC).timestamp() if isinstance(value, datetime) else value
        for name, value in metadata.items()
        if value is not None
    }


def _material(key: Key) -> Json:
    members = {}
    if key.key_spec == "SYMMETRIC_DEFAULT" and key.origin in ("AWS_KMS", "EXTERNAL"):
        # Replicas share the key's id, and so its material.
        members["CurrentKeyMaterialId"] = hashlib.sha256(key.id.encode()).hexdigest()
    if key.origin == "EXTERNAL":
        members["ExpirationModel"] = "KEY_MATERIAL_DOES_NOT_EXPIRE"
    return members
