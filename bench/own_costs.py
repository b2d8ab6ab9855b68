"""What shunt's own features cost, and how its costs grow."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import shunt
import work
from against_peers import IN_RAM, Bench
from compare import ROUNDS, Ratio, figure, ratio, time_all
from docker_engine import CONTAINER, private_engine
from harness.memory import memory_of
from products import Program, Served
from report import print_head, print_row


def seconds_of(action: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        action()
    return (time.perf_counter() - start) / repeats


def ratio_of(above: Callable[[], float], below: Callable[[], float]) -> Ratio:
    return Ratio.of([above() / below() for _ in range(ROUNDS)])


def kilobytes_each(kind: str, count: int) -> float:
    workspace = shunt.Workspace()
    make = workspace.session if kind == "session" else shunt.Workspace
    before = memory_of(os.getpid(), "VmRSS")
    idle = [make() for _ in range(count)]
    for session in idle:
        session.run("x=1; echo $x")
    return (memory_of(os.getpid(), "VmRSS") - before) / count / 1000


def density(bench: Bench) -> None:
    for kind, count, target in [("workspace", 20_000, 16), ("session", 100_000, 4)]:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            measured = fresh.submit(kilobytes_each, kind, count).result()
        bench.report.at_most(f"KB for each of {count:,} idle {kind}s", target, measured)


def threads(bench: Bench) -> None:
    workspace = shunt.Workspace()
    workspace.run(work.SMALL_SETUP)
    lines = [line for line in work.SMALL if "out.txt" not in line and "mkdir" not in line]

    def drive(line: str) -> None:
        session = workspace.session()
        session.run("cd /tmp/w")
        for _ in range(1500):
            session.run(line)

    def seconds_on(count: int) -> float:
        # Lines long enough that Python's own lock is not what is measured.
        with ThreadPoolExecutor(count) as pool:
            return seconds_of(lambda: list(pool.map(drive, ["\n".join(lines)] * 2)))

    bench.report.at_least(
        "lines a second on two threads, over one",
        1.7,
        ratio_of(lambda: seconds_on(1), lambda: seconds_on(2)),
    )
    bash, loop = Program("bash", "-c", cwd=bench.data), f"({work.LOOPS['arithmetic']})"
    ceiling = ratio_of(
        lambda: bash.run([f"{loop}; {loop}"]).seconds,
        lambda: bash.run([f"{loop} & {loop}; wait"]).seconds,
    )
    print(f"\nTwo bash processes on this machine, over one: {ceiling}")


def cancelling(bench: Bench) -> None:
    workspace = shunt.Workspace({"/data": shunt.Mount("disk", root=str(bench.data))})
    delays = []
    for line in work.RUNAWAYS:
        for wait in [0.05, 0.15, 0.3]:
            runner = threading.Thread(target=workspace.run, args=[line])
            runner.start()
            time.sleep(wait)
            delays.append(seconds_of(workspace.cancel) + seconds_of(runner.join))
    bench.report.at_most("ms to cancel a line: the longest", 50, max(delays) * 1000)


def rules(bench: Bench) -> None:
    shapes = ["/vault/{n}/*", "{top}/tree/d{n}/private", "*.key{n}", "{top}/tree/*/secret{n}.txt"]
    for place, top, setup in [
        ("disk", "/data", "cd /data"),
        ("RAM", "/ram", IN_RAM.format("tree")),
    ]:
        deny = [{"paths": [shapes[n % 4].format(n=n, top=top)]} for n in range(100)]
        settings = {"profiles": {"p": {"commands": {"deny": deny}}}, "profile": "p"}
        with (
            Served("shunt", bench.data, setup) as free,
            Served("shunt", bench.data, setup, **settings) as ruled,
        ):
            times = time_all({"free": free, "ruled": ruled}, work.TREES["grep -r"])
        bench.report.at_most(
            f"`grep -r` on {place} with 100 rules, times none",
            1.2,
            ratio(times["ruled"], times["free"]),
        )


def forking(bench: Bench) -> None:
    def fork_seconds(files: int) -> Callable[[], float]:
        workspace = shunt.Workspace()
        workspace.run(f"for ((i = 0; i < {files}; i++)); do echo $i > /tmp/$i; done")
        return lambda: seconds_of(workspace.fork, 200)

    bench.report.at_most(
        "a fork of 100,000 files, times one of 100",
        2,
        ratio_of(fork_seconds(100_000), fork_seconds(100)),
    )


def container(bench: Bench) -> None:
    with private_engine() as engine:
        entry = {"name": "docker", "config": {"container": CONTAINER, "host": engine.host}}
        client = Program("docker", "--host", engine.host, "exec", CONTAINER, cwd=bench.data)
        with Served("shunt", bench.data, ":", runtimes=[entry]) as routed:
            assert client.run(["arch"]).out == routed.run(["arch"]).out != ""
            measured = ratio_of(
                lambda: client.run(["arch"] * 5).seconds / 5,
                lambda: routed.run(["arch"] * 50).seconds / 50,
            )
    bench.report.at_least("a command in a container, over `docker exec`", 20, measured)


def growth(bench: Bench) -> None:
    print_head("Ten times the size", "Work", "Times the time", "More memory")
    for job, line in work.BULK.items():
        with Served("shunt", bench.data, "cd /data") as served:
            small = min(served.run([line.format("big.log")]).seconds for _ in range(3))
            before = served.peak_memory()
            large = min(served.run([line.format("huge.log")]).seconds for _ in range(2))
            print_row(job, figure(large / small), f"{(served.peak_memory() - before) >> 20} MB")
    workspace = shunt.Workspace()
    for job, line in work.GROWING.items():
        small, large = (
            seconds_of(partial(workspace.run, line.format(n)), 3) for n in [20_000, 200_000]
        )
        print_row(job, figure(large / small), "")
    first, *_, last = (seconds_of(lambda: workspace.run("echo hi"), 10_000) for _ in range(10))
    print_row("a session's 100,000th line, times its first", figure(last / first), "")
