"""The commands of `./dev`, which has installed what they need."""

import itertools
import os
import shlex
import shutil
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from sandbox import demo, environment
from sandbox.app import Sandbox
from sandbox.cluster import ClusterError
from sandbox.paths import ROOT, TOOLS
from sandbox.processes import Command, Processes


def test(processes: Processes, arguments: list[str]) -> int:
    cargo = ["cargo", "test", "--locked"]
    selection = itertools.takewhile(lambda argument: argument != "--", arguments)
    # Built before the environment is scrubbed, since downloads may need the user's proxy.
    if code := processes.run([*cargo, "--no-run", *(a for a in selection if a != "--no-run")]):
        return code
    environment.isolate()
    if not arguments and (code := processes.run([sys.executable, "-m", "pytest", "-q"])):
        return code
    with Sandbox(processes) as sandbox:
        threads = os.environ.get("RUST_TEST_THREADS", "6")
        env = {
            "SANDBOX_URL": sandbox.url,
            "RUST_TEST_THREADS": threads,
            "KUBECACHEDIR": str(processes.directory / "kubectl-cache"),
        }
        return processes.run([*cargo, *arguments], env)


def serve(processes: Processes, _: list[str]) -> int:
    environment.isolate()
    with Sandbox(processes) as sandbox:
        exports = sandbox.exports(sandbox.control("POST", "/worlds"))
        print("unset AWS_PROFILE AWS_SESSION_TOKEN")
        for name, value in exports.items():
            print(f"export {name}={shlex.quote(value)}")
        print(f'export PATH={shlex.quote(str(TOOLS))}:"$PATH"')
        print("# The sandbox is up. Paste these into another shell; Ctrl-C stops it.")
        signal.pause()
    return 0


def _shell_scripts() -> list[Path]:
    scripts = []
    for folder, subfolders, names in os.walk(ROOT):
        subfolders[:] = [s for s in subfolders if s not in (".git", ".dev", "target")]
        for path in (Path(folder, name) for name in names):
            if path.is_file() and (path.suffix == ".sh" or _has_shell_shebang(path)):
                scripts.append(path)
    return sorted(scripts)


def _has_shell_shebang(path: Path) -> bool:
    with path.open("rb") as file:
        line = file.readline(80)
    return line.startswith(b"#!") and line.rstrip().endswith(b"sh")


def lint(processes: Processes, _: list[str]) -> int:
    python = [sys.executable, "-m"]
    checks: dict[str, Command] = {
        "cargo fmt": ["cargo", "fmt", "--check"],
        "clippy": ["cargo", "clippy", "--locked", "--all-targets", "--", "-D", "warnings"],
        "ruff check": [*python, "ruff", "check"],
        "ruff format": [*python, "ruff", "format", "--check"],
        "mypy": [*python, "mypy", "--strict"],
        "shellcheck": [TOOLS / "shellcheck", *_shell_scripts()],
    }
    failed = []
    for name, command in checks.items():
        print(f"== {name}")
        if processes.run(command):
            failed.append(name)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


_COMMANDS: dict[str, Callable[[Processes, list[str]], int]] = {
    "demo": demo.run,
    "lint": lint,
    "sandbox": serve,
    "test": test,
}


def main(command: str, *arguments: str) -> int:
    if command != "sandbox" and not shutil.which("cargo"):
        print("cargo is not on PATH. Install Rust first.", file=sys.stderr)
        return 1
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        with Processes() as processes:
            return _COMMANDS[command](processes, list(arguments))
    except ClusterError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
