"""An agent of the OpenAI Agents SDK, with a terminal.

pip install openai-agents
OPENAI_API_KEY=... python with_openai_agents.py "Which city ordered the most?"
"""

import asyncio
import sys
from pathlib import Path

from agents import Agent, Model, RunContextWrapper, Runner, function_tool

import shunt

DATA = Path(__file__).parents[1] / "data"


@function_tool
async def shell(ctx: RunContextWrapper[shunt.Session], command: str) -> str:
    """Runs a bash line. The directory and the variables last from call to call."""
    return str(await ctx.context.shell(command, timeout=60))


async def answer(question: str, model: Model | None = None) -> str:
    agent = Agent("analyst", instructions="The data is in /data.", tools=[shell], model=model)
    async with shunt.Workspace({"/data": shunt.Mount("disk", root=DATA, mode="read")}) as ws:
        run = await Runner.run(agent, question, context=ws.session(agent_id=agent.name))
    return str(run.final_output)


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1])))
