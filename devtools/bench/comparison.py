"""Settle and Terraform build the same resources, in turns."""

import json
import os
import secrets
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from devtools import example
from devtools.bench import fleet, usage
from devtools.bench.context import Context
from devtools.bench.controller import SECOND_LOOK, BenchController
from devtools.bench.figures import Figures
from devtools.bench.kube import Kube, ReadyWatch
from devtools.bench.terraform import BUCKETS, STACK, Terraform
from devtools.failure import Failed
from devtools.objects import manifest
from sandbox.client import World
from sandbox.wire import S3_DOMAIN, Json

_LAG = {"lagSeconds": 5, "staleChance": 0.7}
_LAG_RUNS = 20
# The trail needs the key's policy, and each of these needs the one before to show.
_CHAIN = ("CreateKey", "PutKeyPolicy", "CreateTrail", "StartLogging")
_BUCKET_COUNT = 200  # as in buckets.tf


class _Install:
    """A new controller for a new namespace and world."""

    def __init__(self, context: Context, **weather: object) -> None:
        self._context = context
        self.world, self.kube = (
            context.new_world(**weather),
            Kube(context.sandbox.clusters.shared()),
        )
        self.namespace = self.kube.create_namespace(f"bench-{secrets.token_hex(4)}")
        flag = f"--namespace={self.namespace}"
        self.controller = BenchController(context, self.world, self.kube.cluster, flag)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.controller.__exit__()

    def apply(self, items: list[Json], patience: float) -> float:
        """The seconds from starting `kubectl apply` until every object is Ready."""
        file = self._context.processes.directory / f"{self.namespace}.json"
        for item in items:
            item["metadata"]["namespace"] = self.namespace
        file.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        with ReadyWatch(self.kube, self.namespace) as watch:
            start = time.time()
            self.kube.cluster.kubectl("apply", "--server-side", f"--filename={file}")
            return watch.wait(len(items), patience) - start

    def calls_until_quiet(self) -> list[Json]:
        calls: list[Json] = []
        while True:
            time.sleep(1)
            if not (more := self.world.take_calls()):
                return calls
            calls += more


def _stack(context: Context) -> list[Json]:
    """The example, without the lifecycle rule for which Terraform has long fixed waits."""
    read = ["create", "--dry-run=client", "--output=json", f"--filename={example.PATH}"]
    text = context.sandbox.clusters.shared().kubectl(*read)
    items: list[Json] = json.loads("[" + text.replace("}\n{", "},{") + "]")
    for item in items:
        item["spec"].pop("lifecycle", None)
    return items


def _verify_stack(world: World) -> None:
    state = world.control("GET", "state")
    built = (len(state["buckets"]), len(state["keys"]), [t["isLogging"] for t in state["trails"]])
    if built != (1, 1, [True]):
        raise Failed(f"AWS does not hold one bucket, one key and one logging trail: {state}")


def _collisions(calls: Iterable[Json]) -> int:
    return sum(call["cause"] == "overlap" for call in calls)


def _since_first_write(calls: list[Json]) -> float:
    return float(calls[-1]["at"] - next(call["at"] for call in calls if call["write"]))


def stack(context: Context, figures: Figures) -> None:
    for _ in range(context.runs):
        _stack_by_terraform(context, figures)
        _stack_by_settle(context, figures)
    figures.ratio("Times as fast", "Terraform: first call to last, s", "Settle: apply to Ready, s")
    figures.at_least("Times as fast", 10)
    figures.counted_at_most("Settle: calls with the second look", 60)
    figures.at_most("Settle: own 409s", 0)
    figures.counted_at_most("Settle: calls of a drift check", 16)
    figures.at_most("Settle: writes of a drift check", 0)
    figures.at_most("Settle: peak memory, MiB", 40)
    figures.counted_at_most("Settle: Kubernetes writes for a plain bucket", 5)


def _stack_by_terraform(context: Context, figures: Figures) -> None:
    world = context.new_world()
    terraform = Terraform(context, world, STACK)
    applied = terraform.run("apply", "-auto-approve")
    _verify_stack(world)
    figures.add("Terraform: first call to last, s", applied.seconds_of_calls)
    figures.add("Terraform: first write to last call, s", _since_first_write(applied.calls))
    figures.add("Terraform: whole command, s", applied.seconds)
    figures.add("Terraform: calls", len(applied.calls))
    figures.add("Terraform: own 409s", _collisions(applied.calls))
    figures.add("Terraform: peak memory, MiB", applied.peak_mebibytes)
    figures.add("Terraform: calls of a drift check", len(terraform.run("plan").calls))


