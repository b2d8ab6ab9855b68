"""The SDK's own program runs here, against a server that plays the model."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from claude_agent_sdk import ClaudeSDKClient, PermissionResultAllow, PermissionResultDeny
from scene import COUNT_LINE, REMOVE_LINE, TWO_ASKS, asking_workspace, check_outputs, example, left

from shunt.adapters.claude_agent_sdk import options


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        block, delta, stop = self.next_step(request)
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(self.server.outputs)}", "type": "message", "role": "assistant"}
        events = {
            "message_start": {"message": message | {"model": "m", "content": [], "usage": usage}},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for name, event in events.items():
            self.wfile.write(
                f"event: {name}\ndata: {json.dumps(event | {'type': name})}\n\n".encode()
            )

    def next_step(self, request):
        server = self.server
        if request.get("tools"):
            server.tools = [tool["name"] for tool in request["tools"]]
            contents = [each["content"] for each in request["messages"]]
            blocks = [
                block for content in contents if isinstance(content, list) for block in content
            ]
            results = [block["content"] for block in blocks if block["type"] == "tool_result"]
            server.outputs = [
                each if isinstance(each, str) else each[0]["text"] for each in results
            ]
        if not request.get("tools") or (done := len(server.outputs)) == len(server.lines):
            return (
                {"type": "text", "text": ""},
                {"type": "text_delta", "text": "Lisbon"},
                "end_turn",
            )
        use = {"type": "tool_use", "id": f"toolu_{done}", "name": "mcp__shunt__shell", "input": {}}
        arguments = json.dumps({"command": server.lines[done]})
        return use, {"type": "input_json_delta", "partial_json": arguments}, "tool_use"

    def log_message(self, *_):
        pass


@pytest.fixture
def model(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.outputs = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


async def test_the_example(model):
    model.lines = [COUNT_LINE, REMOVE_LINE]
    assert await example("with_claude_agent_sdk")("Which city?") == "Lisbon"
    check_outputs(model.outputs)
    assert "mcp__shunt__grep" in model.tools
    assert {"Bash", "Read", "Write", "Edit", "WebFetch"}.isdisjoint(model.tools)


async def test_each_ask_goes_to_can_use_tool(model):
    ws, asked, model.lines = asking_workspace(), [], [TWO_ASKS]

    async def can_use_tool(name, arguments, context):
        asked.append((name, arguments["command"], context.decision_reason))
        if "rm /tmp/a" in context.description:
            return PermissionResultAllow()
        return PermissionResultDeny(message="keep that one")

    async with ClaudeSDKClient(options(ws, can_use_tool=can_use_tool)) as client:
        await client.query("go")
        async for _ in client.receive_response():
            pass
    assert asked == [("mcp__shunt__shell", TWO_ASKS, "it removes")] * 2
    assert left(ws) == ["b"] and ws.files.read_text("/tmp/log") == "run\n"
    assert "start\nmid\nend\n" in model.outputs[0] and "keep that one" in model.outputs[0]
