"""SQS, as far as a reader of the event queue needs it."""

import dataclasses
import time

from sandbox.aws.calls import Action
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.event_queue import VISIBILITY_SECONDS, Queue
from sandbox.aws.protocol import JsonService, required
from sandbox.wire import Json, Request, Reset


def _queue(cx: Context) -> Queue:
    queue = cx.world.queue
    if not queue or queue.url != required(cx, "QueueUrl"):
        raise AwsError("QueueDoesNotExist", "The specified queue does not exist.")
    return queue


def receive_message(cx: Context) -> Json:
    queue = _queue(cx)
    most, wait = cx.params.get("MaxNumberOfMessages", 1), cx.params.get("WaitTimeSeconds", 0)
    if not (1 <= most <= 10 and 0 <= wait <= 20):
        raise AwsError("InvalidParameterValue", "MaxNumberOfMessages or WaitTimeSeconds")
    end = time.monotonic() + wait
    while True:
        if cx.call.request.peer.has_left():
            raise Reset
        now = time.monotonic()
        found = [(key, one) for key, one in queue.messages.items() if one.visible_at <= now][:most]
        if found or now >= end:
            break
        due = min((one.visible_at for one in queue.messages.values()), default=end)
        # This frees the lock of all worlds meanwhile.
        queue.changed.wait(min(due, end) - now)
    for _, message in found:
        message.visible_at = now + VISIBILITY_SECONDS
    messages = [{"MessageId": key, "ReceiptHandle": key, "Body": one.body} for key, one in found]
    return {"Messages": messages} if messages else {}


def delete_message_batch(cx: Context) -> Json:
    queue, entries = _queue(cx), required(cx, "Entries")
    if not 1 <= len(entries) <= 10:
        code = "TooManyEntriesInBatchRequest" if entries else "EmptyBatchRequest"
        raise AwsError(code, "A batch has 1 to 10 entries.")
    for entry in entries:
        queue.messages.pop(entry["ReceiptHandle"], None)
    return {"Successful": [{"Id": entry["Id"]} for entry in entries], "Failed": []}


class _Sqs(JsonService):
    def parse(self, request: Request) -> Action:
        """Only a change of a bucket, key or trail counts as a write."""
        return dataclasses.replace(super().parse(request), write=False)


SERVICE = _Sqs(
    "sqs",
    {"ReceiveMessage": receive_message, "DeleteMessageBatch": delete_message_batch},
    ("QueueUrl",),
)
