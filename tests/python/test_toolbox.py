import asyncio

import pytest

import shunt


def test_it_has_the_mcp_servers_tools(ws):
    toolbox = shunt.Toolbox(ws)
    names = "shell read write edit apply_patch ls glob grep".split()
    assert [tool.name for tool in toolbox.tools] == names
    assert not toolbox.call("write", {"path": "/d/f", "content": "é"}).is_error
    assert toolbox.call("shell", {"command": "cat /d/f"}).text.strip() == "é"
    assert toolbox.call("other", {}) == shunt.ToolAnswer("unknown tool: other", True, None)


async def test_cancelling_stops_the_line(ws):
    toolbox = shunt.Toolbox(ws)
    with pytest.raises(asyncio.TimeoutError):
        await asyncio.wait_for(toolbox.async_call("shell", {"command": "sleep 500"}), 0.05)
    assert (await toolbox.async_call("shell", {"command": "echo on"})).text == "on\n"


@pytest.mark.parametrize(
    ("answer", "made"), [("allow_once", ["a", "b.lock", "c.lock"]), ("deny", [])]
)
def test_one_answer_settles_a_whole_patch(answer, made):
    class AskAboutLocks(shunt.Policy):
        def pre_ops(self, ctx):
            return shunt.Ask("a lock") if ctx.write and ctx.path.endswith(".lock") else None

    ws = shunt.Workspace(policies=[AskAboutLocks()])
    files = "".join(f"*** Add File: {name}\n+1\n\n+3\n" for name in ["a", "b.lock", "c.lock"])
    call = ("apply_patch", {"path": "/tmp", "patch": f"*** Begin Patch\n{files}*** End Patch"})
    toolbox = shunt.Toolbox(ws)

    ask_id = toolbox.call(*call).ask_id
    assert ws.asks()[0].words == ["apply_patch", "/tmp/a", "/tmp/b.lock", "/tmp/c.lock"]
    assert ws.files.listdir("/tmp") == []
    ws.answer(ask_id, answer)
    assert toolbox.call(*call).ask_id is None
    assert ws.files.listdir("/tmp") == made
