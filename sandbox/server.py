"""A keep-alive HTTP/1.1 server on loopback, with a thread for each connection."""

import contextlib
import re
import select
import socket
import ssl
import struct
import threading
import traceback
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from io import BufferedIOBase, BytesIO
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, unquote

from sandbox.wire import DOMAIN, Request, Reset, Response


class Server(ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 1024

    def __init__(
        self, answer: Callable[[Request], Response], tls: ssl.SSLContext, *, is_https: bool = False
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.tls = answer, tls
        if is_https:
            # The handshake is left to the connection's own thread.
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if is_https else 'http'}://127.0.0.1:{self.server_address[1]}"

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        # Tests kill clients in the middle of a call, and some clients refuse the certificate.
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def has_left(self) -> bool:
        """A client that waits for an answer sends nothing but the end of its connection."""
        poll = select.poll()
        poll.register(self.connection, select.POLLIN)
        return bool(poll.poll(0))

    def do_CONNECT(self) -> None:
        """As a client's HTTPS proxy, the server is also the far end. Nothing is forwarded."""
        self.close_connection = True
        if not self.path.endswith(f".{DOMAIN}:443"):
            self._send(Response(403, f"the sandbox serves only *.{DOMAIN}".encode()))
            return
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            _Handler(tunnel, self.client_address, self.server)

    def _serve(self) -> None:
        try:
            self._send(self._answer(self._receive()))
        except Reset:
            # Closing with a zero linger sends RST instead of FIN.
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            self.rfile.close()
            self.connection.close()

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _serve

    def _answer(self, request: Request) -> Response:
        try:
            return self.server.answer(request)
        except Reset:
            raise
        except Exception as error:
            # 501, because a client would retry a 500 and hide the sandbox's own bug.
            traceback.print_exc()
            return Response(501, f"the sandbox failed: {error!r}".encode())

    def _receive(self) -> Request:
        headers = {name.lower(): value for name, value in self.headers.items()}
        if "chunked" in headers.get("transfer-encoding", ""):
            body = _read_chunks(self.rfile)
        else:
            length = int(headers.get("content-length", 0))
            body = self.rfile.read(length)
            if len(body) < length:
                raise Reset
        if "aws-chunked" in headers.get("content-encoding", ""):
            body = _read_chunks(BytesIO(body))
        # A client that takes this server for its proxy sends a whole URL. Nothing is forwarded.
        path, _, query = re.sub(r"^http://[^/?]*", "", self.path).partition("?")
        members = dict(parse_qsl(query, keep_blank_values=True))
        return Request(self.command, unquote(path), members, headers, body, self, query)

    def _send(self, response: Response) -> None:
        phrase = self.responses.get(response.status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {response.status} {phrase}", f"Date: {self.date_time_string()}"]
        lines += [f"{name}: {value}" for name, value in response.headers.items()]
        if response.status != 204:
            lines.append(f"Content-Length: {len(response.body)}")
        body = b"" if self.command == "HEAD" or response.status == 204 else response.body
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)


def _read_chunks(stream: BufferedIOBase) -> bytes:
    chunks = []
    while size := int(stream.readline().split(b";")[0].strip() or b"0", 16):
        chunks.append(stream.read(size))
        stream.readline()
    while stream.readline().strip():  # trailers
        pass
    return b"".join(chunks)
