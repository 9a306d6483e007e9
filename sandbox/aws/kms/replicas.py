"""How the keys of a multi-region set are related."""

from moto.kms.models import Key

from sandbox.aws.context import Context
from sandbox.aws.state import KeyRing


def is_replica(key: Key) -> bool:
    return bool(
        key.multi_region and key.multi_region_configuration["MultiRegionKeyType"] == "REPLICA"
    )


def has_replicas(key: Key) -> bool:
    is_primary = key.multi_region and not is_replica(key)
    return bool(is_primary and key.multi_region_configuration["ReplicaKeys"])


def primary_ring(cx: Context, key: Key) -> KeyRing:
    """Rotation is kept there, for the whole set."""
    region = (
        key.multi_region_configuration["PrimaryKey"]["Region"] if key.multi_region else key.region
    )
    return cx.world.key_rings[key.account_id, region]


def arn_in(key: Key, region: str) -> str:
    return key.arn.replace(key.region, region)


def link(cx: Context, primary: Key, replica: Key) -> None:
    replica.id = primary.id
    replica.arn = arn_in(primary, replica.region)
    related = primary.multi_region_configuration
    if cx.applies:
        related["ReplicaKeys"].append({"Arn": replica.arn, "Region": replica.region})
    replica.multi_region_configuration = related | {"MultiRegionKeyType": "REPLICA"}


def unlink(primary: Key, region: str) -> None:
    """Once its last replica is gone, a primary that was waiting for that starts its own window."""
    listed = primary.multi_region_configuration["ReplicaKeys"]
    listed[:] = [replica for replica in listed if replica["Region"] != region]
    if not listed and primary.key_state == "PendingReplicaDeletion":
        primary.key_state = "PendingDeletion"


def promote(keys: list[Key], region: str) -> None:
    """Makes the key of the set that is in this region its primary, as UpdatePrimaryRegion does."""
    places = {key.region: {"Arn": key.arn, "Region": key.region} for key in keys}
    related = {"PrimaryKey": places.pop(region), "ReplicaKeys": list(places.values())}
    for key in keys:
        role = "PRIMARY" if key.region == region else "REPLICA"
        key.multi_region_configuration = related | {"MultiRegionKeyType": role}
