"""What an object costs among a thousand, and among ten thousand."""

import os
import time
from collections import Counter

from devtools.bench import events, stress, usage
from devtools.bench.context import Context
from devtools.bench.controller import SECOND_LOOK, BenchController
from devtools.bench.figures import Figures
from devtools.bench.fleet import CHECKING, INTERVAL, NOT_CHECKING, Fleet
from devtools.bench.waiting import wait_for

_MEMORY_GOALS = {1_000: 64, 10_000: 100}
_EDITS = 300
_SLICES = 12
_COMPARED = (
    "CPU to create an object, ms",
    "calls to create an object",
    "CPU to check an object, ms",
    "calls to check an object",
    "CPU for an edit, ms",
)


def sizes(context: Context, figures: Figures) -> None:
    for run in range(1, context.runs + 1):
        for size in _MEMORY_GOALS:
            with Fleet(context, size) as fleet:
                with fleet.controller(NOT_CHECKING) as controller:
                    _create(fleet, controller, figures)
                    _edit(fleet, controller, figures)
                    peak, last_write = usage.peak_resident(controller.pid), time.time()
                figures.add(f"{size:,}: peak memory before the restart, MiB", peak)
                peak = max(peak, _restart(fleet, figures))
                figures.add(f"{size:,}: peak memory, MiB", peak)
                if size == 1_000:
                    _check_as_often_as_ten_thousand(fleet, figures)
                elif run == context.runs:
                    stress.run(context, fleet, figures)
                    events.run(fleet, figures, last_write, stress.spared(fleet))
    for size, limit in _MEMORY_GOALS.items():
        figures.at_most(f"{size:,}: peak memory, MiB", limit)
        for name in ("throttled calls", "AWS writes on restart", "Kubernetes writes on restart"):
            figures.at_most(f"{size:,}: {name}", 0)
        figures.at_most(f"{size:,}: busiest 5 s after restart, times the mean", 2)
        figures.at_least(f"{size:,}: Kubernetes writes to create an object", 1)  # they are counted
    for name in _COMPARED:
        ratio = f"10,000 over 1,000: {name.removesuffix(', ms')}"
        figures.ratio(ratio, f"10,000: {name}", f"1,000: {name}")
        figures.near_one(ratio, 0.2)


def _create(fleet: Fleet, controller: BenchController, figures: Figures) -> None:
    size, start = len(fleet.items), time.time()
    sandbox = [os.getpid(), *fleet.kube.cluster.pids]
    cpu, theirs = usage.cpu_seconds(controller.pid), sum(map(usage.cpu_seconds, sandbox))
    fleet.kube.create_all(fleet.items)
    controller.wait_for(fleet.total)
    figures.add(f"{size:,}: apply to Ready, s", time.time() - start)
    figures.add(
        f"{size:,}: sandbox's CPU meanwhile, s", sum(map(usage.cpu_seconds, sandbox)) - theirs
    )
    figures.add(f"{size:,}: Settle's CPU meanwhile, s", usage.cpu_seconds(controller.pid) - cpu)
    fleet.verify()

    # In the larger fleet many second looks come before the last object is Ready, so all count.
    time.sleep(SECOND_LOOK)
    calls, cpu = fleet.world.take_calls(), usage.cpu_seconds(controller.pid) - cpu
    figures.add(f"{size:,}: CPU to create an object, ms", 1000 * cpu / size)
    figures.add(f"{size:,}: calls to create an object", len(calls) / size)
    figures.add(f"{size:,}: Kubernetes writes to create an object", fleet.kube.updates() / size)
    throttled = sum(call["code"] == "ThrottlingException" for call in calls)
    figures.add(f"{size:,}: throttled calls", throttled)


def _edit(fleet: Fleet, controller: BenchController, figures: Figures) -> None:
    """If an event made the controller scan its objects, this would grow with their number."""
    cpu, tagged = usage.cpu_seconds(controller.pid), set[str]()
    for item in [item for item in fleet.items if item["kind"] == "Bucket"][:_EDITS]:
        fleet.kube.patch(item, {"spec": {"tags": {"edited": "yes"}}})
        time.sleep(0.02)

    def is_done() -> bool:
        tagged.update(call["resource"] for call in fleet.world.take_calls() if call["applied"])
        return len(tagged) == _EDITS

    wait_for("the edits to reach AWS", is_done, 120)
    time.sleep(1)
    cpu = usage.cpu_seconds(controller.pid) - cpu
    figures.add(f"{len(fleet.items):,}: CPU for an edit, ms", 1000 * cpu / _EDITS)
    controller.wait_for(fleet.total)


def _restart(fleet: Fleet, figures: Figures) -> float:
    """Follows a new controller through one interval, and gives its peak memory."""
    size, updates, launched = len(fleet.items), fleet.kube.updates(), time.time()
    fleet.world.take_calls()
    with fleet.controller(CHECKING) as controller:
        start, cpu = time.time(), usage.cpu_seconds(controller.pid)
        time.sleep(INTERVAL)
        cpu, calls = usage.cpu_seconds(controller.pid) - cpu, fleet.world.take_calls()
        peak = usage.peak_resident(controller.pid)
    figures.add(f"{size:,}: start to listed, s", start - launched)
    figures.add(f"{size:,}: AWS writes on restart", sum(c["write"] for c in calls))
    figures.add(f"{size:,}: Kubernetes writes on restart", fleet.kube.updates() - updates)
    figures.add(f"{size:,}: CPU to check an object, ms", 1000 * cpu / size)
    figures.add(f"{size:,}: calls to check an object", len(calls) / size)
    kinds = Counter(item["kind"] for item in fleet.items)
    for kind, service in (("Bucket", "s3"), ("KmsKey", "kms"), ("OrgTrail", "cloudtrail")):
        own = sum(call["service"] == service for call in calls)
        figures.add(f"{size:,}: calls in an interval for each {kind}", own / kinds[kind])

    width = INTERVAL / _SLICES
    counts = Counter(int((call["at"] - start) // width) for call in calls)
    rates = [counts[index] / width for index in range(_SLICES)]
    figures.series[f"{size:,}"] = [((index + 0.5) * width, r) for index, r in enumerate(rates)]
    busiest = max(rates) * _SLICES / sum(rates)
    figures.add(f"{size:,}: busiest 5 s after restart, times the mean", busiest)
    return peak


def _check_as_often_as_ten_thousand(fleet: Fleet, figures: Figures) -> None:
    """Tells what the number of objects costs from what the rate of checks does."""
    with fleet.controller(f"--resync={INTERVAL // 10}s") as controller:
        fleet.world.take_calls()
        cpu = usage.cpu_seconds(controller.pid)
        time.sleep(INTERVAL / 3)
        cpu, calls = usage.cpu_seconds(controller.pid) - cpu, len(fleet.world.take_calls())
    checked = calls / figures.median("1,000: calls to check an object")
    figures.add("1,000: CPU to check an object at ten times the rate, ms", 1000 * cpu / checked)
