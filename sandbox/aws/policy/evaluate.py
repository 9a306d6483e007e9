"""Whether a resource policy allows a request."""

import ipaddress
import json
import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from sandbox.wire import Json

Comparison = Callable[[str, str], bool]


@dataclass(frozen=True)
class Access:
    principals: Collection[str]  # every name that the requester goes by
    action: str
    resource: str
    context: dict[str, str]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@lru_cache(maxsize=4096)
def _wildcard(pattern: str) -> re.Pattern[str]:
    return re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), re.DOTALL)


def like(value: str, pattern: str) -> bool:
    return _wildcard(pattern).fullmatch(value) is not None


def _seconds(text: str) -> float:
    if text.isdigit():
        return float(text)
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _ordered(convert: Callable[[str], float], compare: Callable[[Any, Any], Any]) -> Comparison:
    return lambda value, wanted: bool(compare(convert(value), convert(wanted)))


_ORDERS = {
    "Equals": operator.eq,
    "LessThan": operator.lt,
    "LessThanEquals": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEquals": operator.ge,
}
_COMPARISONS: dict[str, Comparison] = {
    "StringEquals": operator.eq,
    "StringEqualsIgnoreCase": lambda value, wanted: value.lower() == wanted.lower(),
    "StringLike": like,
    "ArnEquals": like,
    "ArnLike": like,
    "BinaryEquals": operator.eq,
    "Bool": lambda value, wanted: value == wanted.lower(),
    "IpAddress": lambda value, net: ipaddress.ip_address(value) in ipaddress.ip_network(net, False),
    **{f"Numeric{name}": _ordered(float, compare) for name, compare in _ORDERS.items()},
    **{f"Date{name}": _ordered(_seconds, compare) for name, compare in _ORDERS.items()},
}


def _split(name: str) -> tuple[str, str]:
    """An operator's set prefix, and its name without that and without IfExists."""
    prefix, _, rest = name.rpartition(":")
    return prefix, rest.removesuffix("IfExists")


def is_operator(name: str) -> bool:
    prefix, base = _split(name)
    known = base == "Null" or base.replace("Not", "", 1) in _COMPARISONS
    return known and prefix in ("", "ForAnyValue", "ForAllValues")


def _holds(name: str, value: str | None, wanted: list[str]) -> bool:
    prefix, base = _split(name)
    if base == "Null":
        return str(value is None).lower() in wanted
    negated = "Not" in base
    if value is None:
        return name.endswith("IfExists") or prefix == "ForAllValues" or (negated and not prefix)
    compare = _COMPARISONS[base.replace("Not", "", 1)]
    try:
        return any(compare(value, item) for item in wanted) != negated
    except ValueError:
        return False


def principal_names(principal: str | Json) -> list[str]:
    if isinstance(principal, str):
        return [principal]
    return [name for names in principal.values() for name in listed(names)]


def _covers(statement: Json, member: str, test: Callable[[Any], bool]) -> bool:
    if member in statement:
        return test(statement[member])
    return f"Not{member}" in statement and not test(statement[f"Not{member}"])


def _applies(statement: Json, access: Access) -> bool:
    names, action = {"*", *access.principals}, access.action.lower()
    context = {key.lower(): value for key, value in access.context.items()}
    return (
        _covers(statement, "Principal", lambda v: not names.isdisjoint(principal_names(v)))
        and _covers(statement, "Action", lambda v: any(like(action, a.lower()) for a in listed(v)))
        and _covers(
            statement, "Resource", lambda v: any(like(access.resource, r) for r in listed(v))
        )
        and all(
            _holds(name, context.get(key.lower()), listed(wanted))
            for name, keys in statement.get("Condition", {}).items()
            for key, wanted in keys.items()
        )
    )


def allows(policy: str, access: Access) -> bool:
    """Some statement allows the access, and none denies it."""
    effects = {s["Effect"] for s in json.loads(policy)["Statement"] if _applies(s, access)}
    return effects == {"Allow"}


def denies(policy: str, access: Access) -> bool:
    return any(
        s["Effect"] == "Deny" and _applies(s, access) for s in json.loads(policy)["Statement"]
    )
