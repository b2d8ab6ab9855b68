// node main.mjs PACKAGE
//
// If the file of the snapshot is empty, it fills that and ends. Otherwise it serves jobs.

import {
  closeSync,
  fstatSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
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

function addModule(pyodide, name, file) {
  pyodide.runPython(`import sys
module = sys.modules["${name}"] = type(sys)("${name}")
exec(compile(${JSON.stringify(readFileSync(beside(file), "utf8"))}, "<shunt>", "exec"), vars(module))`);
}

function makeSnapshot(pyodide) {
  addModule(pyodide, "_shunt_corrections", "corrections.py");
  const zones = beside("../zoneinfo");
  for (const key of readdirSync(zones, { recursive: true })) {
    if (statSync(`${zones}/${key}`).isDirectory()) continue;
    const digits = readFileSync(`${zones}/${key}`, "hex");
    pyodide.runPython(`module.ZONES[${JSON.stringify(key)}] = bytes.fromhex("${digits}")`);
  }
  addModule(pyodide, "_shunt", "jobs.py");
  return pyodide.makeMemorySnapshot();
}

const { loadPyodide } = await importPyodide();
if (fstatSync(SNAPSHOT_FD).size === 0) {
  writeFileSync(SNAPSHOT_FD, makeSnapshot(await loadPyodide({ _makeSnapshot: true })));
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

function errnoOf(...request) {
  try {
    ask(...request);
    return 0;
  } catch (error) {
    return error.errno;
  }
}

for (;;) {
  const job = readJob();
  settings.umask = Number(job.umask ?? 0o022);
  const zone = job.env.findIndex((name, index) => name === "TZ" && index % 2 === 0);
  if (zone >= 0) process.env.TZ = job.env[zone + 1].replace(/^:/, "") || "UTC";
  let ending;
  try {
    ending = JSON.parse(perform(JSON.stringify(job), errnoOf));
    // It closes the files that the program left open, and runs its atexit functions.
    if (ending[0] === "exit" && pyodide._module._Py_FinalizeEx() < 0) ending[1] = 120;
  } catch (error) {
    // os._exit() unwinds to here, and so does a fault of the interpreter.
    const status = error.status ?? error.cause?.status;
    if (status === undefined) send("stderr", `python3: Pyodide failed: ${error.message}\n`);
    ending = ["exit", status ?? 134, String(error.message)];
  }
  send(...ending);
}
