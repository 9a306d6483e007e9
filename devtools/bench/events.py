"""Ten thousand objects with an event queue: the calls at rest, and the time to undo tampering."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from devtools.bench import fleet as fleets
from devtools.bench.figures import Figures
from devtools.bench.fleet import Fleet
from devtools.bench.waiting import wait_for
from sandbox.wire import Json

_WINDOW = 600
_MONTH = 30 * 24 * 3600
_REST_SECONDS = 180
_TAMPERINGS = {"Bucket": 140, "KmsKey": 40, "OrgTrail": 20}
_GAP = 0.25
_BULK = 1_000
# A fifth of what the default `--resync` costs without a queue.
_MONTHLY_GOAL = 226 / 5


def run(fleet: Fleet, figures: Figures, last_write: float, untouched: list[Json]) -> None:
    """Settle has not written to the resources of `untouched` since `last_write`."""
    url = fleet.world.control("PUT", "queue")["url"]
    fleet.world.weather(eventDelaySeconds=0)
    with fleet.controller("--resync=1h", f"--event-queue={url}") as controller:
        _rest(fleet, figures)
        time.sleep(max(0, last_write + _WINDOW - time.time()))
        quiet, busy = _choose(untouched)
        _time_repairs(fleet, figures, "Event to repair", quiet)

        # The events of Settle's own writes are then ahead in the queue.
        namespace = fleet.kube.create_namespace("bulk")
        place = {member: busy[0]["spec"][member] for member in ("accountRef", "region")}
        bulk = [fleets.bucket(namespace, f"data-{n}", **place) for n in range(_BULK)]
        settled = controller.objects("Settled")
        with ThreadPoolExecutor(1) as pool:
            applying = pool.submit(fleet.kube.create_all, bulk)
            _time_repairs(fleet, figures, "Event to repair during a bulk apply", busy)
            applying.result()
        controller.wait_for(settled + _BULK)


def _rest(fleet: Fleet, figures: Figures) -> None:
    """The first checks after a start are spread like all later ones, so a part shows the rate."""
    fleet.world.take_calls()
    time.sleep(_REST_SECONDS)
    calls, scale = fleet.world.take_calls(), _MONTH / _REST_SECONDS / 1e6
    name = "With the queue and --resync 1h: million calls a month"
    figures.add(name, scale * len(calls))
    figures.counted_at_most(name, _MONTHLY_GOAL)
    figures.add(f"{name} to the queue", scale * sum(call["service"] == "sqs" for call in calls))


def _choose(items: list[Json]) -> tuple[list[Json], list[Json]]:
    """Two sets of objects with none in common, the second half as large."""
    dice, first, second = random.Random(0), list[Json](), list[Json]()
    for kind, count in _TAMPERINGS.items():
        chosen = dice.sample([item for item in items if item["kind"] == kind], count * 3 // 2)
        first += chosen[:count]
        second += chosen[count:]
    dice.shuffle(first)
    dice.shuffle(second)
    return first, second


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
