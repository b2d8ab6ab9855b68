"""The host's own commands."""

import asyncio
import itertools
import sys

import pytest

import shunt


@shunt.command
def number(call):
    for count, line in enumerate(call, 1):
        yield f"{count}:{line}"


@shunt.command(name="number")
async def async_number(call):
    counts = itertools.count(1)
    async for line in call:
        yield f"{next(counts)}:{line}"


both = pytest.mark.parametrize("command", [number, async_number])


@both
@pytest.mark.parametrize("mode", ["read", "write", "exec"])
async def test_in_a_pipe_in_every_mode(command, mode):
    ws = shunt.Workspace(mode=mode, commands=[command])
    line = r"{ printf 'a\xc3'; sleep 0.01; printf '\xa9\r\n\n\xff'; } | number | number"
    for result in (ws.run(line), await ws.shell(line)):
        assert result.stdout_bytes == b"1:1:a\xc3\xa9\r\n2:2:\n3:3:\xff"
        assert result.runtimes == {"number": "host"}
    assert ws.explain("number").outcome == "allow"


@both
async def test_a_closed_pipe_ends_it(command):
    ws = shunt.Workspace(commands=[command])
    result = await ws.shell("yes | number | head -2; echo ${PIPESTATUS[@]}")
    assert str(result) == "1:y\n2:y\n141 141 0\n"


@both
async def test_a_time_limit_ends_it(command):
    ws = shunt.Workspace(commands=[command])
    assert (await ws.shell("sleep 600 | number", timeout=0.05)).exit_code == 124
    assert (await ws.shell("timeout 0.05 number < <(sleep 600)")).exit_code == 124


def test_it_is_found_and_admitted_like_any_other():
    calls = []
    profiles = {"few": {"commands": {"allow": ["ls"]}}, "no": {"commands": {"deny": ["note x"]}}}
    note = shunt.Command("note", lambda call: calls.append(call.args))
    ws = shunt.Workspace(commands=[note], profiles=profiles)
    assert ws.run("which note; /bin/note a; echo b | xargs note").stdout.endswith("/note\n")
    assert ws.session(profile="few").run("note").exit_code == 127
    assert ws.session(profile="no").run("echo x | xargs note").refusal.kind == "deny"
    assert calls == [["a"], ["b"]]


def test_a_route_to_a_runtime_for_unknown_names_leaves_it_alone():
    class Far(shunt.Runtime):
        def run(self, call):
            return "far\n"

    ws = shunt.Workspace(runtimes=[Far()], commands=[number], route_policy=lambda ctx: "Far")
    assert ws.run("unknown | number").stdout == "1:far\n"


async def test_its_files_are_admitted():
    @shunt.command
    async def copy(call):
        await call.files.write(call.env["TO"], await call.files.read_bytes(call.args[0]))

    ws = shunt.Workspace(commands=[copy], profiles={"p": {"paths": {"hide": ["secret"]}}})
    ws.run("echo 1 > /tmp/a; echo 2 > /tmp/secret")
    session = ws.session(profile="p")
    assert (await session.shell("cd /tmp; export TO=b; copy a; cat b")).stdout == "1\n"
    assert "copy: FileNotFoundError" in (await session.shell("copy secret")).stderr


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("body", "text"),
    [
        (lambda: None, ""),
        (lambda: b"out", "out\n"),
        (lambda: 259, "[exit code 3]\n"),
        (lambda: sys.exit(2), "[exit code 2]\n"),
        (lambda: sys.exit("usage"), "usage\n[exit code 1]\n"),
        (lambda: 1 / 0, "it: ZeroDivisionError: division by zero\n[exit code 1]\n"),
        (lambda: True, "but it returned True\n[exit code 1]\n"),
    ],
)
async def test_how_it_ends(body, text, is_async):
    async def awaited(call):
        return body()

    command = shunt.Command("it", awaited if is_async else lambda call: body())
    printed = str(await shunt.Workspace(commands=[command]).shell("it"))
    assert printed.endswith(text) and bool(printed) == bool(text)


async def test_an_invocation_ends_with_its_call():
    kept = []

    async def keep_async(call):
        kept.append(call)

    commands = [shunt.Command("a", kept.append), shunt.Command("b", keep_async)]
    await shunt.Workspace(commands=commands).shell("a; b")
    with pytest.raises(RuntimeError, match="has ended"):
        kept[0].write("late")
    with pytest.raises(shunt.Stopped):
        await kept[1].write("late")


async def test_stages_and_jobs_run_together_on_the_callers_loop():
    arrived, everyone = [], asyncio.Event()

    @shunt.command
    async def meet(call):
        arrived.append(asyncio.get_running_loop())
        if len(arrived) == 3:
            everyone.set()
        await everyone.wait()

    ws = shunt.Workspace(commands=[meet])
    await ws.shell("{ sleep 0.01; meet; } &")
    assert str(await ws.shell("meet | meet; wait")) == ""
    assert arrived == [asyncio.get_running_loop()] * 3
