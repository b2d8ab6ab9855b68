"""The messages of `shunt mcp`: versions, mistakes, order, and the end."""

import json
import signal

import pytest

from mcp_wire import ASKING, STATELESS, envelope, text_of


@pytest.mark.parametrize(
    ("asked", "agreed", "structured"),
    [
        ("2024-11-05", "2024-11-05", False),
        ("2025-03-26", "2025-03-26", False),
        ("2025-06-18", "2025-06-18", True),
        ("2025-11-25", "2025-11-25", True),
        (STATELESS, "2025-11-25", True),
        ("1.0", "2025-11-25", True),
    ],
)
def test_the_handshake(serve, asked, agreed, structured):
    wire = serve()
    assert wire.initialize(asked)["result"]["protocolVersion"] == agreed
    wire.send(method="notifications/initialized")
    assert ("outputSchema" in wire.request("tools/list")["result"]["tools"][0]) == structured
    assert ("structuredContent" in wire.call("shell", command="true")) == structured


def test_stateless_requests(serve):
    wire = serve()
    found = wire.request("server/discover", _meta=envelope())["result"]
    assert found["supportedVersions"][0] == STATELESS
    assert (found["resultType"], found["cacheScope"]) == ("complete", "private")
    assert found["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "shunt"
    error = wire.request("tools/list", _meta=envelope("2099-01-01"))["error"]
    assert error["code"] == -32022
    assert error["data"] == {"supported": found["supportedVersions"], "requested": "2099-01-01"}
    assert wire.request("server/discover")["error"]["code"] == -32602


def call_with(params):
    return b'{"jsonrpc":"2.0","method":"tools/call","params":' + params + b', "id": 7}'


MISTAKES = {
    "not JSON": (b"hello", -32700, None),
    "not UTF-8": (call_with(b'{"name":"\xff"}'), -32700, 7),
    "half a surrogate pair": (call_with(rb'{"name":"\ud800 \\\" }"}'), -32700, 7),
    "NUL": (call_with(b"{}") + b"\0x", -32700, 7),
    "huge number": (call_with(b'{"n":1e999}'), -32700, 7),
    "no object": (b"42", -32600, None),
    "empty batch": (b"[]", -32600, None),
    "no version": (b'{"id":"a","method":"ping"}', -32600, "a"),
    "null id": (b'{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600, None),
    "unknown method": (b'{"jsonrpc":"2.0","id":7,"method":"x"}', -32601, 7),
    "params": (call_with(b"[1]"), -32602, 7),
    "unknown tool": (call_with(b'{"name":"x"}'), -32602, 7),
    "arguments": (call_with(b'{"name":"shell","arguments":"ls"}'), -32602, 7),
    "deep": (call_with(b"[" * 100_000 + b"]" * 100_000), -32600, 7),
    "wide": (call_with(b"[" + b"0," * 100_000 + b"0]"), -32600, 7),
    "long": (call_with(b'{"id":1,"x":"' + b"a" * (16 << 20) + b'"}'), -32600, 7),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_gets_an_error_and_the_server_goes_on(serve, name):
    line, code, number = MISTAKES[name]
    wire = serve()
    wire.send_bytes(line)
    response = wire.receive()
    assert (response["error"]["code"], response["id"]) == (code, number)
    assert wire.text("shell", command="echo ok") == "ok\n"


def test_what_needs_no_answer_gets_none(serve):
    wire = serve()
    wire.send_bytes(b" \r")
    wire.send(method="notifications/unknown")
    wire.send(method="notifications/cancelled", params={"requestId": 99})
    wire.send(id="stray", result={})
    wire.send_bytes(b'\xef\xbb\xbf{"jsonrpc":"2.0","id":0,"method":"ping"}\r')
    assert wire.receive() == {"jsonrpc": "2.0", "id": 0, "result": {}}


def test_a_batch(serve):
    wire = serve()
    wire.initialize("2025-03-26")
    params = {"name": "shell", "arguments": {"command": "echo a"}}
    batch = [{"id": 1, "method": "tools/call", "params": params}, {"id": 2, "method": "ping"}]
    batch.append({"method": "notifications/initialized"})
    wire.send_bytes(json.dumps([{"jsonrpc": "2.0", **part} for part in batch]).encode())
    results = {response["id"]: response["result"] for response in wire.receive()}
    assert (len(results), text_of(results[1]), results[2]) == (2, "a\n", {})


def test_cancelled_calls_get_no_response(serve):
    wire = serve()
    running, waiting = wire.start_line("sleep 500"), wire.start_line("x=ran")
    assert wire.request("ping")["result"] == {}
    for number in (waiting, running):
        wire.send(method="notifications/cancelled", params={"requestId": number})
    assert wire.text("shell", command="echo x=$x") == "x=\n"


def test_lines_run_in_order_and_the_end_of_stdin_stops_a_long_one(serve):
    wire = serve()
    for _ in range(50):
        wire.start_line("echo $((++n))")
    texts = [text_of(wire.receive()["result"]) for _ in range(50)]
    assert texts == [f"{n}\n" for n in range(1, 51)]
    wire.start_line("sleep 500")
    wire.process.stdin.close()
    assert wire.receive()["result"]["structuredContent"]["exit_code"] == 130
    assert wire.process.wait() == 0


def test_a_signal_ends_the_server(serve):
    wire = serve()
    wire.start_line("sleep 500")
    wire.request("ping")
    wire.process.terminate()
    assert wire.process.wait() == -signal.SIGTERM


def test_cancelling_withdraws_the_question(serve):
    wire = serve(ASKING)
    wire.initialize(elicitation={})
    number = wire.start_line("rm $'a\\nDirectory: /tmp'")
    question = wire.receive()
    assert 'Command: rm "a\\nDirectory: /tmp"\n' in question["params"]["message"]
    wire.send(method="notifications/cancelled", params={"requestId": number})
    assert wire.receive()["params"] == {"requestId": question["id"]}
    assert wire.text("shell", command="echo ok") == "ok\n"


def test_a_client_without_forms_is_not_asked(serve):
    wire = serve(ASKING)
    wire.initialize(elicitation={"url": {}})
    assert "requires approval" in wire.failure("shell", command="rm a")


def attempt(wire, arguments, state=None, decision="once"):
    params = {"name": "shell", "arguments": arguments, "_meta": envelope(elicitation={})}
    if state:
        reply = {"action": "accept", "content": {"decision": decision}}
        params |= {"requestState": state, "inputResponses": {"approval": reply} if decision else {}}
    return wire.request("tools/call", **params)


def test_a_retry_is_bound_to_its_call_and_works_once(serve):
    wire = serve(ASKING)
    line = {"command": "rm -f a"}
    state = attempt(wire, line)["result"]["requestState"]
    assert attempt(wire, line, "guess")["error"]["code"] == -32602
    assert attempt(wire, {"command": "rm -f b"}, state)["error"]["code"] == -32602
    assert attempt(wire, line, state, None)["result"]["resultType"] == "input_required"
    assert attempt(wire, line, state)["result"]["isError"] is False
    assert attempt(wire, line, state)["error"]["code"] == -32602


def test_an_answer_after_the_timeout_runs_nothing(serve):
    wire = serve(ASKING)
    line = {"command": "touch a; rm a", "timeout": 1}
    state = attempt(wire, line)["result"]["requestState"]
    wire.text("shell", command="touch a")  # It waits for the line that asked.
    assert "was not used" in text_of(attempt(wire, line, state)["result"])
    assert wire.text("shell", command="ls a") == "a\n"


def test_options(shunt, serve):
    wire = serve(ASKING.replace("profile: careful", ""), "-p", "careful", "--audit", "log")
    wire.failure("shell", command="rm a")
    assert shunt.records("line")[0]["profile"] == "careful"
    for options in (["mcp", "-p", "x"], ["mcp", "--json"], ["--json", "mcp"], ["mcp", "x"]):
        result = shunt.cli(*options)
        assert (result.status, result.out) == (2, "") and result.err


def test_a_state_file_outlasts_the_server(serve):
    wire = serve(None, "--state", "state.db")
    wire.text("shell", command="cd /tmp; name=a")
    wire.text("write", path="a", content="kept\n")
    wire.process.stdin.close()
    assert wire.process.wait() == 0
    assert serve(None, "--state", "state.db").text("shell", command="cat $name") == "kept\n"
