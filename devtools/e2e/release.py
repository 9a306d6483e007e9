"""Publishes a release to a local registry, and verifies it as docs/release.md tells users to."""

import json
import platform
import socket

from devtools.e2e.image import Image
from devtools.e2e.steps import expect, output_of, step, wait_for
from sandbox.processes import Processes

_PORT = 5000
_OWNER = f"localhost:{_PORT}/example"


def _is_listening() -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", _PORT)) == 0


def check(processes: Processes, image: Image) -> None:
    folder, assets = processes.directory, image.dist / "assets"
    name, chart = f"{_OWNER}/settle:{image.version}", f"{_OWNER}/charts/settle"
    with step("Publish a release"):
        serve = ["crane", "registry", "serve", f"--address=127.0.0.1:{_PORT}"]
        processes.start(serve, folder / "registry.log")
        wait_for("whether the registry listens", _is_listening)
        # Sigstore's services are out of reach, so a key stands in for the workflow's identity.
        signing = {
            "COSIGN_PASSWORD": "",
            "COSIGN_KEY": str(folder / "cosign.key"),
            "COSIGN_USE_SIGNING_CONFIG": "false",
            "COSIGN_TLOG_UPLOAD": "false",
        }
        output_of("cosign", "generate-key-pair", env=signing, cwd=folder)
        urls = ["https://example.com/settle", "https://example.com/builder"]
        output_of("release/publish.sh", image.dist, _OWNER, *urls, env=signing)

    def verify(verb: str, *arguments: str) -> str:
        trust = [f"--key={folder / 'cosign.pub'}", "--insecure-ignore-tlog"]
        return output_of("cosign", verb, *trust, *arguments, cwd=assets)

    with step("Its signatures, provenance and SBOM verify, and its parts name one another"):
        for signed in (name, f"{chart}:{image.version}"):
            verify("verify", signed)
            verify("verify-attestation", "--type=slsaprovenance1", signed)
        verify("verify-blob", "--bundle=checksums.txt.sigstore.json", "checksums.txt")
        provenance = ["--type=slsaprovenance1", "--bundle=provenance.sigstore.json"]
        verify("verify-blob-attestation", *provenance, "checksums.txt")
        output_of("sha256sum", "--check", "checksums.txt", cwd=assets)

        (manifest,) = json.loads(output_of("crane", "manifest", name))["manifests"]
        architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
        expect("the platform", manifest["platform"], {"os": "linux", "architecture": architecture})
        of_platform = f"{_OWNER}/settle@{manifest['digest']}"
        verify("verify", of_platform)
        verify("verify-attestation", "--type=spdxjson", of_platform)
        (sbom,) = assets.glob("*.spdx.json")
        packages = {package["name"] for package in json.loads(sbom.read_text())["packages"]}
        expect("the crates that the SBOM lacks", {"aws-sdk-s3", "kube"} - packages, set())

        template = ["template", f"oci://{chart}", "--plain-http", "--set=clusterName=prod"]
        rendered = output_of("helm", *template, f"--version={image.version}")
        expect("whether the chart names the image", f'image: "{name}"' in rendered, True)
        pinned = f"image: {name}@{output_of('crane', 'digest', name)}"
        expect("whether install.yaml does", pinned in (assets / "install.yaml").read_text(), True)
        archive = assets / f"settle_{image.version}_linux_{architecture}.tar.gz"
        output_of("tar", "-xzf", archive, "settle", cwd=folder)
        expect("the binary", output_of(folder / "settle", "--version"), f"settle {image.version}\n")
