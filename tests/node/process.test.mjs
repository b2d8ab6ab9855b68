import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import * as shunt from "shunt";

import { runAlone } from "./helpers.mjs";

const quietly = (stdout, status = 0) => ({ status, stdout, stderr: "" });

test("require and import give the same package", () => {
  assert.equal(createRequire(import.meta.url)("shunt").Workspace, shunt.Workspace);
});

test("the loop goes on during a busy line, and with many more calls than libuv has threads", async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const ws = new shunt.Workspace({}, { policies: [{ preOps: () => released }] });

  const reads = Array.from({ length: 50 }, () => ws.files.listdir("/tmp"));
  const busy = ws.shell("while :; do :; done");
  await import("node:fs/promises").then((fs) => fs.stat("/"));
  release(null);
  await Promise.all(reads);
  const cancelling = setInterval(() => ws.cancel(), 10);

  assert.equal((await busy).exitCode, 130);
  clearInterval(cancelling);
});

test("a line keeps the process alive, and an idle workspace or a job does not", () => {
  const source = `globalThis.ws = new Workspace({}, { routePolicy: () => null });
    ws.shell("sleep 9999 & sleep 0.2; echo done").then((result) => process.stdout.write(result.stdout));`;

  assert.deepEqual(runAlone(source), quietly("done\n"));
});

test("exit in the middle of lines and callbacks", () => {
  const source = `const ws = new Workspace({}, { commands: { stall: () => new Promise(() => {}) } });
    for (const line of ["yes | cat > /dev/null", "stall", "jq -n 'range(1e9)' | wc", "python3 -c 'while 1: 0'"])
      (await ws.session()).shell(line);
    setTimeout(() => process.exit(3), 100);`;

  for (let round = 0; round < 5; round++) assert.deepEqual(runAlone(source), quietly("", 3));
});

test("worker threads have workspaces of their own, and may be terminated at any moment", () => {
  const inWorker = `const { parentPort } = require("node:worker_threads");
    const ws = new (require("shunt").Workspace)({}, { commands: { hi: () => "hi" }, audit() {} });
    ws.shell("hi").then((result) => {
      parentPort.postMessage(result.stdout);
      ws.shell("while :; do hi; done", { onOutput() {} });
      for (let count = 0; count < 99; count++) ws.files.listdir("/");
    });`;
  const source = `import { once } from "node:events"; import { Worker } from "node:worker_threads";
    for (let round = 0; round < 30; round++) {
      const worker = new Worker(${JSON.stringify(inWorker)}, { eval: true, execArgv: [] });
      process.stdout.write((await once(worker, "message"))[0]);
      await new Promise((resolve) => setTimeout(resolve, round % 5));
      await worker.terminate();
    }
    process.stdout.write((await new Workspace().shell("echo")).stdout);`;

  assert.deepEqual(runAlone(source), quietly(`${"hi".repeat(30)}\n`));
});

test("a line outlives every reference to its workspace, and the workspace then goes", () => {
  const source = `let gone = false, seen = "";
    const watch = new FinalizationRegistry(() => (gone = true));
    const collecting = setInterval(gc, 5);
    function start() {
      const ws = new Workspace({}, { commands: { id: () => String(ws.id.length) } });
      watch.register(ws, 0);
      return ws.shell("sleep 0.2; id", { onOutput: (_, data) => void (seen += data) });
    }
    await start();
    while (!gone) await new Promise((resolve) => setTimeout(resolve, 5));
    clearInterval(collecting);
    console.log(seen);`;

  assert.deepEqual(runAlone(source), quietly("36\n"));
});

test("100,000 lines, and thousands of workspaces, leak nothing", () => {
  const source = `import { readdirSync } from "node:fs";
    const options = { routePolicy: async () => null, commands: { hi: () => "hi" } };
    const { signal } = new AbortController();
    async function twenty() {
      const session = await new Workspace({}, options).session();
      for (let count = 0; count < 20; count++)
        await session.shell(count % 3 ? "echo a > /f" : "hi", count % 2 ? { signal, onOutput() {} } : {});
    }
    async function after(lines) {
      for (let done = 0; done < lines; done += 200) {
        await Promise.all(Array.from({ length: 10 }, twenty));
        if (done % 2000 === 0) gc();
      }
      for (let round = 0; round < 5; round++) await new Promise((resolve) => setTimeout(resolve, 20, gc()));
      return { ...process.memoryUsage(), fds: readdirSync("/proc/self/fd").length };
    }
    const [early, late] = [await after(20_000), await after(100_000)];
    console.log(JSON.stringify(["rss", "heapUsed", "fds"].map((key) => late[key] - early[key])));`;

  const { status, stdout, stderr } = runAlone(source);

  assert.deepEqual([status, stderr], [0, ""]);
  const [resident, heap, descriptors] = JSON.parse(stdout);
  assert.ok(resident < 16e6 && heap < 1e6 && descriptors < 8, stdout);
});
