"""Builds the real Dockerfile, on base images that are made from this machine's own files."""

import json
import os
import re
import shutil
from pathlib import Path

import certifi

from devtools.e2e.steps import output_of
from devtools.paths import E2E_TOOLS

# The real cargo checks the manifest. Of the Dockerfile's two builds, only the second has src/kinds.
_STAND_IN_FOR_CARGO = """#!/bin/sh -e
/rust/bin/cargo metadata --format-version=1 --no-deps --offline > /dev/null
mkdir -p target/release
if [ -d src/kinds ]; then cp /stand-in/settle target/release; else touch target/release/settle; fi
"""


class Image:
    def __init__(self, folder: Path) -> None:
        self.folder, self.dist = folder, folder / "dist"
        self.version = output_of("release/version.sh").strip()
        self.name = f"localhost/settle:{self.version}"
        folder.mkdir()
        # These settings ask the least of the kernel: no overlay, no cgroups and no network.
        storage = f'driver = "vfs"\ngraphroot = "{folder}/root"\nrunroot = "{folder}/run"'
        (folder / "storage.conf").write_text(f"[storage]\n{storage}\n")
        helpers = [
            str(path.parent) for path in E2E_TOOLS.parent.rglob("netavark") if path.is_file()
        ]
        (folder / "containers.conf").write_text(
            f"[engine]\nhelper_binaries_dir = {json.dumps(helpers)}\n"
            '[containers]\nnetns = "host"\n'
            'default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n'
        )
        policy = folder / ".config/containers/policy.json"
        policy.parent.mkdir(parents=True)
        policy.write_text(json.dumps({"default": [{"type": "insecureAcceptAnything"}]}))
        self.env = {
            "BUILDAH_ISOLATION": "chroot",
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "HOME": str(folder),
            "PATH": f"{E2E_TOOLS}{os.pathsep}{os.environ['PATH']}",
        }

    def buildah(self, *arguments: str | Path) -> str:
        return output_of(E2E_TOOLS / "buildah", *arguments, env=self.env).strip()

    def build(self, binary: Path | None) -> None:
        """With a binary, the builder's cargo only copies that one in."""
        volumes = self._make_builder(binary)
        self._make_runtime()
        output_of(
            "release/image.sh",
            self.dist,
            "--pull=never",
            "--network=host",
            "--build-arg=BUILDER_IMAGE=localhost/builder",
            "--build-arg=RUNTIME_IMAGE=localhost/runtime",
            *(f"--volume={source}:{target}:ro" for target, source in volumes.items()),
            env=self.env,
        )

    def _make_builder(self, binary: Path | None) -> dict[str, Path]:
        """Its programs are this machine's. Gives the folders to mount for them, by their target."""
        root = self.folder / "builder"
        (root / "tmp").mkdir(parents=True)
        for name in ("bin", "lib", "lib64"):
            (root / name).symlink_to(f"usr/{name}")
        volumes = {folder: Path(folder) for folder in ("/usr", "/etc/alternatives")}
        volumes["/rust"] = Path(output_of("rustc", "--print=sysroot").strip())
        if binary:
            volumes["/stand-in"] = stand_in = self.folder / "stand-in"
            stand_in.mkdir()
            output_of("strip", "-o", stand_in / "settle", binary)
            (stand_in / "cargo").write_text(_STAND_IN_FOR_CARGO)
            (stand_in / "cargo").chmod(0o755)
        else:
            volumes["/crates"] = crates = self.folder / "crates"
            output_of("cargo", "vendor", "--locked", "--offline", crates)
            (root / ".cargo").mkdir()
            (root / ".cargo/config.toml").write_text(
                'source.crates-io.replace-with = "local"\nsource.local.directory = "/crates"\n'
            )
        self._commit(root, "PATH=/stand-in:/rust/bin:/usr/bin")
        return volumes

    def _make_runtime(self) -> None:
        """As distroless/cc, it has C's libraries and authorities, but no shell."""
        root = self.folder / "runtime"
        libraries = re.findall(
            r"(/\S+) \(", output_of("ldd", output_of("rustup", "which", "cargo").strip())
        )
        files = {library: library for library in libraries}
        files["/etc/ssl/certs/ca-certificates.crt"] = certifi.where()
        for target, source in files.items():
            (root / target[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, root / target[1:])
        self._commit(root, "SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt")

    def _commit(self, root: Path, variable: str) -> None:
        container = self.buildah("from", "scratch")
        self.buildah("copy", container, root, "/")
        self.buildah("config", "--env", variable, container)
        self.buildah("commit", "--rm", container, f"localhost/{root.name}")
