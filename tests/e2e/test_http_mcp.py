"""MCP's streamable HTTP, with the official SDK as its client."""

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from far_sides import eventually
from http_server import W
from workers import status_of

pytestmark = pytest.mark.anyio
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


def shell_call(command, **more):
    params = {"name": "shell", "arguments": {"command": command}, **more}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_tools_act_as_the_tokens_session(operator, mode):
    agent = operator.agent(profile="careful")
    progress = []

    async def approve(*_):
        return ElicitResult(action="accept", content={"answer": "once"})

    async def note(value, *_):
        progress.append(value)

    headers = {"Authorization": f"Bearer {agent.token}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        transport = streamable_http_client(f"{operator.url}{W}/mcp", http_client=http)
        async with Client(transport, mode=mode, elicitation_callback=approve) as client:
            assert len((await client.list_tools()).tools) == 8
            await client.call_tool("write", {"path": "/tmp/a", "content": "hi"})
            line = {"command": "x=$(cat /tmp/a); sleep 1.6; echo $x"}
            result = await client.call_tool("shell", line, progress_callback=note)
            assert (result.structured_content["stdout"], progress[0]) == ("hi\n", 1)
            # The holder of the token is the agent, so its client is never asked to approve.
            asked = await client.call_tool("shell", {"command": "rm /tmp/a"})
            assert asked.structured_content["refusal"]["kind"] == "pending"
    assert agent.run("echo $x")["stdout"] == "hi\n"
    assert len(operator.ok("GET", f"{W}/asks")) == 1


@pytest.mark.parametrize("wrong", ["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name", None])
def test_the_stateless_revision_needs_headers_that_match(operator, wrong):
    headers = {
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": "tools/call",
        "Mcp-Name": "shell",
    }
    headers |= {wrong: "read"} if wrong else {}
    answer = operator.call("POST", f"{W}/mcp", shell_call(":", _meta=META), headers)
    code = answer.json().get("error", {}).get("code")
    assert (answer.status, code) == ((400, -32020) if wrong else (200, None))


def test_statuses(operator):
    notice = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    assert operator.call("POST", f"{W}/mcp", notice).status == 202
    assert operator.call("POST", f"{W}/mcp", b"{").status == 400
    assert operator.call("POST", f"{W}/mcp", notice, {"MCP-Protocol-Version": "1"}).status == 400
    assert operator.call("GET", f"{W}/mcp").status == 405


def test_a_client_that_disconnects_cancels_its_call_and_leaves_no_thread(operator):
    def threads():
        return int(status_of(operator.process.pid)["Threads"])

    operator.call("GET", "/v1/health")  # The thread of the sockets is there by then.
    before = threads()
    with operator.start(f"{W}/mcp", shell_call("while :; do :; done")):
        eventually(lambda: operator.gauge("lines_running") == 1)
    assert operator.run("echo free")["stdout"] == "free\n"
    eventually(lambda: threads() <= before)


def test_a_cancellation_reaches_only_its_own_clients_call(operator):
    def join():
        params = {"protocolVersion": "2025-11-25", "capabilities": {}}
        hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}
        return operator.call("POST", f"{W}/mcp", hello).headers["Mcp-Session-Id"]

    def cancel(client):
        notice = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
        assert operator.call("POST", f"{W}/mcp", notice, {"Mcp-Session-Id": client}).status == 202

    mine, other = join(), join()
    line = shell_call(": > /up; until [ -e /go ]; do sleep .01; done; rm /up /go; echo done")
    for canceller, answer in [(other, b"done"), (mine, b" 202 ")]:
        with operator.start(f"{W}/mcp", line, f"Mcp-Session-Id: {mine}\r\n") as link:
            eventually(lambda: operator.call("GET", f"{W}/files", path="/up").status == 200)
            cancel(canceller)
            operator.ok("PUT", f"{W}/files", b"", path="/go")
            assert answer in link.recv(4096)
