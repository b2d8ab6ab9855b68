"""An agent of Pydantic AI, with a terminal.

pip install pydantic-ai
python with_pydantic_ai.py "Which city ordered the most?" PROVIDER:MODEL
"""

import asyncio
import sys
from pathlib import Path

from pydantic_ai import Agent, RunContext
from pydantic_ai.models import Model

import shunt

DATA = Path(__file__).parents[1] / "data"

agent = Agent(deps_type=shunt.Session, instructions="The data is in /data.")


@agent.tool
async def shell(ctx: RunContext[shunt.Session], command: str) -> str:
    """Runs a bash line. The directory and the variables last from call to call."""
    return str(await ctx.deps.shell(command, timeout=60))


async def answer(question: str, model: Model | str) -> str:
    async with shunt.Workspace({"/data": shunt.Mount("disk", root=DATA, mode="read")}) as ws:
        run = await agent.run(question, model=model, deps=ws.session(agent_id="analyst"))
    return run.output


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1], sys.argv[2])))
