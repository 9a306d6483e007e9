"""AWS's request rates, for each account, region and operation."""

import time

from sandbox.aws.calls import Call

_KMS_RATES = {
    "DescribeKey": 2000,
    "ListResourceTags": 2000,
    "GetKeyPolicy": 1000,
    "GetKeyRotationStatus": 1000,
    "ListAliases": 500,
    "ListKeys": 500,
    "ListGrants": 100,
    "CreateGrant": 50,
    "RevokeGrant": 30,
    "DeleteAlias": 15,
    "EnableKeyRotation": 15,
    "PutKeyPolicy": 15,
    "ScheduleKeyDeletion": 15,
    "TagResource": 10,
}


def _rate(call: Call) -> int | None:
    if call.service == "kms":
        return _KMS_RATES.get(call.action.operation, 5)
    if call.service == "cloudtrail":
        return 1 if call.action.write else 10
    return None


class Quotas:
    """Token buckets that each hold one second's worth of calls."""

    def __init__(self) -> None:
        self._buckets: dict[tuple[str, ...], tuple[float, float]] = {}

    def admit(self, call: Call) -> bool:
        rate = _rate(call)
        if rate is None:
            return True
        key = (call.caller.account.id, call.region, call.service, call.action.operation)
        now = time.monotonic()
        tokens, then = self._buckets.get(key, (rate, now))
        tokens = min(rate, tokens + (now - then) * rate)
        admitted = tokens >= 1
        self._buckets[key] = (tokens - 1 if admitted else tokens, now)
        return admitted
