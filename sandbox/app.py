"""The whole sandbox behind one port, and again behind another that speaks TLS."""

import http.client
import json
from typing import Self

from sandbox import certificates, control
from sandbox.aws import gateway
from sandbox.aws.world import Cloud
from sandbox.backstage import Backstage
from sandbox.cluster import Cluster, Clusters
from sandbox.processes import Processes
from sandbox.server import Server
from sandbox.wire import DOMAIN, Json, Request, Response

REGION = "eu-west-1"


class ControlError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.status = status


class Sandbox:
    def __init__(self, processes: Processes) -> None:
        self._cloud = Cloud()
        certificates.write_all(processes.directory)
        context = certificates.server_context(processes.directory)
        self._server = Server(self._answer, context)
        self._tls_server = Server(self._answer, context, is_https=True)
        self.url, self._ca_bundle = self._server.url, str(processes.directory / "ca.crt")
        self.clusters = Clusters(processes)
        tls = {"url": self._tls_server.url, "caBundle": self._ca_bundle}
        self._control = control.Control(self._cloud, Backstage(self.url), self.clusters, tls)

    def __enter__(self) -> Self:
        self._server.start()
        self._tls_server.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop()
        self._tls_server.stop()

    def control(self, method: str, path: str, body: Json | None = None) -> Json:
        """Call the control API as any other client would."""
        client = http.client.HTTPConnection(self.url.removeprefix("http://"))
        try:
            client.request(method, control.PREFIX + path, json.dumps(body or {}).encode())
            response = client.getresponse()
            text = response.read().decode()
        finally:
            client.close()
        if response.status != 200:
            raise ControlError(response.status, text)
        answer: Json = json.loads(text)
        return answer

    def exports(self, world: Json, cluster: Cluster | None = None) -> dict[str, str]:
        """The variables that aim a client at a cluster, or the shared one, as the delegate."""
        delegate, cluster = world["accounts"]["delegate"], cluster or self.clusters.shared()
        return {
            "SANDBOX_URL": self.url,
            "SANDBOX_WORLD": world["id"],
            "KUBECONFIG": str(cluster.kubeconfig),
            "KUBECACHEDIR": str(cluster.directory / "cache"),
            "AWS_ENDPOINT_URL": self.url,
            "AWS_REGION": REGION,
            "AWS_DEFAULT_REGION": REGION,  # the one that boto3 reads
            "AWS_ACCESS_KEY_ID": delegate["accessKeyId"],
            "AWS_SECRET_ACCESS_KEY": delegate["secretAccessKey"],
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def exports_over_tls(self, world: Json, cluster: Cluster | None = None) -> dict[str, str]:
        """Like `exports`, but each service and each bucket has a host name, as in AWS."""
        exports = self.exports(world, cluster)
        del exports["AWS_ENDPOINT_URL"]
        for service in (*gateway.SERVICES, "iam", "s3_control"):
            host = f"{service.replace('_', '-')}.{DOMAIN}"
            exports[f"AWS_ENDPOINT_URL_{service.upper()}"] = f"https://{host}"
        proxy = {"HTTPS_PROXY": self.url, "NO_PROXY": "127.0.0.1"}
        return exports | proxy | {"AWS_CA_BUNDLE": self._ca_bundle}

    def _answer(self, request: Request) -> Response:
        if request.path.startswith(control.PREFIX):
            return self._control.answer(request)
        return gateway.answer(self._cloud, request)
