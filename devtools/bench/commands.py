"""What `validate`, `plan --base` and `inventory` cost for 500 objects, and for ten times that."""

import json
import os
import subprocess
import time
from pathlib import Path

from devtools.bench.context import Context
from devtools.bench.figures import Figures
from devtools.bench.usage import peak_resident
from devtools.failure import Failed
from devtools.objects import manifest
from sandbox.app import REGION
from sandbox.client import World
from sandbox.wire import Json

_SIZES = (500, 5000)
_GROUP = 10
_CLUSTER = "bench"
_OWNER = "settle.dev/owner"
_MEASURES = ("seconds", "CPU seconds", "peak memory, MiB")


def sizes(context: Context, figures: Figures) -> None:
    names: list[str] = []
    for size in _SIZES:
        world = context.new_world(quotas=True)
        base = _objects(size, world.info["id"], "old")
        _create(world, base)
        old, new = (context.processes.directory / f"{name}.json" for name in ("old", "new"))
        old.write_text("\n".join(map(json.dumps, base)))
        new.write_text("\n".join(map(json.dumps, _objects(size, world.info["id"], "new"))))
        resources = sum(one["kind"] != "BucketPolicy" for one in base)
        # Each has its arguments, its exit code, and words that show that it has done all its work.
        runs: dict[str, tuple[list[str | Path], int, str]] = {
            "validate": (["validate", "-f", old], 0, f"{len(base)} objects, 0 errors"),
            "plan": (["plan", "--base", old, "-f", old], 2, f"{resources} to change"),
            "plan of renames": (["plan", "--base", old, "-f", new], 2, f"{len(base)} to delete"),
            "inventory": (["inventory"], 0, f"{resources} Managed"),
        }
        names = [f"{command}: {measure}" for command in runs for measure in _MEASURES]
        for _ in range(context.runs):
            for command, run in runs.items():
                for measure, value in zip(_MEASURES, _measure(context, world, *run), strict=True):
                    figures.add(f"{size}: {command}: {measure}", value)
    small, large = _SIZES
    for name in names:
        figures.ratio(f"{large} over {small}: {name}", f"{large}: {name}", f"{small}: {name}")
        # A fifth is left for noise, as for the controller's figures.
        figures.at_most(f"{large} over {small}: {name}", 1.2 * large / small)


def _objects(size: int, world: str, name: str) -> list[Json]:
    """All log to one bucket. Each group has a key, five buckets under it, and four policies."""

    def one(kind: str, suffix: str, spec: Json) -> Json:
        own = f"{name}-{suffix}"
        named = {"bucketName": f"{world}-{own}".lower()} if kind == "Bucket" else {}
        return manifest(kind, "app", own, spec | named | {"deletionPolicy": "Delete"})

    logs = {"name": f"{name}-logs"}
    accepts = {"bucketRef": logs, "presets": ["AcceptAccessLogs"]}
    objects = [one("Bucket", "logs", {}), one("BucketPolicy", "logs", accepts)]
    for group in range(size // _GROUP):
        objects.append(one("KmsKey", str(group), {"enableKeyRotation": True}))
        key = {"kmsKeyRef": {"name": f"{name}-{group}"}}
        for suffix in (f"{group}-{number}" for number in range(5)):
            bucket: Json = {"encryption": key, "logging": {"targetBucketRef": logs}}
            objects.append(one("Bucket", suffix, bucket))
            policy = {"bucketRef": {"name": f"{name}-{suffix}"}, "presets": ["DenyOtherKeys"]}
            if not suffix.endswith("-0"):
                objects.append(one("BucketPolicy", suffix, policy))
    return objects


def _create(world: World, objects: list[Json]) -> None:
    """Each resource exists and is owned, but has none of its settings."""
    for one in objects:
        owner = f"{_CLUSTER}/app/{one['metadata']['name']}"
        if one["kind"] == "Bucket":
            place = {"LocationConstraint": REGION, "Tags": [{"Key": _OWNER, "Value": owner}]}
            name = one["spec"]["bucketName"]
            world.truth("s3", "CreateBucket", Bucket=name, CreateBucketConfiguration=place)
        elif one["kind"] == "KmsKey":
            made = world.truth("kms", "CreateKey", Tags=[{"TagKey": _OWNER, "TagValue": owner}])
            key = made["result"]["KeyMetadata"]["KeyId"]
            world.truth("kms", "CreateAlias", AliasName=f"alias/settle/{owner}", TargetKeyId=key)


def _measure(
    context: Context, world: World, arguments: list[str | Path], code: int, words: str
) -> tuple[float, float, float]:
    log = context.processes.directory / "command.log"
    env = os.environ | context.sandbox.exports_over_tls(world.info)
    env["SETTLE_CLUSTER_NAME"] = _CLUSTER
    start = time.monotonic()
    with log.open("w") as output:
        child = subprocess.Popen(
            [context.binary, *arguments], stdout=output, stderr=output, env=env
        )
        peak = 0.0
        # The kernel's own figure for a child starts at the size of the process that forked it.
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            peak = max(peak, peak_resident(child.pid))
            time.sleep(0.01)
    _, status, usage = ended
    child.returncode = os.waitstatus_to_exitcode(status)
    said = log.read_text()
    if child.returncode != code or words not in said:
        raise Failed(f"{arguments[0]} exited with {child.returncode}, saying: {said[-2000:]}")
    world.take_calls()
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, peak
