"""What one client can make the server hold, and the transport: TLS, HEAD and whole URLs."""

import json
import resource
import socket
import ssl
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from far_sides import eventually
from http_server import TOKEN, W, answer_on
from workers import status_of

MIB = 1 << 20
HEALTH = b"GET /v1/health HTTP/1.1\r\nHost: localhost\r\n\r\n"


def peak_of(operator):
    return int(status_of(operator.process.pid)["VmHWM"].split()[0]) << 10


def threads_of(operator):
    return int(status_of(operator.process.pid)["Threads"])


@pytest.mark.plain_build
def test_unread_responses_are_bounded_and_no_refused_line_has_run(operator):
    agent = operator.agent()
    line = {"command": "echo >> /tmp/ran; head -c 16000000 /dev/zero"}
    with ExitStack() as stack:
        links = [stack.enter_context(agent.start(f"{W}/shell", line)) for _ in range(26)]
        statuses = [int(link.recv(12, socket.MSG_PEEK | socket.MSG_WAITALL)[9:]) for link in links]
        ran = int(operator.agent().run("wc -l < /tmp/ran")["stdout"])
        assert sorted(statuses) == [200] * ran + [429] * (26 - ran)
        assert peak_of(operator) < 1024 * MIB
    eventually(lambda: agent.call("POST", f"{W}/shell", {"command": ":"}).status == 200)


def test_unread_files_are_bounded(start_server):
    operator = start_server("--max-buffered", "160MiB")
    agent = operator.agent()
    agent.run("head -c 16000000 /dev/zero > /f")
    with agent.connect() as link:
        head = f"GET {W}/files?path=/f HTTP/1.1\r\nHost: localhost\r\n"
        link.sendall(f"{head}Authorization: Bearer {agent.token}\r\n\r\n".encode())
        assert link.recv(12, socket.MSG_WAITALL) == b"HTTP/1.1 200"
        assert "--max-buffered" in agent.call("GET", f"{W}/files", path="/f").json()["detail"]
        assert len(operator.agent().call("GET", f"{W}/files", path="/f").body) == 16_000_000


@pytest.mark.plain_build
def test_waiting_requests_are_bounded(operator):
    agent = operator.agent()
    body = json.dumps({"command": "wc -c", "stdin": "a" * 16_000_000}).encode()
    with ExitStack() as stack, ThreadPoolExecutor(30) as pool:
        stack.enter_context(agent.start(f"{W}/shell", {"command": "sleep 99"}))
        eventually(lambda: operator.gauge("lines_running") == 1)
        calls = [pool.submit(agent.call, "POST", f"{W}/shell", body) for _ in range(30)]
        eventually(lambda: sum(call.done() for call in calls) == 28)
        assert operator.agent().run("wc -c", stdin="a" * 16_000_000)["stdout"] == "16000000\n"
        agent.ok("POST", f"{W}/cancel")
        assert sorted(call.result().status for call in calls) == [200] * 2 + [429] * 28
    assert peak_of(operator) < 512 * MIB


def test_silent_connections_keep_nobody_out_and_take_no_thread(start_server):
    operator = start_server("--max-connections", "8")
    with ExitStack() as stack:
        early = stack.enter_context(operator.start(f"{W}/shell", {"command": "echo a"}))
        assert answer_on(early)[0] == 200
        silent = [stack.enter_context(operator.connect()) for _ in range(600)]
        for link in silent[-100:]:
            link.sendall(HEALTH[:20])
        assert operator.run("echo b")["stdout"] == "b\n"
        assert operator.call("GET", "/v1/health").status == 200
        assert threads_of(operator) < 20
        assert {link.recv(1) for link in silent} == {b""}  # The last of them at their deadline.
        early.sendall(HEALTH)
        assert answer_on(early)[0] == 200


