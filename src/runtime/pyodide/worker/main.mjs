// node main.mjs PACKAGE
//
// If the file of the snapshot is empty, it fills that and ends. Otherwise it serves jobs.

import { closeSync, fstatSync, readFileSync, readSync, writeFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";

import { mountSession } from "./files.mjs";
import { receive, send } from "./parent.mjs";

const SNAPSHOT_FD = 4;
const folder = process.argv[2];
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

function importPyodide() {
  try {
    const entry = createRequire(import.meta.url).resolve(`${folder || "pyodide"}/pyodide.mjs`);
    return import(pathToFileURL(entry));
  } catch {
    writeSync(
      2,
      "npm's package pyodide is missing: run `npm install pyodide`, or name its folder in config.package",
    );
    process.exit(1);
  }
}

function readSnapshot() {
  const memory = new Uint8Array(fstatSync(SNAPSHOT_FD).size);
  // From a position, since every worker shares the descriptor's own.
  readSync(SNAPSHOT_FD, memory, 0, memory.length, 0);
  closeSync(SNAPSHOT_FD);
  return memory;
}

function readJob() {
  const fields = receive();
  const job = { argv: [], env: [] };
  for (let index = 0; index < fields.length; index += 2) {
    const [key, value] = [fields[index].toString(), fields[index + 1]];
    // Python decodes these itself, so that stray bytes survive.
    if (Array.isArray(job[key])) job[key].push(value.toString("latin1"));
    else job[key] = value.toString();
  }
  return job;
}

function connectStreams(pyodide, ask) {
  pyodide.setStdin({
    read: (buffer) => ask("fd.read", 0, "", buffer.length).copy(buffer),
    isatty: false,
  });
  const writer = (name) => ({
    write(bytes) {
      send(name, bytes);
      return bytes.length;
    },
    isatty: false,
  });
  pyodide.setStdout(writer("stdout"));
  pyodide.setStderr(writer("stderr"));
}

const { loadPyodide } = await importPyodide();
if (fstatSync(SNAPSHOT_FD).size === 0) {
  const pyodide = await loadPyodide({ _makeSnapshot: true });
  const load = `import sys
jobs = sys.modules["_shunt"] = type(sys)("_shunt")
exec(compile(source, "<shunt>", "exec"), vars(jobs))`;
  pyodide.runPython(`source = ${JSON.stringify(readFileSync(beside("jobs.py"), "utf8"))}\n${load}`);
  writeFileSync(SNAPSHOT_FD, pyodide.makeMemorySnapshot());
  writeSync(1, ".");
  process.exit(0);
}

const pyodide = await loadPyodide({ _loadSnapshot: readSnapshot() });
const perform = pyodide.pyimport("_shunt").perform;
const settings = { umask: 0o022 };
// It opens Emscripten's /dev, which the session's then hides.
connectStreams(pyodide, (...request) => ask(...request));
const ask = mountSession(pyodide, settings);
process.dlopen({ exports: {} }, beside("confine.node"));

for (;;) {
  const job = readJob();
  settings.umask = Number(job.umask ?? 0o022);
  const zone = job.env.findIndex((name, index) => name === "TZ" && index % 2 === 0);
  if (zone >= 0) process.env.TZ = job.env[zone + 1];
  let ending;
  try {
    ending = JSON.parse(
      perform(JSON.stringify(job), (milliseconds) => void ask("sleep", milliseconds)),
    );
  } catch (error) {
    // os._exit() unwinds to here, and so does a fault of the interpreter.
    const status = error.status ?? error.cause?.status;
    if (status === undefined) send("stderr", `python3: Pyodide failed: ${error.message}\n`);
    ending = ["exit", status ?? 134, String(error.message)];
  }
  send(...ending);
}
