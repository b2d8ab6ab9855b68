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
