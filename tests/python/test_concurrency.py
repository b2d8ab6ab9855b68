"""The event loop, threads, cancellation and streaming."""

import asyncio
import contextvars
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import shunt

FOREVER = "touch /started; while :; do :; done"


async def until_started(ws):
    while "started" not in ws.files.listdir("/"):
        await asyncio.sleep(0.005)


async def test_a_thousand_sessions_at_once_with_an_async_policy(monkeypatch):
    # The first answer waits for the last session, however busy the machine is.
    monkeypatch.setattr("shunt._config.POLICY_SECONDS", 100)
    count = 1000
    loop = asyncio.get_running_loop()
    arrived, everyone = set(), asyncio.Event()
    me = contextvars.ContextVar("me")

    async def policy(ctx):
        assert asyncio.get_running_loop() is loop and me.get() == ctx.agent_id
        arrived.add(ctx.session_id)
        if len(arrived) == count:
            everyone.set()
        await everyone.wait()
        return shunt.Deny(ctx.agent_id) if ctx.command == "rm" else None

    async def agent(name):
        me.set(name)
        async with ws.session(agent_id=name) as session:
            await session.shell(f"n={name}; echo $n > /tmp/$n")
            denied = await session.shell("rm /tmp/$n")
            return denied.refusal.reason, (await session.shell("cat /tmp/$n | tr -d a")).stdout

    ws = shunt.Workspace(route_policy=policy)
    results = await asyncio.gather(*(agent(f"a{n}") for n in range(count)))
    assert results == [(f"a{n}", f"{n}\n") for n in range(count)]


async def test_lines_of_a_session_keep_their_order(ws):
    results = await asyncio.gather(*(ws.shell("echo $((++n))") for _ in range(200)))
    assert [int(result.stdout) for result in results] == list(range(1, 201))


def test_threads_and_their_loops_share_a_session():
    async def policy(ctx):
        assert ctx.env["LOOP"] == str(id(asyncio.get_running_loop()))

    async def count():
        env = {"LOOP": str(id(asyncio.get_running_loop()))}
        return [int((await ws.shell("echo $((++n))", env=env)).stdout) for _ in range(50)]

    ws = shunt.Workspace(route_policy=policy)
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda _: asyncio.run(count()), range(4))
    assert sorted(sum(counts, [])) == list(range(1, 201))


async def test_a_blocking_line_releases_the_gil(ws):
    line = asyncio.create_task(asyncio.to_thread(ws.run, FOREVER))
    await until_started(ws)
    ws.cancel()
    assert (await line).exit_code == 130


async def test_cancelling_stops_that_line_alone(ws):
    running, waiting, last = (
        asyncio.create_task(ws.shell(line)) for line in (FOREVER, "x=ran", "echo [$x] $?")
    )
    await until_started(ws)
    for task in (waiting, running):
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
    assert (await last).stdout == "[] 130\n"


@pytest.mark.parametrize("where", ["policy", "command"])
async def test_cancelling_reaches_an_async_callback(where):
    entered, left = asyncio.Event(), asyncio.Event()

    async def hang(_):
        entered.set()
        try:
            await asyncio.Event().wait()
        finally:
            left.set()

    policy = hang if where == "policy" else None
    ws = shunt.Workspace(route_policy=policy, commands=[shunt.Command("hang", hang)])
    task = asyncio.create_task(ws.shell("true | hang"))
    await entered.wait()
    task.cancel()
    await left.wait()
    assert (await ws.shell("hang", timeout=0.01)).exit_code == 124


@pytest.mark.parametrize("outer", ["run", "shell"])
@pytest.mark.parametrize("inner", ["plain", "shell", "run", "thread", "other session"])
async def test_a_line_from_its_own_callback_is_an_error(outer, inner):
    async def awaited(call):
        if inner == "shell":
            await ws.shell("true")
        elif inner == "run":
            ws.run("true")
        elif inner == "thread":
            await asyncio.to_thread(ws.run, "true")
        else:
            return str(await ws.session().shell("back"))

    async def back(call):
        await ws.shell("true")

    again = (lambda call: ws.run("true")) if inner == "plain" else awaited
    ws = shunt.Workspace(commands=[shunt.Command("again", again), shunt.Command("back", back)])
    result = ws.run("again") if outer == "run" else await ws.shell("again")
    assert "RuntimeError: a session cannot run a line from its own callback" in str(result)


async def test_a_callback_may_use_files_and_leave_a_task_for_later():
    tasks, over = [], asyncio.Event()

    async def later():
        await over.wait()
        return await ws.shell("cat /note")

    @shunt.command
    async def note(call):
        await ws.async_files.write("/note", "kept")
        tasks.append(asyncio.create_task(later()))

    ws = shunt.Workspace(commands=[note])
    await ws.shell("note")
    over.set()
    assert (await tasks[0]).stdout == "kept"


async def test_blocking_the_loop_that_a_line_needs_is_an_error(ws):
    task = asyncio.create_task(ws.shell(FOREVER))
    await until_started(ws)
    with pytest.raises(RuntimeError, match="await shell"):
        ws.run("true")
    ws.cancel()
    await task
    assert ws.run("true").exit_code == 0


