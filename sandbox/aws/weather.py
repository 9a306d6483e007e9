"""A world's standing conditions: lag, conflicts, latency and the like."""

import random
import re
from dataclasses import dataclass, field

from sandbox import schema
from sandbox.wire import Json

# What an organization needs before it can have a trail.
SET_UP_STEPS = ("allFeatures", "trustedAccess", "serviceLinkedRole", "delegate")
_MEMBERS = {
    "lagSeconds": schema.AMOUNT,
    "staleChance": schema.CHANCE,
    "seed": schema.COUNT,
    "conflictSeconds": schema.AMOUNT,
    "readLatencyMs": schema.AMOUNT,
    "writeLatencyMs": schema.AMOUNT,
    "pageSize": schema.nullable(schema.POSITIVE),
    "quotas": schema.FLAG,
    "invalidPrincipals": schema.TEXTS,
    "deletedPrincipals": schema.TEXTS,
    "disconnectedKeyStores": schema.TEXTS,
    "unknownRewrite": schema.FLAG,
    "sessionSeconds": schema.AMOUNT,
    "credentialsExpired": schema.FLAG,
    "credentialEndpointStatus": schema.POSITIVE,
    "modelledXmlRoots": schema.FLAG,
    "firstDeliverySeconds": schema.AMOUNT,
    "eventDelaySeconds": schema.AMOUNT,
    "missingSetUp": schema.list_of(schema.one_of(SET_UP_STEPS)),
}


@dataclass
class Weather:
    lag_seconds: float = 0
    stale_chance: float = 1
    seed: int = 0
    conflict_seconds: float = 0
    read_latency_ms: float = 0
    write_latency_ms: float = 15
    page_size: int | None = None
    quotas: bool = False
    invalid_principals: list[str] = field(default_factory=list)
    deleted_principals: list[str] = field(default_factory=list)
    disconnected_key_stores: list[str] = field(default_factory=list)
    unknown_rewrite: bool = False
    session_seconds: float = 3600
    credentials_expired: bool = False
    credential_endpoint_status: int = 200
    modelled_xml_roots: bool = False
    first_delivery_seconds: float = 0
    event_delay_seconds: float = 0.2
    missing_set_up: list[str] = field(default_factory=list)
    dice: random.Random = field(default_factory=lambda: random.Random(0))

    def merge(self, changes: Json) -> None:
        schema.check(changes, _MEMBERS)
        for member, value in changes.items():
            setattr(self, _attribute(member), value)
        if "seed" in changes:
            self.dice.seed(self.seed)

    def describe(self) -> Json:
        return {member: getattr(self, _attribute(member)) for member in _MEMBERS}


def _attribute(member: str) -> str:
    return re.sub("([A-Z])", r"_\1", member).lower()
