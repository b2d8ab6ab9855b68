import pytest
from deepagents import create_deep_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_tests.integration_tests import SandboxIntegrationTests
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from scene import COUNT_LINE, REMOVE_LINE, TWO_ASKS, asking_workspace, check_outputs, example, left

import shunt
from shunt.adapters.deepagents import ShuntSandbox

THREAD = {"configurable": {"thread_id": "1"}}


class TestLangChainsSuite(SandboxIntegrationTests):
    @pytest.fixture(scope="class")
    @classmethod
    def sandbox(cls):
        with shunt.Workspace() as ws:
            yield ShuntSandbox(ws)


class Scripted(GenericFakeChatModel):
    outputs: list = []

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *more, **options):
        self.outputs = [each.text for each in messages if isinstance(each, ToolMessage)]
        return super()._generate(messages, *more, **options)


def script(*calls):
    steps = [
        AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call{number}"}])
        for number, (name, arguments) in enumerate(calls)
    ]
    return Scripted(messages=iter([*steps, AIMessage("Lisbon")]))


def decide(decision):
    return Command(resume={"decisions": [{"type": decision}]})


def test_the_example():
    model = script(("execute", {"command": COUNT_LINE}), ("execute", {"command": REMOVE_LINE}))
    assert example("with_deepagents")("Which city?", model) == "Lisbon"
    check_outputs(model.outputs)


def test_the_agents_file_tools(ws):
    ws.run("mkdir -p /w/src; cd /w; echo src > .gitignore; git init -q; echo 'old' > src/a.py")
    model = script(
        ("write_file", {"file_path": "/w/src/a.py", "content": "x = 1\n"}),
        ("grep", {"pattern": "x = 1", "output_mode": "content"}),
        ("glob", {"pattern": "*.py"}),
        ("delete", {"file_path": "/w/src"}),
    )
    backend = ShuntSandbox(ws, overwrite=True, absolute_paths=True)
    create_deep_agent(model, backend=backend).invoke({"messages": ["go"]})
    assert "/w/src/a.py" in model.outputs[1] and "x = 1" in model.outputs[1]
    assert "/w/src/a.py" in model.outputs[2]
    assert "src" not in ws.files.listdir("/w")


def test_each_command_has_a_new_shell(ws):
    sandbox = ShuntSandbox(ws)
    sandbox.execute("cd /tmp; export A=1; set -u; ls() { :; }; umask 077")
    assert sandbox.execute('echo "$PWD|$A|$(type -t ls)|$(umask)"').output == "/||file|0022\n"


def test_the_model_cannot_lift_the_time_limit():
    with shunt.Workspace(limits={"timeout": 0.1}) as ws:
        assert ShuntSandbox(ws).execute("sleep 30", timeout=3600).exit_code == 124


def test_an_edit_keeps_how_the_file_was_saved(ws):
    ws.files.write("/f", b"\xef\xbb\xbfone\r\ntwo\r\ncaf\xe9\r\n")
    sandbox = ShuntSandbox(ws)
    assert sandbox.read("/f", limit=2).file_data["content"] == "one\ntwo"
    assert sandbox.edit("/f", "one\ntwo", "1\n2\n3").occurrences == 1
    assert ws.files.read_bytes("/f") == b"\xef\xbb\xbf1\r\n2\r\n3\r\ncaf\xe9\r\n"


@pytest.mark.parametrize("awaits", [False, True])
@pytest.mark.parametrize(("second", "stays"), [("approve", []), ("reject", ["b"])])
async def test_each_ask_is_an_interrupt_and_nothing_runs_twice(awaits, second, stays):
    ws, model = asking_workspace(), script(("execute", {"command": TWO_ASKS}))
    agent = create_deep_agent(model, backend=ShuntSandbox(ws), checkpointer=InMemorySaver())

    async def invoke(given):
        state = await agent.ainvoke(given, THREAD) if awaits else agent.invoke(given, THREAD)
        return [each.value["action_requests"][0] for each in state.get("__interrupt__", [])]

    [first] = await invoke({"messages": ["go"]})
    assert (first["name"], first["args"]) == ("execute", {"command": TWO_ASKS})
    assert "rm /tmp/a" in first["description"] and left(ws) == ["a", "b"]
    [then] = await invoke(decide("approve"))
    assert "rm /tmp/b" in then["description"] and left(ws) == ["b"]
    assert await invoke(decide(second)) == []
    assert left(ws) == stays and ws.files.read_text("/tmp/log") == "run\n"
    assert model.outputs[0].startswith("start\nmid\nend\n")


def test_a_file_tools_ask_is_an_interrupt():
    ws = asking_workspace()
    model = script(("write_file", {"file_path": "/tmp/guarded", "content": "x"}))
    agent = create_deep_agent(model, backend=ShuntSandbox(ws), checkpointer=InMemorySaver())
    assert agent.invoke({"messages": ["go"]}, THREAD)["__interrupt__"]
    assert "guarded" not in ws.files.listdir("/tmp")
    assert "__interrupt__" not in agent.invoke(decide("approve"), THREAD)
    assert ws.files.read_text("/tmp/guarded") == "x"


def test_outside_a_graph_an_ask_stays_pending():
    ws = asking_workspace()
    assert ShuntSandbox(ws).execute("rm /tmp/a").exit_code == 126
    assert [ask.words for ask in ws.asks()] == [["rm", "/tmp/a"]]


@pytest.mark.parametrize("awaits", [False, True])
async def test_a_parallel_call_does_not_make_a_waiting_line_run_twice(awaits):
    ws, lines = asking_workspace(), [TWO_ASKS, *(f"sleep 0.01; echo {n}" for n in range(4))]
    calls = [{"name": "execute", "args": {"command": line}, "id": line} for line in lines]
    model = Scripted(messages=iter([AIMessage("", tool_calls=calls), AIMessage("done")]))
    agent = create_deep_agent(model, backend=ShuntSandbox(ws), checkpointer=InMemorySaver())
    reject = Command(resume={"decisions": [{"type": "reject", "message": "keep that one"}]})
    for given in [{"messages": ["go"]}, decide("approve"), reject]:
        await agent.ainvoke(given, THREAD) if awaits else agent.invoke(given, THREAD)
    assert left(ws) == ["b"] and ws.files.read_text("/tmp/log") == "run\n"
    assert "keep that one" in model.outputs[0]
