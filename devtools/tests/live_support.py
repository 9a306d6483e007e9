"""Runs `./dev live` as a user does, with a world of the sandbox standing in for the account."""

import json
import os
import pty
import re
import subprocess
import sys

from sandbox.app import REGION
from sandbox.paths import ROOT
from sandbox.tests.support import allow, eventually, policy


class Live:
    def __init__(self, world, folder):
        self.world, self.folder = world, folder
        self.account = "outsider"
        self.env = {}
        self.process = None

    def start(self, *flags, window=6, typed=None):
        """With `typed`, it runs on a terminal where somebody types that."""
        keys = self.world.info["accounts"][self.account]
        env = {
            "AWS_ENDPOINT_URL": self.world.sandbox.url,
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": keys["accessKeyId"],
            "AWS_SECRET_ACCESS_KEY": keys["secretAccessKey"],
        }
        env = {k: v for k, v in (os.environ | env | self.env).items() if v is not None}
        assert env["AWS_EC2_METADATA_DISABLED"] == "true"
        command = [sys.executable, ROOT / "dev", "live", f"--account={keys['id']}"]
        command += [f"--propagation-window={window}", f"--report={self.folder / 'report.md'}"]
        self._keyboard, terminal = pty.openpty()
        os.write(self._keyboard, (typed or "").encode())
        with (self.folder / "output").open("w") as output:
            self.process = subprocess.Popen(
                [*command, *flags],
                env=env,
                stdin=subprocess.DEVNULL if typed is None else terminal,
                stdout=output,
                stderr=output,
                process_group=0,
            )
        os.close(terminal)

    def finish(self):
        code = self.process.wait(600)
        os.close(self._keyboard)
        print(self.output)
        return code

    def run(self, *flags, **how):
        self.start(*flags, **how)
        return self.finish()

    def signal(self, number):
        """To the whole process group, as a terminal does."""
        os.killpg(self.process.pid, number)

    def wait_until(self, check):
        def holds():
            assert self.process.poll() is None, self.output
            return check()

        eventually(holds)

    @property
    def output(self):
        return (self.folder / "output").read_text()

    @property
    def report(self):
        return (self.folder / "report.md").read_text()

    @property
    def cluster(self):
        return re.search(r"Cluster name +(\S+)", self.output)[1]

    def checks(self):
        """The report's outcomes and details, by part and check."""
        rows = [line[2:-2].split(" | ") for line in self.report.splitlines() if line[:2] == "| "]
        return {(part, name): (outcome, detail) for part, name, outcome, _, detail in rows[1:]}

    def writes(self):
        return [call for call in self.world.calls() if call["write"]]

    def aws(self, service, operation, **params):
        """A call by somebody else, which is not logged."""
        return self.world.truth(service, operation, self.account, **params)["result"]

    def holdings(self):
        """What is in AWS, but for keys that are scheduled for deletion and have no alias."""
        state = self.world.control("GET", "state")
        keys = [key for key in state["keys"] if key["state"] != "PendingDeletion" or key["aliases"]]
        return state | {"keys": keys}

    def add_bystanders(self, name, owner, trails=1):
        """A bucket, a key and logging trails, with this owner tag."""
        tags = [{"Key": "settle.dev/owner", "Value": owner}]
        where = {"LocationConstraint": REGION, "Tags": tags}
        self.aws("s3", "CreateBucket", Bucket=name, CreateBucketConfiguration=where)
        arns = [f"arn:aws:s3:::{name}", f"arn:aws:s3:::{name}/*"]
        grant = policy(allow({"Service": "cloudtrail.amazonaws.com"}, "s3:*", arns))
        self.aws("s3", "PutBucketPolicy", Bucket=name, Policy=grant)
        key = self.aws("kms", "CreateKey", Tags=[{"TagKey": tags[0]["Key"], "TagValue": owner}])
        key = key["KeyMetadata"]["KeyId"]
        self.aws("kms", "CreateAlias", AliasName=f"alias/{name}", TargetKeyId=key)
        for trail in (f"{name}-{number}" for number in range(trails)):
            self.aws("cloudtrail", "CreateTrail", Name=trail, S3BucketName=name, TagsList=tags)
            self.aws("cloudtrail", "StartLogging", Name=trail)
        return key

    def deliver(self, file, body):
        """Plays CloudTrail, which in the sandbox writes no log files. Gives the audit trail."""

        def logging():
            trails = self.holdings()["trails"]
            return [t["arn"] for t in trails if t["name"].endswith("cloudtrail") and t["isLogging"]]

        self.wait_until(logging)
        trail = self.aws("cloudtrail", "GetTrail", Name=logging()[0])["Trail"]
        key = f"AWSLogs/{self.world.ids[self.account]}/CloudTrail/{file}"
        self.aws("s3", "PutObject", Bucket=trail["S3BucketName"], Key=key, Body=body)
        return trail

    def assert_masked(self):
        info = self.world.info
        secrets = [value for account in info["accounts"].values() for value in account.values()]
        assert [s for s in [*secrets, info["organizationId"]] if s in self.report] == []


def touches(call, *names):
    return any(name in json.dumps([call["resource"], call["params"]]) for name in names)
