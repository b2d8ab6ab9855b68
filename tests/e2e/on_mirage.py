"""Runs lines on Mirage, and prints why each was refused. Arguments: a workspace file, the lines."""

import asyncio
import json
import sys

from mirage import Workspace
from mirage.config import load_config


async def main(path, *lines):
    workspace = Workspace(**load_config(path).to_workspace_kwargs())
    refusals = [(await workspace.shell(line)).refusal for line in lines]
    print(json.dumps([refusal and refusal.reason for refusal in refusals]))
    await workspace.close()


asyncio.run(main(*sys.argv[1:]))
