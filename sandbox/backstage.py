"""AWS calls that the control API makes through boto3, against the true state."""

import threading
from datetime import datetime
from typing import Any

import boto3
from botocore import xform_name
from botocore.config import Config
from botocore.exceptions import ClientError, ParamValidationError

from sandbox.schema import BadRequest
from sandbox.wire import Json

CLIENT_CONFIG = Config(
    retries={"total_max_attempts": 1},
    s3={"addressing_style": "path"},
    proxies={},
    max_pool_connections=32,
)
_PLACEHOLDER = "BACKSTAGE"


class Backstage:
    def __init__(self, url: str) -> None:
        self._url = url
        self._session = boto3.Session(_PLACEHOLDER, "unused")
        self._clients: dict[tuple[str, str], Any] = {}
        self._lock = threading.Lock()
        self._current = threading.local()

    def call(
        self, access_key: str, region: str, service: str, operation: str, params: Json
    ) -> Json:
        client = self._client(service, region)
        self._current.access_key = access_key
        try:
            result = getattr(client, xform_name(operation))(**params)
        except ParamValidationError as error:
            raise BadRequest(str(error)) from None
        except ClientError as error:
            detail = error.response["Error"]
            return {"error": {"code": detail.get("Code"), "message": detail.get("Message", "")}}
        del result["ResponseMetadata"]
        return {"result": _plain(result)}

    def _client(self, service: str, region: str) -> Any:
        with self._lock:
            if (service, region) not in self._clients:
                client = self._session.client(
                    service, region, endpoint_url=self._url, config=CLIENT_CONFIG
                )
                client.meta.events.register("before-send", self._swap_key)
                self._clients[service, region] = client
            return self._clients[service, region]

    def _swap_key(self, request: Any, **_: object) -> None:
        # Clients are slow to make and signatures go unchecked, so one serves every account.
        signed = request.headers["Authorization"]
        text = signed.decode() if isinstance(signed, bytes) else signed
        request.headers["Authorization"] = text.replace(_PLACEHOLDER, self._current.access_key)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value
