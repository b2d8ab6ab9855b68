"""A sandbox agent of the OpenAI Agents SDK, whose sandbox is a workspace.

OPENAI_API_KEY=... python with_openai_agents.py "Which city ordered the most?"
"""

import asyncio
import sys
from functools import partial
from pathlib import Path

from agents import Model, RunConfig, Runner
from agents.sandbox import SandboxAgent, SandboxRunConfig

import shunt
from shunt.adapters.openai_agents import ShuntSandboxClient, capabilities

DATA = Path(__file__).parents[1] / "data"


async def answer(question: str, model: Model | None = None) -> str:
    mounts = {"/data": shunt.Mount("disk", root=DATA, mode="read")}
    client = ShuntSandboxClient(partial(shunt.Workspace, mounts))
    agent = SandboxAgent(
        "analyst", instructions="The data is in /data.", model=model, capabilities=capabilities()
    )
    config = RunConfig(sandbox=SandboxRunConfig(client=client))
    return str((await Runner.run(agent, question, run_config=config)).final_output)


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1])))
