"""The cases that the TypeScript package runs too. tests/README.md has their format."""

import dataclasses
import errno
import inspect
import json
import shutil
from pathlib import Path

import pytest

import shunt
from shunt.policy import Ask, Deny

FOLDER = Path(__file__).parents[1] / "api"
CASES = json.loads((FOLDER / "cases.json").read_text())
BLOCKING_TWINS = {"run", "async_explain", "async_files"}


async def route(ctx):
    answers = {"/prod/": Deny("prod is frozen"), "costly": Ask("it costs"), "nonsense": 7}
    if "broken" in ctx.line:
        raise KeyError("broken")
    return next((answer for word, answer in answers.items() if word in ctx.line), "monty")


class Guard(shunt.Policy):
    def pre_execute(self, ctx):
        return Deny("line") if "forbidden" in ctx.line else None

    def pre_command(self, ctx):
        return Deny("command") if ctx.command == "tac" else None

    def pre_ops(self, ctx):
        return Deny("op") if ctx.write and ctx.path.endswith(".lock") else None

    def pre_session(self, ctx):
        return Deny("variable") if ctx.name == "KEY" else None

    def pre_network(self, ctx):
        return Deny(f"port {ctx.port}")


@shunt.command
def shout(call):
    for line in call:
        yield line.upper()


@shunt.command
def describe(call):
    call.write(f"{call.args[0]} {call.cwd} {call.env['A']} {call.files.stat('.').kind}\n")
    call.write_error("warned\n")
    return 7


@shunt.command
def fail(call):
    raise KeyError("failed")


class Tickets(shunt.FileStore):
    def stat(self, path):
        if path == "/":
            return shunt.FileStatus("directory")
        return shunt.FileStatus("file", len(self.read(path)))

    def listdir(self, path):
        return ["7.txt"]

    def read(self, path):
        if path != "/7.txt":
            raise FileNotFoundError(path)
        return b"on fire\n"


class Queue(shunt.Runtime, shunt.EvaluatorMixin):
    captures = ["make"]

    def script(self, ctx):
        return ctx.cwd == "/"

    def run(self, call):
        return f"queued {' '.join(call.argv)}\n"

    def eval(self, code, *, inputs):
        return {"deny": "the script says so"} if inputs["ctx"]["line"] == code else None


OWN = {
    **{"route": route, "shout": shout, "describe": describe, "fail": fail},
    **{"Guard": Guard(), "Tickets": Tickets(), "Queue": Queue()},
    "approve_a": lambda ask: "allow_once" if ask.words[1] == "a" else "deny",
}


def member(value, name):
    return value[int(name)] if name.isdigit() else getattr(value, name)


def fill(value, kept):
    if isinstance(value, dict):
        return {key: fill(inner, kept) for key, inner in value.items()}
    if isinstance(value, list):
        return [fill(item, kept) for item in value]
    if isinstance(value, str) and value.startswith("@"):
        return OWN[value[1:]]
    if isinstance(value, str) and value.startswith("$") and value[1:].split(".")[0] in kept:
        first, *rest = value[1:].split(".")
        value = kept[first]
        for name in rest:
            value = member(value, name)
    return value


def as_much_as(wanted, value):
    """Only the members that `wanted` has."""
    if isinstance(wanted, dict) and dataclasses.is_dataclass(value):
        return {key: as_much_as(inner, getattr(value, key)) for key, inner in wanted.items()}
    if isinstance(wanted, list) and isinstance(value, list | bytes):
        return [*map(as_much_as, wanted, value), *value[len(wanted) :]]
    return value


async def read_stream(session, line):
    seen = {"stdout": "", "stderr": ""}
    async with session.stream(line) as output:
        async for chunk in output:
            seen[chunk.stream] += chunk.text
    return {**seen, "exit_code": output.result.exit_code}


async def perform(step, kept):
    name, args, options = step["call"], step.get("args", []), step.get("options", {})
    target = kept.get(step.get("on", "ws"))
    if name == "stream":
        return await read_stream(target, *args)
    if name in ("new", "from_file"):
        target = shunt.Workspace if name == "new" else shunt.Workspace.from_file
    else:
        for part in name.split("."):
            target = getattr(target, part)
    value = target(*args, *options.pop("paths", []), **options) if callable(target) else target
    return await value if inspect.isawaitable(value) else value


@pytest.mark.parametrize("name", CASES)
async def test_a_case(name, tmp_path, monkeypatch):
    shutil.copy(FOLDER / "workspace.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    kept = {}
    for written in CASES[name]:
        step = fill(written, kept)
        if "error" in step:
            with pytest.raises(Exception) as raised:  # noqa: B017, since the text is checked.
                await perform(step, kept)
            code = errno.errorcode.get(getattr(raised.value, "errno", None), "")
            assert step["error"] in f"{code} {raised.value}"
            continue
        value = kept[step.get("keep", "")] = await perform(step, kept)
        if "expect" in step:
            assert as_much_as(step["expect"], value) == step["expect"], written


def test_the_cases_have_every_call():
    called = {step["call"] for steps in CASES.values() for step in steps}
    offered = {*dir(shunt.Workspace), *(f"files.{name}" for name in dir(shunt.Files))}
    public = {name for name in offered if not name.split(".")[-1].startswith("_")}

    assert public - called == {"files", *BLOCKING_TWINS}
