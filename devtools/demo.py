"""One apply of the audit-trail example, under conflicts, lag and tampering."""

import json
import re
import shlex
import signal
import sys
import time
from collections import Counter
from functools import partial
from pathlib import Path

from devtools import cargo, example
from devtools.controller import Controller
from devtools.failure import Failed
from devtools.objects import API, is_ready, ready_condition
from sandbox import environment
from sandbox.app import Sandbox
from sandbox.client import World
from sandbox.cluster import Cluster
from sandbox.paths import TOOLS
from sandbox.processes import Processes, tail
from sandbox.wire import Json

_WEATHER = {"lagSeconds": 3, "staleChance": 0.7, "conflictSeconds": 2, "firstDeliverySeconds": 4}
_PATIENCE = 180
# So soon after Settle's own write, a stopped trail counts as a stale read for a tenth of this.
_WINDOW = 30


def run(processes: Processes, _: list[str]) -> int:
    binary = cargo.build(processes)
    environment.isolate()
    controller = Controller(processes, binary, "settle.log")
    log = controller.log
    with Sandbox(processes) as sandbox:
        print("Starting a local Kubernetes API server and a simulated AWS.")
        cluster, world = sandbox.clusters.shared(), World(sandbox, **_WEATHER)
        print(
            f"AWS will serve stale reads for {_WEATHER['lagSeconds']} s after each write, and "
            f"answer 409 for {_WEATHER['conflictSeconds']} s after each write to a bucket."
        )
        env = sandbox.exports(world.info)
        queue = world.control("PUT", "queue")["url"]
        controller.launch("demo", env, f"--propagation-window={_WINDOW}s", f"--event-queue={queue}")
        print(f"\n$ kubectl apply -f {example.PATH}")
        print(cluster.kubectl("apply", "-f", example.PATH))
        try:
            statuses = _follow(cluster, controller)
            _verify(world, statuses)
            _import(processes, binary, env, statuses["OrgTrail"]["arn"])
            _tamper(world, cluster, statuses["OrgTrail"]["arn"])
        except Failed as failure:
            print(f"\nThe demo failed: {failure}\nSettle's log ends:\n{tail(log)}", file=sys.stderr)
            return 1
        if sys.stdin.isatty() and sys.stdout.isatty():
            print("\nThe sandbox stays up until Ctrl-C. In another shell:\n")
            print(f"  export KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}")
            print(f'  export PATH={shlex.quote(str(TOOLS))}:"$PATH"')
            print(f"  kubectl get settle -o wide\n  tail -f {shlex.quote(str(log))}")
            signal.pause()
    return 0


def _import(processes: Processes, binary: Path, env: dict[str, str], trail: str) -> None:
    """The way in for a trail that exists, which also reads every setting that the example lacks."""
    print(f"\n$ settle import trail {trail}")
    output = processes.directory / "imported.yaml"
    code = processes.start([binary, "import", "trail", trail], output, env).wait()
    kinds = re.findall(r"^kind: (\w+)$", output.read_text(), re.MULTILINE)
    if code or sorted(kinds) != ["Bucket", "BucketPolicy", "KmsKey", "OrgTrail"]:
        raise Failed(f"import printed:\n{output.read_text()}")
    print(f"  ok    prints {', '.join(kinds)}")


def _tamper(world: World, cluster: Cluster, trail: str) -> None:
    print("\nSomebody stops the trail behind Settle's back.")
    print(f"\n$ aws cloudtrail stop-logging --name {trail}")
    _read(world, "cloudtrail", "StopLogging", Name=trail)
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < _PATIENCE:
        events = cluster.get("/apis/events.k8s.io/v1/events")["items"]
        notes = [event["note"] for event in events if "Reported: StopLogging" in event["note"]]
        if notes and _read(world, "cloudtrail", "GetTrailStatus", Name=trail)["IsLogging"]:
            print(f"  ok    it is logging again after {elapsed:.1f} s\n\nDrifted  {notes[0]}")
            return
        time.sleep(0.1)
    raise Failed(f"the trail was not started again, with the caller named, after {_PATIENCE} s")


