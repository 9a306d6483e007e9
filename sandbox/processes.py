"""Child processes and a temporary directory that never outlive this process."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Self

from sandbox.paths import ROOT

Command = Sequence[str | Path]
Process = subprocess.Popen[bytes]


class Processes:
    def __init__(self) -> None:
        self.directory = Path(tempfile.mkdtemp(prefix="settle-"))
        script = Path(__file__).with_name("watchdog.py")
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", script, self.directory], stdin=subprocess.PIPE, process_group=0
        )
        self._children: list[Process] = []
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        os.killpg(self._watchdog.pid, signal.SIGKILL)
        for child in self._children:
            child.wait()
        self._watchdog.communicate()
        shutil.rmtree(self.directory, ignore_errors=True)

    def start(self, command: Command, log: Path, env: Mapping[str, str] | None = None) -> Process:
        with log.open("ab") as output:
            return self._spawn(command, output, env)

    def run(self, command: Command, env: Mapping[str, str] | None = None) -> int:
        """Run a command on this process's own output, and give its exit code as a shell would."""
        code = self._spawn(command, None, env).wait()
        return code if code >= 0 else 128 - code

    def capture(self, command: Command) -> tuple[int, str]:
        child = self._spawn(command, subprocess.PIPE, None)
        output = child.communicate()[0].decode(errors="replace")
        return child.returncode, output

    def _spawn(
        self, command: Command, output: IO[bytes] | int | None, env: Mapping[str, str] | None
    ) -> Process:
        with self._lock:
            if self._closed:
                raise ChildProcessError("the sandbox is shutting down")
            child = subprocess.Popen(
                command,
                cwd=ROOT,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output if output is None else subprocess.STDOUT,
                process_group=self._watchdog.pid,
            )
            self._children.append(child)
            return child


def tail(log: Path, lines: int = 20) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-lines:])
