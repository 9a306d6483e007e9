"""Real Kubernetes control planes on loopback. There is no kubelet, so no pod runs."""

import base64
import contextlib
import http.client
import json
import secrets
import shutil
import signal
import socket
import ssl
import threading
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from sandbox import certificates
from sandbox.paths import CRDS, TOOLS
from sandbox.processes import Process, Processes, tail
from sandbox.schema import NotFound
from sandbox.wire import Json

_START_SECONDS = 120
# The API server uses more of the tests' CPU than any other program, so it collects
# its garbage less often than by default.
_GO_ENV = {"GOGC": "300"}


class ClusterError(Exception):
    pass


def _reserve_port() -> socket.socket:
    """A bound socket that never listens. It keeps others off the port while its server is down."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    # Set after binding, so that the port is ours alone but the server can still share it.
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return holder


class Cluster:
    def __init__(self, processes: Processes, programs: Path = TOOLS) -> None:
        """`programs` is the folder with Kubernetes' own servers."""
        self._programs = programs
        self.id = f"cluster-{secrets.token_hex(4)}"
        self.directory = processes.directory / self.id
        self.kubeconfig = self.directory / "kubeconfig"
        self._processes = processes
        self._running: dict[str, Process] = {}
        self._holders = [_reserve_port() for _ in range(3)]
        self._port, client, peer = (holder.getsockname()[1] for holder in self._holders)
        self._etcd, self._etcd_peer = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
        self._token = secrets.token_hex(16)
        self.headers = {"Authorization": f"Bearer {self._token}"}
        self._write_files()
        self._tls = ssl.create_default_context(cafile=self.directory / "ca.crt")

    def start(self, *, crds: bool) -> None:
        self._start_etcd()
        self.start_api_server()
        self._wait("the default namespace", lambda: self.get("/api/v1/namespaces/default"))
        if crds:
            self._apply_crds()
        # Last, because the garbage collector looks for new kinds only every 30 seconds.
        self._launch(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            "--controllers=namespace,garbagecollector,clusterrole-aggregation",
            "--leader-elect=false",
            "--secure-port=0",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        )

    def _start_etcd(self) -> None:
        self._launch(
            "etcd",
            f"--data-dir={self.directory / 'etcd'}",
            f"--listen-client-urls={self._etcd}",
            f"--advertise-client-urls={self._etcd}",
            f"--listen-peer-urls={self._etcd_peer}",
            f"--initial-advertise-peer-urls={self._etcd_peer}",
            f"--initial-cluster=default={self._etcd_peer}",
            "--unsafe-no-fsync",
            "--logger=zap",
        )

    def start_api_server(self) -> None:
        if "kube-apiserver" in self._running:
            return
        accounts_key = self.directory / "service-accounts.key"
        self._launch(
            "kube-apiserver",
            f"--etcd-servers={self._etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self._port}",
            "--permit-address-sharing",
            f"--tls-cert-file={self.directory / 'server.crt'}",
            f"--tls-private-key-file={self.directory / 'server.key'}",
            f"--token-auth-file={self.directory / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={accounts_key}",
            f"--service-account-signing-key-file={accounts_key}",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--endpoint-reconciler-type=none",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
        )
        self._wait("the API server", lambda: self.fetch("/readyz"))

    def stop_api_server(self) -> None:
        self._kill("kube-apiserver")

    def back_up(self) -> None:
        # A paused etcd's files are as after a crash, from which it recovers.
        self._running["etcd"].send_signal(signal.SIGSTOP)
        try:
            shutil.rmtree(self.directory / "backup", ignore_errors=True)
            shutil.copytree(self.directory / "etcd", self.directory / "backup")
        finally:
            self._running["etcd"].send_signal(signal.SIGCONT)

    def restore(self) -> None:
        """Go back to the backup, revision and all, as a restore without --bump-revision does."""
        if not (self.directory / "backup").exists():
            raise ClusterError("there is no backup to restore")
        self.stop_api_server()
        self._kill("etcd")
        shutil.rmtree(self.directory / "etcd")
        shutil.copytree(self.directory / "backup", self.directory / "etcd")
        self._start_etcd()
        self.start_api_server()

    def destroy(self) -> None:
        for program in reversed(list(self._running)):
            self._kill(program)
        for holder in self._holders:
            holder.close()
        shutil.rmtree(self.directory, ignore_errors=True)

    def kubectl(self, *arguments: str | Path) -> str:
        options = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.directory / 'cache'}"]
        code, output = self._processes.capture([TOOLS / "kubectl", *options, *arguments])
        if code:
            raise ClusterError(f"kubectl {' '.join(map(str, arguments))} failed:\n{output}")
        return output

    def get(self, path: str) -> Json:
        answer: Json = json.loads(self.fetch(path))
        return answer

    def store(self, key: str, stored: Json) -> None:
        """Write an object straight into etcd, as if an earlier release's CRDs had admitted it."""
        pair = {"key": f"/registry/{key}", "value": json.dumps(stored)}
        request = {name: base64.b64encode(text.encode()).decode() for name, text in pair.items()}
        with contextlib.closing(http.client.HTTPConnection(urlsplit(self._etcd).netloc)) as client:
            client.request("POST", "/v3/kv/put", json.dumps(request))
            if (status := client.getresponse().status) != 200:
                raise ClusterError(f"etcd refused {key}: HTTP {status}")

    @property
    def pids(self) -> list[int]:
        return [process.pid for process in self._running.values()]

    def connect(self, timeout: float | None = 20) -> http.client.HTTPSConnection:
        """A connection to the API server, for requests that carry `headers`."""
        return http.client.HTTPSConnection(
            "127.0.0.1", self._port, timeout=timeout, context=self._tls
        )

    def fetch(self, path: str) -> bytes:
        client = self.connect()
        try:
            client.request("GET", path, headers=self.headers)
            response = client.getresponse()
            body = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise ClusterError(f"GET {path}: {error}") from None
        finally:
            client.close()
        if response.status != 200:
            raise ClusterError(f"GET {path}: HTTP {response.status}")
        return body

    def _write_files(self) -> None:
        self.directory.mkdir()
        certificates.write_all(self.directory)
        (self.directory / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        authority = base64.b64encode((self.directory / "ca.crt").read_bytes()).decode()
        server = {
            "server": f"https://127.0.0.1:{self._port}",
            "certificate-authority-data": authority,
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "sandbox", "cluster": server}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
            "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "admin"}}],
            "current-context": "sandbox",
        }
        self.kubeconfig.write_text(json.dumps(config, indent=2))

    def _apply_crds(self) -> None:
        self.kubectl("apply", "--server-side", f"--filename={CRDS}")
        self._wait("the CRDs", self._crds_are_established)

    def _crds_are_established(self) -> bool:
        crds = self.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")["items"]
        return all(
            any(c["type"] == "Established" and c["status"] == "True" for c in conditions or ())
            for conditions in (crd.get("status", {}).get("conditions") for crd in crds)
        )

    def _launch(self, program: str, *arguments: str) -> None:
        log = self.directory / f"{program}.log"
        folder = TOOLS if program == "etcd" else self._programs
        self._running[program] = self._processes.start([folder / program, *arguments], log, _GO_ENV)

    def _kill(self, program: str) -> None:
        # A graceful stop would wait a minute for open watches.
        if process := self._running.pop(program, None):
            process.kill()
            process.wait()

    def _wait(self, what: str, is_ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            # The controller manager may exit while the API server is down; it is not needed here.
            for program in ("etcd", "kube-apiserver"):
                if self._running[program].poll() is not None:
                    log = tail(self.directory / f"{program}.log")
                    raise ClusterError(f"{program} exited:\n{log}")
            with contextlib.suppress(ClusterError):
                if is_ready():
                    return
            time.sleep(0.1)
        log = tail(self.directory / "kube-apiserver.log")
        raise ClusterError(f"waited {_START_SECONDS} s for {what}:\n{log}")


class Clusters:
    """The shared cluster, started when it is first asked for, and any private ones."""

    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._private: dict[str, Cluster] = {}
        self._shared: Cluster | ClusterError | None = None
        self._lock = threading.Lock()

    def shared(self) -> Cluster:
        with self._lock:
            if self._shared is None:
                try:
                    self._shared = self._start(crds=True)
                except ClusterError as error:
                    self._shared = error  # so that every test fails at once, with the reason
            if isinstance(self._shared, ClusterError):
                raise self._shared
            return self._shared

    def create(self, *, crds: bool) -> Cluster:
        cluster = self._start(crds=crds)
        self._private[cluster.id] = cluster
        return cluster

    def get(self, cluster_id: str) -> Cluster:
        if cluster_id not in self._private:
            raise NotFound(f"no cluster {cluster_id}")
        return self._private[cluster_id]

    def delete(self, cluster_id: str) -> None:
        self.get(cluster_id).destroy()
        del self._private[cluster_id]

    def _start(self, *, crds: bool) -> Cluster:
        cluster = Cluster(self._processes)
        try:
            cluster.start(crds=crds)
        except ClusterError:
            cluster.destroy()
            raise
        return cluster
