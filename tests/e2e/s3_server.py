"""MinIO on loopback, and a relay in front of it that counts, delays and spoils requests."""

import http.client
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import botocore.config
import botocore.exceptions
import botocore.session

MINIO = Path(__file__).parents[2] / ".venv/minio/bin/minio"
BUCKET = "bucket"
USER = "test-user"
PASSWORD = "test-password"
KMS_KEY = "test-key"


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "data" / BUCKET).mkdir(parents=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = self.connect("s3")
        self.start()

    def connect(self, service: str) -> Any:
        """Amazon's own client, which tells what the server really holds."""
        return botocore.session.Session().create_client(
            service,
            region_name="us-east-1",
            endpoint_url=self.url,
            aws_access_key_id=USER,
            aws_secret_access_key=PASSWORD,
            config=botocore.config.Config(proxies={}, retries={"max_attempts": 0}),
        )

    def start(self) -> None:
        self.process = subprocess.Popen(
            [MINIO, "server", "--quiet", "--address", f"127.0.0.1:{self.port}", "data"],
            cwd=self.folder,
            env={
                "HOME": str(self.folder),
                "MINIO_ROOT_USER": USER,
                "MINIO_ROOT_PASSWORD": PASSWORD,
                "MINIO_BROWSER": "off",
                "MINIO_UPDATE": "off",
                "MINIO_CI_CD": "on",
                "MINIO_KMS_SECRET_KEY": f"{KMS_KEY}:{'A' * 43}=",
            },
        )
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
                self.client.list_objects_v2(Bucket=BUCKET, MaxKeys=1)
                return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError("MinIO did not start")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@dataclass
class Request:
    method: str
    path: str
    headers: Message


class Relay(ThreadingHTTPServer):
    """`spoil(request)` may return a status to fail with, a body, a list of its chunks, "cut" to
    send half, or "hang". It serves for any server that has a `port`."""

    request_queue_size = 64

    def __init__(self, server: Any, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.target = server.port
        self.requests: list[Request] = []
        self.spoil: Callable[[Request], object] = lambda request: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client may hang up at any time."""


class Forwarder(BaseHTTPRequestHandler):
    server: Relay
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.command, self.path, self.headers)
        self.server.requests.append(request)
        fault = self.server.spoil(request)
        if fault == "hang":
            self.rfile.read()
        elif isinstance(fault, bytes):
            self.answer(200, [("content-length", len(fault))], fault)
        elif isinstance(fault, list):
            self.answer(200, [("transfer-encoding", "chunked")], b"")
            for chunk in [*fault, b""]:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                time.sleep(0.05)
        elif isinstance(fault, int):
            # Like some servers, it repeats the credentials.
            error = f"<Error><Code>Spoilt</Code><Message>for {USER}</Message></Error>".encode()
            self.answer(fault, [("content-length", len(error))], error)
        else:
            with closing(http.client.HTTPConnection("127.0.0.1", self.server.target)) as target:
                target.request(self.command, self.path, body, dict(self.headers))
                reply = target.getresponse()
                body = reply.read()
            headers = [h for h in reply.getheaders() if h[0].lower() != "transfer-encoding"]
            if reply.chunked:
                headers.append(("content-length", str(len(body))))
            self.close_connection = fault == "cut"
            self.answer(reply.status, headers, body[: len(body) // 2] if fault else body)

    def answer(self, status: int, headers: list[tuple[str, Any]], body: bytes) -> None:
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward  # noqa: N815
    do_PROPFIND = do_MKCOL = do_MOVE = do_COPY = forward  # noqa: N815
