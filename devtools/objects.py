"""Settle's objects as the Kubernetes API has them."""

from sandbox.wire import Json

_API_VERSION = "aws.settle.dev/v1alpha1"
API = f"/apis/{_API_VERSION}"
NAMESPACED = {
    "Bucket": "buckets",
    "BucketPolicy": "bucketpolicies",
    "KmsKey": "kmskeys",
    "OrgTrail": "orgtrails",
}
_CLUSTER_SCOPED = {"AwsAccount": "awsaccounts", "Baseline": "baselines"}


def manifest(kind: str, namespace: str, name: str, spec: Json) -> Json:
    metadata = {"namespace": namespace, "name": name}
    return {"apiVersion": _API_VERSION, "kind": kind, "metadata": metadata, "spec": spec}


def collection(kind: str, namespace: str) -> str:
    if kind in _CLUSTER_SCOPED:
        return f"{API}/{_CLUSTER_SCOPED[kind]}"
    return f"{API}/namespaces/{namespace}/{NAMESPACED[kind]}"


def ready_condition(item: Json) -> Json:
    conditions = item.get("status", {}).get("conditions", ())
    return next((condition for condition in conditions if condition["type"] == "Ready"), {})


def is_observed(item: Json) -> bool:
    """Whether the status is about the current spec."""
    return bool(item.get("status", {}).get("observedGeneration") == item["metadata"]["generation"])


def is_ready(item: Json) -> bool:
    return is_observed(item) and ready_condition(item).get("status") == "True"
