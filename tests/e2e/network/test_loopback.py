"""A session's own localhost."""

import socket

import pytest

from clients import every_client, python, request, tool_and_program

WAIT = "until curl -so /dev/null localhost:{0}; do sleep 0.02; done"
SERVE = "echo mine > /tmp/f; python3 -m http.server -d /tmp {0} 2>/dev/null >&2 & " + WAIT


@every_client
def test_a_job_serves_later_lines(operator, client):
    operator.run(SERVE.format(8000))

    for host in ("localhost", "127.0.0.1", "0.0.0.0", "app.localhost", "shunt"):
        result = operator.run(request(client, f"http://{host}:8000/f"))
        assert (result["stdout"], result["refusal"]) == ("mine\n", None), result


def test_other_sessions_and_the_host_cannot_reach_it(operator):
    first, second = operator.agent(), operator.agent()
    first.run(SERVE.format(8000))

    assert second.run("curl -s localhost:8000")["exit_code"] == 7
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", 8000))
    assert second.run(SERVE.format(8000))["exit_code"] == 0


def test_a_port_is_taken_for_as_long_as_a_process_holds_it(operator):
    bind = python("socket.create_server(('', 8000))")
    let_go = python(
        "socket.create_server(('', 8000)).close(); print(flush=True); __import__('time').sleep(9)"
    )
    operator.run(SERVE.format(8000))

    assert "Address already in use" in operator.run(bind)["stderr"]
    assert operator.run("kill $!; wait; curl -s localhost:8000")["exit_code"] == 7
    assert (
        operator.run(f"read < <({let_go}); curl -s localhost:8000; echo $?; {bind}; echo $?")[
            "stdout"
        ]
        == "7\n0\n"
    )


def test_node_serves_on_both_families(shunt):
    server = """node -e 'require("http").createServer((_, r) => r.end("hi ")).listen(3000)'"""
    line = f"{server} & {WAIT.format(3000)}; curl -s localhost:3000 '[::1]:3000'; kill $!"

    assert shunt.run(line).out == "hi hi "


@tool_and_program
@pytest.mark.parametrize(
    "host", "localhost 127.0.0.1 127.1 2130706433 0.0.0.0 [::1] a.localhost".split()
)
def test_it_is_not_the_hosts(shunt, network, internet, client, host):
    network(["*:*", "localhost:9"])

    result = shunt.json(request(client, f"http://{host}:8080/"))

    assert (result["exit_code"] != 0, result["refusal"], internet.connections) == (True, None, [])


@tool_and_program
@pytest.mark.parametrize("rule", ["localhost:8080", "127.0.0.1:8080"])
def test_a_rule_gives_one_of_the_hosts_ports(shunt, network, client, rule):
    network([rule])
    lines = [
        request(client, f"http://{place}/f")
        for place in ("localhost:8080", "127.1:8080", "localhost:8000")
    ]

    assert (
        shunt.run("; ".join([SERVE.format(8000), *lines, "kill $!"])).out == "hello\nhello\nmine\n"
    )
