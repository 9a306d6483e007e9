"""Who calls, what they ask for, and the log of it."""

import math
import time
from dataclasses import dataclass

from sandbox.aws.errors import AwsError
from sandbox.wire import Json, Request


def partition_of(region: str) -> str:
    partitions = {"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc"}
    return next((name for start, name in partitions.items() if region.startswith(start)), "aws")


@dataclass(frozen=True)
class Account:
    name: str
    id: str

    @property
    def in_organization(self) -> bool:
        return self.name != "outsider"


@dataclass(frozen=True)
class Caller:
    account: Account
    role: str | None = None
    session: str = ""
    expires: float = math.inf
    has_session_tags: bool = False  # transitive ones, as EKS Pod Identity sets
    backstage: bool = False  # the control API, which sees the true state


@dataclass(frozen=True)
class Action:
    """What a service makes of a request, before anything is checked."""

    operation: str
    resource: str
    write: bool
    params: Json
    exclusive: bool = False  # S3 allows one such write to a bucket at a time


@dataclass(frozen=True)
class Call:
    caller: Caller
    service: str
    region: str
    action: Action
    request: Request

    @property
    def partition(self) -> str:
        return partition_of(self.region)

    @property
    def principal(self) -> str:
        return self.caller.role or f"arn:{self.partition}:iam::{self.caller.account.id}:user/settle"


class CallLog:
    """Calls in the order in which their outcome was decided."""

    def __init__(self) -> None:
        self._entries: list[Json] = []

    def add(self, call: Call, status: int, **outcome: object) -> Json:
        """Log a call. A status of 0 means that it got no answer."""
        entry = {
            "seq": len(self._entries) + 1,
            "at": time.time(),
            "account": call.caller.account.id,
            "role": call.caller.role,
            "sessionTags": call.caller.has_session_tags,
            "agent": call.request.headers.get("user-agent", ""),
            "host": call.request.headers.get("host", ""),
            "region": call.region,
            "service": call.service,
            "operation": call.action.operation,
            "resource": call.action.resource,
            "write": call.action.write,
            "applied": False,
            "held": False,
            "status": status,
            "code": None,
            "cause": None,
            "params": call.action.params,
            **outcome,
        }
        self._entries.append(entry)
        return entry

    def add_error(self, call: Call, error: AwsError, *, applied: bool = False) -> None:
        status = error.status(call.service)
        self.add(call, status, code=error.code, cause=error.cause, applied=applied)

    def after(self, seq: int) -> list[Json]:
        return [dict(entry) for entry in self._entries[seq:]]
