// As serve.py, for just-bash: node serve.mjs FOLDER
import { createInterface } from "node:readline";
import { Bash, InMemoryFs, MountableFs, ReadWriteFs } from "just-bash";

const fs = new MountableFs({ base: new InMemoryFs() });
fs.mount("/data", new ReadWriteFs({ root: process.argv[2], maxFileReadSize: 2 ** 30 }));
const limits = ["CommandCount", "LoopIterations", "AwkIterations", "SedIterations", "JqIterations",
  "WorkUnits", "StringLength", "ArrayElements", "OutputSize", "LiveBytes", "InputBytes",
  "BraceExpansionResults", "TraversalEntries", "TraversalWork", "GlobOperations"];
const executionLimits = Object.fromEntries(limits.map((name) => [`max${name}`, 2 ** 31]));
const bash = new Bash({ fs, executionLimits });
// It starts every line afresh, so the directory is carried over here.
let cwd = "/";

for await (const request of createInterface({ input: process.stdin })) {
  const start = performance.now();
  let result;
  for (const line of JSON.parse(request)) result = await bash.exec(line, { cwd });
  const seconds = (performance.now() - start) / 1000;
  cwd = result.env.PWD;
  console.log(JSON.stringify({ seconds, status: result.exitCode, out: result.stdout }));
}
