"""Route functions, scripts, hooks, and runtimes of the host's own."""

import asyncio
import json

import pytest

import shunt
from shunt.policy import Ask, Deny, Policy, Route, RouteContext, ScriptSource
from shunt.runtime.routing import DenyResult, RouteOutcome, RouteResult


class Named(shunt.Runtime):
    captures = ["python3"]

    def run(self, call):
        return self.name


def routed(policy=None, **more):
    runtimes = [Named("first"), Named("second"), "monty"]
    return shunt.Workspace(runtimes=runtimes, route_policy=policy, **more)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("verdict", "status", "text"),
    [
        (None, 0, "first"),
        ("second", 0, "second"),
        (RouteResult("second"), 0, "second"),
        ({"runtime": "second"}, 0, "second"),
        (DenyResult("no"), 126, "python3: policy denied: no"),
        ({"deny": "no"}, 126, "python3: policy denied: no"),
        (Ask("sure?"), 126, "requires approval: sure?"),
        ("third", 125, "unknown runtime 'third'"),
        (False, 125, "but it returned False"),
        ({"runtime": "second", "deny": "no"}, 125, "but it returned {"),
        (Deny(None), 125, "but it returned Deny"),
    ],
)
async def test_verdicts(verdict, status, text, is_async):
    def plain(ctx: RouteContext) -> RouteOutcome | None:
        return verdict

    async def awaited(ctx):
        return verdict

    ws = routed(awaited if is_async else plain)
    for result in (ws.run("python3"), await ws.shell("python3")):
        assert result.exit_code == status
        assert text in str(result)


def test_the_context_is_typed_and_round_trips():
    seen = []
    session = routed(seen.append).session(agent_id="a1")
    session.run("cd /tmp && python3 a.py > /out")
    (ctx,) = seen
    assert (ctx.command, ctx.agent_id, ctx.session_id) == ("cd", "a1", session.id)
    again = RouteContext.from_dict(json.loads(json.dumps(ctx.to_dict())))
    assert again == ctx
    assert [path.virtual for path in again.commands[1].paths] == ["/tmp/a.py", "/out"]
    assert again.commands[1].writes[0].startswith("/out")


@pytest.mark.parametrize("error", [KeyError("lost"), SystemExit("lost"), StopIteration("lost")])
@pytest.mark.parametrize("is_async", [False, True])
async def test_an_exception_refuses_the_line(error, is_async):
    def plain(ctx):
        if "touch" in ctx.line:
            raise error

    async def awaited(ctx):
        plain(ctx)

    ws = routed(awaited if is_async else plain)
    result = await ws.shell("touch /a")
    assert (result.exit_code, result.refusal.kind) == (125, "failed")
    assert type(error).__name__ in result.stderr
    assert (await ws.shell("test -e /a")).exit_code == 1


def test_an_exception_is_logged_with_its_traceback(caplog):
    routed(lambda ctx: 1 / 0).run("true")
    assert "route_policy failed" in caplog.text
    assert "1 / 0" in caplog.text


async def test_a_silent_policy_is_cancelled(monkeypatch):
    monkeypatch.setattr("shunt._config.POLICY_SECONDS", 0.01)
    never = asyncio.get_running_loop().create_future()
    result = await routed(lambda ctx: never).shell("true")
    assert (result.exit_code, never.cancelled()) == (125, True)
    assert "no answer within" in result.stderr


def test_scripts(tmp_path):
    (tmp_path / "route.js").write_text("ctx.line.includes(`${1 + 1}`) ? 'second' : null")
    program = ScriptSource('print(\'{"kind": "route", "runtime": "second"}\')')
    assert routed(ScriptSource("'second'")).run("python3").stdout == "second"
    assert routed({"script": program, "runtime": "monty"}).run("python3").stdout == "second"
    for policy in (tmp_path / "route.js", ScriptSource.from_file("route.js")):
        runtimes = [Named("first"), Named("second"), "quickjs"]
        ws = shunt.Workspace(runtimes=runtimes, route_policy=policy)
        assert [ws.run(f"python3 {n}").stdout for n in (1, 2)] == ["first", "second"]


