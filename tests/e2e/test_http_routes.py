"""What each route of `shunt serve` does."""

import base64
import json
import re

import pytest

from http_server import OPENAPI, SOURCE, W

BYTES = bytes(range(256))


def encoded(data):
    return base64.b64encode(data).decode()


@pytest.fixture(params=["memory", "folder", "postgresql", "forwarded"])
def operator(request, start_server):
    """Every route must answer alike on each store, and from a server that lacks the workspace."""
    if request.param in ("memory", "folder"):
        return start_server(*(["--state", "state"] if request.param == "folder" else []))
    url = request.getfixturevalue("database")
    owner = start_server("--state", url)
    return owner if request.param == "postgresql" else start_server("--state", url)


def test_the_document_has_exactly_the_routes_of_the_server(start_server):
    operator = start_server()
    table = re.findall(
        r'{"(\w+)", "(/v1/.*?)", k(\w+), k\w+, \w+(?:, "(.*)")?}',
        (SOURCE / "router.cc").read_text(),
    )
    roles = {
        "": "Anyone",
        "operator": "Operators",
        "operator reviewer": "People",
        "operator session": "Agents",
        "operator reviewer session": "Everyone",
    }
    parameters = OPENAPI["components"]["parameters"]

    def query_of(operation):
        used = [parameters[one["$ref"].split("/")[-1]] for one in operation.get("parameters", [])]
        return " ".join(one["name"] for one in used if one["in"] == "query")

    described = {
        (method.upper(), re.sub(r"{\w+}", "*", path), who, query_of(operation))
        for path, operations in OPENAPI["paths"].items()
        for method, operation in operations.items()
        for who in [roles[" ".join(role for one in operation["security"] for role in one)]]
    }
    assert set(table) == described
    assert operator.ok("GET", "/v1/openapi.json") == OPENAPI
    assert operator.call("GET", "/v1/nothing").status == 404
    assert operator.call("PUT", "/v1/workspaces").headers["Allow"] == "GET, HEAD, POST"


def test_workspaces_are_made_listed_and_deleted(operator):
    config = {"mode": "exec", "env": {"TEAM": "cœur 🙂"}, "limits": {"timeout": 5}}
    assert operator.ok("POST", "/v1/workspaces", {"id": "a", "config": config})["id"] == "a"
    other = operator.ok("POST", "/v1/workspaces", {"config": "mounts: {/data: {vfs: ram}}"})
    assert {"path": "/data", "writable": True} in other["mounts"]
    assert operator.run("echo $TEAM", "/v1/workspaces/a")["stdout"] == "cœur 🙂\n"
    listed = {one["id"] for one in operator.ok("GET", "/v1/workspaces")}
    assert listed == {"a", "default", other["id"]}

    assert operator.call("POST", "/v1/workspaces", {"id": "a"}).status == 409
    agent = operator.agent("/v1/workspaces/a")
    operator.ok("DELETE", "/v1/workspaces/a")
    assert operator.call("GET", "/v1/workspaces/a").status == 404
    operator.ok("POST", "/v1/workspaces", {"id": "a"})
    assert agent.call("POST", "/v1/workspaces/a/cancel").status == 401


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/v1/workspaces", {"id": "../x"}, "an id has"),
        ("/v1/workspaces", {"config": {"mods": "exec"}}, "'mode'"),
        (f"{W}/sessions", {"profile": "carful"}, "careful"),
        (f"{W}/shell", {}, "'command' must be given"),
        (f"{W}/shell", {"command": 1}, "a string"),
        (f"{W}/shell", {"command": ":", "cdw": "/"}, "unknown key 'cdw'"),
        (f"{W}/shell", {"command": ":", "timeout": -1}, "above zero"),
        (f"{W}/shell", {"command": ":", "env": {"A": 1}}, "strings"),
        (f"{W}/shell", {"command": ":", "dry_run": "yes"}, "true or false"),
        (f"{W}/shell", {"command": ":", "stdin_base64": "*"}, "base64"),
        (f"{W}/shell?session=x", {"command": ":"}, "no parameter 'session'"),
        (f"{W}/shell?session_id=%zz", {"command": ":"}, "hexadecimal"),
        (f"{W}/shell", b'{"command": "\xff"}', "not JSON"),
        (f"{W}/shell", b"[]", "object"),
        (f"{W}/asks/x", {"answer": "yes"}, "allow or deny"),
        (f"{W}/changes/discard", {"paths": []}, "not empty"),
    ],
)
def test_a_mistake_is_named(operator, path, body, cause):
    answer = operator.call("POST", path, body)
    assert answer.status == 400
    assert cause in answer.json()["detail"]


