"""An agent of the Claude Agent SDK, with shunt's tools in place of its own.

ANTHROPIC_API_KEY=... python with_claude_agent_sdk.py "Which city ordered the most?"
"""

import asyncio
import sys
from pathlib import Path

from claude_agent_sdk import ResultMessage, query

import shunt
from shunt.adapters.claude_agent_sdk import options

DATA = Path(__file__).parents[1] / "data"


async def answer(question: str) -> str | None:
    async with shunt.Workspace({"/data": shunt.Mount("disk", root=DATA, mode="read")}) as ws:
        run = query(prompt=question, options=options(ws, system_prompt="The data is in /data."))
        results = [each.result async for each in run if isinstance(each, ResultMessage)]
    return results[-1]


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1])))
