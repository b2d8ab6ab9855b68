"""A small internet for one network namespace: names, web servers, a proxy and plain TCP."""

import base64
import gzip
import hashlib
import io
import json
import os
import random
import select
import socket
import socketserver
import ssl
import subprocess
import tarfile
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, quote, urlsplit

# Any other name under .test is at the first. scripts/isolated makes these local.
PUBLIC = "203.0.113.10"
ADDRESSES = {
    "other.test": ["203.0.113.11"],
    "banned.test": ["203.0.113.66"],
    "private.test": ["10.0.0.7"],
    "link.test": ["169.254.7.7"],
    "loop.test": ["127.0.0.1"],
    "mixed.test": ["10.0.0.7", PUBLIC],
    "nowhere.test": [],
}
CERTIFIED = "api.test other.test *.files.test private.test localhost".split()


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    address: str  # That it came to.


def wheel():
    files = {
        "greeting.py": "TEXT = 'hello'\n",
        "greeting-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
        "greeting-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "greeting-1.0.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def npm_package():
    files = {"package.json": '{"name":"greeting","version":"1.0.0"}', "index.js": "exports.t='hi'"}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class Web(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.serve
        raise AttributeError(name)

    def reply(self, body=b"", status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while size := int(self.rfile.readline(), 16):
            pieces.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(pieces)

    def serve(self):
        self.body = self.read_body()
        self.url = urlsplit(self.path)
        self.query = dict(parse_qsl(self.url.query))
        address = self.connection.getsockname()[0]
        self.server.internet.requests.append(
            Request(self.command, self.path, self.headers, self.body, address)
        )
        getattr(self, "page_" + (self.url.path + "/").split("/")[1], self.page_any)()

    def page_any(self):
        self.reply("hello\n")

    def page_redirect(self):
        self.reply(status=302, Location=self.query["to"])

    def page_zeros(self):
        self.reply(bytes(int(self.query["size"])))

    def page_packed(self):
        packed = gzip.compress(random.Random(1).randbytes(int(self.query["size"])), mtime=0)
        self.reply(packed, Content_Encoding=self.query["as"])

    def page_cut(self):
        size = int(self.query["size"])
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size + bytes(size // 2))
        self.close_connection = True

    def page_digest(self):
        self.reply(hashlib.sha256(self.body).hexdigest())

    def page_echo(self):
        """Gives the credentials back, in the way that the query says."""
        text = self.headers.get("Authorization", "")
        how = self.query.get("how")
        data = f"<{text}>\n".encode()
        if how in ("split", "gzip-split"):
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            if how == "gzip-split":
                self.send_header("Content-Encoding", "gzip")
                data = gzip.compress(data[:20]) + gzip.compress(data[20:])
            self.end_headers()
            for byte in data:
                self.wfile.write(b"1\r\n%c\r\n" % byte)
                time.sleep(0.001)
            self.wfile.write(b"0\r\nTrailer: %s\r\n\r\n" % text.encode())
        elif how == "until-closed":
            self.wfile.write(b"HTTP/1.0 200 %s\r\n\r\n%s" % (text.encode(), data))
            self.close_connection = True
        elif how == "header":
            self.reply(status=302, Location=f"https://other.test/?got={quote(text)}", X_Got=text)
        elif how == "gzip":
            self.reply(gzip.compress(data), Content_Encoding="gzip")
        elif how == "brotli":
            self.reply(data, Content_Encoding="br")
        elif how == "json":
            self.reply(json.dumps(text).replace("/", "\\/"))
        elif how == "escaped":
            self.reply(
                text.replace("+", "\\u002B").replace("/", "%2f") + text.replace("/", "&#x2F;")
            )
        elif how == "gzip-file":
            self.reply(gzip.compress(data))
        elif how == "gzip-late":
            self.reply(gzip.compress(os.urandom(3_000_000) + data))
        elif how == "base64":
            self.reply(base64.b64encode(data))
        elif how == "decoded":
            self.reply(base64.b64decode(text.split()[1]))
        elif how == "large":
            self.reply((b"x" * 4093 + data) * 1000)
        elif span := self.headers.get("Range"):
            first, last = map(int, span.removeprefix("bytes=").split("-"))
            self.reply(data[first : last + 1], 206)
        else:
            self.reply(data)

    def page_socket(self):
        self.wfile.write(b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n")
        self.wfile.write(self.rfile.readline().upper())
        self.close_connection = True

    def page_simple(self):
        link = "https://cdn.files.test/wheel/greeting-1.0-py3-none-any.whl"
        self.reply(f'<a href="{link}">{link}</a>', Content_Type="text/html")

    def page_wheel(self):
        self.reply(wheel())

    def page_greeting(self):
        dist = {"tarball": "https://cdn.files.test/tarball/greeting-1.0.0.tgz"}
        versions = {"1.0.0": {"name": "greeting", "version": "1.0.0", "dist": dist}}
        self.reply(json.dumps({"dist-tags": {"latest": "1.0.0"}, "versions": versions}))

    def page_tarball(self):
        self.reply(npm_package())

    def page_git(self):
        if "Authorization" not in self.headers and "receive-pack" in self.path:
            return self.reply(status=401, WWW_Authenticate='Basic realm="git"')
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.internet.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "agent",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": self.url.path.removeprefix("/git"),
            "QUERY_STRING": self.url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        answer = subprocess.check_output(["git", "http-backend"], input=self.body, env=env)
        head, _, body = answer.partition(b"\r\n\r\n")
        return self.reply(body, **dict(line.split(": ", 1) for line in head.decode().split("\r\n")))


class Proxy(Web):
    """Makes tunnels, and answers plain requests itself."""

    def serve(self):
        self.server.internet.proxied.append(
            (self.command, self.path, self.headers["Proxy-Authorization"])
        )
        if self.command != "CONNECT":
            return self.reply("from the proxy\n")
        if self.path.startswith("other"):
            return self.reply(status=403)
        self.close_connection = True
        with socket.create_connection((PUBLIC, 443)) as server:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {server: self.connection, self.connection: server}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)
        return None


class Shouter(socketserver.StreamRequestHandler):
    """Like a database, it is no web server. On port 2525 it speaks first."""

    def handle(self):
        if self.connection.getsockname()[1] == 2525:
            self.wfile.write(b"welcome\n")
        text = self.rfile.read()
        self.server.internet.heard.append(text)
        self.wfile.write(text.upper())


class Resolver(socketserver.BaseRequestHandler):
    def handle(self):
        query, link = self.request
        labels, at = [], 12
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode())
            at += size + 1
        name = ".".join(labels)
        internet = self.server.internet
        found = ADDRESSES.get(name, [PUBLIC])
        if query[at + 2] != 1:
            found = []
        else:
            if name == "rebinding.test" and name in internet.lookups:
                found = ["10.0.0.7"]
            internet.lookups.append(name)
        head = query[:2] + bytes([0x81, 0x80, 0, 1, 0, len(found), 0, 0, 0, 0])
        records = (b"\xc0\x0c\0\1\0\1\0\0\0\0\0\4" + socket.inet_aton(each) for each in found)
        link.sendto(head + query[12 : at + 5] + b"".join(records), self.client_address)


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = 256
    tls = None

    def finish_request(self, link, peer):
        self.internet.connections.append(link.getsockname())
        with suppress(OSError), self.tls.wrap_socket(link, True) if self.tls else link as opened:
            super().finish_request(opened, peer)


def certify(folder, name, *options):
    command = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256".split()
    files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    subprocess.run([*command, *files, *options], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / f"{name}.pem", folder / f"{name}.key")
    return context


class Internet:
    """Port 8443 has a certificate that nobody has signed."""

    def __init__(self, folder):
        self.folder = folder
        self.authority = folder / "authority.pem"
        self.forget()
        names = ",".join([*(f"DNS:{name}" for name in CERTIFIED), f"IP:{PUBLIC}"])
        leaf = ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
        certify(folder, "authority", "-addext", "keyUsage=keyCertSign")
        signed = certify(folder, "web", *leaf, "-CA", "authority.pem", "-CAkey", "authority.key")
        self.start(socketserver.UDPServer(("127.0.0.1", 53), Resolver))
        for port, handler, tls in [
            (80, Web, None),
            (8080, Web, None),
            (443, Web, signed),
            (8443, Web, certify(folder, "unsigned", *leaf)),
            (3128, Proxy, None),
            (5432, Shouter, None),
            (2525, Shouter, None),
        ]:
            server = Server(("", port), handler)
            server.tls = tls
            self.start(server)

    def start(self, server):
        server.internet = self
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def forget(self):
        self.lookups, self.connections, self.requests = [], [], []
        self.proxied, self.heard = [], []

    def credentials(self):
        return [request.headers["Authorization"] for request in self.requests]