def test_a_profile_takes_a_script_source():
    guard = ScriptSource('print(\'{"kind": "deny", "reason": "no"}\')', name="guard")
    ws = shunt.Workspace(profiles={"p": {"policy": {"pre_command": [{"script": guard}]}}})
    assert ws.session(profile="p").run("ls").refusal.policy == "pre_command (guard)"


async def is_short(ctx):
    return len(ctx.line) < 20


@pytest.mark.parametrize(
    "script", [is_short, lambda ctx: len(ctx.line) < 20, ScriptSource("len(ctx['line']) < 20")]
)
def test_an_entry_steps_aside(script):
    for entry in (shunt.RuntimeEntry("monty", script=script), {"name": "monty", "script": script}):
        ws = shunt.Workspace(runtimes=[entry, Named("other")])
        assert ws.run("python3 -c 1").runtimes == {"python3": "monty"}
        assert ws.run("python3 -c 1 # and some more").stdout == "other"


async def test_every_hook():
    class Guard(Policy):
        name = "guard"

        async def pre_execute(self, ctx):
            return Route("second")

        def pre_command(self, ctx):
            return Deny("command") if ctx.words == ["ls", "/tmp"] else None

        async def pre_vfs(self, ctx):
            return Deny("file") if ctx.path.virtual == "/a" else None

        def pre_session(self, ctx):
            return Deny("variable") if (ctx.name, ctx.value) == ("a", "1") else None

    ws = routed(policies=[Guard()])
    results = [await ws.shell(line) for line in ("echo /tmp | xargs ls", "touch /a", "a=1")]
    assert [each.refusal.reason for each in results] == ["command", "file", "variable"]
    assert results[0].refusal.policy == "guard"
    assert ws.run("python3").stdout == "second"
    with pytest.raises(PermissionError):
        ws.files.write("/a", "")


async def test_a_hook_hears_of_connections_and_a_secret_has_a_placeholder():
    class Guard(Policy):
        async def pre_network(self, ctx):
            return Deny(f"{ctx.command} to {ctx.host} port {ctx.port}")

    ws = shunt.Workspace(
        network={"allow": ["127.0.0.1:9"]},
        secrets={"TOKEN": {"value": "${not a variable}", "hosts": ["127.0.0.1"]}},
        policies=[Guard()],
    )
    result = await ws.shell("echo $TOKEN; curl -s 127.1:9")

    assert (result.stdout, result.exit_code) == ("shunt-secret-TOKEN-placeholder\n", 7)
    assert result.refusal.reason == "curl to 127.0.0.1 port 9"


def test_a_misspelt_hook_is_an_error():
    class Guard(Policy):
        def pre_comand(self, ctx): ...

    with pytest.raises(TypeError, match="Guard.pre_comand is not a hook"):
        shunt.Workspace(policies=[Guard()])


def test_a_runtime_takes_whole_lines_and_may_be_unreachable():
    class Far(shunt.Runtime):
        async def run(self, call):
            if "down" in call.line:
                raise ConnectionError("no route")
            await call.write(call.line)
            return 4

    ws = shunt.Workspace(runtimes=[Far(captures=["*"])])
    assert str(ws.run("a | b")) == "a | b\n[exit code 4]\n"
    assert str(ws.run("down")) == "shunt: runtime Far: ConnectionError: no route\n[exit code 125]\n"
    assert shunt.Workspace(runtimes=[Far()], mode="write").run("a").refusal.policy == "mode"


async def test_an_evaluator_runs_on_the_callers_loop():
    loops = []

    class Evaluator(shunt.Runtime, shunt.EvaluatorMixin):
        async def eval(self, code, *, inputs):
            loops.append(asyncio.get_running_loop())
            return {"deny": f"{code} {inputs['ctx']['line']}"} if inputs["ctx"]["builtin"] else None

    ws = shunt.Workspace(runtimes=[Evaluator()], route_policy=ScriptSource("code"))
    assert (await ws.shell("ls")).refusal.reason == "code ls"
    assert (await ws.shell("unknown")).exit_code == 127
    assert loops == [asyncio.get_running_loop()] * 2
