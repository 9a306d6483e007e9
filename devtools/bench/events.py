"""Ten thousand objects with an event queue: the calls at rest, and the time to undo tampering."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from devtools.bench import fleet as fleets
from devtools.bench.controller import BenchController
from devtools.bench.figures import Figures
from devtools.bench.fleet import Fleet
from devtools.bench.waiting import wait_for
from devtools.failure import Failed
from sandbox.wire import Json

_WINDOW = 600
_MONTH = 30 * 24 * 3600
_REST_SECONDS = 180
_TAMPERINGS = {"Bucket": 140, "KmsKey": 40, "OrgTrail": 20}
_GAP = 0.25
_BULK = 2_000
_BESIDE_BULK = 80
# Jitter shortens each interval by 5% on average.
_DEFAULT_CHECKS_A_MONTH = _MONTH / (0.95 * 300)


def run(fleet: Fleet, figures: Figures, last_write: float, untouched: list[Json]) -> None:
    """Settle has not written to the resources of `untouched` since `last_write`."""
    url = fleet.world.control("PUT", "queue")["url"]
    fleet.world.weather(eventDelaySeconds=0)
    with fleet.controller("--resync=1h", f"--event-queue={url}") as controller:
        _rest(fleet, figures)
        time.sleep(max(0, last_write + _WINDOW - time.time()))
        quiet = _choose(untouched)
        _time_repairs(fleet, figures, "Event to repair", quiet)
        _during_a_bulk_apply(fleet, controller, figures, [x for x in untouched if x not in quiet])


def _during_a_bulk_apply(
    fleet: Fleet, controller: BenchController, figures: Figures, items: list[Json]
) -> None:
    """The repairs share their account and region with the bulk, and the queue with its events."""
    buckets = [item for item in items if item["kind"] == "Bucket"]
    place = {member: buckets[0]["spec"][member] for member in ("accountRef", "region")}
    there = [item for item in buckets if place.items() <= item["spec"].items()][:_BESIDE_BULK]
    namespace, settled = fleet.kube.create_namespace("bulk"), controller.objects("Settled")
    bulk = [fleets.bucket(namespace, f"data-{n}", **place) for n in range(_BULK)]
    with ThreadPoolExecutor(1) as pool:
        applying = pool.submit(fleet.kube.create_all, bulk)
        _time_repairs(fleet, figures, "Event to repair during a bulk apply", there)
        applying.result()
    if controller.objects("Settled") >= settled + _BULK:
        raise Failed("the bulk apply ended before the repairs did")
    controller.wait_for(settled + _BULK)


def _rest(fleet: Fleet, figures: Figures) -> None:
    """The first checks after a start are spread like all later ones, so a part shows the rate."""
    fleet.world.take_calls()
    time.sleep(_REST_SECONDS)
    calls, scale = fleet.world.take_calls(), _MONTH / _REST_SECONDS / 1e6
    name = "With the queue and --resync 1h: million calls a month"
    figures.add(name, scale * len(calls))
    checks = _DEFAULT_CHECKS_A_MONTH * len(fleet.items)
    by_default = checks * figures.median("10,000: calls to check an object") / 1e6
    figures.add("With the default --resync: million calls a month", by_default)
    figures.counted_at_most(name, by_default / 5)
    figures.add(f"{name} to the queue", scale * sum(call["service"] == "sqs" for call in calls))


def _choose(items: list[Json]) -> list[Json]:
    dice, chosen = random.Random(0), list[Json]()
    for kind, count in _TAMPERINGS.items():
        chosen += dice.sample([item for item in items if item["kind"] == kind], count)
    dice.shuffle(chosen)
    return chosen


def _tamper(fleet: Fleet, item: Json) -> tuple[tuple[str, str], float]:
    """Gives the call and resource that undo it, and the moment just before its event."""
    status, spec = fleet.kube.get(item)["status"], item["spec"]
    service, operation, member, field, repair = {
        "Bucket": ("s3", "DeletePublicAccessBlock", "Bucket", "bucketName", "PutPublicAccessBlock"),
        "KmsKey": ("kms", "DisableKeyRotation", "KeyId", "keyId", "EnableKeyRotation"),
        "OrgTrail": ("cloudtrail", "StopLogging", "Name", "arn", "StartLogging"),
    }[item["kind"]]
    call = {"service": service, "operation": operation, "params": {member: status[field]}}
    place = {"account": spec["accountRef"]["name"], "region": spec["region"]}
    start = time.time()
    fleet.world.control("POST", "call", **place, **call)
    return (repair, status[field]), start


def _time_repairs(fleet: Fleet, figures: Figures, name: str, items: list[Json]) -> None:
    fleet.world.take_calls()
    began: dict[tuple[str, str], float] = {}
    for item in items:
        began.update([_tamper(fleet, item)])
        time.sleep(_GAP)
    seconds = []

    def is_done() -> bool:
        for call in (call for call in fleet.world.take_calls() if call["applied"]):
            if start := began.pop((call["operation"], call["resource"]), None):
                seconds.append(call["at"] - start)
        return not began

    wait_for("every repair", is_done, 300)
    figures.add(f"{name}, s", *seconds)
    slow = f"{name}, 99th percentile, s"
    figures.add(slow, statistics.quantiles(seconds, n=100, method="inclusive")[-1])
    figures.at_most(slow, 1)
