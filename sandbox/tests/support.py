import contextlib
import json
import time

import pytest
from botocore.exceptions import ClientError

ENABLED = {"Status": "Enabled"}


@contextlib.contextmanager
def refused(code, text="", status=None):
    with pytest.raises(ClientError) as caught:
        yield caught
    response = caught.value.response
    assert response["Error"]["Code"] == code
    assert text in response["Error"]["Message"]
    assert status in (None, response["ResponseMetadata"]["HTTPStatusCode"])


def allow(principal, action, resource="*", **more):
    return {
        "Effect": "Allow",
        "Principal": principal,
        "Action": action,
        "Resource": resource,
    } | more


def policy(*statements):
    return json.dumps({"Version": "2012-10-17", "Statement": statements})


def eventually(check):
    deadline = time.monotonic() + 300
    while not check():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
