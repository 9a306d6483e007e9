"""What the gateway needs from a service, and the JSON protocol that three of them speak."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Protocol

from sandbox.aws.calls import Action
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError, not_modelled
from sandbox.wire import Json, Request, Response, json_response

_MEDIA = "application/x-amz-json-1.1"


class Service(Protocol):
    @property
    def operations(self) -> Collection[str]: ...

    def parse(self, request: Request) -> Action: ...

    def run(self, cx: Context) -> Response: ...

    def refuse(self, error: AwsError, request_id: str) -> Response: ...


@dataclass(frozen=True)
class JsonService:
    name: str
    operations: dict[str, Callable[[Context], Json | None]]
    resource_members: tuple[str, ...] = ()

    def parse(self, request: Request) -> Action:
        operation = request.headers.get("x-amz-target", "").rpartition(".")[2]
        try:
            params = json.loads(request.body or b"{}")
        except ValueError:
            params = None
        if not isinstance(params, dict):
            raise AwsError("SerializationException", "The body is not a JSON object")
        resource = next((params[m] for m in self.resource_members if params.get(m)), "")
        if isinstance(resource, list):
            resource = ",".join(resource)
        write = not operation.startswith(("Describe", "Get", "List"))
        return Action(operation, resource, write, params)

    def run(self, cx: Context) -> Response:
        operation = cx.call.action.operation
        if operation not in self.operations:
            raise not_modelled(f"{self.name}:{operation}")
        return json_response(self.operations[operation](cx) or {}, media=_MEDIA)

    def refuse(self, error: AwsError, request_id: str) -> Response:
        body = {"__type": error.code, "message": error.message}
        return json_response(body, error.status(self.name), _MEDIA)


def invalid(message: str) -> AwsError:
    return AwsError("ValidationException", f"1 validation error detected: {message}")


def required(cx: Context, member: str) -> Any:
    if cx.params.get(member) is None:
        raise invalid(f"Value null at '{member}' failed to satisfy constraint: must not be null")
    return cx.params[member]
