// Runs an agent's program, as the node command does.

const loop = require('loop');

const UNSETTLED_AWAIT_STATUS = 13;
const NODE_GLOBALS =
  /^'?(fetch|URL|URLSearchParams|Intl|crypto|AbortController|Blob|WebAssembly|EventTarget)\b/;

let mainModule; // The promise of an ES module's end.

function runModule(name, source) {
  mainModule = require('imports').start(name, source);
}

function runCode(job, source, name) {
  const loader = require('loader');
  if (job.inputType === 'module') return runModule(name, source);
  try {
    host.parseScript(source, name);
  } catch (error) {
    if (job.inputType || job.print || !loader.looksLikeModule(source)) throw error;
    return job.check ? require('imports').check(name, source) : runModule(name, source);
  }
  if (job.check) return;
  loader.defineGlobals(name);
  const value = host.runScript(source, name);
  if (job.print) require('console').log(value);
}

function start(job) {
  const loader = require('loader');
  for (const name of job.preloads) loader.createRequire(`${job.cwd}/`)(name);
  if (job.source !== undefined) return runCode(job, job.source, job.name ?? '[eval]');
  if ((job.script ?? '-') === '-') return runCode(job, loader.readSource(0), '[stdin]');

  const file = loader.resolve(require('path').resolve(job.script), '/');
  const source = loader.readSource(file);
  const body = loader.compile(file, source);
  if (body === undefined) {
    return job.check ? require('imports').check(file, source) : runModule(file, source);
  }
  if (!job.check) loader.runMain(file, body);
}

function isBeyondEngine(error) {
  if (error instanceof ReferenceError) return NODE_GLOBALS.test(error.message);
  if (error?.code === 'MODULE_NOT_FOUND') return !/^Cannot find module '[./]/.test(error.message);
  return error?.code === 'ERR_NOT_SUPPORTED';
}

function describe(error) {
  const { framesOf, headingOf } = require('errors');
  const { format } = require('format');
  if (!(error instanceof Error)) return `Uncaught ${format(error)}`;
  return framesOf(error).length > 0 ? format(error) : headingOf(error);
}

function report(job, error) {
  host.print(2, `${describe(error)}\n`);
  if (!isBeyondEngine(error)) return;
  const others = job.alternatives.join(' or ');
  const advice = others && ` The runtime ${others} could serve this line.`;
  host.print(2, `${job.command}: this is QuickJS, which has only a part of Node.js.${advice}\n`);
}

function runToEnd(job) {
  loop.step(() => start(job));
  do {
    loop.run();
    if (!host.isLoaded('process')) break;
    const process = require('process');
    loop.step(() => process.emit('beforeExit', process.exitCode ?? 0));
  } while (loop.isAlive());
  if (mainModule && host.promiseState(mainModule)[0] === 0) {
    require('process').exitCode ??= UNSETTLED_AWAIT_STATUS;
  }
}

function run(job) {
  try {
    runToEnd(job);
    return host.finishProcess?.() ?? 0;
  } catch (error) {
    report(job, error);
    return host.finishProcess?.(1) ?? 1;
  }
}

module.exports = { run };
