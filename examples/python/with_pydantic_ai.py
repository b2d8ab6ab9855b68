"""An agent of Pydantic AI, with a workspace and its tools.

python with_pydantic_ai.py "Which city ordered the most?" PROVIDER:MODEL
"""

import asyncio
import sys
from pathlib import Path

from pydantic_ai import Agent
from pydantic_ai.models import Model

import shunt
from shunt.adapters.pydantic_ai import ShuntWorkspace

DATA = Path(__file__).parents[1] / "data"


async def answer(question: str, model: Model | str) -> str:
    async with shunt.Workspace({"/data": shunt.Mount("disk", root=DATA, mode="read")}) as ws:
        agent = Agent(
            model, instructions="The data is in /data.", capabilities=[ShuntWorkspace(ws)]
        )
        return (await agent.run(question)).output


if __name__ == "__main__":
    print(asyncio.run(answer(sys.argv[1], sys.argv[2])))
