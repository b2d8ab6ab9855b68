"""Asks, hooks, explanations, the audit and the servers."""

import pytest

from clients import request, tool_and_program
from http_server import W
from internet import PUBLIC

MANY = """node -e 'Promise.all([1, 2, 3, 4].map(() => fetch("https://api.test/")))
  .then((all) => console.log(all.length))'"""


def answer(operator, choice, scope="once"):
    (ask,) = operator.ok("GET", f"{W}/asks")
    operator.ok(
        "POST",
        f"{W}/asks/{ask['id']}",
        {"answer": choice} | ({"scope": scope} if choice == "allow" else {}),
    )
    return ask


@pytest.mark.parametrize(
    ("line", "out"),
    [("curl -sm 1 $(echo https://api.test{,})", "hello\n" * 2), (MANY, "4\n")],
)
def test_an_ask_holds_the_line_until_it_is_answered(start_server, network, internet, line, out):
    network(ask=["*"])
    operator = start_server()
    line = f"echo >> /tmp/runs; {line}"

    assert operator.run(line)["refusal"]["kind"] == "pending"
    assert (internet.lookups, internet.connections) == ([], [])
    assert answer(operator, "allow")["words"] == ["connect", "api.test:443"]
    assert operator.run(line)["stdout"] == out
    assert operator.run("wc -l < /tmp/runs")["stdout"] == "1\n"

    assert operator.run(line)["refusal"]["kind"] == "pending"
    answer(operator, "allow", "session")
    assert [operator.run(line)["stdout"] for _ in range(2)] == [out] * 2


def test_asks_that_the_words_show_come_before_the_line(start_server, network, internet):
    network(ask=["*"])
    operator = start_server()
    line = "curl -sd a api.test; wget -qO- other.test; curl -s '{a,b}.files.test'"

    for _ in range(4):
        assert (operator.run(line)["exit_code"], internet.requests) == (126, [])
        answer(operator, "allow")

    assert operator.run(line)["stdout"] == "hello\n" * 4


@tool_and_program
def test_an_ask_about_a_request(start_server, network, internet, client):
    network([{"host": "api.test", "methods": ["GET"]}], [{"host": "api.test", "methods": ["PUT"]}])
    operator = start_server()
    put = request(client, "https://api.test/a?b", method="PUT")

    assert operator.run(request(client, "https://api.test/"))["stdout"] == "hello\n"
    for choice, out in [("deny", ""), ("allow", "hello\n")]:
        assert operator.run(put)["exit_code"] == 126
        assert answer(operator, choice)["words"] == ["PUT", "api.test:443/a"]
        assert operator.run(put)["stdout"] == out
    assert [each.method for each in internet.requests] == ["GET", "PUT"]


@tool_and_program
def test_a_hook_in_a_script(shunt, network, internet, client):
    shunt.write(
        "hook.py",
        """
        import json, os
        ctx = json.loads(os.environ["MIRAGE_POLICY_CTX"])
        if ctx["port"] == 80:
            print(json.dumps({"kind": "deny", "reason": ctx["command"] + " to " + ctx["host"]}))
        """,
    )
    network(
        ["*"], profiles={"p": {"policy": {"pre_network": [{"script": "hook.py"}]}}}, profile="p"
    )

    refusal = shunt.json(request(client, "http://Other.test/"))["refusal"]

    assert refusal["reason"] == f"{'curl' if client == 'curl' else 'python3'} to other.test"
    assert internet.lookups == []
    assert shunt.run(request(client, "https://api.test/")).out == "hello\n"
    assert shunt.cli("check", "workspace.yaml").status == 0


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("curl https://api.test/", "allow"),
        ("curl -d a https://api.test/", "deny"),
        ("wget --post-data a api.test", "deny"),
        ("curl other.test", "ask"),
        ("curl -s api.test 10.0.0.7", "deny"),
        ("curl localhost:9", "allow"),
    ],
)
def test_explain_agrees_with_the_run(shunt, network, internet, line, outcome):
    network([{"host": "api.test", "methods": ["GET"]}], ["other.test"])

    explained = shunt.explain(line)

    assert (explained["outcome"], internet.lookups) == (outcome, [])
    refusal = shunt.json(line, "--audit", "log")["refusal"]
    assert explained["reason"] == (refusal and refusal["reason"])
    assert shunt.records("line")[0]["outcome"] == outcome


def test_the_audit_and_the_metrics_have_each_connection(start_server, network):
    network([{"host": "api.test", "methods": ["GET"]}])
    operator = start_server()

    operator.run(request("urllib", "https://api.test/a?b") + "; curl other.test:81")

    (record,) = [r for r in operator.ok("GET", f"{W}/audit")["records"] if r["event"] == "line"]
    keys = "host port address method path command".split()
    assert [[each[key] for key in keys] for each in record["connections"]] == [
        ["api.test", 443, None, "GET", "/a", "python3"],
        ["api.test", 443, PUBLIC, None, None, "python3"],
        ["other.test", 81, None, None, None, "curl"],
    ]
    assert record["connections"][2]["refusal"] == record["refusal"]
    for outcome in ("connected", "refused"):
        assert operator.gauge(f'network_total{{outcome="{outcome}"}}') == 1


def test_a_model_is_told_which_hosts_it_can_reach(shunt, network):
    def description(*options):
        listing = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n'
        tools = shunt.cli("mcp", *shunt.options, *options, stdin=listing).json()["result"]["tools"]
        return next(tool["description"] for tool in tools if tool["name"] == "shell")

    assert "no host is reachable" in description()
    network(
        ["*.files.test", {"host": "api.test", "methods": ["GET"]}],
        secrets={"TOKEN": {"value": "hunter22", "hosts": ["api.test"]}},
        profiles={"p": {"network": {"allow": ["a.files.test", "other.test"]}}},
    )
    assert "hosts: *.files.test, api.test (GET). $TOKEN" in description()
    assert "hosts: a.files.test." in description("--profile", "p")
