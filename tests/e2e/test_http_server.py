"""Who may call `shunt serve`, its limits, and its life."""

import json
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPException

import pytest

from far_sides import eventually
from http_server import OPENAPI, TOKEN, Client, W, answer_on

ENDLESS = {"command": "while :; do :; done"}
OPERATIONS = [
    (method.upper(), re.sub(r"{\w+}", "x", path.replace("{id}", "default")), operation["security"])
    for path, operations in OPENAPI["paths"].items()
    for method, operation in operations.items()
]


def test_each_route_needs_the_token_that_the_document_names(operator):
    agent = operator.agent()
    reviewer = Client(operator.url, operator.ok("POST", "/v1/tokens", {"name": "r"})["token"])
    forged = agent.token.replace(agent.session_id, operator.ok("GET", W)["default_session_id"])
    for method, path, security in OPERATIONS:
        for token in [None, TOKEN[:-1], TOKEN + "x", forged, reviewer.token[:-1]]:
            status = Client(operator.url, token).call(method, path).status
            assert status == (401 if security else 200), (method, path, token)
        for role, client in [("session", agent), ("reviewer", reviewer)]:
            if security and {role: []} not in security:
                assert client.call(method, path).status == 403, (method, path, role)


def test_a_sessions_token_reaches_no_other_session(operator):
    operator.ok("POST", "/v1/workspaces", {"id": "other"})
    agent, neighbour = operator.agent(profile="careful"), operator.agent(profile="careful")
    neighbour.run("rm secret-plan")
    for method, path, security in OPERATIONS:
        if {"session": []} not in security:
            continue
        assert agent.call(method, path.replace("default", "other")).status == 403
        if path.endswith("sessions/x"):
            answer = agent.call(method, path[:-1] + neighbour.session_id)
        else:
            answer = agent.call(method, path, session_id=neighbour.session_id)
        assert answer.status == 403, (method, path)
    assert agent.ok("GET", f"{W}/asks") == []
    assert "secret-plan" not in agent.run("cat /.bash_history; history")["stdout"]


def test_a_sessions_token_cannot_approve_its_own_ask(operator):
    agent = operator.agent(profile="careful")
    ask_id = agent.run("rm -f x")["refusal"]["ask_id"]
    assert agent.call("POST", f"{W}/asks/{ask_id}", {"answer": "allow"}).status == 403
    assert agent.run("rm -f x")["exit_code"] == 126


def test_a_token_is_made_and_printed_if_none_is_given(start_server, shunt):
    del shunt.env["SHUNT_TOKEN"]
    server = start_server()
    token = server.process.stdout.readline().decode().removeprefix("token: ").strip()
    assert len(token) == 64
    assert Client(server.url, token).run("echo hi")["stdout"] == "hi\n"


