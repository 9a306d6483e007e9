"""What a bucket costs when 200 share one key and one log bucket, and when 2,000 do."""

import json
import time

from devtools.bench import usage
from devtools.bench.context import Context
from devtools.bench.controller import SECOND_LOOK, BenchController
from devtools.bench.figures import Figures
from devtools.bench.fleet import NOT_CHECKING
from devtools.bench.kube import Kube
from devtools.failure import Failed
from devtools.objects import API, NAMESPACED, manifest
from sandbox.client import World
from sandbox.paths import ROOT

_SIZES = (200, 2_000)
_NAMESPACES = 40
_PLATFORM_OBJECTS = 4
_EXPECTED = {
    "GetBucketEncryption": "KMSMasterKeyID",
    "GetBucketLogging": "LoggingEnabled",
    "GetBucketPolicy": "aws:SecureTransport",
}
_COMPARED = (
    "CPU for a bucket, ms",
    "calls for a bucket",
    "AWS writes for a bucket",
    "status bytes for a bucket",
)


def shared(context: Context, figures: Figures) -> None:
    for _ in range(context.runs):
        for size in _SIZES:
            with context.new_cluster() as kube:
                _measure(context, kube, size, figures)
    figures.at_most_a_fifth_more(*_SIZES, _COMPARED)


def _measure(context: Context, kube: Kube, size: int, figures: Figures) -> None:
    world = context.new_world(quotas=True)
    # The example has the first team, with its bucket.
    teams = [kube.create_namespace(f"team-{n}", tier="app") for n in range(1, _NAMESPACES)]
    buckets = [manifest("Bucket", teams[n % len(teams)], f"data-{n}", {}) for n in range(1, size)]
    with BenchController(context, world, kube.cluster, NOT_CHECKING) as controller:
        start, cpu = time.time(), usage.cpu_seconds(controller.pid)
        kube.cluster.kubectl("apply", "-f", ROOT / "examples" / "platform.yaml")
        kube.create_all(buckets)
        controller.wait_for(_PLATFORM_OBJECTS + size)
        figures.add(f"{size:,}: apply to Ready, s", time.time() - start)
        time.sleep(SECOND_LOOK)
        cpu = usage.cpu_seconds(controller.pid) - cpu
    calls = world.take_calls()
    figures.add(f"{size:,}: CPU for a bucket, ms", 1000 * cpu / size)
    figures.add(f"{size:,}: calls for a bucket", len(calls) / size)
    figures.add(f"{size:,}: AWS writes for a bucket", sum(call["write"] for call in calls) / size)
    plurals = (*NAMESPACED.values(), "baselines")
    items = (item for plural in plurals for item in kube.cluster.get(f"{API}/{plural}")["items"])
    sizes = [len(json.dumps(item["status"], separators=(",", ":"))) for item in items]
    figures.add(f"{size:,}: status bytes for a bucket", sum(sizes) / size)
    figures.add(f"{size:,}: bytes of the largest status", max(sizes))
    _verify(world, size)


def _verify(world: World, size: int) -> None:
    """AWS has the teams' buckets, and each is encrypted, logged and TLS-only."""

    def is_covered(name: str) -> bool:
        answers = {read: str(world.truth("s3", read, Bucket=name)) for read in _EXPECTED}
        return all(expected in answers[read] for read, expected in _EXPECTED.items())

    found = sum(is_covered(bucket["name"]) for bucket in world.control("GET", "state")["buckets"])
    if found != size:
        raise Failed(f"AWS has {found} buckets under the Baseline, for {size} objects")
