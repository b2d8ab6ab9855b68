"""A client of `shunt mcp` that shows every message, for what an SDK will not send."""

import itertools
import json
import threading

import pytest

STATELESS = "2026-07-28"
ASKING = """
    profiles:
      careful:
        commands:
          ask:
            - {reason: removal needs sign-off, commands: [rm]}
            - {reason: the ledger is watched, paths: [/ledger]}
    profile: careful
"""


def envelope(revision=STATELESS, **capabilities):
    return {
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
    }


def text_of(result):
    return result["content"][0]["text"]


class Wire:
    def __init__(self, process):
        self.process = process
        self.ids = itertools.count(1)

    def send_bytes(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def receive(self):
        return json.loads(self.process.stdout.readline().decode())

    def start(self, method, /, **params):
        self.send(id=(number := next(self.ids)), method=method, params=params)
        return number

    def request(self, method, /, **params):
        number = self.start(method, **params)
        response = self.receive()
        assert response["id"] == number
        return response

    def initialize(self, revision="2025-11-25", **capabilities):
        return self.request("initialize", protocolVersion=revision, capabilities=capabilities)

    def start_line(self, command, **params):
        return self.start("tools/call", name="shell", arguments={"command": command}, **params)

    def call(self, name, **arguments):
        return self.request("tools/call", name=name, arguments=arguments)["result"]

    def text(self, name, **arguments):
        result = self.call(name, **arguments)
        assert not result["isError"], result
        return text_of(result)

    def failure(self, name, **arguments):
        result = self.call(name, **arguments)
        assert result["isError"], result
        return text_of(result)


@pytest.fixture
def serve(shunt):
    """Starts servers, on a workspace file with the given text. One that hangs is killed."""
    started = []

    def start(workspace=None, *options):
        if workspace:
            shunt.workspace(workspace)
        process = shunt.start("mcp", *shunt.options, *options)
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        started.append((process, watchdog))
        return Wire(process)

    yield start
    for process, watchdog in started:
        watchdog.cancel()
        with process:
            process.kill()
