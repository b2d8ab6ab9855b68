"""Ctrl-C, exit, fork and collection."""

import gc
import os
import signal
import threading
import time
import weakref
from pathlib import Path

import pytest

import shunt

# Each prints `ready` when there is something to interrupt.
COMMANDS = """
        @shunt.command
        def ready(call):
            os.write(1, b"ready\\n")

        @shunt.command
        def nap(call):
            ready.function(call)
            while True:
                time.sleep(0.001)

        @shunt.command
        async def hang(call):
            ready.function(call)
            await asyncio.Event().wait()

        records = []
        ws = shunt.Workspace(commands=[ready, nap, hang], audit=records.append)
"""
BUSY = ["ready; while :; do :; done", "ready; sleep 600", "ready; python3 -c 'while True: pass'"]


def outcome(process):
    out, err = process.communicate(timeout=60)
    return process.returncode, out, err


@pytest.mark.parametrize(
    "call",
    [f"ws.run({line!r})" for line in [*BUSY, "nap", "hang", "true | hang"]]
    + [f"asyncio.run(ws.shell({line!r}))" for line in (BUSY[0], "hang")],
)
def test_ctrl_c_stops_the_line(start_python, call):
    process = start_python(f"""{COMMANDS}
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            {call}
        except KeyboardInterrupt:
            print(ws.run("echo $?").stdout, sum(each["event"] == "line" for each in records))
        """)
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.SIGINT)
    assert outcome(process) == (0, "130\n 2\n", "")


def test_ctrl_c_is_ignored_if_the_host_ignores_it(start_python):
    process = start_python("""
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        interrupt = shunt.Command("interrupt", lambda call: signal.raise_signal(signal.SIGINT))
        print(shunt.Workspace(commands=[interrupt]).run("interrupt; sleep 0.05").exit_code)
        """)
    assert outcome(process) == (0, "0\n", "")


@pytest.mark.parametrize("line", [*BUSY, "nap", "hang"])
@pytest.mark.parametrize(
    "start",
    [
        "ws.run('{ ' + line + '; } &')",
        "threading.Thread(target=ws.run, args=[line], daemon=True).start()",
        "threading.Thread(target=asyncio.run, args=[ws.shell(line)], daemon=True).start()",
    ],
)
def test_exit_with_a_line_running(start_python, start, line):
    process = start_python(f"""{COMMANDS}
        shunt._session.EXIT_SECONDS = 0.3
        line = {line!r}
        {start}
        sys.stdin.read()
        sys.exit(7)
        """)
    assert process.stdout.readline() == "ready\n"
    assert outcome(process) == (7, "", "")


def parent_of(pid):
    """None unless the process runs."""
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return None
    return None if state == "Z" else int(parent)


def test_no_worker_outlives_the_interpreter(start_python):
    process = start_python("""
        ws = shunt.Workspace()
        print(ws.run("python3 -c 'print(1)'").stdout, end="")
        sys.stdin.read()
        """)
    assert process.stdout.readline() == "1\n"
    workers = [pid for pid in os.listdir("/proc") if parent_of(pid) == process.pid]
    assert workers
    assert outcome(process) == (0, "", "")
    deadline = time.monotonic() + 60
    while any(map(parent_of, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_fork(start_python):
    process = start_python("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)

        async def policy(ctx): ...

        def use(ws):
            line = "python3 -c 'print(6 * 7)' | cat"
            print(ws.run(line).stdout.strip(), asyncio.run(ws.shell(line)).stdout.strip())

        parents = shunt.Workspace(route_policy=policy)
        use(parents)
        parents.run("sleep 600 &")
        if os.fork() == 0:
            for call in (lambda: parents.run("true"), lambda: asyncio.run(parents.shell("true"))):
                try:
                    call()
                except RuntimeError as error:
                    print("before a fork" in str(error))
            use(shunt.Workspace(route_policy=policy))
            del parents
            sys.exit(3)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
        use(parents)
        """)
    assert outcome(process) == (0, "42 42\nTrue\nTrue\n42 42\n3\n42 42\n", "")


async def test_a_workspace_in_a_cycle_with_its_policy_is_collected():
    class Host(shunt.Policy):
        async def pre_command(self, ctx): ...

    host = Host()
    host.ws = shunt.Workspace(policies=[host])
    await host.ws.shell("sleep 600 &")
    await host.ws.shell("jobs")
    watched = weakref.ref(host)
    del host
    deadline = time.monotonic() + 60
    while watched() is not None:
        assert time.monotonic() < deadline
        gc.collect()


def test_a_job_may_drop_its_own_workspace():
    go, dropped = threading.Event(), threading.Event()

    @shunt.command
    def drop(call):
        go.wait()
        held.clear()
        dropped.set()

    held = [shunt.Workspace(commands=[drop])]
    held[0].run("drop &")
    go.set()
    assert dropped.wait(60)
