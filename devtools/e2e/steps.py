"""Running, waiting and reporting."""

import contextlib
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from devtools.failure import Failed
from sandbox.paths import ROOT

_PATIENCE_SECONDS = 180


@contextlib.contextmanager
def step(title: str) -> Iterator[None]:
    began = time.monotonic()
    print(f"== {title}")
    yield
    print(f"   ok, in {time.monotonic() - began:.0f} s")


def output_of(
    *command: str | Path, env: Mapping[str, str] | None = None, cwd: Path = ROOT, text: str = ""
) -> str:
    """Runs a command with `text` as its input, and fails unless that succeeds."""
    variables = {**os.environ, **(env or {})}
    done = subprocess.run(
        command, cwd=cwd, env=variables, input=text, capture_output=True, text=True
    )
    if done.returncode:
        raise Failed(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def expect(what: str, actual: object, wanted: object) -> None:
    if actual != wanted:
        raise Failed(f"{what} is {actual!r}, not {wanted!r}")


def wait_for(what: str, read: Callable[[], object], wanted: object = True) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (actual := read()) != wanted and time.monotonic() < deadline:
        time.sleep(0.5)
    expect(what, actual, wanted)
