// What Mirage's pages on routing show in Python, in TypeScript.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { Deny, DenyResult, Route, RouteResult, Workspace } from "shunt";

import { enterNewFolder } from "./helpers.mjs";

const DOCKER = { name: "docker", captures: ["python3"], config: { container: "my-box" } };
const runtimes = ["monty", DOCKER, "workspace"];
const inJobs = (paths) => paths.some((path) => path.startsWith("/jobs/"));
const PATHS = "[path for command in ctx['commands'] for path in command['paths']]";
const IN_JOBS = `any(path.startswith('/jobs/') for path in ${PATHS})`;
const PROGRAM = `import json, os
ctx = json.loads(os.environ['MIRAGE_POLICY_CTX'])
if ${IN_JOBS}: print('{"kind": "route", "runtime": "docker"}')`;

async function assertRoutes(ws) {
  const trained = await ws.shell("python3 /jobs/train.py --epochs 3");
  const counted = await ws.shell("echo a | python3 -c 'import sys; print(len(sys.stdin.read()))'");

  assert.deepEqual(
    [trained.stdout, trained.runtimes],
    ["trained 3 epochs on CPython in my-box\n", { python3: "docker" }],
  );
  assert.deepEqual([counted.stdout, counted.runtimes], ["2\n", { python3: "monty" }]);
}

const ROUTING = {
  "a function of the first command": {
    routePolicy: (ctx) => (inJobs(ctx.commands[0].paths) ? "docker" : "monty"),
  },
  "an async function of every command": {
    routePolicy: async (ctx) =>
      inJobs(ctx.commands.flatMap(({ paths }) => paths)) ? "docker" : null,
  },
  "an expression": { routePolicy: { source: `'docker' if ${IN_JOBS} else 'monty'` } },
  "a program": { routePolicy: { script: { source: PROGRAM }, runtime: "monty" } },
  "each entry's script": {
    runtimes: [{ name: "monty", script: (ctx) => !inJobs(ctx.commands[0].paths) }, DOCKER],
  },
};

for (const [name, options] of Object.entries(ROUTING))
  test(`routing by ${name}`, () => assertRoutes(new Workspace({}, { runtimes, ...options })));

const DENYING = {
  "typed verdicts": {
    routePolicy(ctx) {
      if (ctx.commands[0].paths.some((path) => path.startsWith("/prod/")))
        return new DenyResult("not there");
      return ctx.line.includes("/jobs/") ? new RouteResult("docker") : null;
    },
  },
  "a policy's hook": {
    policies: [
      new (class JobsInTheContainer {
        async preExecute({ line }) {
          if (line.includes("/prod/")) return new Deny("not there");
          return line.includes("/jobs/") ? new Route("docker") : null;
        }
      })(),
    ],
  },
};

for (const [name, options] of Object.entries(DENYING)) {
  test(`routing and denying by ${name}`, async () => {
    const ws = new Workspace({}, { runtimes, ...options });

    await assertRoutes(ws);
    assert.equal(
      String(await ws.shell("touch /prod/a")),
      "touch: policy denied: not there\n[exit code 126]\n",
    );
  });
}

test("a workspace file, a stored context, explain and the caller's runtime", async (t) => {
  enterNewFolder(t);
  writeFileSync("policy.py", `'docker' if ${IN_JOBS} else 'monty'`);
  writeFileSync("w.yaml", JSON.stringify({ mode: "exec", runtimes, route_policy: "./policy.py" }));
  const ws = Workspace.fromFile("w.yaml");

  await assertRoutes(ws);
  const { ctx } = await ws.explain("python3 /jobs/train.py");
  assert.equal(
    (await ws.replay(JSON.parse(JSON.stringify(ctx)))).after.commands[0].runtime,
    "docker",
  );
  assert.deepEqual((await ws.shell("python3 -c 0", { runtime: "docker" })).runtimes, {
    python3: "docker",
  });
});

test("a container as the evaluator", async () => {
  const { makeWorkspace } = await import("./compiled/container-evaluator.mjs");
  const where = "import platform\nprint('noise')\n{'deny': platform.node()}";

  await assertRoutes(makeWorkspace("my-box"));
  assert.equal((await makeWorkspace("my-box", where).shell("ls")).refusal.reason, "my-box");
  assert.match((await makeWorkspace("my-box", "1 / 0").shell("ls")).stderr, /ZeroDivisionError/);
  assert.match((await makeWorkspace("absent").shell("ls")).stderr, /No such container/);
});
