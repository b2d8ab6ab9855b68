import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { EVALUATOR, Workspace } from "shunt";

import { never } from "./helpers.mjs";

const FAULTS = {
  throws() {
    throw new Error("broken");
  },
  rejects: () => Promise.reject(Object.create(null)),
  "never settles": never,
};

const ASKING = { profiles: { p: { commands: { ask: ["tac"] } } }, profile: "p" };
/** Each makes a workspace in which `tac /m/f` needs the function. */
const PLACES = {
  routePolicy: (run) => new Workspace({}, { routePolicy: run }),
  hook: (run) => new Workspace({}, { policies: [{ preCommand: run }] }),
  script: (run) =>
    new Workspace({}, { runtimes: [{ name: "monty", captures: ["tac"], script: run }] }),
  command: (run) => new Workspace({}, { commands: { tac: run } }),
  runtime: (run) => new Workspace({}, { runtimes: [{ name: "r", captures: ["tac"], run }] }),
  evaluator: (run) =>
    new Workspace(
      {},
      { runtimes: [{ name: "r", [EVALUATOR]: true, eval: run }], routePolicy: { source: "" } },
    ),
  store: (run) => new Workspace({ "/m": { stat: run, read: run, listdir: run } }),
  onAsk: (run) => new Workspace({}, { ...ASKING, onAsk: run }),
  audit: (run) => new Workspace({}, { audit: run }),
};

for (const [place, make] of Object.entries(PLACES)) {
  for (const [name, fault] of Object.entries(FAULTS)) {
    test(`a ${place} that ${name} fails only its line`, async () => {
      let [isBroken, calls] = [true, 0];
      const ws = make(() => (isBroken ? (calls++, fault()) : place === "script" || null));

      const failed = await ws.shell("tac /m/f", { timeout: 0.3 });
      isBroken = false;

      assert.ok(calls > 0 && failed.exitCode !== 0);
      assert.equal((await ws.shell("echo on")).stdout, "on\n");
    });
  }
}

test("a store scans, reads ranges and lies below an overlay", async () => {
  const status = { kind: "file", size: 3 << 20 };
  const store = {
    overlay: true,
    stat: (path) => (path === "/a" ? status : Promise.reject({ code: "ENOENT" })),
    listdir: assert.fail,
    read: assert.fail,
    scandir: () => [["a", status]],
    readRange: (path, offset, size) => String(offset + size).padStart(size),
  };

  const result = await new Workspace({ "/m": store }).shell("cd /m; >b; ls; tail -c 7 a");

  assert.deepEqual([result.stdout, result.stderr], ["a\nb\n3145728", ""]);
});

test("a policy has ten seconds, and then its signal is aborted", async () => {
  let given;
  const ws = new Workspace({}, { routePolicy: (_, { signal }) => ((given = signal), never()) });

  assert.match((await ws.shell("true")).refusal.reason, /no answer within 10 seconds/);
  assert.ok(given.aborted);
});

test("a signal cancels a line that runs, waits or has yet to start", async () => {
  const controller = new AbortController();
  const { signal } = controller;
  let stopped;
  const wait = (call) => {
    stopped = once(call.signal, "abort");
    controller.abort("enough");
    return never();
  };
  const ws = new Workspace({}, { commands: { wait_here: wait } });

  const lines = [ws.shell("wait_here", { signal }), ws.shell("touch /a", { signal })];
  const isAborted = (line) =>
    assert.rejects(line, { name: "AbortError", code: "ABORT_ERR", cause: "enough" });
  await Promise.all(lines.map(isAborted));
  await isAborted(ws.shell("touch /b", { signal }));

  await stopped;
  assert.equal((await ws.shell("ls /a /b")).stdout, "");
});

test("callbacks have the async context of their call", async () => {
  const request = new AsyncLocalStorage();
  const ws = new Workspace({}, { commands: { who: () => request.getStore() } });

  const results = await Promise.all(
    ["a", "b"].map((name) => request.run(name, () => ws.shell("who"))),
  );

  assert.deepEqual(results.map(String), ["a\n", "b\n"]);
});

test("a callback may use files and other sessions, but not wait for its own line", async () => {
  const codeOf = (promise) => promise.catch((error) => error.code);
  async function inner() {
    await ws.files.write("/f", "a");
    const { stdout } = await other.shell("cat /f");
    return [stdout, await codeOf(ws.shell("true")), await codeOf(ws.snapshot())].join();
  }
  const ws = new Workspace({}, { commands: { inner } });
  const other = await ws.session();

  assert.equal((await ws.shell("inner")).stdout, "a,ERR_SHUNT_DEADLOCK,ERR_SHUNT_DEADLOCK");
});

test("writes that nobody awaits arrive in order, and a closed pipe is no unhandled rejection", async () => {
  function many(call) {
    for (let count = 0; count < 20_000; count++) call.write(`${count}\n`);
  }
  const ws = new Workspace({}, { commands: { many } });

  assert.equal((await ws.shell("many | cmp - <(seq 0 19999); many | head -n 1")).toString(), "0\n");
});

test("an invocation is of no use after its command", async () => {
  let kept;
  await new Workspace({}, { commands: { keep: (call) => void (kept = call) } }).shell("keep");

  await assert.rejects(kept.files.readText("/a"), { code: "ECANCELED" });
});

test("a slow reader holds a stream back, and leaving cancels it", async () => {
  const ws = new Workspace();
  const output = ws.stream("for i in {1..999}; do echo $i | tee /n; done");

  for await (const chunk of output) {
    await sleep(300);
    assert.deepEqual([chunk.text, Number(await ws.files.readText("/n")) < 40], ["1\n", true]);
    break;
  }

  assert.equal((await output.result).exitCode, 130);
});

test("a reader that waits for its stream's end, or for a later line, gets there", async () => {
  const ws = new Workspace({}, { limits: { timeout: 60 } });
  const many = "for i in {1..99}; do echo | cat; done";
  let text = "";

  assert.equal((await ws.stream(many).result).exitCode, 0);
  for await (const chunk of ws.stream(many))
    text += chunk.text + (await ws.shell("printf .")).stdout;

  assert.equal(text, "\n.".repeat(99));
});

test("a character that is split between chunks comes whole", async () => {
  const texts = [];
  for await (const { text } of new Workspace().stream(
    String.raw`printf '\xc3'; sleep 0.01; printf '\xa9\xc3'`,
  ))
    texts.push(text);

  assert.equal(texts.join(""), "é\uFFFD");
});

test("a failing onOutput stops the line, and the call rejects", async () => {
  await assert.rejects(new Workspace().shell("yes", { onOutput: FAULTS.throws }), /broken/);
});

test("a mistake that would drop a rule is refused", () => {
  const mistakes = [
    { policies: [{ pre_ops() {} }] },
    {
      policies: [
        new (class {
          preComand() {}
        })(),
      ],
    },
    {
      policies: [
        class {
          preOps() {}
        },
      ],
    },
    { profiles: new Map([["a", {}]]) },
    { secrets: { A: { value: undefined, hosts: ["a.test"] } } },
    { runtimes: [{ name: "r", eval() {} }] },
    { route_policy() {} },
  ];
  for (const options of mistakes)
    assert.throws(() => new Workspace({}, options), { code: /^ERR_/ });
});

test("an empty list of paths does not mean all", async () => {
  await assert.rejects(new Workspace().apply({ paths: [] }), /at least one path/);
});