def test_sessions_keep_their_own_state(operator):
    agent = operator.agent(agent_id="ada", profile="careful")
    agent.run("cd /tmp; x=1")
    assert operator.run("echo $PWD $x")["stdout"] == "/\n"
    as_agent = operator.ok(
        "POST", f"{W}/shell", {"command": "echo $x"}, session_id=agent.session_id
    )
    assert as_agent["stdout"] == "1\n"
    own = agent.ok("GET", f"{W}/sessions/{agent.session_id}")
    assert (own["agent_id"], own["profile"], own["cwd"]) == ("ada", "careful", "/tmp")
    assert own in operator.ok("GET", f"{W}/sessions")

    operator.ok("DELETE", f"{W}/sessions/{agent.session_id}")
    assert agent.call("POST", f"{W}/shell", {"command": ":"}).status == 401
    assert operator.call("POST", f"{W}/cancel", session_id=agent.session_id).status == 404
    default = operator.ok("GET", W)["default_session_id"]
    assert operator.call("DELETE", f"{W}/sessions/{default}").status == 409


def test_the_options_of_a_line(operator):
    result = operator.run("pwd; cat; echo $A; exit 3", cwd="/tmp", stdin="in\n", env={"A": "b"})
    assert (result["stdout"], result["exit_code"]) == ("/tmp\nin\nb\n", 3)
    assert operator.run("python3 -c pass", runtime="monty")["runtimes"] == {"python3": "monty"}
    assert operator.run("sleep 9", timeout=0.05)["exit_code"] == 124
    assert "+x" in operator.run("echo x >/f", dry_run=True)["diff"]
    explained = operator.ok("POST", f"{W}/explain", {"command": "node -e 1 >/f"})
    assert explained["commands"][0]["runtime"] == "sandbox"
    assert operator.run("ls /f")["exit_code"] == 2


def test_bytes_that_are_not_utf8_survive(operator):
    assert operator.run("cat", stdin_base64=encoded(BYTES))["stdout_base64"] == encoded(BYTES)
    operator.ok("POST", f"{W}/shell", {"command_base64": encoded(b"mkdir /d; echo >/d/\xfe")})
    operator.ok("PUT", f"{W}/files", BYTES, path=b"/d/new/\xff +&")
    assert operator.call("GET", f"{W}/files", path=b"/d/new/\xff +&").body == BYTES
    entries = operator.ok("GET", f"{W}/files", path="/d")["entries"]
    assert [(one["name"], one.get("name_base64"), one["kind"]) for one in entries] == [
        ("new", None, "directory"),
        ("\ufffd", encoded(b"\xfe"), "file"),
    ]


def test_files_obey_the_sessions_rules(operator):
    operator.run("mkdir /vault; echo key >/vault/key")
    agent = operator.agent(profile="careful")
    for method, body in [("GET", None), ("PUT", b"x"), ("DELETE", None)]:
        answer = agent.call(method, f"{W}/files", body, path="/vault/key")
        assert (answer.status, "credentials stay put" in answer.json()["detail"]) == (403, True)
    operator.ok("DELETE", f"{W}/files", path="/vault/key")
    assert operator.call("GET", f"{W}/files", path="/vault/key").status == 404


def test_a_stream_gives_output_before_the_line_ends(operator):
    line = "echo first; until [ -e /go ]; do sleep 0.01; done"
    with operator.start(f"{W}/shell?stream=true", {"command": line}) as link:
        while encoded(b"first\n").encode() not in (received := link.recv(4096)):
            assert received
        operator.ok("PUT", f"{W}/files", b"", path="/go")

    answer = operator.call(
        "POST", f"{W}/shell", {"command": r"printf '\xff' >&2; exit 4"}, stream=1
    )
    output, result = answer.records()
    assert (output, result["exit_code"]) == ({"stream": "stderr", "data": encoded(b"\xff")}, 4)


