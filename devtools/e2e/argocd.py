"""Argo CD's own controller and repository server, and a Git repository for them to read."""

import json
import shutil
from pathlib import Path

from devtools.e2e.steps import output_of, wait_for
from devtools.paths import E2E_TOOLS
from sandbox.cluster import Cluster
from sandbox.paths import ROOT
from sandbox.processes import Processes
from sandbox.wire import Json

_APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder, self.url = folder, folder.as_uri()
        output_of("git", "init", "--initial-branch=main", folder)

    def git(self, *arguments: str) -> str:
        author = ["-c", "user.name=e2e", "-c", "user.email=e2e@example.com"]
        return output_of("git", *author, *arguments, cwd=self.folder).strip()

    def commit(self) -> str:
        self.git("add", "--all")
        self.git("commit", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def put(self, path: str, source: Path) -> None:
        shutil.rmtree(self.folder / path, ignore_errors=True)
        shutil.copytree(source, self.folder / path)


def _definition(kind: str) -> Json:
    """Argo CD's package lacks its CRDs. These take any field."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.argoproj.io"},
        "spec": {
            "group": "argoproj.io",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}],
        },
    }


class ArgoCd:
    def __init__(self, processes: Processes, cluster: Cluster) -> None:
        self._processes, self._cluster = processes, cluster
        self._configure()
        folder = processes.directory
        (folder / "plugins").mkdir()
        env = {
            "KUBECONFIG": str(cluster.kubeconfig),
            "TMPDIR": str(folder),
            "ARGOCD_FAKE_IN_CLUSTER": "true",
            "ARGOCD_GPG_ENABLED": "false",
            "ARGOCD_ASK_PASS_SOCK": str(folder / "ask.sock"),
            "ARGOCD_PLUGINSOCKFILEPATH": str(folder / "plugins"),
        }
        processes.start([E2E_TOOLS / "redis-server", "--save", ""], folder / "redis.log")
        for name, flags in {
            "argocd-repo-server": [],
            "argocd-application-controller": [
                "--namespace=argocd",
                "--repo-server=127.0.0.1:8081",
                "--commit-server=127.0.0.1:8086",
                "--persist-resource-health=true",
            ],
        }.items():
            command = [
                str(E2E_TOOLS / "argocd"),
                "--redis=127.0.0.1:6379",
                "--loglevel=warn",
                *flags,
            ]
            processes.start(command, folder / f"{name}.log", {**env, "ARGOCD_BINARY_NAME": name})

    def _configure(self) -> None:
        self._kubectl("create", "namespace", "argocd")
        for kind in ("Application", "AppProject"):
            self._apply(_definition(kind))
        self._kubectl("wait", "--for=condition=Established", "crd", "--all")
        self._kubectl("create", "configmap", "argocd-cm")
        self._kubectl(
            "patch", "configmap", "argocd-cm", "--patch-file=deploy/argocd/argocd-cm.yaml"
        )
        self._kubectl(
            "create", "secret", "generic", "argocd-secret", "--from-literal=server.secretkey=x"
        )
        self._kubectl(
            "label", "cm/argocd-cm", "secret/argocd-secret", "app.kubernetes.io/part-of=argocd"
        )
        anything = {
            "sourceRepos": ["*"],
            "destinations": [{"server": "*", "namespace": "*"}],
            "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
        }
        project = {"kind": "AppProject", "metadata": {"name": "default"}, "spec": anything}
        self._apply({"apiVersion": "argoproj.io/v1alpha1", **project})

    def _kubectl(self, *arguments: str) -> str:
        return self._cluster.kubectl("--namespace=argocd", *arguments)

    def _apply(self, manifest: Json) -> None:
        file = self._processes.directory / "manifest.json"
        file.write_text(json.dumps(manifest))
        self._kubectl("apply", f"--filename={file}")

    def add(self, example: str, source: Json) -> None:
        """Applies an example of deploy/argocd, with what its user must replace in its source."""
        file, patch = ROOT / "deploy/argocd" / example, json.dumps({"spec": {"source": source}})
        local = ["--local", "--type=merge", "--output=json"]
        self._apply(
            json.loads(self._kubectl("patch", f"--filename={file}", *local, "--patch", patch))
        )

    def remove(self, name: str) -> None:
        """Deletes an Application together with what it has deployed."""
        patch = json.dumps({"metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}})
        self._kubectl("patch", "application", name, "--type=merge", "--patch", patch)
        self._kubectl("delete", "application", name, "--timeout=180s")

    def status(self, name: str) -> Json:
        return dict(self._cluster.get(f"{_APPLICATIONS}/{name}").get("status", {}))

    def refresh(self, name: str) -> None:
        self._kubectl(
            "annotate", "--overwrite", "application", name, "argocd.argoproj.io/refresh=hard"
        )

    def wait(self, name: str, revision: str, health: str = "Healthy") -> None:
        """Until the Application is in sync with the revision, and has this health."""

        def state() -> list[object]:
            status = self.status(name)
            sync = status.get("sync", {})
            return [
                sync.get("revision"),
                sync.get("status"),
                status.get("health", {}).get("status"),
            ]

        self.refresh(name)
        try:
            wait_for(f"the state of {name}", state, [revision, "Synced", health])
        finally:
            status = json.dumps(
                {key: self.status(name).get(key) for key in ("conditions", "resources")}
            )
            (self._processes.directory / f"application-{name}.log").write_text(status)
