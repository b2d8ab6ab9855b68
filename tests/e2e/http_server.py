"""A running `shunt serve`, and a client that holds every answer to the OpenAPI document."""

import http.client
import json
import re
import socket
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import jsonschema
import pytest

SOURCE = Path(__file__).parents[2] / "src" / "server" / "http"
TOKEN = "operator-token"
W = "/v1/workspaces/default"
WORKSPACE = """
    mode: exec
    mounts: {/repo: {vfs: overlay, config: {root: repo}}}
    profiles:
      careful:
        commands:
          ask: [{reason: removal needs sign-off, commands: [rm]}]
          deny: [{reason: credentials stay put, paths: [/vault]}]
"""


def closed(schema):
    """The document lets a later version add keys. This one must have none that it leaves out."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return extra | {key: closed(value) for key, value in schema.items()}


OPENAPI = json.loads((SOURCE / "assets" / "openapi.json").read_text())
COMPONENTS = closed(OPENAPI["components"])


def validate(value, schema):
    jsonschema.Draft202012Validator({**closed(schema), "components": COMPONENTS}).validate(value)


def operation_of(method, path):
    for template, operations in OPENAPI["paths"].items():
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", template), path):
            return operations.get(method.lower())
    return None


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)

    def records(self):
        return [json.loads(line) for line in self.body.splitlines()]

    def check(self, operation, sent):
        responses = operation["responses"]
        assert self.status >= 400 or str(self.status) in responses
        described = responses.get(str(self.status), COMPONENTS["responses"]["Error"])
        if self.status == 202:
            return
        schema = described["content"][self.headers.get_content_type()].get("schema")
        if schema:
            is_stream = self.headers.get_content_subtype() == "x-ndjson"
            for value in self.records() if is_stream else [self.json()]:
                validate(value, schema)
        if self.status < 400 and isinstance(sent, dict):
            validate(sent, operation["requestBody"]["content"]["application/json"]["schema"])


@dataclass
class Client:
    url: str
    token: str | None
    session_id: str = ""

    def call(self, method, path, /, body=None, headers=None, **query) -> Answer:
        sent = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as link:
            link.request(method, target, data, sent | (headers or {}))
            response = link.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        if operation := operation_of(method, path):
            answer.check(operation, body)
        return answer

    def ok(self, method, path, /, body=None, **query):
        answer = self.call(method, path, body, **query)
        assert answer.status < 300, answer.body
        return answer.json()

    def once(self, key, command, workspace=W, **query) -> Answer:
        headers = {"Idempotency-Key": key}
        return self.call("POST", f"{workspace}/shell", {"command": command}, headers, **query)

    def at(self, other: "Client") -> "Client":
        """The same token, at another server."""
        return Client(other.url, self.token, self.session_id)

    def run(self, command, workspace=W, **fields):
        return self.ok("POST", f"{workspace}/shell", {"command": command, **fields})

    def agent(self, workspace=W, **fields) -> "Client":
        made = self.ok("POST", f"{workspace}/sessions", fields)
        return Client(self.url, made["token"], made["session_id"])

    def connect(self) -> socket.socket:
        address = urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=60)

    def start(self, path, body, headers="") -> socket.socket:
        """Sends a request, and leaves its answer unread."""
        text = json.dumps(body)
        link = self.connect()
        link.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
            f"{headers}Content-Length: {len(text)}\r\n\r\n{text}".encode()
        )
        return link

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0

    def gauge(self, name) -> float:
        text = self.call("GET", "/v1/metrics").body.decode()
        return float(re.search(rf"(?m)^shunt_{re.escape(name)} (\S+)$", text)[1])


def answer_on(link: socket.socket):
    response = http.client.HTTPResponse(link)
    response.begin()
    return response.status, json.loads(response.read())


@pytest.fixture
def start_server(shunt):
    """Starts one on a free port. The operator's client has the process in `process`."""
    shunt.env["SHUNT_TOKEN"] = TOKEN
    shunt.write("repo/notes.txt", "one\ntwo\n")
    shunt.workspace(WORKSPACE)
    with ExitStack() as cleanup:

        def start(*options, **popen_options):
            process = cleanup.enter_context(
                shunt.start("serve", "--port", "0", *shunt.options, *options, **popen_options)
            )
            cleanup.callback(process.kill)
            line = process.stdout.readline().decode()
            assert re.match(r"listening on https?://127.0.0.1:", line), process.stderr.read()
            operator = Client(line.split()[-1], TOKEN)
            operator.process = process
            return operator

        yield start


@pytest.fixture
def store_options():
    """A module overrides it to have `operator` on another store than memory."""
    return []


@pytest.fixture
def operator(start_server, store_options):
    return start_server(*store_options)
