"""A running container that evaluates the route policy, so that the policy has all of CPython.

python container_evaluator.py my-box "python3 /jobs/train.py"
"""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE
from typing import Any

import shunt

# The script and its inputs arrive as JSON on stdin, so neither becomes part of a command.
HARNESS = """
import ast, contextlib, json, signal, sys

signal.alarm(10)
request = json.load(sys.stdin)
tree, scope = ast.parse(request["code"], "policy"), request["inputs"]
last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], ast.Expr) else None
with contextlib.redirect_stdout(sys.stderr):
    exec(compile(tree, "policy", "exec"), scope)
    value = last and eval(compile(ast.Expression(last), "policy", "eval"), scope)
json.dump(value, sys.stdout)
"""

# Only the container knows which scripts it has.
POLICY = """
import os.path

paths = [path for command in ctx["commands"] for path in command["reads"]]
"docker" if any(path.endswith(".py") and os.path.exists(path) for path in paths) else None
"""


class ContainerEvaluator(shunt.Runtime, shunt.EvaluatorMixin):
    def __init__(self, container: str) -> None:
        super().__init__("evaluator")
        self.container = container

    async def eval(self, code: str, *, inputs: dict[str, Any]) -> object:
        argv = ["docker", "exec", "--interactive", "--", self.container, "python3", "-c", HARNESS]
        process = await asyncio.create_subprocess_exec(*argv, stdin=PIPE, stdout=PIPE, stderr=PIPE)
        try:
            out, err = await process.communicate(
                json.dumps({"code": code, "inputs": inputs}).encode()
            )
        finally:
            if process.returncode is None:
                process.kill()
        if process.returncode != 0:
            raise RuntimeError(err.decode(errors="replace") or f"status {process.returncode}")
        return json.loads(out)


def make_workspace(container: str, policy: str = POLICY) -> shunt.Workspace:
    docker = shunt.RuntimeEntry("docker", captures=["python3"], config={"container": container})
    # The first Python evaluator in the list runs the policy, so this one comes before monty.
    runtimes = [ContainerEvaluator(container), "monty", docker]
    return shunt.Workspace(runtimes=runtimes, route_policy=shunt.ScriptSource(policy))


if __name__ == "__main__":
    result = make_workspace(sys.argv[1]).run(sys.argv[2])
    print(result, end="")
    sys.exit(result.exit_code)
