"""Writes and watches Settle's objects with less overhead than kubectl."""

import json
import re
import socket
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

from devtools.bench.waiting import wait_for
from devtools.failure import Failed
from devtools.objects import NAMESPACED, collection, is_ready
from sandbox.cluster import Cluster
from sandbox.wire import Json


class Kube:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._local = threading.local()

    def _send(self, method: str, path: str, body: Json, media: str = "application/json") -> None:
        if not hasattr(self._local, "client"):
            self._local.client = self.cluster.connect()
        client, headers = self._local.client, self.cluster.headers | {"Content-Type": media}
        try:
            client.request(method, path, json.dumps(body), headers)
            response = client.getresponse()
        except OSError:  # the server closes a connection that has been idle
            client.close()
            client.request(method, path, json.dumps(body), headers)
            response = client.getresponse()
        text = response.read()
        if response.status >= 300:
            raise Failed(f"{method} {path}: {text.decode()}")

    def _path(self, item: Json) -> str:
        metadata = item["metadata"]
        return f"{collection(item['kind'], metadata['namespace'])}/{metadata['name']}"

    def create_namespace(self, name: str, **labels: str) -> str:
        self._send("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        return name

    def create(self, item: Json) -> None:
        self._send("POST", collection(item["kind"], item["metadata"].get("namespace", "")), item)

    def create_all(self, items: Iterable[Json]) -> None:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.create, items))

    def get(self, item: Json) -> Json:
        return self.cluster.get(self._path(item))

    def patch(self, item: Json, change: Json) -> None:
        self._send("PATCH", self._path(item), change, "application/merge-patch+json")

    def delete(self, item: Json) -> None:
        self._send("DELETE", self._path(item), {})

    def count(self, kind: str, namespace: str) -> int:
        return len(self.cluster.get(collection(kind, namespace))["items"])

    def updates(self) -> int:
        """How often the API server was asked to change one of Settle's objects, refused or not."""
        lines = self.cluster.fetch("/metrics").decode().splitlines()
        counter = re.compile(r'apiserver_request_total\{.*"aws\.settle\.dev".*"(PATCH|PUT|APPLY)"')
        return sum(int(float(line.split()[-1])) for line in lines if counter.match(line))


class ReadyWatch:
    """Notes when each object of a namespace becomes Ready."""

    def __init__(self, kube: Kube, namespace: str) -> None:
        self._since: dict[str, float] = {}
        self._sockets: list[socket.socket] = []
        for kind in NAMESPACED:
            client = kube.cluster.connect(timeout=None)
            path = f"{collection(kind, namespace)}?watch=1&resourceVersion=0"
            client.request("GET", path, headers=kube.cluster.headers)
            self._sockets.append(client.sock)
            threading.Thread(target=self._follow, args=(client.getresponse(),), daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self._sockets:
            connection.shutdown(socket.SHUT_RDWR)

    def _follow(self, lines: Iterable[bytes]) -> None:
        try:
            for line in lines:
                item = json.loads(line)["object"]
                if is_ready(item):
                    self._since.setdefault(item["metadata"]["uid"], time.time())
                else:
                    self._since.pop(item["metadata"]["uid"], None)
        except Exception:  # shutting the socket ends it; any other end makes `wait` time out
            return

    def wait(self, count: int, patience: float) -> float:
        """The moment from which so many objects were all Ready."""

        def moment() -> float | None:
            times = list(self._since.values())
            return max(times) if len(times) >= count else None

        return wait_for(f"{count} objects to be Ready", moment, patience, 0.02)