def test_one_session_cannot_take_the_descriptors_of_others(shunt, start_server):
    shunt.workspace("mounts: {/d: {vfs: disk, config: {root: repo}}}")
    operator = start_server()
    resource.prlimit(operator.process.pid, resource.RLIMIT_NOFILE, (1024, 1024))
    greedy = operator.agent()
    hold = "for j in {1..%d}; do exec {fd}</d/notes.txt; done; echo >> /tmp/held; sleep 60"

    assert greedy.run(f"for i in {{1..25}}; do ({hold % 20}) & done")["exit_code"] == 0
    eventually(lambda: operator.run("cat /tmp/held | wc -l")["stdout"] == "25\n")
    more = greedy.run(f"for i in {{1..25}}; do ({hold % 200}) & done; wait")
    assert (more["exit_code"], "open files" in more["stderr"]) == (125, True)
    assert operator.agent().run("cat /d/notes.txt")["stdout"] == "one\ntwo\n"
    assert operator.call("GET", "/v1/health").status == 200


def test_a_crowd_of_busy_jobs_gives_way_to_other_lines(operator):
    crowd = operator.agent()
    crowd.run("for i in {1..300}; do while :; do :; done & done")

    assert operator.agent().run("seq 300000 | sort -n | tail -1")["stdout"] == "300000\n"
    assert crowd.run("kill $(jobs -p); wait; jobs | wc -l")["stdout"] == "0\n"


def exchange(operator, request):
    with operator.connect() as link:
        link.sendall(request)
        link.shutdown(socket.SHUT_WR)
        return link.makefile("rb").read()


def test_head_gives_the_length_and_no_body(operator):
    answer = exchange(operator, HEALTH.replace(b"GET", b"HEAD") + HEALTH)

    assert answer.count(b"Content-Length: 15\r\n") == 2
    assert answer.count(b'{"status":"ok"}') == 1


@pytest.mark.parametrize(("name", "status"), [("localhost:1", b"200"), ("rebound.test", b"403")])
def test_a_whole_url_stands_in_for_the_host_header(operator, name, status):
    answer = exchange(operator, HEALTH.replace(b"/v1", f"HTTP://{name}/v1".encode()))

    assert answer.split()[1] == status


@pytest.mark.parametrize(
    ("framing", "status"),
    [
        ("Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1;a=b\r\n}\r\n0\r\nA: b\r\n\r\n", b"200"),
        ("Transfer-Encoding: chunked\r\n\r\nzz\r\n", b"400"),
        ("Transfer-Encoding: chunked\r\nContent-Length: 2\r\n\r\n{}", b"400"),
        ("Transfer-Encoding: gzip\r\n\r\n", b"400"),
        ("Content-Length: 99999999999999\r\n\r\n", b"413"),
        ("Content-Length: 9\r\n\r\n{}", b"408"),
    ],
)
def test_the_framing_of_a_body(operator, framing, status):
    head = f"POST {W}/sessions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"

    assert (
        exchange(operator, (head + framing).encode()).split()[1].replace(b"201", b"200") == status
    )


@pytest.fixture
def certificate(shunt):
    words = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*words.split(), *names], cwd=shunt.folder, capture_output=True, check=True)
    return shunt.folder / "cert.pem"


def test_tls(start_server, shunt, certificate):
    operator = start_server("--tls-cert", "cert.pem", "--tls-key", "key.pem")
    context = ssl.create_default_context(cafile=certificate)
    body = json.dumps({"command": "cat", "stdin": "a" * MIB}).encode()
    request = urllib.request.Request(f"{operator.url}{W}/shell", body)
    request.add_header("Authorization", f"Bearer {TOKEN}")
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context)
    )

    assert urlsplit(operator.url).scheme == "https"
    assert json.load(opener.open(request))["stdout"] == "a" * MIB
    assert shunt.cli("asks", "--url", operator.url).status != 0
    shunt.env["SSL_CERT_FILE"] = str(certificate)
    assert shunt.cli("asks", "--url", operator.url).status == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tls-cert cert.pem", "requires --tls-key"),
        ("--tls-cert key.pem --tls-key key.pem", "cannot use the certificate in key.pem"),
        ("--tls-cert cert.pem --tls-key cert.pem", "cannot use the key in cert.pem"),
    ],
)
def test_a_mistake_in_the_tls_options(shunt, certificate, options, cause):
    result = shunt.cli("serve", "--port", "0", *options.split())

    assert (result.status, cause in result.err) == (2, True)
