"""The docs' examples, and examples/python. The frameworks' examples are in adapters/."""

import ast
import re
import runpy
from pathlib import Path

import pytest

import shunt

ROOT = Path(__file__).parents[2]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / "python" / f"{name}.py"))


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/frameworks.md"])
async def test_a_page(page, ws, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    blocks = [block for block in blocks if not block.startswith("# policy.py")]
    assert blocks
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")  # No agent is run.
    given = {"shunt": shunt, "ws": ws, "model": "anthropic:claude-sonnet-4-5"}
    scope = given if page == "docs/frameworks.md" else {}
    for block in blocks:
        if pending := eval(compile(block, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), scope):
            await pending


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
