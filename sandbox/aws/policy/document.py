"""Parsing a policy, and writing it out the way AWS does instead of the way it came."""

import hashlib
import json
import re
from typing import Any

from sandbox.aws.context import Context
from sandbox.aws.policy.evaluate import is_operator, listed
from sandbox.wire import Json

_PRINCIPALS = ("Principal", "NotPrincipal")
_LISTS = ("Action", "NotAction", "Resource", "NotResource")
_MEMBERS = ("Sid", "Effect", *_PRINCIPALS, *_LISTS, "Condition")


class Malformed(Exception):
    """Each service reports this under its own code."""


class NotJson(Malformed):
    pass


class InvalidPrincipal(Malformed):
    pass


def parse(cx: Context, text: str) -> Json:
    """Check the grammar and the principals, and give the policy in AWS's spelling."""
    try:
        policy = json.loads(text)
    except ValueError:
        policy = None
    if not isinstance(policy, dict):
        raise NotJson("Policies must be valid JSON and the first byte must be '{'")
    _refuse_unknown(policy, ("Version", "Id", "Statement"))
    version = policy.get("Version", "2008-10-17")
    if version not in ("2008-10-17", "2012-10-17"):
        raise Malformed("The policy must contain a valid version string")
    if "Statement" not in policy:
        raise Malformed("Missing required field Statement")
    statements = [_statement(cx, statement) for statement in listed(policy["Statement"])]
    if not statements:
        raise Malformed("Could not parse the policy: Statement is empty!")
    identifier = {"Id": policy["Id"]} if "Id" in policy else {}
    return {"Version": version, **identifier, "Statement": statements}


def compact(policy: Json) -> str:
    return json.dumps(policy, separators=(",", ":"), ensure_ascii=False)


def read_back(cx: Context, stored: str) -> Json:
    """A stored policy, with what can differ from one read to the next."""
    for arn in cx.world.weather.deleted_principals:
        stored = _with_unique_id(stored, arn, shown_principal(cx, arn))
    policy: Json = json.loads(stored)
    if cx.backstage:
        return policy
    for statement in policy["Statement"]:
        for member in _PRINCIPALS:
            principal = statement.get(member)
            for names in principal.values() if isinstance(principal, dict) else ():
                if isinstance(names, list):
                    cx.weather.dice.shuffle(names)
    if cx.weather.unknown_rewrite:
        condition = policy["Statement"][0].setdefault("Condition", {})
        condition.setdefault("StringEquals", {})["aws:RequestedRegion"] = "nowhere"
    return policy


def shown_principal(cx: Context, arn: str) -> str:
    """A role that was deleted shows as its unique id."""
    if arn not in cx.world.weather.deleted_principals:
        return arn
    return "AROA" + hashlib.sha256(arn.encode()).hexdigest()[:17].upper()


def _with_unique_id(stored: str, arn: str, unique_id: str) -> str:
    policy = json.loads(stored)
    for statement in policy["Statement"]:
        for member in _PRINCIPALS:
            principal = statement.get(member)
            if isinstance(principal, dict) and arn in listed(principal.get("AWS")):
                names = [unique_id if name == arn else name for name in listed(principal["AWS"])]
                principal["AWS"] = _shortest(names)
    return compact(policy)


def _refuse_unknown(given: Json, known: tuple[str, ...]) -> None:
    for member in given:
        if member not in known:
            raise Malformed(f"Unknown field {member}")


def _statement(cx: Context, given: Any) -> Json:
    if not isinstance(given, dict):
        raise Malformed("Syntax errors in policy.")
    _refuse_unknown(given, _MEMBERS)
    if "Effect" not in given:
        raise Malformed("Missing required field Effect")
    if given["Effect"] not in ("Allow", "Deny"):
        raise Malformed(f"Invalid effect: {given['Effect']}")
    if not any(member in given for member in _PRINCIPALS):
        raise Malformed("Missing required field Principal")
    for member in ("Principal", "Action", "Resource"):
        if member in given and f"Not{member}" in given:
            raise Malformed(f"Statement/policy already has instance of {member}")
    statement = {member: given[member] for member in _MEMBERS if member in given}
    if not statement.get("Sid"):
        statement.pop("Sid", None)
    for member, value in statement.items():
        if member in _PRINCIPALS:
            statement[member] = _principal(cx, value)
        elif member in _LISTS:
            statement[member] = _shortest(_strings(value, member))
        elif member == "Condition":
            statement[member] = _condition(value)
    return statement


def _shortest(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _strings(value: Any, member: str) -> list[str]:
    values = listed(value)
    if not values:
        raise Malformed(f"Missing required field {member} cannot be empty!")
    if not all(isinstance(item, str) for item in values):
        raise Malformed(f"Invalid {member} syntax")
    return values


def _principal(cx: Context, given: Any) -> str | Json:
    if given == "*":
        return "*"
    if not isinstance(given, dict) or not given:
        raise InvalidPrincipal("Invalid principal in policy")
    principal: dict[str, list[str]] = {}
    for kind, value in given.items():
        names = [_principal_name(cx, kind, name) for name in _strings(value, "Principal")]
        if kind == "CanonicalUser":
            identity = (
                f"arn:{cx.call.partition}:iam::cloudfront:user/CloudFront Origin Access Identity"
            )
            names = [f"{identity} E{name[:13].upper()}" for name in names]
        principal.setdefault("AWS" if kind == "CanonicalUser" else kind, []).extend(names)
    return {kind: _shortest(list(dict.fromkeys(names))) for kind, names in principal.items()}


def _principal_name(cx: Context, kind: str, name: str) -> str:
    partition = cx.call.partition
    if kind == "AWS" and re.fullmatch(r"\d{12}", name):
        name = f"arn:{partition}:iam::{name}:root"
    shapes = {
        "AWS": rf"\*|arn:{partition}:(iam::(\d{{12}}|cloudfront):(root|(role|user)/[^*]+)"
        r"|sts::\d{12}:(assumed-role|federated-user)/[^*]+)",
        "Service": r"[a-z0-9.-]+\.amazonaws\.com(\.cn)?",
        "Federated": ".+",
        "CanonicalUser": "[0-9a-f]{64,}",
    }
    # AWS shows a deleted role as its unique id; a test may plant one, but no client can.
    planted = cx.backstage and name.startswith(("AROA", "AIDA"))
    valid = kind in shapes and (planted or re.fullmatch(shapes[kind], name))
    if not valid or name in cx.weather.invalid_principals + cx.weather.deleted_principals:
        raise InvalidPrincipal("Invalid principal in policy")
    return name


def _condition(given: Any) -> Json:
    if not isinstance(given, dict) or not all(isinstance(v, dict) for v in given.values()):
        raise Malformed("Invalid Condition syntax")
    for operator in given:
        if not is_operator(operator):
            raise Malformed(f"Invalid Condition type : {operator}")
    return {
        operator: {key: _shortest([_text(v) for v in listed(value)]) for key, value in keys.items()}
        for operator, keys in given.items()
    }


def _text(value: Any) -> str:
    if value is None or isinstance(value, dict | list):
        raise Malformed("Invalid Condition syntax")
    return value if isinstance(value, str) else json.dumps(value)