@pytest.mark.parametrize("token", ["", "pasted\r"])
def test_a_token_that_could_never_be_sent_is_refused(shunt, token):
    shunt.env["SHUNT_TOKEN"] = token
    assert "SHUNT_TOKEN must be" in shunt.cli("serve", "--port", "0").err


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LocalHost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "shunt.test", "Origin": "https://shunt.test"}, 200),
        ({"Host": "rebound.test"}, 403),
        ({"Host": "127.0.0.1.rebound.test"}, 403),
        ({"Origin": "http://page.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin(start_server, headers, status):
    operator = start_server("--allow-host", "shunt.test")
    assert operator.call("GET", "/v1/workspaces", headers=headers).status == status


def test_a_large_body_is_refused_before_it_is_sent(start_server):
    operator = start_server("--max-body", "1000")
    assert operator.call("PUT", f"{W}/files", b"x" * 1000, path="/f").status == 200
    assert operator.call("PUT", f"{W}/files", b"x" * 3_000_000, path="/f").status == 413
    assert operator.call("PUT", f"{W}/files", iter([b"x" * 600] * 2), path="/f").status == 413
    with operator.connect() as link:
        head = f"PUT {W}/files?path=/f HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1001\r\n"
        link.sendall(f"{head}Authorization: Bearer {TOKEN}\r\n\r\n".encode())
        assert answer_on(link)[0] == 413
    assert operator.run("wc -c </f")["stdout"] == "1000\n"


def test_deep_json_and_bad_http_are_refused(operator):
    assert operator.call("POST", "/v1/workspaces", b'{"config":' + b"[" * 10**6).status == 413
    for request, status in [(b"\x16\x03", 400), (b"GET / HTTP/1.1\r\nA: " + b"a" * 10**5, 431)]:
        with operator.connect() as link:
            link.sendall(request)
            assert answer_on(link)[0] == status


def test_one_connection_takes_many_requests(operator):
    with operator.start(f"{W}/shell", {"command": "echo 1"}) as link:
        assert answer_on(link)[1]["stdout"] == "1\n"
        link.sendall(b"GET /v1/health HTTP/1.1\r\nHost: localhost\r\nEmpty:\r\n\r\n")
        assert answer_on(link) == (200, {"status": "ok"})


def test_the_limit_on_connections(start_server):
    operator = start_server("--max-connections", "2")
    agent = operator.agent()
    eventually(lambda: operator.gauge("connections") == 1)
    with agent.start(f"{W}/cancel", {}) as first:
        assert answer_on(first)[0] == 200
        assert "this session's half" in agent.call("POST", f"{W}/cancel").json()["detail"]
        with operator.start(f"{W}/cancel", {}) as second:
            assert answer_on(second)[0] == 200
            answer = operator.call("POST", f"{W}/shell", {"command": ":"})
            assert (answer.status, answer.headers["Retry-After"]) == (429, "1")
            assert operator.call("GET", "/v1/health").status == 200
    eventually(lambda: agent.call("POST", f"{W}/cancel").status == 200)


def test_the_limit_on_lines_leaves_room_for_other_sessions(start_server):
    operator = start_server("--max-lines", "4")
    first, second, third = (operator.agent() for _ in range(3))
    with ExitStack() as stack:
        for agent, running in [(first, 2), (second, 4)]:
            for _ in range(2):
                stack.enter_context(agent.start(f"{W}/shell", {"command": "sleep 99"}))
            eventually(lambda running=running: operator.gauge("lines_running") == running)
            assert agent.call("POST", f"{W}/shell", {"command": ":"}).status == 429
        assert "--max-lines" in third.call("POST", f"{W}/shell", {"command": ":"}).json()["detail"]
    eventually(lambda: operator.gauge("lines_running") == 0)
    assert first.run("echo again")["stdout"] == "again\n"


@pytest.mark.parametrize("query", ["", "?stream=true"])
def test_a_client_that_disconnects_cancels_its_line(operator, query):
    with operator.start(f"{W}/shell{query}", ENDLESS):
        eventually(lambda: operator.gauge("lines_running") == 1)
    eventually(lambda: operator.gauge("lines_running") == 0)
    assert operator.run("echo free")["stdout"] == "free\n"


def start_endless(agent):
    link = agent.start(
        f"{W}/shell", {"command": f"begun=1; : >/tmp/{agent.session_id}; " + ENDLESS["command"]}
    )
    eventually(
        lambda: agent.call("GET", f"{W}/files", path=f"/tmp/{agent.session_id}").status == 200
    )
    return link


def test_cancelling(operator):
    agent = operator.agent()
    with start_endless(agent) as link:
        agent.ok("POST", f"{W}/cancel")
        assert answer_on(link)[1]["exit_code"] == 130


def test_200_clients_get_right_answers_beside_endless_loops(operator):
    together = threading.Barrier(200)

    def work(n):
        agent = operator.agent()
        together.wait(60)
        agent.run(f"n={n}; mkdir /tmp/$n; cd /tmp/$n")
        return [agent.run(f"echo $((n * {i})) >>f; tail -n 1 f")["stdout"] for i in range(5)]

    with ExitStack() as stack, ThreadPoolExecutor(200) as pool:
        for _ in range(4):
            stack.enter_context(start_endless(operator.agent()))
        answers = list(pool.map(work, range(200)))
        assert operator.gauge("lines_running") == 4
    assert answers == [[f"{n * i}\n" for i in range(5)] for n in range(200)]


def test_sigterm_finishes_or_cancels_lines_and_saves(start_server, state):
    operator = start_server("--state", state, "--grace", "3")
    quick, endless = operator.agent(), operator.agent()
    with (
        start_endless(endless) as slow,
        quick.start(f"{W}/shell", {"command": "sleep 1; x=done"}) as short,
    ):
        eventually(lambda: operator.gauge("lines_running") == 2)
        operator.process.send_signal(signal.SIGTERM)
        assert [answer_on(link)[1]["exit_code"] for link in (short, slow)] == [0, 130]
        assert operator.process.wait(60) == 0
    quick.url = endless.url = start_server("--state", state, "--grace", "3").url
    assert endless.run("echo $begun")["stdout"] == "1\n"
    assert quick.run("echo $x; ls /tmp")["stdout"] == f"done\n{endless.session_id}\n"


def test_after_kill_9_every_acknowledged_line_and_ask_is_there(start_server, state):
    operator = start_server("--state", state, "--grace", "3")
    operator.ok("POST", "/v1/workspaces", {"id": "made", "config": {"env": {"A": "b"}}})
    places = [W, "/v1/workspaces/made"] * 2
    agents = [operator.agent(place) for place in places]
    asker = operator.agent(profile="careful")
    acknowledged, asks = [[] for _ in agents], []

    def write(agent, place, done):
        with suppress(OSError, HTTPException):
            while True:
                line = f"last={len(done)}-{round_}; echo $last >>/tmp/{agent.session_id}"
                assert agent.run(line, place)["exit_code"] == 0
                done.append(f"{len(done)}-{round_}")

    for round_ in range(5 if state == "state" else 1):
        with ThreadPoolExecutor(4) as pool:
            writing = pool.map(write, agents, places, acknowledged)
            enough = max(map(len, acknowledged)) + 3
            eventually(lambda enough=enough: min(map(len, acknowledged)) > enough)
            asks.append(asker.run(f"rm {round_}")["refusal"]["ask_id"])
            operator.process.kill()
            list(writing)
        operator.process.wait()
        operator = start_server("--state", state, "--grace", "3")
        for client in [*agents, asker]:
            client.url = operator.url
        for agent, place, done in zip(agents, places, acknowledged, strict=True):
            last, *kept = agent.run(f"echo $last; cat /tmp/{agent.session_id}", place)[
                "stdout"
            ].split()
            assert set(done) <= set(kept)
            # Another session's save may have stored the file of the line that was cut short.
            assert last in (done[-1], kept[-1])
        assert [ask["id"] for ask in operator.ok("GET", f"{W}/asks")] == asks
    assert agents[1].run("echo $A", places[1])["stdout"] == "b\n"


def test_a_stored_workspace_keeps_its_folders_and_survives_their_absence(start_server, shunt):
    operator = start_server("--state", "state")
    config = {"mounts": {"/r": {"vfs": "disk", "config": {"root": "repo"}}}}
    operator.ok("POST", "/v1/workspaces", {"id": "a", "config": config})
    assert "in use by another server" in shunt.cli("serve", "--port", "0", "--state", "state").err
    home, shunt.options = shunt.folder, []
    shunt.folder = shunt.write("elsewhere/file", "").parent

    def restart(operator):
        operator.process.terminate()
        operator.process.wait(60)
        return start_server("--state", home / "state")

    (home / "repo").rename(home / "away")
    operator = restart(operator)
    refused = operator.call("POST", "/v1/workspaces/a/shell", {"command": "ls"})
    assert (refused.status, "repo" in refused.json()["detail"]) == (409, True)
    assert b"is not served" in operator.process.stderr.readline()
    assert operator.call("POST", "/v1/workspaces", {"id": "a"}).status == 409
    (home / "away").rename(home / "repo")
    operator = restart(operator)
    assert operator.run("ls /r", "/v1/workspaces/a")["stdout"] == "notes.txt\n"
    assert json.loads((home / "state/a/workspace.json").read_text())["version"] == 1
    operator.ok("DELETE", "/v1/workspaces/a")
    assert [path.name for path in (home / "state").iterdir() if path.is_dir()] == ["default"]
