"""Faults that a test aims at particular calls."""

import math
import threading
import time
from collections.abc import Collection
from fnmatch import fnmatchcase

from sandbox import schema
from sandbox.aws.calls import Call
from sandbox.wire import Json

SERVICES = ("s3", "kms", "cloudtrail", "sqs", "sts", "organizations")
ACCOUNTS = ("management", "delegate", "member", "outsider")

_STATUS = schema.Kind("an HTTP status from 300 to 599", lambda v: type(v) is int and 300 <= v < 600)
_EFFECTS: dict[str, dict[str, schema.Kind]] = {
    "error": {"code": schema.TEXT, "message": schema.TEXT, "status": _STATUS},
    "throttle": {},
    "deny": {"by": schema.TEXT},
    "loseReply": {"how": schema.one_of(("500", "reset"))},
    "loseWrite": {},
    "landLate": {"delaySeconds": schema.AMOUNT},
    "hang": {},
    "holdReply": {},
    "stale": {},
}
_REQUIRED = {"error": ["code"], "landLate": ["delaySeconds"]}
_ONLY_WRITES = {"loseWrite": True, "landLate": True, "stale": False}
_MATCHERS = {
    "service": schema.one_of(SERVICES),
    "operation": schema.either(schema.TEXT, schema.TEXTS),
    "resource": schema.TEXT,
    "account": schema.one_of(ACCOUNTS),
    "write": schema.FLAG,
    "skip": schema.COUNT,
    "times": schema.POSITIVE,
    "seconds": schema.AMOUNT,
}


class Fault:
    def __init__(self, spec: Json, operations: dict[str, Collection[str]]) -> None:
        effects = {"effect": schema.one_of(_EFFECTS)}
        schema.check({k: v for k, v in spec.items() if k == "effect"}, effects, ["effect"])
        self.effect: str = spec["effect"]
        members = effects | _MATCHERS | _EFFECTS[self.effect]
        schema.check(spec, members, _REQUIRED.get(self.effect, ()))
        self.spec = spec
        self.since = time.monotonic()
        self.released = threading.Event()
        self._patterns = _patterns(spec, operations)
        self._write = _ONLY_WRITES.get(self.effect, spec.get("write"))
        if spec.get("write", self._write) != self._write:
            raise schema.BadRequest(f"{self.effect} can match no call with that value of write")
        self._skip: int = spec.get("skip", 0)
        self._times: float = spec.get("times", math.inf)

    def matches(self, call: Call) -> bool:
        spec, action, account = self.spec, call.action, call.caller.account.name
        return (
            self._times > 0
            and time.monotonic() - self.since < spec.get("seconds", math.inf)
            and spec.get("service", call.service) == call.service
            and spec.get("account", account) == account
            and spec.get("resource", "") in action.resource
            and self._write in (None, action.write)
            and any(fnmatchcase(action.operation, pattern) for pattern in self._patterns)
        )

    def count(self) -> bool:
        """Count a matching call, and say whether the fault strikes it."""
        if self._skip:
            self._skip -= 1
            return False
        self._times -= 1
        return True


def _patterns(spec: Json, operations: dict[str, Collection[str]]) -> list[str]:
    given = spec.get("operation", "*")
    patterns: list[str] = [given] if isinstance(given, str) else given
    services = [spec["service"]] if "service" in spec else SERVICES
    known = [name for service in services for name in operations[service]]
    if not patterns:
        raise schema.BadRequest("operation must not be an empty list")
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in known):
            raise schema.BadRequest(f"{pattern!r} matches no operation of {', '.join(services)}")
    return patterns


class Faults:
    def __init__(self) -> None:
        self._faults: dict[str, Fault] = {}
        self._added = 0

    def add(self, fault: Fault) -> str:
        self._added += 1
        fault_id = f"fault-{self._added}"
        self._faults[fault_id] = fault
        return fault_id

    def remove(self, fault_id: str) -> None:
        if fault_id not in self._faults:
            raise schema.NotFound(f"no fault {fault_id}")
        self._faults.pop(fault_id).released.set()

    def clear(self) -> None:
        for fault_id in list(self._faults):
            self.remove(fault_id)

    def matching(self, call: Call, *effects: str) -> list[Fault]:
        return [f for f in self._faults.values() if f.effect in effects and f.matches(call)]

    def strike(self, call: Call, *effects: str) -> Fault | None:
        """The oldest fault with one of these effects that strikes the call."""
        return next((fault for fault in self.matching(call, *effects) if fault.count()), None)