def _stack_by_settle(context: Context, figures: Figures) -> None:
    items = _stack(context)
    with _Install(context) as install:
        figures.add("Settle: apply to Ready, s", install.apply(items, 60))
        _verify_stack(install.world)
        calls = install.calls_until_quiet()
        figures.add("Settle: first write to last call, s", _since_first_write(calls))
        figures.add("Settle: calls until Ready", len(calls))
        figures.add("Settle: own 409s", _collisions(calls))
        time.sleep(SECOND_LOOK)
        calls += install.calls_until_quiet()
        figures.add("Settle: calls with the second look", len(calls))
        if not all(f".{S3_DOMAIN}" in call["host"] for call in calls if call["service"] == "s3"):
            raise Failed("a call to S3 did not go to its bucket's own host name")

        # A new annotation brings the next check forward.
        for item in items:
            install.kube.patch(item, {"metadata": {"annotations": {"check": "now"}}})
        calls = install.calls_until_quiet()
        figures.add("Settle: calls of a drift check", len(calls))
        figures.add("Settle: writes of a drift check", sum(call["write"] for call in calls))
        figures.add("Settle: peak memory, MiB", usage.peak_resident(install.controller.pid))

    with _Install(context) as install, ReadyWatch(install.kube, install.namespace) as watch:
        before = install.kube.updates()
        install.kube.create(manifest("Bucket", install.namespace, "plain", {}))
        watch.wait(1, 60)
        install.calls_until_quiet()
        figures.add("Settle: Kubernetes writes for a plain bucket", install.kube.updates() - before)


def lag(context: Context, figures: Figures) -> None:
    def by_terraform(seed: int) -> bool:
        terraform = Terraform(context, context.new_world(**_LAG, seed=seed), STACK)
        error = terraform.attempt("apply", "-auto-approve").error
        print(f"  Terraform, seed {seed}: {error or 'succeeded'}")
        return not error

    def by_settle(seed: int) -> bool:
        with _Install(context, **_LAG, seed=seed) as install:
            try:
                figures.add("Settle: apply to Ready, s", install.apply(_stack(context), 300))
                _verify_stack(install.world)
            except Failed as failure:
                print(f"  Settle, seed {seed}: {failure}")
                return False
            figures.add("Settle: calls", len(install.calls_until_quiet()))
            return True

    # These runs mostly wait, so several go side by side.
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(by_terraform, range(2 * context.runs)))
    figures.add(f"Terraform: successes of {len(results)}", sum(results))
    with ThreadPoolExecutor(4) as pool:
        successes = sum(pool.map(by_settle, range(_LAG_RUNS)))
    figures.add(f"Settle: successes of {_LAG_RUNS}", successes)
    figures.at_least(f"Settle: successes of {_LAG_RUNS}", _LAG_RUNS)
    figures.at_most("Settle: apply to Ready, s", 1.5 * _LAG["lagSeconds"] * len(_CHAIN))
    figures.counted_at_most("Settle: calls", 130)


def buckets(context: Context, figures: Figures) -> None:
    for _ in range(context.runs):
        world = context.new_world()
        applied = Terraform(context, world, BUCKETS).run("apply", "-auto-approve")
        _verify_buckets(applied.calls)
        figures.add("Terraform: first call to last, s", applied.seconds_of_calls)
        figures.add("Terraform: calls", len(applied.calls))
        figures.add("Terraform: own 409s", _collisions(applied.calls))
        figures.add("Terraform: peak memory, MiB", applied.peak_mebibytes)
        _buckets_by_settle(context, figures)
    figures.ratio("Times as fast", "Terraform: first call to last, s", "Settle: apply to Ready, s")
    figures.at_least("Times as fast", 5)


def _buckets_by_settle(context: Context, figures: Figures) -> None:
    names = [f"data-{index}" for index in range(_BUCKET_COUNT)]
    items = [declare("", name) for name in names for declare in (fleet.bucket, fleet.policy)]
    with _Install(context) as install:
        parties = {
            "Settle": [install.controller.pid],
            "Simulated AWS": [os.getpid()],
            "Kubernetes": install.kube.cluster.pids,
        }
        before = {name: sum(map(usage.cpu_seconds, pids)) for name, pids in parties.items()}
        figures.add("Settle: apply to Ready, s", install.apply(items, 600))
        for name, pids in parties.items():
            figures.add(f"{name}: CPU, s", sum(map(usage.cpu_seconds, pids)) - before[name])
        calls = install.calls_until_quiet()
        _verify_buckets(calls)
        figures.add("Settle: calls", len(calls))
        figures.add("Settle: own 409s", _collisions(calls))
        figures.add("Settle: peak memory, MiB", usage.peak_resident(install.controller.pid))


def _verify_buckets(calls: list[Json]) -> None:
    for operation in ("CreateBucket", "PutBucketVersioning", "PutBucketPolicy"):
        done = {c["resource"] for c in calls if c["operation"] == operation and c["applied"]}
        if len(done) != _BUCKET_COUNT:
            raise Failed(f"{operation} took effect on {len(done)} of {_BUCKET_COUNT} buckets")
