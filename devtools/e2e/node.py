"""Does for the Deployment what a kubelet would. A real one changes the kernel's settings."""

import base64
import json
import os
import secrets
import signal
import urllib.request
from pathlib import Path

from devtools.e2e.image import Image
from devtools.e2e.steps import expect, wait_for
from devtools.failure import Failed
from devtools.paths import E2E_TOOLS
from sandbox.app import REGION, Sandbox
from sandbox.client import World
from sandbox.cluster import Cluster
from sandbox.processes import Process, Processes
from sandbox.wire import Json

NAMESPACE = "settle"


def prepare(sandbox: Sandbox, world: World, cluster: Cluster) -> Json:
    """Creates what a user would before installing, and gives the chart's values that name it."""
    tls, key = sandbox.control("GET", "/tls"), world.info["accounts"]["delegate"]
    cluster.kubectl("create", "namespace", NAMESPACE)
    create = ["create", "--namespace", NAMESPACE]
    cluster.kubectl(*create, "configmap", "authority", f"--from-file=ca.crt={tls['caBundle']}")
    cluster.kubectl(
        *create,
        *("secret", "generic", "aws"),
        f"--from-literal=AWS_ACCESS_KEY_ID={key['accessKeyId']}",
        f"--from-literal=AWS_SECRET_ACCESS_KEY={key['secretAccessKey']}",
    )
    return {
        "clusterName": "prod",
        "image": {"repository": "localhost/settle"},
        "aws": {"region": REGION, "credentialsSecret": "aws"},
        "replicas": 1,
        "propagationWindow": "10s",
        "resync": "5s",
        "extraEnv": [
            {"name": "AWS_ENDPOINT_URL", "value": tls["url"]},
            {"name": "AWS_CA_BUNDLE", "value": "/authority/ca.crt"},
        ],
        "extraVolumes": [{"name": "authority", "configMap": {"name": "authority"}}],
        "extraVolumeMounts": [{"name": "authority", "mountPath": "/authority"}],
    }


class Node:
    def __init__(self, processes: Processes, cluster: Cluster, image: Image) -> None:
        self._processes, self._cluster, self._image = processes, cluster, image
        self._process: Process | None = None
        self._log = processes.directory / f"settle-{cluster.id}.log"

    def deployment(self) -> Json | None:
        found = self._cluster.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments")["items"]
        return found[0] if found else None

    def roll_out(self) -> None:
        """Replaces the container with one from the Deployment, and reports once that is ready."""
        self.stop()
        wait_for("whether the Deployment exists", lambda: self.deployment() is not None)
        deployment = self.deployment() or {}
        pod = deployment["spec"]["template"]["spec"]
        container = pod["containers"][0]
        self._start(pod, container)
        probe, port = container["readinessProbe"]["httpGet"], container["ports"][0]["containerPort"]
        wait_for("readiness", lambda: self._answers(f"http://127.0.0.1:{port}{probe['path']}"))
        expect(
            "the controller's user", [folder.stat().st_uid for folder in _controllers()], [65532]
        )

        counts = dict.fromkeys(
            ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1
        )
        status = {"observedGeneration": deployment["metadata"]["generation"], **counts}
        self._cluster.kubectl(
            *("patch", "deployment", deployment["metadata"]["name"], "--namespace", NAMESPACE),
            *("--subresource=status", "--type=merge", "--patch", json.dumps({"status": status})),
        )

    def stop(self) -> None:
        if self._process:
            # buildah would turn the signal into SIGKILL.
            for folder in _controllers():
                os.kill(int(folder.name), signal.SIGTERM)
            expect("the container's exit code", self._process.wait(45), 0)
            self._process = None

    def _start(self, pod: Json, container: Json) -> None:
        config = json.loads(self._image.buildah("inspect", "--type=image", container["image"]))
        command = [
            *(E2E_TOOLS / "buildah", "run", "--network=host"),
            *(f"--env={name}={value}" for name, value in self._variables(container).items()),
            *(
                f"--volume={source}:{target}:ro"
                for target, source in self._mounts(pod, container).items()
            ),
            self._image.buildah("from", "--pull=never", container["image"]),
            *("--", *config["OCIv1"]["config"]["Entrypoint"], *container["args"]),
        ]
        self._process = self._processes.start(command, self._log, self._image.env)

    def _variables(self, container: Json) -> dict[str, str]:
        server = self._cluster.connect()
        variables = {
            "KUBERNETES_SERVICE_HOST": server.host,
            "KUBERNETES_SERVICE_PORT": str(server.port),
        }
        for source in container["envFrom"]:
            secret = self._data("secrets", source["secretRef"]["name"])
            variables |= {name: base64.b64decode(value).decode() for name, value in secret.items()}
        return variables | {variable["name"]: variable["value"] for variable in container["env"]}

    def _mounts(self, pod: Json, container: Json) -> dict[str, Path]:
        token = self._cluster.kubectl("create", "token", pod["serviceAccountName"], "-n", NAMESPACE)
        authority = (self._cluster.directory / "ca.crt").read_text()
        account = {"token": token.strip(), "ca.crt": authority, "namespace": NAMESPACE}
        mounts = {"/var/run/secrets/kubernetes.io/serviceaccount": self._folder_of(account)}
        maps = {volume["name"]: volume["configMap"]["name"] for volume in pod["volumes"]}
        for mount in container["volumeMounts"]:
            mounts[mount["mountPath"]] = self._folder_of(
                self._data("configmaps", maps[mount["name"]])
            )
        return mounts

    def _data(self, resource: str, name: str) -> dict[str, str]:
        return dict(self._cluster.get(f"/api/v1/namespaces/{NAMESPACE}/{resource}/{name}")["data"])

    def _folder_of(self, files: dict[str, str]) -> Path:
        folder = self._processes.directory / f"volume-{secrets.token_hex(4)}"
        folder.mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        return folder

    def _answers(self, url: str) -> bool:
        if self._process and self._process.poll() is not None:
            raise Failed("the container has exited")
        try:
            urllib.request.urlopen(url, timeout=5).close()
        except OSError:
            return False
        return True


def _controllers() -> list[Path]:
    """Their folders in /proc, which here shows only this run's processes."""
    programs = Path("/proc").glob("[0-9]*/exe")
    return [program.parent for program in programs if program.resolve().name == "settle"]
