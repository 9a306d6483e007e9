"""The oldest Kubernetes and Helm that the docs name install the chart and run the audit trail."""

import json

from devtools import example
from devtools.e2e import node
from devtools.e2e.audit import Audit
from devtools.e2e.image import Image
from devtools.e2e.steps import expect, output_of, step
from devtools.paths import OLDEST_TOOLS
from sandbox.app import Sandbox
from sandbox.client import World
from sandbox.cluster import Cluster
from sandbox.paths import ROOT
from sandbox.processes import Processes


def check(processes: Processes, sandbox: Sandbox, image: Image) -> None:
    world, cluster = World(sandbox), Cluster(processes, OLDEST_TOOLS)
    cluster.start(crds=False)

    def helm(*arguments: str, text: str = "") -> str:
        env = {"KUBECONFIG": str(cluster.kubeconfig)}
        return output_of(OLDEST_TOOLS / "helm", *arguments, env=env, text=text)

    kubernetes = "{major}.{minor}".format(**cluster.get("/version"))
    helm_version = helm("version", "--template={{.Version}}").removeprefix("v").rsplit(".", 1)[0]
    with step(f"Helm {helm_version} installs on Kubernetes {kubernetes}, and takes over the CRDs"):
        claim = f"Kubernetes {kubernetes} or later, and Helm {helm_version} or later"
        expect(
            f"whether the docs say {claim!r}", claim in (ROOT / "docs/install.md").read_text(), True
        )
        values = json.dumps({**node.prepare(sandbox, world, cluster), "namespaces": ["default"]})
        cluster.kubectl("apply", "--server-side", "--filename=crds")
        release = ["settle", "charts/settle", "--namespace", node.NAMESPACE]
        helm("install", *release, "--take-ownership", "--values=-", text=values)
        helm("upgrade", *release, "--reset-then-reuse-values")
        # A dry run does not create the namespaces that the platform example brings.
        for namespace in ("platform", "shop"):
            cluster.kubectl("create", "namespace", namespace)
        cluster.kubectl("apply", "--dry-run=server", "--filename=examples")

        pods = node.Node(processes, cluster, image)
        pods.roll_out()
        cluster.kubectl("apply", "--filename", example.PATH)
        cluster.kubectl(
            "wait", "--for=condition=Ready", "--timeout=180s", "--filename", example.PATH
        )
        Audit(world).check()
    pods.stop()
    cluster.destroy()
