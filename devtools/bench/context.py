"""What every part of the benchmark works with."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from devtools.bench.kube import Kube
from sandbox.app import Sandbox
from sandbox.client import World
from sandbox.processes import Processes

_LATENCY = {"readLatencyMs": 20, "writeLatencyMs": 150}


@dataclass(frozen=True)
class Context:
    sandbox: Sandbox
    processes: Processes
    binary: Path
    runs: int

    def new_world(self, **weather: object) -> World:
        return World(self.sandbox, **_LATENCY, **weather)

    @contextlib.contextmanager
    def new_cluster(self) -> Iterator[Kube]:
        cluster = self.sandbox.clusters.create(crds=True)
        try:
            yield Kube(cluster)
        finally:
            self.sandbox.clusters.delete(cluster.id)
