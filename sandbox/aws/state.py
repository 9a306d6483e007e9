"""The resources that AWS holds."""

from dataclasses import dataclass, field

from moto.kms.models import Key
from moto.s3.models import FakeBucket, FakeKey, S3Backend

from sandbox.aws.calls import Account
from sandbox.wire import Json


@dataclass(frozen=True)
class Document:
    """A bucket setting, as S3 returns it."""

    text: str
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Bucket:
    name: str
    owner: Account
    region: str
    backend: S3Backend
    contents: FakeBucket
    settings: dict[str, Document]

    def put(self, key: str, body: bytes) -> FakeKey:
        return self.backend.put_object(self.name, key, body, disable_notification=True)


@dataclass(frozen=True)
class Alias:
    key_id: str
    created: float
    updated: float


@dataclass
class KeyRing:
    """The keys of one account in one region."""

    keys: dict[str, Key] = field(default_factory=dict)
    aliases: dict[str, Alias] = field(default_factory=dict)
    tags: dict[str, dict[str, str]] = field(default_factory=dict)
    rotation_days: dict[str, int] = field(default_factory=dict)
    deletion_windows: dict[str, int] = field(default_factory=dict)  # of primaries that must wait
    grants: dict[str, dict[str, Json]] = field(default_factory=dict)  # by key id, then grant id
    stores: dict[str, Json] = field(default_factory=dict)  # the custom key store of each key
    creating: dict[str, float] = field(default_factory=dict)  # when each new replica will be ready


@dataclass
class Trail:
    name: str
    arn: str
    owner: Account
    region: str
    config: Json
    selectors: Json
    tags: dict[str, str]
    insights: list[Json] = field(default_factory=list)
    logging: bool = False
    started: float | None = None
    stopped: float | None = None
    stops: int = 0
    delivered: float | None = None
