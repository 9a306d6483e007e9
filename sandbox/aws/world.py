"""Isolated AWS organizations, and the little that they share."""

import secrets
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sandbox.aws.calls import Account, Caller, CallLog
from sandbox.aws.event_queue import Queue
from sandbox.aws.faults import ACCOUNTS, Faults
from sandbox.aws.lag import History
from sandbox.aws.quotas import Quotas
from sandbox.aws.state import Bucket, KeyRing, Trail
from sandbox.aws.weather import Weather
from sandbox.wire import Json


@dataclass(frozen=True)
class Role:
    account: Account
    external_id: str | None
    trusts_session_tags: bool = True
    # These two count only when S3 replicates as the role.
    policy: str | None = None
    trust_policy: str | None = None


class Cloud:
    def __init__(self) -> None:
        self.lock = threading.RLock()  # guards every world; never held while waiting
        self.worlds: dict[str, World] = {}
        self.buckets: dict[str, Bucket] = {}  # names are global
        self.access_keys: dict[str, tuple[World, Caller]] = {}


class World:
    def __init__(
        self, cloud: Cloud, organization_id: str = "", account_ids: Mapping[str, str] | None = None
    ) -> None:
        self.cloud = cloud
        self.id = f"w-{secrets.token_hex(4)}"
        self.organization_id = organization_id or f"o-{secrets.token_hex(5)}"
        ids = account_ids or {name: _account_id() for name in ACCOUNTS}
        self.accounts = {name: Account(name, ids[name]) for name in ACCOUNTS}
        self.backstage_keys = {
            name: self.issue_key(Caller(account, backstage=True))
            for name, account in self.accounts.items()
        }
        self.roles: dict[tuple[str, str], Role] = {}  # by account id and name
        self.key_rings: dict[tuple[str, str], KeyRing] = defaultdict(KeyRing)  # by account, region
        self.trails: dict[str, Trail] = {}  # by ARN
        self.replications: list[Json] = []
        self.disabled_regions: dict[str, list[str]] = defaultdict(list)  # by account name
        self.weather = Weather()
        self.faults = Faults()
        self.quotas = Quotas()
        self.history = History()
        self.log = CallLog()
        self.queue: Queue | None = None
        self.buckets_being_written: set[str] = set()
        self.conflicts: dict[str, tuple[float, float]] = {}  # bucket: last write, and how long
        cloud.worlds[self.id] = self

    @property
    def management(self) -> Account:
        return self.accounts["management"]

    def issue_key(self, caller: Caller) -> str:
        key = ("ASIA" if caller.role else "AKIA") + secrets.token_hex(8).upper()
        self.cloud.access_keys[key] = (self, caller)
        return key


def _account_id() -> str:
    return str(10**11 + secrets.randbelow(9 * 10**11))