@pytest.mark.parametrize(
    ("answer", "statuses"),
    [
        ({"answer": "allow"}, [None, "pending"]),
        ({"answer": "allow", "scope": "session"}, [None, None]),
        ({"answer": "deny"}, ["deny"]),
    ],
)
def test_an_answer_holds_for_the_retry(operator, answer, statuses):
    agent = operator.agent(profile="careful")
    ask_id = agent.run("rm -f /x")["refusal"]["ask_id"]
    assert [ask["id"] for ask in operator.ok("GET", "/v1/asks")] == [ask_id]
    assert agent.ok("GET", f"{W}/asks")[0]["words"] == ["rm", "-f", "/x"]
    operator.ok("POST", f"{W}/asks/{ask_id}", answer)
    assert operator.call("POST", f"{W}/asks/{ask_id}", answer).status == 404
    assert [(agent.run("rm -f /x")["refusal"] or {}).get("kind") for _ in statuses] == statuses


def test_the_asks_command(operator, shunt):
    agent = operator.agent(agent_id="ada", profile="careful")
    line = r"rm -f 'a b' $'\e[2J'"
    ask_id = agent.run(line)["refusal"]["ask_id"]
    assert shunt.cli("asks", "--url", operator.url).out.splitlines() == [
        rf"{ask_id}  rm -f 'a b' '\x1b[2J'",
        "  removal needs sign-off",
        "  ada in default, from /",
    ]
    shunt.env["SHUNT_URL"] = operator.url
    assert json.loads(shunt.cli("asks", "--json").out)["id"] == ask_id
    assert shunt.cli("asks", "allow", ask_id, "--session").status == 0
    assert [agent.run(line)["exit_code"] for _ in range(2)] == [0, 0]
    assert shunt.cli("asks", "deny", ask_id).err == f"shunt: no ask '{ask_id}' is pending\n"
    assert shunt.cli("asks", "maybe", ask_id).status == 2
    shunt.env["SHUNT_TOKEN"] = agent.token
    assert "needs an operator's" in shunt.cli("asks").err


def test_changes_are_shown_applied_and_discarded(operator, shunt):
    operator.run("cd /repo; echo three >>notes.txt; echo new >new")
    assert "+three" in operator.ok("GET", f"{W}/changes")["diff"]
    assert "three" not in operator.ok("GET", f"{W}/changes", path="/repo/new")["diff"]
    left = operator.ok("POST", f"{W}/changes/apply", {"paths": ["/repo/notes.txt"]})
    assert [change["path"] for change in left["changes"]] == ["/repo/new"]
    assert operator.ok("POST", f"{W}/changes/discard") == {"changes": []}
    assert [path.read_text() for path in (shunt.folder / "repo").iterdir()] == ["one\ntwo\nthree\n"]


def test_snapshots(operator):
    agent = operator.agent()
    agent.run("x=1; echo 1 >/f")
    operator.ok("POST", f"{W}/snapshots", {"name": "a b"})
    assert operator.call("POST", f"{W}/snapshots", {"name": "a b"}).status == 409
    agent.run("x=2; echo 2 >/f")
    operator.ok("POST", f"{W}/snapshots/a%20b/restore")
    assert agent.run("echo $x; cat /f")["stdout"] == "1\n1\n"
    assert operator.ok("GET", f"{W}/snapshots") == [{"name": "a b"}]
    operator.ok("DELETE", f"{W}/snapshots/a%20b")
    assert operator.call("POST", f"{W}/snapshots/a%20b/restore").status == 404


@pytest.mark.parametrize("options", [[], ["--state", "state"]])
def test_the_audit_comes_in_pages(start_server, options):
    operator = start_server(*options)
    lines = [f": {n} #{'x' * 20000}" for n in range(20)]
    for line in lines:
        operator.run(line)
    seen, page = [], {"next": 0, "more": True}
    while page["more"]:
        page = operator.ok("GET", f"{W}/audit", after=page["next"])
        seen += [record["line"] for record in page["records"] if record["event"] == "line"]
    assert seen == lines
    latest = operator.ok("GET", f"{W}/audit")
    assert (latest["records"][-1]["line"], latest["next"]) == (lines[-1], page["next"])
    assert operator.ok("GET", f"{W}/audit", session_id="another")["records"] == []


def test_metrics_count_by_runtime(start_server):
    operator = start_server()
    agent = operator.agent(profile="careful")
    for line in [":", "false", "rm x", "python3 -c pass", "python3 -c pass"]:
        agent.run(line)
    assert operator.gauge('lines_total{runtime="workspace",outcome="failed"}') == 1
    assert operator.gauge('lines_total{runtime="sandbox",outcome="ok"}') == 2
    assert operator.gauge('refusals_total{runtime="workspace",kind="pending"}') == 1
    assert operator.gauge('line_seconds_bucket{runtime="workspace",le="100"}') == 3
    assert operator.gauge('line_seconds_sum{runtime="sandbox"}') > 0
