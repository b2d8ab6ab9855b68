"""`shunt mcp`, with the official SDK as its client, in both generations of the protocol."""

import asyncio
import json
import re
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from mcp_wire import ASKING, STATELESS


@pytest.fixture(params=["auto", "legacy"])
def mode(request):
    return request.param


@pytest.fixture
def anyio_backend():
    return "asyncio"


pytestmark = pytest.mark.anyio


@pytest.fixture
def connect(shunt, mode):
    def client(*options, **settings):
        arguments = ["mcp", *shunt.options, *options]
        server = StdioServerParameters(
            command=str(shunt.program), args=arguments, cwd=shunt.folder, env=shunt.env
        )
        return Client(server, mode=mode, read_timeout_seconds=60, **settings)

    return client


async def run(client, command, **options):
    return await client.call_tool("shell", {"command": command}, **options)


class User:
    """Gives each answer in turn."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.questions = []

    async def __call__(self, context, params):
        self.questions.append(params.message)
        answer = self.answers.pop(0)
        if answer in ("decline", "cancel"):
            return ElicitResult(action=answer)
        return ElicitResult(action="accept", content={"decision": answer})


async def test_the_tools_share_one_session(connect, mode):
    async with connect() as client:
        assert client.protocol_version == (STATELESS if mode == "auto" else "2025-11-25")
        tools = (await client.list_tools()).tools
        assert {tool.name: sorted(tool.input_schema["properties"]) for tool in tools[:4]} == {
            "shell": ["command", "timeout"],
            "read": ["limit", "offset", "path"],
            "write": ["content", "path"],
            "edit": ["new_string", "old_string", "path", "replace_all"],
        }
        await run(client, "cd /tmp; name=a.py")
        await client.call_tool("write", {"path": "src/a.py", "content": "print(6 * 6)\n"})
        edit = {"path": "src/a.py", "old_string": "* 6", "new_string": "* 7"}
        await client.call_tool("edit", edit)
        read = await client.call_tool("read", {"path": "/tmp/src/a.py"})
        assert read.content[0].text == "     1\tprint(6 * 7)\n"
        result = await run(client, "python3 src/$name; echo oops >&2; exit 3")
        assert result.is_error
        assert result.content[0].text == "42\n[stderr]\noops\n[exit code 3]\n"
        assert result.structured_content == {
            "exit_code": 3,
            "stdout": "42\n",
            "stderr": "oops\n",
            "refusal": None,
            "runtimes": {"python3": "sandbox"},
        }


async def test_progress_then_cancellation_keeps_the_session(connect):
    reports = asyncio.Queue()

    async def report(progress, total, message):
        reports.put_nowait((progress, message))

    async with connect() as client:
        line = asyncio.create_task(run(client, "x=1; sleep 500; x=2", progress_callback=report))
        progress, message = await asyncio.wait_for(reports.get(), 60)
        assert progress >= 1 and message.startswith("running")
        assert not (await client.call_tool("write", {"path": "/a", "content": "b"})).is_error
        line.cancel()
        assert (await run(client, "echo $x")).content[0].text == "1\n"


async def test_an_approved_line_goes_on_and_runs_nothing_twice(shunt, connect):
    shunt.workspace(ASKING)
    user = User("once", "once")
    async with connect(elicitation_callback=user) as client:
        line = (
            'touch a "b c"; for f in a "b c"; do echo $f >> log; echo "$f" | xargs -I@ rm @; done'
        )
        assert not (await run(client, line)).is_error
        assert (await run(client, "cat log; ls a")).structured_content["stdout"] == "a\nb c\n"
    assert user.questions == [
        f"Approval needed: removal needs sign-off\nCommand: rm {word}\nDirectory: /"
        for word in ("a", '"b c"')
    ]


@pytest.mark.parametrize(
    ("answers", "refusals"),
    [
        (["once", "deny"], [None, "deny"]),
        (["session"], [None, None]),
        (["decline", "once"], ["deny", None]),
        (["cancel", "maybe"], ["pending", "pending"]),
    ],
)
async def test_each_answer(shunt, connect, answers, refusals):
    shunt.workspace(ASKING)
    user = User(*answers)
    async with connect(elicitation_callback=user) as client:
        for expected in refusals:
            result = await run(client, "rm -f /a")
            assert (result.structured_content["refusal"] or {}).get("kind") == expected
            assert ("removal needs sign-off" in result.content[0].text) == bool(expected)
    assert user.answers == []


TWELVE_ASKS = "for n in {1..12}; do echo $n >> log; rm -f $n; done"


async def test_one_answer_can_cover_the_rest_of_a_line(shunt, connect):
    shunt.workspace(ASKING)
    user = User("once", "line")
    async with connect(elicitation_callback=user) as client:
        assert not (await run(client, TWELVE_ASKS)).is_error
    assert user.answers == []


async def test_twelve_single_answers_run_nothing_twice(shunt, connect, mode):
    shunt.workspace(ASKING)
    user = User(*["once"] * 12)
    async with connect(elicitation_callback=user) as client:
        result = await run(client, TWELVE_ASKS)
        if mode == "auto":
            assert "Run the same command again" in result.content[0].text
            result = await run(client, TWELVE_ASKS)
        assert (result.is_error, user.answers) == (False, [])
        assert (await run(client, "wc -l < log")).content[0].text == "12\n"


async def test_a_file_tool_asks_too(shunt, connect):
    shunt.workspace(ASKING)
    async with connect(elicitation_callback=User("once", "decline")) as client:
        assert not (await client.call_tool("write", {"path": "/ledger", "content": "1"})).is_error
        result = await client.call_tool("read", {"path": "/ledger"})
        assert result.is_error and "the ledger is watched" in result.content[0].text


async def test_without_elicitation_an_ask_is_a_refusal(shunt, connect):
    shunt.workspace(ASKING)
    async with connect() as client:
        result = await run(client, "rm /a")
        assert result.structured_content["exit_code"] == 126
        assert "requires approval: removal needs sign-off" in result.content[0].text


async def test_long_and_binary_output(connect):
    async with connect() as client:
        text = (await run(client, r"seq 100000; printf '\0\377'")).content[0].text
        assert text.startswith("1\n2\n") and "\n100000\n\\x00\\xff\n" in text
        assert len(text) < 33 * 1024
        path = re.search(r"All of it is in (\S+)\]", text)[1]
        assert (await run(client, f"wc -c < {path}")).content[0].text == "588897\n"


async def test_the_documented_configuration(shunt, mode):
    page = (Path(__file__).parents[2] / "docs/mcp.md").read_text()
    entry = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])["mcpServers"]["shunt"]
    workspace = str(shunt.workspace("env: {TEAM: core}"))
    arguments = [word.replace("/path/to/workspace.yaml", workspace) for word in entry["args"]]
    path = {"PATH": str(Path(shunt.program).parent)}
    server = StdioServerParameters(command=entry["command"], args=arguments, env=path)
    async with Client(server, mode=mode) as client:
        assert (await run(client, "echo $TEAM")).content[0].text == "core\n"
