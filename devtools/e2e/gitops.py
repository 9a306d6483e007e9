"""Argo CD takes Settle and the audit trail through their life. Each step is checked in AWS."""

import json
import shutil

from devtools import example
from devtools.e2e import node
from devtools.e2e.argocd import ArgoCd, Repository
from devtools.e2e.audit import Audit
from devtools.e2e.image import Image
from devtools.e2e.steps import expect, step, wait_for
from sandbox.app import Sandbox
from sandbox.client import World
from sandbox.paths import ROOT
from sandbox.processes import Processes
from sandbox.wire import Json

_RELEASED_CHART = ROOT / "tests/upgrade/0.1.0/chart.tgz"
_BUCKET = "/apis/aws.settle.dev/v1alpha1/namespaces/audit/buckets/audit-logs"


def _reader(action: str) -> str:
    statement = {
        "Sid": "Reader",
        "Effect": "Allow",
        "Principal": {"AWS": "111122223333"},
        "Action": action,
        "Resource": "$(bucketArn)/*",
    }
    spec = {"bucketRef": {"name": "audit-logs"}, "policy": {"Statement": [statement]}}
    policy = {"kind": "BucketPolicy", "metadata": {"name": "reader"}, "spec": spec}
    return json.dumps({"apiVersion": "aws.settle.dev/v1alpha1", **policy})


def check(processes: Processes, sandbox: Sandbox, image: Image) -> None:
    world, cluster = World(sandbox, lagSeconds=1), sandbox.clusters.create(crds=False)
    argo, pods = ArgoCd(processes, cluster), node.Node(processes, cluster, image)
    charts, objects = (Repository(processes.directory / name) for name in ("charts", "objects"))
    values = node.prepare(sandbox, world, cluster)
    trail, reader = objects.folder / "audit/trail.yaml", objects.folder / "audit/reader.json"

    def install(tag: str) -> None:
        charts.git("tag", "--force", tag)
        source: Json = {
            "repoURL": charts.url,
            "targetRevision": tag,
            "helm": {"valuesObject": values},
        }
        argo.add("controller.yaml", source)
        revision = charts.git("rev-parse", "HEAD")
        wait_for("the chart's revision", lambda: synced_revision("settle"), revision)
        pods.roll_out()
        argo.wait("settle", revision)

    def synced_revision(name: str) -> object:
        operation = argo.status(name).get("operationState", {})
        return operation.get("phase") == "Succeeded" and operation["syncResult"]["revision"]

    def installed_version() -> object:
        return (pods.deployment() or {})["metadata"]["labels"]["app.kubernetes.io/version"]

    def writes_after(mark: int) -> list[str]:
        return [call["operation"] for call in world.calls(mark) if call["applied"]]

    def wait_for_drift_checks() -> None:
        mark = len(world.calls())
        checks = ("GetBucketPolicy", "GetKeyPolicy", "GetTrailStatus")
        wait_for(
            "whether each resource was checked",
            lambda: set(checks) <= {call["operation"] for call in world.calls(mark)},
        )

    with step("Argo CD installs the audit trail and the released chart, in that order"):
        trail.parent.mkdir()
        shutil.copy(ROOT / example.PATH, trail)
        revision = objects.commit()
        argo.add("resources.yaml", {"repoURL": objects.url})
        shutil.unpack_archive(_RELEASED_CHART, charts.folder / "charts")
        charts.commit()
        image.buildah("tag", image.name, "localhost/settle:0.1.0")
        install("released")
        argo.wait("audit", revision)
        audit = Audit(world)
        audit.check()

    with step("An upgrade to this chart writes nothing to AWS"):
        mark = len(world.calls())
        expect("the old version", installed_version(), "0.1.0")
        charts.put("charts/settle", ROOT / "charts/settle")
        charts.commit()
        install("current")
        expect("the new version", installed_version(), image.version)
        wait_for_drift_checks()
        argo.wait("audit", revision)
        expect("the writes", writes_after(mark), [])

    with step("An edit"):
        trail.write_text(trail.read_text().replace("days: 2555", "days: 3650"))
        reader.write_text(_reader("s3:GetObject"))
        argo.wait("audit", objects.commit())
        expect(
            "the expiry and the Sids",
            (audit.expiry_days(), audit.sids()),
            (3650, ["Reader", "TlsOnly"]),
        )
        written = {"PutBucketLifecycleConfiguration", "PutBucketPolicy"}
        expect("the writes", set(writes_after(mark)), written)

    with step("A bad edit is Degraded and changes nothing, and its revert is Healthy"):
        mark = len(world.calls())
        reader.write_text(_reader("s3:Nonsense"))
        argo.wait("audit", objects.commit(), "Degraded")
        expect("the writes", writes_after(mark), [])
        objects.git("revert", "--no-edit", "HEAD")
        argo.wait("audit", objects.git("rev-parse", "HEAD"))
        expect("the Sids", audit.sids(), ["Reader", "TlsOnly"])

    with step("Replace=true keeps the resources, and the finalizers come back"):
        # An apply would keep this label, and a replacement does not.
        cluster.kubectl("label", "--namespace=audit", "s3bucket/audit-logs", "planted=yes")
        option = "metadata:\n  annotations: {argocd.argoproj.io/sync-options: Replace=true}\n"
        trail.write_text(trail.read_text().replace("metadata:\n", option).replace("3650", "4000"))
        argo.wait("audit", objects.commit())
        expect("the expiry", audit.expiry_days(), 4000)
        metadata = cluster.get(_BUCKET)["metadata"]
        expect("the planted label", metadata.get("labels", {}).get("planted"), None)
        expect("the Bucket's finalizers", metadata.get("finalizers"), ["aws.settle.dev/finalizer"])
        audit.check()

    with step("Pruning a BucketPolicy revokes its statement"):
        reader.unlink()
        revision = objects.commit()
        argo.wait("audit", revision)
        expect("the Sids", audit.sids(), ["TlsOnly"])

    with step("Removing Settle keeps the objects, and a new installation carries on"):
        mark, uid = len(world.calls()), cluster.get(_BUCKET)["metadata"]["uid"]
        pods.stop()
        argo.remove("settle")
        expect("the Deployment", pods.deployment(), None)
        install("current")
        wait_for_drift_checks()
        expect("the Bucket's UID", cluster.get(_BUCKET)["metadata"]["uid"], uid)

    with step("Pruning the whole audit trail changes nothing in AWS"):
        argo.remove("audit")
        expect(
            "the objects",
            cluster.kubectl("get", "-n", "audit", "--ignore-not-found", "-f", example.PATH),
            "",
        )
        expect("the writes", writes_after(mark), [])
        audit.check()
    pods.stop()
    sandbox.clusters.delete(cluster.id)
