"""A world's SQS queue, and the EventBridge rule that fills it with CloudTrail's events."""

import json
import threading
import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

from sandbox.aws.calls import Call
from sandbox.wire import Json

VISIBILITY_SECONDS = 30
# CloudTrail gives these calls of S3's API other names.
_S3_EVENT_NAMES = {
    "DeletePublicAccessBlock": "DeleteBucketPublicAccessBlock",
    "PutBucketAccelerateConfiguration": "PutAccelerateConfiguration",
    "PutBucketLifecycleConfiguration": "PutBucketLifecycle",
    "PutBucketNotificationConfiguration": "PutBucketNotification",
    "PutObjectLockConfiguration": "PutBucketObjectLockConfiguration",
    "PutPublicAccessBlock": "PutBucketPublicAccessBlock",
}


@dataclass
class Message:
    body: str
    visible_at: float


class Queue:
    def __init__(self, url: str, lock: threading.RLock) -> None:
        self.url = url
        self.messages: dict[str, Message] = {}  # by id, which is also the receipt handle
        self.changed = threading.Condition(lock)

    def send(self, body: str, delay: float = 0) -> None:
        self.messages[str(uuid.uuid4())] = Message(body, time.monotonic() + delay)
        self.changed.notify_all()


def event_of(call: Call, request_id: str, error_code: str | None) -> str | None:
    """The rule's message for a call, unless it has none."""
    action, account = call.action, call.caller.account.id
    if not action.write or call.service not in ("s3", "kms", "cloudtrail"):
        return None
    if call.service == "s3":
        parameters: Json = {"bucketName": action.resource}
    else:
        parameters = {name[0].lower() + name[1:]: value for name, value in action.params.items()}
    outsider = f"arn:{call.partition}:sts::{account}:assumed-role/Admin/console"
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    detail = {
        "eventID": str(uuid.uuid4()),
        "eventName": _S3_EVENT_NAMES.get(action.operation, action.operation),
        "eventSource": f"{call.service}.amazonaws.com",
        "eventTime": now,
        "readOnly": False,
        "requestID": request_id,
        "requestParameters": parameters,
        "sourceIPAddress": "192.0.2.1",
        "userAgent": call.request.headers.get("user-agent", ""),
        "userIdentity": {"arn": outsider if call.caller.backstage else call.principal},
    }
    envelope = {
        "account": account,
        "detail": detail | ({"errorCode": error_code} if error_code else {}),
        "detail-type": "AWS API Call via CloudTrail",
        "region": call.region,
        "resources": [],
        "source": f"aws.{call.service}",
        "time": now,
    }
    return json.dumps(envelope)
