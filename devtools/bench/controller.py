"""The controller that is measured, and what its metrics say."""

import signal
import urllib.request
from typing import Self

from devtools.bench.context import Context
from devtools.bench.waiting import wait_for
from devtools.controller import Controller
from devtools.failure import Failed
from sandbox.client import World
from sandbox.cluster import Cluster
from sandbox.processes import tail

# Settle looks once more at what it has confirmed, a tenth of the propagation window later.
SECOND_LOOK = 60 + 2


class BenchController(Controller):
    """It has its default settings, but for `flags`, and has listed every object."""

    def __init__(self, context: Context, world: World, cluster: Cluster, *flags: str) -> None:
        super().__init__(context.processes, context.binary)
        env = context.sandbox.exports_over_tls(world.info, cluster)
        self.pid = self.launch("bench", env, *flags)
        self._address = wait_for("the controller to start", self._find_address, 120, 0.02)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGTERM)

    def _find_address(self) -> str | None:
        if self.exit_code is not None:
            raise Failed(f"the controller exited:\n{tail(self.log)}")
        return self.address()

    def objects(self, reason: str) -> int:
        """How many objects have this reason, by the controller's metrics."""
        with urllib.request.urlopen(f"http://{self._address}/metrics") as response:
            lines = response.read().decode().splitlines()
        chosen = (x for x in lines if x.startswith("settle_objects{") and f'"{reason}"' in x)
        return sum(int(line.split()[-1]) for line in chosen)

    def wait_for(self, count: int, reason: str = "Settled") -> None:
        wait_for(f"{count} objects to be {reason}", lambda: self.objects(reason) >= count, 1800, 2)
