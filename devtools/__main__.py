"""The commands of `./dev`, which has installed what they need."""

import itertools
import os
import shlex
import shutil
import signal
import sys
from collections.abc import Callable

from devtools import bench, demo, e2e, lint, live
from devtools.paths import RELEASE_TOOLS, TERRAFORM
from sandbox import environment
from sandbox.app import Sandbox
from sandbox.cluster import ClusterError
from sandbox.paths import ROOT, TOOLS
from sandbox.processes import Processes


def test(processes: Processes, arguments: list[str]) -> int:
    cargo = ["cargo", "test", "--locked"]
    selection = itertools.takewhile(lambda argument: argument != "--", arguments)
    # Built before the environment is scrubbed, since downloads may need the user's proxy.
    if code := processes.run([*cargo, "--no-run", *(a for a in selection if a != "--no-run")]):
        return code
    environment.isolate()
    with Sandbox(processes) as sandbox:
        threads = os.environ.get("RUST_TEST_THREADS", "6")
        env = {
            "SANDBOX_URL": sandbox.url,
            "SANDBOX_TERRAFORM": str(TERRAFORM),
            "RUST_TEST_THREADS": threads,
            "KUBECACHEDIR": str(processes.directory / "kubectl-cache"),
        }
        if arguments:
            return processes.run([*cargo, *arguments], env)
        others = [f"--test={name}" for name in _test_targets() if name != "simulation"]
        code = processes.run([*cargo, "--lib", *others], env)
    # Beside the scenarios, two cores are too few for the time limits of ./dev live. The simulation
    # has no time limits, so it takes the CPU that those tests leave.
    log = processes.directory / "simulation.log"
    simulation = processes.start(["nice", "-n19", *cargo, "--test=simulation"], log)
    codes = [processes.run([sys.executable, "-m", "pytest", "-q"]), simulation.wait()]
    print(log.read_text(errors="replace"), end="")
    return code or int(any(codes))


def _test_targets() -> list[str]:
    """The integration tests, as cargo finds them."""
    files = [path.stem for path in ROOT.glob("tests/*.rs")]
    return sorted(files + [path.parent.name for path in ROOT.glob("tests/*/main.rs")])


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


def publish(processes: Processes, arguments: list[str]) -> int:
    path = os.pathsep.join([str(RELEASE_TOOLS), str(TOOLS), os.environ["PATH"]])
    return processes.run([ROOT / "release/publish.sh", *arguments], {"PATH": path})


_COMMANDS: dict[str, Callable[[Processes, list[str]], int]] = {
    "bench": bench.run,
    "demo": demo.run,
    "e2e": e2e.run,
    "lint": lint.run,
    "live": live.run,
    "publish": publish,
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