def _follow(cluster: Cluster, controller: Controller) -> dict[str, Json]:
    """Print each change until all is Ready and the trail delivers. Gives the statuses by kind."""
    resources = [
        f"{API}/{resource['name']}"
        for resource in cluster.get(API)["resources"]
        if "settle" in resource.get("categories", ())
    ]
    shown: dict[str, tuple[str, str]] = {}
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < _PATIENCE:
        if controller.exit_code is not None:
            raise Failed(f"settle exited with code {controller.exit_code}")
        items = [item for path in resources for item in cluster.get(path)["items"]]
        for item in items:
            name, ready = f"{item['kind']}/{item['metadata']['name']}", ready_condition(item)
            state = (ready.get("reason", ""), ready.get("message", ""))
            if ready and shown.get(name) != state:
                shown[name] = state
                print(f"{elapsed:5.1f}s  {name:<33} {state[0]:<19} {state[1]}".rstrip())
        if all(map(is_ready, items)) and any(
            "deliveringSince" in item.get("status", {}) for item in items
        ):
            print(f"\nAll {len(items)} objects are Ready, and logs arrive, after {elapsed:.0f} s.")
            print(f"\n$ kubectl get orgtrails\n{cluster.kubectl('get', 'orgtrails')}")
            return {item["kind"]: item["status"] for item in items}
        time.sleep(0.2)
    raise Failed(f"the trail did not deliver with every object Ready after {_PATIENCE} s")


def _read(world: World, service: str, operation: str, **params: str) -> Json:
    answer = world.truth(service, operation, **params)
    if "error" in answer:
        raise Failed(f"{operation} gave {answer['error']}")
    return dict(answer["result"])


def _grant_check(policy: Json, *also: str) -> dict[str, bool]:
    sids = [each.get("Sid", "(none)") for each in json.loads(policy["Policy"])["Statement"]]
    has_grant = any(sid.startswith("SettleGrant") for sid in sids)
    return {f"has the statements {', '.join(sids)}": has_grant and set(also) <= set(sids)}


def _verify(world: World, statuses: dict[str, Json]) -> None:
    trail, key = statuses["OrgTrail"]["arn"], statuses["KmsKey"]["arn"]
    bucket = statuses["Bucket"]["bucketName"]
    calls, read = world.calls(), partial(_read, world)
    found = example.read_settings(read, trail, bucket, key)
    conflicts = Counter(call["cause"] for call in calls if call["code"] == "OperationAborted")
    writes = sum(call["write"] for call in calls)
    report = {
        f"Trail {trail}": {
            "is an organization trail, in the management account": (
                found["IsOrganizationTrail"] and f":{world.ids['management']}:" in found["TrailARN"]
            ),
            "is logging, and delivers": found["IsLogging"] and "LatestDeliveryError" not in found,
            "writes to the bucket": found["S3BucketName"] == bucket,
            "encrypts with the key": found.get("KmsKeyId") == key,
        },
        f"Bucket {bucket}": {
            "is versioned": found.get("Status") == "Enabled",
            "is encrypted with the key": found.get("KMSMasterKeyID") == key,
            **_grant_check(read("s3", "GetBucketPolicy", Bucket=bucket), "TlsOnly"),
        },
        f"Key {key}": {
            "rotates": found["KeyRotationEnabled"],
            **_grant_check(read("kms", "GetKeyPolicy", KeyId=key)),
            "is the only key": len(world.control("GET", "state")["keys"]) == 1,
        },
        f"Settle made {len(calls)} calls, {writes} of them writes": {
            f"409s: {conflicts['weather']} injected, {conflicts['overlap']} caused by overlap": (
                not conflicts["overlap"]
            )
        },
    }
    print("Read back from AWS:")
    for heading, checks in report.items():
        print(f"\n{heading}")
        for claim, holds in checks.items():
            print(f"  {'ok   ' if holds else 'WRONG'} {claim}")
    if not all(holds for checks in report.values() for holds in checks.values()):
        raise Failed("AWS does not hold what the example declares")
