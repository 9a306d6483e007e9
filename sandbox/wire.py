"""HTTP messages, apart from any socket."""

import json
from dataclasses import dataclass, field
from typing import Any, Protocol

Json = dict[str, Any]

# `.test` is reserved, so only the sandbox itself, as a proxy, serves these host names.
DOMAIN = "aws.test"
S3_DOMAIN = f"s3.{DOMAIN}"


class Peer(Protocol):
    """The client at the other end of a request."""

    def has_left(self) -> bool: ...


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: bytes
    peer: Peer
    raw_query: str = ""  # for a member that is repeated


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Reset(Exception):
    """Raised to break the connection instead of answering."""


def json_response(body: Json, status: int = 200, media: str = "application/json") -> Response:
    return Response(status, json.dumps(body).encode(), {"Content-Type": media})
