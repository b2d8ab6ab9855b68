"""The docs' examples, and the programs in examples/python."""

import ast
import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINES = ["cd /data", "cut -d, -f2 orders.csv | grep -c Lisbon", "rm orders.csv"]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / "python" / f"{name}.py"))


def check_tool_outputs(outputs):
    count = (ROOT / "examples/data/orders.csv").read_text().count("Lisbon")
    assert outputs[:2] == ["", f"{count}\n"]
    assert outputs[2].endswith("Read-only file system\n[exit code 1]\n")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
async def test_a_page(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    blocks = [block for block in blocks if not block.startswith("# policy.py")]
    assert blocks
    scope = {}
    for block in blocks:
        if pending := eval(compile(block, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), scope):
            await pending


async def test_the_openai_agents_sdk():
    import agents
    from agents.testing import ScriptedModel, assistant_message, function_call

    agents.set_tracing_disabled(True)
    calls = [[function_call("shell", {"command": line}, call_id=line)] for line in LINES]
    model = ScriptedModel([*calls, [assistant_message("Lisbon")]])
    assert await example("with_openai_agents")["answer"]("Which city?", model) == "Lisbon"
    check_tool_outputs([item["output"] for item in model.calls[-1].input if "output" in item])


async def test_pydantic_ai():
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
    from pydantic_ai.models.function import FunctionModel

    outputs = []

    def script(messages, info):
        outputs.extend(p.content for p in messages[-1].parts if isinstance(p, ToolReturnPart))
        if len(outputs) == len(LINES):
            return ModelResponse([TextPart("Lisbon")])
        return ModelResponse([ToolCallPart("shell", {"command": LINES[len(outputs)]})])

    answer = example("with_pydantic_ai")["answer"]
    assert await answer("Which city?", FunctionModel(script)) == "Lisbon"
    check_tool_outputs(outputs)


async def test_a_container_as_evaluator(docker, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", docker.host)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    make_workspace = example("container_evaluator")["make_workspace"]

    ws = make_workspace("my-box")
    assert (
        str(await ws.shell("python3 /jobs/train.py")) == "trained 1 epochs on CPython in my-box\n"
    )
    ws.files.write("/mine.py", "print(1)")
    assert ws.run("python3 /mine.py").runtimes == {"python3": "monty"}

    where = "import platform\nprint('noise')\n{'deny': platform.node()}"
    assert make_workspace("my-box", where).run("ls").refusal.reason == "my-box"
    assert "ZeroDivisionError" in make_workspace("my-box", "1 / 0").run("ls").stderr
    assert "No such container" in make_workspace("absent").run("ls").stderr
