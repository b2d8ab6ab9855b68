"""Servers that share PostgreSQL, each on a core of its own, and a command in a pod."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import shunt
from against_peers import Bench
from compare import Ratio, figure
from harness.cluster import BOX_IMAGE, kubectl
from harness.memory import memory_of
from http_load import ROUNDS, Rate, Server, rate_of, serving, share, show
from postgres_server import Postgres, running_postgres
from report import print_head, print_row

CORES = sorted(os.sched_getaffinity(0))
WORKING_LINE = "s=0; for ((i = 0; i < 20000; i++)); do ((s += i)); done"
STORED = 100_000
ACTIVE = 1000


@contextmanager
def replica(bench: Bench, state: str, rank: int) -> Iterator[Server]:
    with serving(bench, "--state", state, core=CORES[rank % len(CORES)]) as server:
        yield server


def workspaces(server: Server, count: int, line: str) -> list[tuple[Server, bytes]]:
    made = [server.call("POST", "")["id"] for _ in range(count)]
    return [(server, server.requests(one, 1, line)[0]) for one in made]


def compare(bench: Bench, work: str, loads: dict[str, list[tuple[Server, bytes]]]) -> None:
    """The second load's rate, of the first's."""
    rounds = [[rate_of(load) for load in loads.values()] for _ in range(ROUNDS)]
    rates: list[list[Rate]] = [list(of_load) for of_load in zip(*rounds, strict=True)]
    for name, of_load in zip(loads, rates, strict=True):
        show(name, of_load)
    bench.report.add(work, "", share(rates[1], rates[0]), met=True)


def rates(bench: Bench, url: str) -> None:
    with (
        tempfile.TemporaryDirectory(dir=bench.data) as folder,
        replica(bench, url, 0) as first,
        replica(bench, url, 1) as second,
        replica(bench, folder, 0) as alone,
    ):
        for name, line in [("`echo hi`", "echo hi"), ("a loop of 20,000 steps", WORKING_LINE)]:
            own, other = workspaces(first, 16, line), workspaces(second, 8, line)
            loads = {f"{name}, one replica": own, f"{name}, two replicas": own[:8] + other}
            compare(bench, f"two replicas over one, on {name}", loads)
        direct = workspaces(first, 1, "echo hi")
        loads = {"1 connection, a folder": workspaces(alone, 1, "echo hi")}
        compare(
            bench, "PostgreSQL's rate, of a folder's", loads | {"1 connection, PostgreSQL": direct}
        )
        loads = {
            "1 connection, direct": direct,
            "1 connection, forwarded": [(second, direct[0][1])],
        }
        compare(bench, "the rate of forwarded lines, of direct ones", loads)


def multiply(postgres: Postgres, url: str) -> None:
    """Copies the one stored workspace, row by row, since the API would take half an hour."""
    numbers = f"generate_series(2, {STORED}) AS n"
    steps = [
        f"INSERT INTO workspaces (id, record) SELECT 'w' || n, record FROM workspaces, {numbers}",
        "INSERT INTO blobs SELECT id + n * 1000, n, crc, bytes FROM blobs, " + numbers,
        f"INSERT INTO pieces SELECT n, snapshot, mount, inode, start, blob + n * 1000"
        f" FROM pieces, {numbers}",
        f"SELECT setval('blobs_id_seq', {STORED * 2000})",
    ]
    for table in ["settings", "inodes", "entries", "sessions", "history"]:
        columns = postgres.query(
            url,
            "SELECT string_agg(column_name, ', ' ORDER BY ordinal_position)"
            f" FROM information_schema.columns WHERE table_name = '{table}'"
            " AND table_schema = 'shunt' AND column_name <> 'workspace'",
        )
        steps.append(f"INSERT INTO {table} SELECT n, {columns} FROM {table}, {numbers}")
    postgres.query(url, "; ".join(["SET search_path = shunt", *steps]))


def many_stored(bench: Bench, postgres: Postgres) -> None:
    url = postgres.new_database()
    with replica(bench, url, 0) as server:
        server.run("w", "cd /tmp; for i in {1..5}; do seq $i 200 > $i.txt; done; x=1")
    multiply(postgres, url)
    postgres.query(f"{url}&user=admin", "ANALYZE; CHECKPOINT")
    with replica(bench, url, 0) as server:
        idle = memory_of(server.pid, "VmRSS")
        waits = []
        for n in range(2, STORED + 1, STORED // ACTIVE):
            start = time.perf_counter()
            server.run(f"w{n}", "((x == 1)) && grep -q 200 3.txt")
            waits.append(time.perf_counter() - start)
        active = memory_of(server.pid, "VmRSS")
    size = int(postgres.query(url, "SELECT pg_database_size(current_database())"))
    print_head(f"{STORED:,} stored workspaces, of five small files each", "What", "Measured")
    print_row("a replica's memory, with none open", f"{figure(idle / 1e6)} MB")
    print_row(f"the same, with {ACTIVE:,} open", f"{figure(active / 1e6)} MB")
    median, worst = statistics.median(waits), sorted(waits)[len(waits) * 99 // 100]
    print_row("opening one for a line", f"{figure(median * 1e3)} ms, p99 {figure(worst * 1e3)}")
    print_row("the database, for each", f"{figure(size / STORED / 1e3)} KB")


def replicas(bench: Bench) -> None:
    print_head("Servers that share PostgreSQL", "Load", "Lines a second", "p99, ms", "Refused")
    with running_postgres("max_wal_size=4GB") as postgres:
        rates(bench, postgres.new_database())
        many_stored(bench, postgres)


def pod(bench: Bench) -> None:
    words = [sys.executable, "-m", "harness.cluster", sys.executable, __file__]
    ratios = [float(word) for word in subprocess.check_output(words).split()]
    bench.report.at_least("a command in a pod, over `kubectl exec`", 20, Ratio.of(ratios))


def print_ratios_in_cluster() -> None:
    kubectl("run", "box", f"--image={BOX_IMAGE}")
    kubectl("wait", "--for=condition=Ready", "pod/box")
    runtime = {"name": "kubernetes", "config": {"pod": "box"}}
    workspace = shunt.Workspace(mode="exec", runtimes=[runtime])
    ways: list[Callable[[], str]] = [
        partial(kubectl, "exec", "box", "--", "busybox", "echo", "hi"),
        lambda: workspace.run("busybox echo hi").stdout.strip(),
    ]
    for _ in range(10):
        seconds = []
        for way in ways:
            way()
            start = time.perf_counter()
            assert [way() for _ in range(5)] == ["hi"] * 5
            seconds.append(time.perf_counter() - start)
        print(seconds[0] / seconds[1])


if __name__ == "__main__":
    print_ratios_in_cluster()
