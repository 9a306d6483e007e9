"""What an entry costs in a bucket with 100 that S3 keeps by id, and in one with 1,000."""

import json
import re

from devtools.bench import usage
from devtools.bench.context import Context
from devtools.bench.controller import BenchController
from devtools.bench.figures import Figures
from devtools.bench.fleet import NOT_CHECKING
from devtools.bench.kube import Kube
from devtools.bench.waiting import wait_for
from devtools.failure import Failed
from devtools.objects import is_ready, manifest, ready_condition
from sandbox.wire import Json

_SIZES = (100, 1_000)
_COMPARED = ("ms for an entry", "CPU ms for an entry", "calls for an entry", "bytes for an entry")


def sizes(context: Context, figures: Figures) -> None:
    for _ in range(context.runs):
        for size in _SIZES:
            _measure(context, size, figures)
    figures.at_most_a_fifth_more(*_SIZES, _COMPARED)


def _measure(context: Context, size: int, figures: Figures) -> None:
    world, kube = context.new_world(), Kube(context.sandbox.clusters.shared())
    namespace = kube.create_namespace(world.info["id"])
    entries = [{"id": f"app-{n:04}", "filter": {"prefix": f"app-{n:04}/"}} for n in range(size)]
    bucket = manifest("Bucket", namespace, "data", {"metrics": entries})
    counts: set[str] = set()

    def ready() -> Json | None:
        found = kube.get(bucket)
        counts.update(re.findall(rf"(\d+) of {size} ", ready_condition(found).get("message", "")))
        return found if is_ready(found) else None

    flags = (NOT_CHECKING, f"--namespace={namespace}")
    with BenchController(context, world, kube.cluster, *flags) as controller:
        cpu = usage.cpu_seconds(controller.pid)
        kube.create(bucket)
        status = wait_for("the bucket to be Ready", ready, 900, 0.5)["status"]
        cpu = usage.cpu_seconds(controller.pid) - cpu
    # Only the list's calls count, so that the bucket's own cost does not flatter the ratio.
    calls = [call for call in world.take_calls() if "Metrics" in call["operation"]]
    seconds = calls[-1]["at"] - calls[0]["at"]
    if (written := sum(call["applied"] for call in calls)) != size:
        raise Failed(f"AWS took {written} writes for {size} entries")
    totals = (
        1000 * seconds,
        1000 * cpu,
        len(calls),
        len(json.dumps(status, separators=(",", ":"))),
    )
    for name, total in zip(_COMPARED, totals, strict=True):
        figures.add(f"{size:,}: {name}", total / size)
    figures.add(f"{size:,}: steps of progress in the status", len(counts))
    figures.at_least(f"{size:,}: steps of progress in the status", 5)
