"""What the audit-trail example has made in AWS."""

import json

from devtools import example
from devtools.e2e.steps import expect
from sandbox.client import World
from sandbox.wire import Json


class Audit:
    def __init__(self, world: World) -> None:
        self._world = world
        state = world.control("GET", "state")
        counts = [len(state[kind]) for kind in ("trails", "buckets", "keys")]
        expect("the number of trails, buckets and keys", counts, [1, 1, 1])
        self._trail, self._key = state["trails"][0]["arn"], state["keys"][0]["arn"]
        self._bucket = state["buckets"][0]["name"]

    def _call(self, service: str, operation: str, **params: object) -> Json:
        return dict(self._world.truth(service, operation, **params)["result"])

    def check(self) -> None:
        """The same three resources are there, and the trail has logged without a break."""
        state = self._world.control("GET", "state")
        expect("the buckets", [bucket["name"] for bucket in state["buckets"]], [self._bucket])
        expect(
            "the keys",
            [(key["arn"], key["state"]) for key in state["keys"]],
            [(self._key, "Enabled")],
        )
        expect(
            "how often each trail has stopped", [trail["stops"] for trail in state["trails"]], [0]
        )
        settings = example.read_settings(self._call, self._trail, self._bucket, self._key)
        wanted = {
            "IsLogging": True,
            "S3BucketName": self._bucket,
            "KmsKeyId": self._key,
            "KMSMasterKeyID": self._key,
            "Status": "Enabled",
            "KeyRotationEnabled": True,
        }
        expect("the settings", {name: settings.get(name) for name in wanted}, wanted)

    def sids(self) -> list[str]:
        """Gives the Sids in the bucket's policy, without those of grants."""
        policy = json.loads(self._call("s3", "GetBucketPolicy", Bucket=self._bucket)["Policy"])
        sids = (statement["Sid"] for statement in policy["Statement"])
        return sorted(sid for sid in sids if not sid.startswith("SettleGrant"))

    def expiry_days(self) -> int:
        rules = self._call("s3", "GetBucketLifecycleConfiguration", Bucket=self._bucket)["Rules"]
        return int(rules[0]["Expiration"]["Days"])
