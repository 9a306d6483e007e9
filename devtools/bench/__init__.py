"""`./dev bench`: the release build, alone and against Terraform. See docs/performance.md."""

import os
import sys
from collections.abc import Callable

from devtools import cargo
from devtools.bench import bulk, commands, comparison, entries, scale, teams
from devtools.bench.context import Context
from devtools.bench.figures import Figures
from devtools.failure import Failed
from devtools.paths import TARGET
from sandbox import environment
from sandbox.app import Sandbox
from sandbox.paths import ROOT
from sandbox.processes import Processes

_PARTS: dict[str, Callable[[Context, Figures], None]] = {
    "stack": comparison.stack,
    "lag": comparison.lag,
    "buckets": comparison.buckets,
    "scale": scale.sizes,
    "bulk": bulk.edits,
    "entries": entries.sizes,
    "teams": teams.shared,
    "commands": commands.sizes,
}


def run(processes: Processes, arguments: list[str]) -> int:
    if unknown := [name for name in arguments if name not in _PARTS]:
        print(f"No part is named {unknown[0]!r}. Choose from: {', '.join(_PARTS)}", file=sys.stderr)
        return 2
    runs = os.environ.get("BENCH_RUNS", "3")
    if not runs.isdecimal() or int(runs) < 1:
        print(f"BENCH_RUNS must be a whole number above 0, not {runs!r}.", file=sys.stderr)
        return 2
    binary = cargo.build(processes, release=True)
    environment.isolate()
    folder = TARGET / "bench"
    folder.mkdir(exist_ok=True)
    with Sandbox(processes) as sandbox:
        context = Context(sandbox, processes, binary, int(runs))
        for name in (name for name in _PARTS if name in arguments or not arguments):
            print(f"\n== {name}")
            figures = Figures()
            try:
                _PARTS[name](context, figures)
            except Failed as failure:
                print(f"\nUntil it failed:\n{figures.table()}")
                print(f"The benchmark failed: {failure}", file=sys.stderr)
                return 1
            figures.save(folder / f"{name}.json")
            print(f"\n{figures.table()}")
    print(f"\nEvery sample is in {folder}.")
    if all((folder / f"{name}.json").exists() for name in _PARTS):
        plot = ROOT / "devtools" / "bench" / "plot.py"
        return processes.run([ROOT / ".dev" / "plot" / "bin" / "python", "-I", plot, folder])
    return 0
