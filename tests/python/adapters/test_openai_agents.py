import io
import json
from functools import partial
from pathlib import Path

import agents
import pytest
from agents import Agent, RunConfig, Runner, RunState
from agents.sandbox import LocalSnapshotSpec, Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.entries import File, LocalDir
from agents.sandbox.errors import ExecTimeoutError, WorkspaceReadNotFoundError
from agents.testing import ScriptedModel, assistant_message, function_call
from openai.types.responses import ResponseCustomToolCall, ResponseFunctionShellToolCall
from scene import COUNT_LINE, REMOVE_LINE, TWO_ASKS, asking_workspace, check_outputs, example, left

import shunt
from shunt.adapters.openai_agents import ShuntSandboxClient, capabilities, shell_tool, workspace_of

agents.set_tracing_disabled(True)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """The SDK keeps its snapshots there."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)


def script(make_call, *texts):
    steps = [[make_call(text, f"call{number}")] for number, text in enumerate(texts)]
    return ScriptedModel([*steps, [assistant_message("Lisbon")]])


def exec_command(line, call_id):
    return function_call("exec_command", {"cmd": line}, call_id=call_id)


def apply_patch(patch, call_id):
    text = f"*** Begin Patch\n{patch}\n*** End Patch\n"
    return ResponseCustomToolCall(
        type="custom_tool_call", name="apply_patch", call_id=call_id, input=text
    )


def shell_call(line, call_id):
    action = {"commands": [line], "timeout_ms": 5000}
    return ResponseFunctionShellToolCall(
        type="shell_call", id=call_id, call_id=call_id, status="completed", action=action
    )


def outputs(model):
    return [item["output"] for item in model.calls[-1].input if "output" in item]


async def approve(agent, run, **options):
    """Through JSON, as a server would keep the run while it waits."""
    state = await RunState.from_json(agent, json.loads(json.dumps(run.to_state().to_json())))
    [waiting] = state.get_interruptions()
    state.approve(waiting)
    return await Runner.run(agent, state, **options)


async def test_the_example():
    model = script(exec_command, COUNT_LINE, REMOVE_LINE)
    assert await example("with_openai_agents")("Which city?", model) == "Lisbon"
    check_outputs(outputs(model))


async def test_file_operations_run_no_line():
    records = []
    client = ShuntSandboxClient(partial(shunt.Workspace, audit=records.append))
    async with await client.create() as box:
        await box.write(Path("a"), io.BytesIO(b"1\n"))
        await box.mkdir("d/e", parents=True)
        await box.apply_patch(
            {"type": "update_file", "path": "a", "diff": "@@\n-1\n+2\n", "move_to": "d/b"}
        )
        await box.write(Path("d/c"), io.BytesIO(b"3"))
        await box.mv("d/c", "d/f")
        await box.rm("d/e", recursive=True)
        assert [entry.path for entry in await box.ls("d")] == ["/workspace/d/b", "/workspace/d/f"]
        assert (await box.read(Path("d/b"))).read() == b"2\n"
        with pytest.raises(WorkspaceReadNotFoundError):
            await box.read(Path("a"))
    assert records and [record["line"] for record in records if "line" in record] == []


async def test_commands(tmp_path):
    (tmp_path / "tool").write_text("#!/bin/sh\necho $GREETING from $PWD\n")
    (tmp_path / "tool").chmod(0o755)
    manifest = Manifest(
        entries={"bin": LocalDir(src=tmp_path)}, environment={"value": {"GREETING": "hi"}}
    )
    async with await ShuntSandboxClient().create(manifest=manifest) as box:
        assert (await box.exec("bin/tool")).stdout == b"hi from /workspace\n"
        assert (await box.exec("echo", "$A; b", shell=False)).stdout == b"$A; b\n"
        with pytest.raises(ExecTimeoutError):
            await box.exec("sleep 30", timeout=0.1)
        with pytest.raises(ValueError, match="one user"):
            await box.exec("true", user="root")


@pytest.mark.parametrize("vfs", ["ram", "overlay", "disk"])
async def test_persist_and_resume(tmp_path, vfs):
    (host := tmp_path / "host").mkdir()
    mount = shunt.Mount() if vfs == "ram" else shunt.Mount(vfs, root=host)
    client = ShuntSandboxClient(partial(shunt.Workspace, {"/workspace": mount}))
    manifest = Manifest(entries={"token": File(content=b"ephemeral-value", ephemeral=True)})
    snapshot = LocalSnapshotSpec(base_path=tmp_path / "snapshots")
    async with await client.create(manifest=manifest, snapshot=snapshot) as box:
        await box.exec(
            "echo kept > f; chmod 700 f; ln -s f link; echo outside > /tmp/g; sleep 60 &"
        )
    [saved] = (tmp_path / "snapshots").iterdir()
    assert b"ephemeral-value" not in saved.read_bytes()
    assert len(list(host.iterdir())) == (3 if vfs == "disk" else 0)

    payload = json.loads(json.dumps(client.serialize_session_state(box.state)))
    async with await client.resume(client.deserialize_session_state(payload)) as box:
        result = await box.exec("cat link /tmp/g; stat -c %a f; cat token")
        assert result.stdout == b"kept\noutside\n700\nephemeral-value"
        changed = [change.path for change in workspace_of(box).changes()]
        assert ("/workspace/f" in changed) == (vfs == "overlay")


async def test_it_hydrates_from_another_sandboxs_archive(ws):
    archive = ws.run("cd /tmp; echo x > f; tar -cf - f").stdout_bytes
    async with await ShuntSandboxClient().create() as box:
        await box.hydrate_workspace(io.BytesIO(archive))
        assert (await box.exec("cat f")).stdout == b"x\n"


async def test_an_ask_in_the_text_interrupts_the_sandbox_agent():
    model = script(exec_command, "rm /tmp/a", "ls /tmp/[ab]")
    agent = SandboxAgent("a", model=model, capabilities=capabilities())
    config = RunConfig(sandbox=SandboxRunConfig(client=ShuntSandboxClient(asking_workspace)))
    run = await Runner.run(agent, "go", run_config=config)
    assert len(run.interruptions) == 1
    await approve(agent, run, run_config=config)
    assert outputs(model)[-1].endswith("Output:\n/tmp/b\n")


async def test_a_hidden_ask_interrupts_the_next_try():
    line = "c=$(echo rm); $c /tmp/a"
    model = script(exec_command, line, line, "ls /tmp/[ab]")
    agent = SandboxAgent("a", model=model, capabilities=capabilities())
    config = RunConfig(sandbox=SandboxRunConfig(client=ShuntSandboxClient(asking_workspace)))
    run = await Runner.run(agent, "go", run_config=config)
    assert "code 126" in outputs(model)[0] and len(run.interruptions) == 1
    await approve(agent, run, run_config=config)
    assert outputs(model)[-1].endswith("Output:\n/tmp/b\n")


async def test_a_patchs_ask_interrupts_the_next_try():
    patch = "*** Add File: guarded\n+x"
    agent = SandboxAgent("a", model=script(apply_patch, patch, patch), capabilities=capabilities())
    client = ShuntSandboxClient(asking_workspace)
    async with await client.create(manifest=Manifest(root="/tmp")) as box:
        config = RunConfig(sandbox=SandboxRunConfig(session=box))
        run = await Runner.run(agent, "go", run_config=config)
        assert "guarded" not in workspace_of(box).files.listdir("/tmp")
        await approve(agent, run, run_config=config)
        assert workspace_of(box).files.read_text("/tmp/guarded").strip() == "x"


async def test_the_shell_tool_approves_only_the_asks_that_were_known():
    ws, model = asking_workspace(), script(shell_call, TWO_ASKS, TWO_ASKS, TWO_ASKS)
    agent = Agent("a", model=model, tools=[shell_tool(ws)])
    run = await Runner.run(agent, "go")
    assert left(ws) == ["a", "b"]
    run = await approve(agent, run)
    assert left(ws) == ["b"]
    assert (await approve(agent, run)).final_output == "Lisbon"
    assert left(ws) == [] and ws.files.read_text("/tmp/log") == "run\n"
    [last] = outputs(model)[-1]
    assert (last["stdout"], last["outcome"]["exit_code"]) == ("start\nmid\nend\n", 0)


async def test_the_model_gets_the_output_of_a_line_that_timed_out():
    call = function_call(
        "exec_command", {"cmd": "echo early; sleep 30", "yield_time_ms": 200}, call_id="c"
    )
    model = ScriptedModel([[call], [assistant_message("done")]])
    await example("with_openai_agents")("go", model)
    assert "code 124" in outputs(model)[0] and "early" in outputs(model)[0]
