"""How long an edit takes while 2,000 objects are applied to the same account and region."""

import itertools
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from devtools.bench import fleet
from devtools.bench.context import Context
from devtools.bench.controller import BenchController
from devtools.bench.figures import Figures
from devtools.bench.kube import Kube
from devtools.bench.waiting import wait_for
from sandbox.client import World
from sandbox.wire import Json

_SIZE = 2_000
_EDITED = 10


def edits(context: Context, figures: Figures) -> None:
    for _ in range(context.runs):
        with context.new_cluster() as kube:
            _measure(context, kube, figures)


def _measure(context: Context, kube: Kube, figures: Figures) -> None:
    world = context.new_world(quotas=True)
    busy, other = (kube.create_namespace(name) for name in ("busy", "other"))
    bulk = [fleet.bucket(busy, f"new-{index}") for index in range(_SIZE)]
    own, others = (_to_edit(world, namespace) for namespace in (busy, other))

    def edit_all() -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda item: kube.patch(item, {"spec": {"tags": {"bulk": "yes"}}}), bulk))

    with BenchController(context, world, kube.cluster, fleet.NOT_CHECKING) as controller:
        kube.create_all(own + others)
        controller.wait_for(len(own + others))
        situations: list[tuple[str, Callable[[], None], str, list[Json]]] = [
            ("new objects in its namespace", lambda: kube.create_all(bulk), "CreateBucket", own),
            ("edits in another namespace", edit_all, "PutBucketTagging", others),
        ]
        for situation, apply, operation, edited in situations:
            name = f"An edit among {_SIZE:,} {situation}, s"
            start = time.time()
            with ThreadPoolExecutor(1) as pool:
                figures.add(name, *_time_edits(world, kube, edited, operation, pool.submit(apply)))
            figures.at_most(name, 2)
            controller.wait_for(len(own + others + bulk))
            figures.add(f"{_SIZE:,} {situation} until Ready, s", time.time() - start)


def _to_edit(world: World, namespace: str) -> list[Json]:
    names = [f"{world.info['id']}-{namespace}-{index}" for index in range(_EDITED)]
    buckets = [fleet.bucket(namespace, name, bucketName=name) for name in names]
    return [x for one in buckets for x in (one, fleet.policy(namespace, one["spec"]["bucketName"]))]


def _time_edits(
    world: World, kube: Kube, items: list[Json], bulk_operation: str, applying: Future[None]
) -> list[float]:
    """Edits buckets and policies in turn, until the bulk's operation has reached every bucket."""
    names, reached = {item["metadata"]["name"] for item in items}, set[str]()

    def time_one(number: int, item: Json) -> float:
        if item["kind"] == "Bucket":
            operation, change = "PutBucketTagging", {"tags": {"edit": str(number)}}
        else:
            statement = item["spec"]["policy"]["Statement"][0] | {"Sid": f"Edit{number}"}
            operation, change = "PutBucketPolicy", {"policy": {"Statement": statement}}

        def written() -> float | None:
            calls = [call for call in world.take_calls() if call["applied"]]
            reached.update(c["resource"] for c in calls if c["operation"] == bulk_operation)
            wanted = (operation, item["metadata"]["name"])
            return next((c["at"] for c in calls if (c["operation"], c["resource"]) == wanted), None)

        start = time.time()
        kube.patch(item, {"spec": change})
        return wait_for("an edit to reach AWS", written, 600) - start

    seconds = []
    for number, item in enumerate(itertools.cycle(items)):
        seconds.append(time_one(number, item))
        if len(reached - names) >= _SIZE:
            break
        if applying.done():
            applying.result()
        time.sleep(0.5)
    return seconds
