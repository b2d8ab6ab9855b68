import pytest
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunContext
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.workspaces.conformance import WorkspaceBackendSuite
from scene import COUNT_LINE, REMOVE_LINE, TWO_ASKS, asking_workspace, check_outputs, example, left

from shunt.adapters.pydantic_ai import ShuntBackend, ShuntWorkspace


class TestPydanticsSuite(WorkspaceBackendSuite):
    @pytest.fixture
    def anyio_backend(self):
        return "asyncio"

    @pytest.fixture
    def sessions(self):
        return []

    @pytest.fixture
    def fresh_backend(self, ws, sessions):
        def open_session():
            sessions.append(ws.session())
            sessions[-1].run("mkdir -p /home/work; cd /home/work")
            return sessions[-1]

        return lambda: ShuntBackend(open_session)

    @pytest.fixture
    def backend(self, fresh_backend):
        return fresh_backend()

    @pytest.fixture
    def attach_backend(self, ws):
        return lambda ref: ShuntBackend(lambda: ws.find_session(ref.id))

    @pytest.fixture
    def destroy_environment(self, ws):
        async def destroy(backend):
            ws.find_session(backend.ref.id).close()

        return destroy


def script(outputs, *calls):
    def respond(messages, info):
        parts = [part for message in messages for part in message.parts]
        outputs[:] = [part.content for part in parts if isinstance(part, ToolReturnPart)]
        done = len(outputs) == len(calls)
        return ModelResponse([TextPart("Lisbon") if done else ToolCallPart(*calls[len(outputs)])])

    return FunctionModel(respond)


async def approve(agent, run):
    [call] = run.output.approvals
    results = DeferredToolResults(approvals={call.tool_call_id: True})
    return await agent.run(message_history=run.all_messages(), deferred_tool_results=results)


def description(run):
    return run.output.metadata[run.output.approvals[0].tool_call_id]["description"]


async def test_the_example():
    outputs = []
    model = script(outputs, ("shell", {"command": COUNT_LINE}), ("shell", {"command": REMOVE_LINE}))
    assert await example("with_pydantic_ai")("Which city?", model) == "Lisbon"
    check_outputs(outputs)


@pytest.mark.parametrize("tool", ["shell", "own"])
async def test_each_ask_defers_the_call_and_nothing_runs_twice(tool):
    ws, outputs = asking_workspace(), []
    model = script(outputs, (tool, {"command": TWO_ASKS}))
    agent = Agent(model, capabilities=[ShuntWorkspace(ws)], output_type=[str, DeferredToolRequests])

    @agent.tool
    async def own(ctx: RunContext, command: str) -> str:
        return (await ctx.workspace.run(command, shell=True)).stdout

    run = await agent.run("go")
    assert "rm /tmp/a" in description(run) and left(ws) == ["a", "b"]
    run = await approve(agent, run)
    assert "rm /tmp/b" in description(run) and left(ws) == ["b"]
    assert (await approve(agent, run)).output == "Lisbon"
    assert left(ws) == [] and ws.files.read_text("/tmp/log") == "run\n"
    assert outputs == ["start\nmid\nend\n"]


async def test_a_file_tools_ask_defers_the_call():
    ws = asking_workspace()
    model = script([], ("write", {"path": "/tmp/guarded", "content": "x"}))
    agent = Agent(model, capabilities=[ShuntWorkspace(ws)], output_type=[str, DeferredToolRequests])
    run = await agent.run("go")
    assert "guarded" not in ws.files.listdir("/tmp")
    assert (await approve(agent, run)).output == "Lisbon"
    assert ws.files.read_text("/tmp/guarded") == "x"


async def test_words_are_never_syntax(ws):
    for word in ["A=1", "if", "", "#", "é"]:
        assert (await ShuntBackend(ws).run([word, "true"])).exit_code == 127


async def test_a_parallel_call_does_not_drop_a_waiting_line_and_a_denial_is_passed_on():
    def respond(messages, info):
        calls = [ToolCallPart("shell", {"command": line}) for line in [TWO_ASKS, "echo hi"]]
        return ModelResponse(calls if len(messages) == 1 else [TextPart("done")])

    ws = asking_workspace()
    agent = Agent(
        FunctionModel(respond),
        capabilities=[ShuntWorkspace(ws)],
        output_type=[str, DeferredToolRequests],
    )
    run = await approve(agent, await agent.run("go"))
    denial = DeferredToolResults(approvals={run.output.approvals[0].tool_call_id: False})
    run = await agent.run(message_history=run.all_messages(), deferred_tool_results=denial)
    assert left(ws) == ["b"] and ws.files.read_text("/tmp/log") == "run\n"
    assert "not run" in str(run.all_messages()) and ws.asks() == []
