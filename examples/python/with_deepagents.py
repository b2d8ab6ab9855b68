"""A deep agent whose sandbox is a workspace.

python with_deepagents.py "Which city ordered the most?" PROVIDER:MODEL
"""

import sys
from pathlib import Path

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel

import shunt
from shunt.adapters.deepagents import ShuntSandbox

DATA = Path(__file__).parents[1] / "data"


def answer(question: str, model: BaseChatModel | str) -> str:
    with shunt.Workspace({"/data": shunt.Mount("disk", root=DATA, mode="read")}) as ws:
        backend = ShuntSandbox(ws, overwrite=True, absolute_paths=True)
        agent = create_deep_agent(model, system_prompt="The data is in /data.", backend=backend)
        return str(agent.invoke({"messages": [question]})["messages"][-1].text)


if __name__ == "__main__":
    print(answer(sys.argv[1], sys.argv[2]))