async def test_a_stream_gives_output_while_the_line_runs(ws):
    line = r"printf 'a\xc3'; until [ -e /go ]; do sleep 0.005; done; printf '\xa9'; ls /no"
    chunks = []
    async with ws.stream(line) as output:
        async for chunk in output:
            chunks.append(chunk)
            ws.files.write("/go", "")
    assert [(c.data, c.text) for c in chunks[:2]] == [(b"a\xc3", "a"), (b"\xa9", "é")]
    assert (chunks[-1].stream, output.result.exit_code) == ("stderr", 2)


async def test_leaving_a_stream_cancels_the_line():
    ws = shunt.Workspace(limits={"output": "1TB"})
    async with ws.stream("yes") as output:
        async for _ in output:
            await asyncio.sleep(0.05)
            break
    assert ws.run("echo $?").stdout == "130\n"


def test_on_output(ws):
    seen = []
    result = ws.run("echo a; echo b >&2", on_output=lambda *chunk: seen.append(chunk))
    assert (seen, result.stdout) == ([("stdout", b"a\n"), ("stderr", b"b\n")], "")
    with pytest.raises(ZeroDivisionError):
        ws.run("echo a; sleep 600", on_output=lambda *chunk: 1 / 0)


def test_a_plain_callback_has_the_callers_context_variables():
    me, seen = contextvars.ContextVar("me"), []

    class Watch(shunt.Policy):
        def pre_ops(self, ctx):
            seen.append(me.get())

    ws = shunt.Workspace(policies=[Watch()])
    me.set("line")
    ws.run("cat /dev/null | cat /dev/null")
    me.set("file")
    ws.files.write("/a", "")
    assert sorted(set(seen), key=seen.index) == ["line", "file"]


async def test_a_blocking_file_call_on_a_loop_may_have_an_async_hook():
    class Watch(shunt.Policy):
        async def pre_ops(self, ctx):
            await asyncio.sleep(0)

    ws = shunt.Workspace(policies=[Watch()])
    await ws.shell("echo a > /a")
    assert ws.files.read_text("/a") == "a\n"


@pytest.mark.parametrize(
    "where", ["route_policy", "hook", "command", "on_ask", "on_output", "mount"]
)
@pytest.mark.parametrize("is_awaited", [False, True])
async def test_a_time_limit_ends_a_line_whose_callback_hangs(where, is_awaited):
    release, calls = threading.Event(), []

    def hang(*_):
        calls.append(where)
        if len(calls) == 1:
            release.wait()

    hook = type("Hook", (shunt.Policy,), {"pre_command": hang})
    store = type("Store", (shunt.FileStore,), {"stat": hang})
    settings = {
        "route_policy": {"route_policy": hang},
        "hook": {"policies": [hook()]},
        "command": {"commands": [shunt.Command("cat", hang)]},
        "on_ask": {
            "on_ask": hang,
            "profiles": {"p": {"commands": {"ask": ["cat"]}}},
            "profile": "p",
        },
        "mount": {"mounts": {"/m": store()}},
    }
    ws = shunt.Workspace(**settings.get(where, {}))
    line, options = (
        "cat /m/f",
        {"timeout": 0.1, "on_output": hang if where == "on_output" else None},
    )
    try:
        result = await ws.shell(line, **options) if is_awaited else ws.run(line, **options)
        assert (result.exit_code, "time limit" in result.stderr) == (124, True)
        assert ws.run("echo next").stdout == "next\n"
    finally:
        release.set()


async def test_lines_that_wait_for_their_turn_hold_no_thread(ws):
    def threads():
        return len(os.listdir("/proc/self/task"))

    running = asyncio.create_task(ws.shell(FOREVER))
    await until_started(ws)
    before = threads()
    waiting = [asyncio.create_task(ws.shell("true")) for _ in range(200)]
    await asyncio.sleep(0)
    assert threads() <= before
    ws.cancel()
    assert [(await line).exit_code for line in [running, *waiting]] == [130] + [0] * 200


async def test_an_output_callback_that_hangs_leaves_the_message_to_the_result():
    async def hang(*_):
        await asyncio.Event().wait()

    result = await shunt.Workspace().shell("echo hi", timeout=0.1, on_output=hang)

    assert (result.exit_code, "limits.timeout" in result.stderr) == (124, True)


def test_an_audit_that_hangs_gets_only_the_lines_time():
    release = threading.Event()
    ws = shunt.Workspace(audit=lambda record: record["event"] == "line" and release.wait())

    result = ws.run("echo hi", timeout=0.1)
    release.set()

    assert (result.exit_code, "gave no answer in time" in result.stderr) == (125, True)


async def test_a_reader_may_await_a_later_line_of_its_session(ws):
    text = ""
    async with ws.stream("for i in {1..99}; do echo | cat; done") as output:
        async for chunk in output:
            text += chunk.text + (await ws.shell("printf .")).stdout

    assert text == "\n." * 99
