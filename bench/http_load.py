"""The HTTP server under load: beside a greedy workspace, and with a state folder."""

import json
import os
import resource
import select
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

from against_peers import Bench
from compare import Ratio, figure
from report import print_head, print_row

TOKEN = "bench"
ROUNDS = 3
SECONDS = 2.0
CROWDS = {
    "500 busy jobs": "for i in {1..500}; do while :; do :; done & done",
    "200 busy programs": "for i in {1..200}; do dash -c 'while :; do :; done' & done",
    "500 busy children": "dash -c 'for i in $(seq 500); do while :; do :; done & done; wait' &",
    "100 busy jq workers": "for i in {1..100}; do jq -n 'repeat(1) | empty' & done",
}


@dataclass
class Rate:
    lines: float  # A second.
    p99: float  # Seconds.
    refused: int


@dataclass
class Server:
    port: int
    pid: int

    def call(self, method: str, path: str, body: object = None, key: str = "") -> Any:
        link = HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Authorization": f"Bearer {TOKEN}"} | ({"Idempotency-Key": key} if key else {})
        link.request(method, f"/v1/workspaces{path}", json.dumps(body or {}), headers)
        response = link.getresponse()
        answer = json.loads(response.read())
        link.close()
        assert response.status < 300, answer
        return answer

    def run(self, workspace: str, line: str) -> None:
        result = self.call("POST", f"/{workspace}/shell", {"command": line})
        assert result["exit_code"] == 0, result

    def requests(self, workspace: str, sessions: int, line: str = "echo hi") -> list[bytes]:
        """One for each new session."""
        body = json.dumps({"command": line})
        return [
            f"POST /v1/workspaces/{workspace}/shell HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {self.call('POST', f'/{workspace}/sessions')['token']}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            for _ in range(sessions)
        ]

    def rate(self, requests: list[bytes]) -> Rate:
        return rate_of([(self, request) for request in requests])


def rate_of(load: list[tuple[Server, bytes]]) -> Rate:
    """Each request has a connection, on which it is sent again as soon as it is answered."""
    waits, refused = [], 0
    with ExitStack() as stack:
        poll = stack.enter_context(select.epoll())
        links, sent = {}, {}
        for server, request in load:
            link = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            links[link.fileno()] = link, request
            poll.register(link, select.EPOLLIN)
        start = time.perf_counter()
        for fd, (link, request) in links.items():
            sent[fd] = time.perf_counter()
            link.sendall(request)
        while sent:
            for fd, _ in poll.poll():
                link, request = links[fd]
                answer, now = link.recv(65536), time.perf_counter()
                if b'"exit_code":0' in answer:
                    waits.append(now - sent[fd])
                else:
                    refused += 1
                del sent[fd]
                if now < start + SECONDS:
                    sent[fd] = now
                    link.sendall(request)
        elapsed = time.perf_counter() - start
    return Rate(len(waits) / elapsed, sorted(waits)[len(waits) * 99 // 100], refused)


@contextmanager
def serving(bench: Bench, *options: str, core: int | None = None) -> Iterator[Server]:
    words = [bench.program, "serve", "--port", "0", *options]
    if core is not None:
        words = ["taskset", "--cpu-list", str(core), *words]
    env = os.environ | {"SHUNT_TOKEN": TOKEN}
    with subprocess.Popen(words, env=env, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            server = Server(int(process.stdout.readline().rpartition(":")[2]), process.pid)
            server.call("POST", "", {"id": "w"}, key="first")
            yield server
        finally:
            process.terminate()


def show(work: str, rates: list[Rate]) -> None:
    lines = statistics.median(rate.lines for rate in rates)
    p99 = statistics.median(rate.p99 for rate in rates)
    print_row(work, figure(lines), figure(p99 * 1000), sum(rate.refused for rate in rates))


def share(rates: list[Rate], usual: list[Rate]) -> Ratio:
    return Ratio.of([a.lines / b.lines for a, b in zip(rates, usual, strict=True)])


def beside_crowds(bench: Bench) -> None:
    with serving(bench) as server:
        requests = server.requests("w", 8)
        alone = [server.rate(requests) for _ in range(ROUNDS)]
        show("8 connections", alone)
        for name, line in CROWDS.items():
            server.call("POST", "", {"id": "crowd"})
            server.run("crowd", line)
            server.rate(requests)  # The crowd is still starting.
            rates = [server.rate(requests) for _ in range(ROUNDS)]
            server.run("crowd", "(($(jobs -r | wc -l) > 0))")
            server.call("DELETE", "/crowd")
            show(f"8 connections, beside {name}", rates)
            bench.report.at_least(
                f"a server's rate beside {name}, of its rate", 0.25, share(rates, alone)
            )


def with_state(bench: Bench) -> None:
    with (
        tempfile.TemporaryDirectory(dir=bench.data) as folder,
        serving(bench) as plain,
        serving(bench, "--state", folder) as durable,
    ):
        loads = [(server, server.requests("w", 1000)) for server in (plain, durable)]
        rounds = [[server.rate(requests) for server, requests in loads] for _ in range(ROUNDS)]
        without, kept = (list(rates) for rates in zip(*rounds, strict=True))
        show("1,000 connections", without)
        show("1,000 connections, with `--state`", kept)
        bench.report.at_least(
            "a server's rate with `--state`, of its rate", 0.5, share(kept, without)
        )

        large = durable.requests("w", 1, "((${#a[@]})) || a=({1..1000000})")
        small = durable.requests("w", 1, "((${#a[@]})) || a=(1)")
        durable.rate(large)
        rounds = [[durable.rate(small), durable.rate(large)] for _ in range(ROUNDS)]
        usual, burdened = (list(rates) for rates in zip(*rounds, strict=True))
        show("1 connection, with `--state`", usual)
        show("the same, with a million-element array", burdened)
        bench.report.at_most(
            "a saved line beside a million-element array, times none", 2, share(usual, burdened)
        )


def server(bench: Bench) -> None:
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 8192), hard))
    print_head("The HTTP server", "Load", "Lines a second", "p99, ms", "Refused")
    beside_crowds(bench)
    with_state(bench)
