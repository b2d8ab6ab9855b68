// As serve.py, for the products that Node runs: node serve.mjs PRODUCT FOLDER
import { createInterface } from "node:readline";

const [product, folder] = process.argv.slice(2);

async function openJustBash() {
  const { Bash, InMemoryFs, MountableFs, ReadWriteFs } = await import("just-bash");
  const fs = new MountableFs({ base: new InMemoryFs() });
  fs.mount("/data", new ReadWriteFs({ root: folder, maxFileReadSize: 2 ** 30 }));
  const limits = `CommandCount LoopIterations AwkIterations SedIterations JqIterations WorkUnits
    StringLength ArrayElements OutputSize LiveBytes InputBytes BraceExpansionResults
    TraversalEntries TraversalWork GlobOperations`.split(/\s+/);
  const executionLimits = Object.fromEntries(limits.map((name) => [`max${name}`, 2 ** 31]));
  const bash = new Bash({ fs, executionLimits });
  // It starts every line afresh, so the directory is carried over here.
  let cwd = "/";
  return { run: (line) => bash.exec(line, { cwd }), note: (result) => (cwd = result.env.PWD) };
}

async function openBashkit() {
  const { Bash, ExecutionProfile } = await import("@everruns/bashkit");
  const bash = new Bash({
    profile: ExecutionProfile.Interactive,
    maxCommands: 1e9,
    maxLoopIterations: 1e9,
  });
  return { run: (line) => bash.execute(line) };
}

async function openShunt() {
  const ws = new (await import("shunt")).Workspace();
  return { run: (line) => ws.shell(line) };
}

const OPENERS = {
  "just-bash": openJustBash,
  "bashkit in Node": openBashkit,
  "shunt in Node": openShunt,
};
const { run, note } = await OPENERS[product]();

for await (const request of createInterface({ input: process.stdin })) {
  const start = performance.now();
  let result;
  for (const line of JSON.parse(request)) result = await run(line);
  const seconds = (performance.now() - start) / 1000;
  note?.(result);
  console.log(JSON.stringify({ seconds, status: result.exitCode, out: result.stdout }));
}
