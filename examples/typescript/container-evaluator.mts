// A running container that evaluates the route policy, so that the policy has all of CPython.
//
//   node container-evaluator.mts my-box "python3 /jobs/train.py"     (Node.js 22.18 or later)

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { EVALUATOR, Workspace } from "shunt";
import type { Evaluator } from "shunt";

// The script and its inputs arrive as JSON on stdin, so neither becomes part of a command.
const HARNESS = `
import ast, contextlib, json, signal, sys

signal.alarm(10)
request = json.load(sys.stdin)
tree, scope = ast.parse(request["code"], "policy"), request["inputs"]
last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], ast.Expr) else None
with contextlib.redirect_stdout(sys.stderr):
    exec(compile(tree, "policy", "exec"), scope)
    value = last and eval(compile(ast.Expression(last), "policy", "eval"), scope)
json.dump(value, sys.stdout)
`;

// Only the container knows which scripts it has.
const POLICY = `
import os.path

paths = [path for command in ctx["commands"] for path in command["reads"]]
"docker" if any(path.endswith(".py") and os.path.exists(path) for path in paths) else None
`;

function containerEvaluator(container: string): Evaluator {
  return {
    name: "evaluator",
    [EVALUATOR]: true,
    async eval(code, { inputs, signal }) {
      const words = ["exec", "--interactive", "--", container, "python3", "-c", HARNESS];
      const running = promisify(execFile)("docker", words, { signal });
      // If docker has ended already, its status says why.
      running.child.stdin?.on("error", () => undefined).end(JSON.stringify({ code, inputs }));
      try {
        return JSON.parse((await running).stdout) as unknown;
      } catch (error) {
        throw new Error((error as { stderr?: string }).stderr || String(error), { cause: error });
      }
    },
  };
}

export function makeWorkspace(container: string, policy = POLICY): Workspace {
  const docker = { name: "docker", captures: ["python3"], config: { container } };
  // The first Python evaluator in the list runs the policy, so this one comes before monty.
  const runtimes = [containerEvaluator(container), "monty", docker];
  return new Workspace({}, { runtimes, routePolicy: { source: policy } });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [container = "my-box", line = "ls"] = process.argv.slice(2);
  const result = await makeWorkspace(container).shell(line);
  process.stdout.write(result.toString());
  process.exitCode = result.exitCode;
}
