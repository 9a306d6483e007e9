"""Ten thousand objects under drift checks, with backoff, a hanging account, quotas and churn."""

import contextlib
import itertools
import os
import statistics
import time
from collections.abc import Iterator

from devtools.bench import fleet as fleets
from devtools.bench import quotas, usage
from devtools.bench.context import Context
from devtools.bench.controller import BenchController
from devtools.bench.figures import Figures
from devtools.bench.fleet import CHECKING, Fleet
from devtools.bench.kube import ReadyWatch
from devtools.bench.waiting import wait_for
from devtools.objects import manifest
from sandbox.app import REGION
from sandbox.aws.faults import ACCOUNTS
from sandbox.wire import Json

_STUCK = 1_000
# Longer than two deadlines of a call that hangs.
_PROBE_SECONDS = 45
_SOAK_SECONDS = 300
_CHURN = 50
_CHECKS = "another account's drift checks, calls a second"


def run(context: Context, fleet: Fleet, figures: Figures) -> None:
    """Every object of the fleet is Ready."""
    with fleet.controller(CHECKING) as controller:

        def note_memory(situation: str) -> None:
            name = f"Peak memory until the end of {situation}, MiB"
            figures.add(name, usage.peak_resident(controller.pid))
            figures.at_most(name, 160)

        _probe(fleet, figures, "Drift checks", "delegate")
        _soak(fleet, controller, figures)
        _with_backoff(fleet, controller, figures)
        note_memory("the backoff")
        with _hanging(fleet, account="member"):
            _probe(fleet, figures, "An account hangs", "delegate")
        quotas.run(context, fleet, figures)
        with _hanging(fleet):
            time.sleep(_PROBE_SECONDS)
        note_memory("a hang of all AWS")
    for situation in (f"{_STUCK:,} in backoff", "An account hangs"):
        figures.at_least(
            f"{situation}: {_CHECKS}", 0.8 * figures.median(f"Drift checks: {_CHECKS}")
        )


def spared(fleet: Fleet) -> list[Json]:
    """The fleet's resources that `run` does not write to."""
    resources = (item for item in fleet.items if item["kind"] != "BucketPolicy")
    return [item for item in resources if item["spec"]["accountRef"]["name"] != "member"]


@contextlib.contextmanager
def _hanging(fleet: Fleet, **matchers: str) -> Iterator[None]:
    fleet.world.take_calls()
    fleet.world.fault("hang", **matchers)
    wait_for("a call to hang", lambda: any(c["status"] == 0 for c in fleet.world.take_calls()), 60)
    yield
    fleet.world.control("DELETE", "faults")


def _with_backoff(fleet: Fleet, controller: BenchController, figures: Figures) -> None:
    fleet.world.fault("error", code="OperationAborted", status=409, write=True, resource="data-")
    for item in fleet.buckets("member")[:_STUCK]:
        fleet.kube.patch(item, {"spec": {"tags": {"stuck": "yes"}}})
    controller.wait_for(_STUCK, "Conflict")
    _probe(fleet, figures, f"{_STUCK:,} in backoff", "member")
    fleet.world.control("DELETE", "faults")
    wait_for("the conflicts to end", lambda: not controller.objects("Conflict"), 300, 2)


def _probe(fleet: Fleet, figures: Figures, situation: str, account: str) -> None:
    """Creates and edits buckets in turn, and times each until AWS has applied Settle's write."""
    namespace = fleet.kube.create_namespace(f"probe-{int(time.time())}")
    elsewhere, checks = fleet.world.ids["management"], 0

    def time_to_write(name: str, operation: str, start: float) -> float:
        def written() -> float | None:
            nonlocal checks
            calls = fleet.world.take_calls()
            checks += sum(call["account"] == elsewhere for call in calls)
            wanted = (c for c in calls if (c["operation"], c["resource"]) == (operation, name))
            return next((float(call["at"]) for call in wanted if call["applied"]), None)

        return wait_for(f"{operation} on {name}", written, 300) - start

    fleet.world.take_calls()
    began, new, edited = time.time(), list[float](), list[float]()
    cpu = usage.cpu_seconds(os.getpid())
    with ReadyWatch(fleet.kube, namespace) as watch:
        while time.time() - began < _PROBE_SECONDS:
            name = f"{namespace}-{len(new)}"
            spec = {"bucketName": name, "accountRef": {"name": account}, "region": REGION}
            item, start = manifest("Bucket", namespace, name, spec), time.time()
            fleet.kube.create(item)
            new.append(time_to_write(name, "CreateBucket", start))
            watch.wait(len(new), 300)
            start = time.time()
            fleet.kube.patch(item, {"spec": {"tags": {"edited": "yes"}}})
            edited.append(time_to_write(name, "PutBucketTagging", start))
            time.sleep(0.5)
    for what, seconds in (("new object", new), ("edit", edited)):
        figures.add(f"{situation}: {what} to AWS write, s", *seconds)
        figures.at_most(f"{situation}: {what} to AWS write, s", 2)
    rate = checks / (time.time() - began)
    figures.add(f"{situation}: {_CHECKS}", rate)
    # It is one Python process, so near one core it limits the rate of checks.
    cores = (usage.cpu_seconds(os.getpid()) - cpu) / (time.time() - began)
    figures.add(f"{situation}: cores that the simulated AWS uses", cores)


def _soak(fleet: Fleet, controller: BenchController, figures: Figures) -> None:
    namespace, start = fleet.kube.create_namespace("churn"), time.time()
    memory: list[tuple[float, float]] = []
    churned = 0
    for number in itertools.count():
        churned += _churn(fleet, namespace, number)
        fleet.world.take_calls()
        memory.append((time.time() - start, usage.resident(controller.pid)))
        if memory[-1][0] > _SOAK_SECONDS:
            break
    figures.series["memory"] = memory
    figures.add("Soak: objects created, edited and deleted", churned)
    # The first quarter is left out, since the allocator is still finding its size.
    for name, quarter in (("second", 1), ("last", 3)):
        within = (mib for at, mib in memory if min(3, int(4 * at / _SOAK_SECONDS)) == quarter)
        figures.add(f"Soak: memory in the {name} quarter, MiB", statistics.median(within))
    growth = "Soak: last quarter over second"
    figures.ratio(growth, *(f"Soak: memory in the {q} quarter, MiB" for q in ("last", "second")))
    figures.near_one(growth, 0.05)


def _churn(fleet: Fleet, namespace: str, number: int) -> int:
    """Takes objects with names never used before through their whole life."""
    buckets: list[Json] = []
    policies: list[Json] = []
    for index in range(_CHURN):
        name, account = f"churn-{number}-{index}", ACCOUNTS[index % len(ACCOUNTS)]
        spec = {"accountRef": {"name": account}, "deletionPolicy": "Delete"}
        buckets.append(fleets.bucket(namespace, name, **spec))
        policies.append(fleets.policy(namespace, name))
    with ReadyWatch(fleet.kube, namespace) as watch:
        fleet.kube.create_all(buckets + policies)
        watch.wait(2 * _CHURN, 300)
    for item in buckets:
        fleet.kube.patch(item, {"spec": {"tags": {"edited": "yes"}}})
    for item in buckets + policies:
        fleet.kube.delete(item)
    kinds = ("Bucket", "BucketPolicy")
    wait_for("deletion", lambda: not any(fleet.kube.count(k, namespace) for k in kinds), 300, 0.5)
    return 2 * _CHURN
