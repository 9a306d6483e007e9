"""`./dev e2e`: Settle as its users get it, from the Dockerfile to a deployment by Argo CD."""

import argparse
import os
import sys

from devtools.paths import TARGET
from sandbox.processes import Processes

PARTS = ("release", "argocd", "oldest")


def run(processes: Processes, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("./dev e2e", description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument(
        "--compile",
        action="store_true",
        help="compile in the Dockerfile, where otherwise the tests' binary is copied in",
    )
    options = parser.parse_args(arguments)
    if os.geteuid():
        parser.error("it needs root, for a network namespace and for the image's own user")
    # Building every target lets cargo reuse what it has built for the tests.
    build = ["fetch"] if options.compile else ["build", "--all-targets"]
    if code := processes.run(["cargo", *build, "--locked"]):
        return code
    # Argo CD listens on every address, so it gets only loopback. No process outlives the run.
    apart = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    binary = "" if options.compile else TARGET / "debug" / "settle"
    parts = [options.only] if options.only else PARTS
    return processes.run([*apart, sys.executable, "-u", "-m", "devtools.e2e", binary, *parts])
