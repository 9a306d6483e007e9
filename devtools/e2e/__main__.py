"""Runs the parts of `./dev e2e`, inside the namespaces that it has made."""

import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

from devtools.e2e import gitops, oldest, release
from devtools.e2e.image import Image
from devtools.e2e.steps import step
from devtools.failure import Failed
from devtools.paths import E2E_TOOLS, RELEASE_TOOLS
from sandbox import environment
from sandbox.app import Sandbox
from sandbox.cluster import ClusterError
from sandbox.processes import Processes, tail

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def main(binary: str, *parts: str) -> int:
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    environment.isolate()
    os.environ["PATH"] = os.pathsep.join([str(RELEASE_TOOLS), os.environ["PATH"], str(E2E_TOOLS)])
    with Processes() as processes, Sandbox(processes) as sandbox:
        try:
            image = Image(processes.directory / "image")
            with step("Build the image"):
                image.build(Path(binary) if binary else None)
            # Helm, Git and cosign must not meet the user's own settings.
            os.environ["HOME"] = str(processes.directory)
            if "release" in parts:
                release.check(processes, image)
            if "argocd" in parts:
                gitops.check(processes, sandbox, image)
            if "oldest" in parts:
                oldest.check(processes, sandbox, image)
        except (Failed, ClusterError) as error:
            for log in sorted(processes.directory.glob("*.log")):
                print(f"--- {log.name}\n{tail(log, 8)}", file=sys.stderr)
            print(f"\n{error}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
