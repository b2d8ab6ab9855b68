// For `when: fits`: what a program names that this engine lacks. It runs none of the program.

const { refusals } = require('errors');
const loader = require('loader');
const { outline } = require('outline');

// Node's, beyond the language's own. The engine is asked which of them it has.
const NODE_GLOBALS = [
  'AbortController', 'AbortSignal', 'Blob', 'BroadcastChannel', 'CustomEvent', 'DOMException',
  'Event', 'EventTarget', 'File', 'FormData', 'Headers', 'Intl', 'MessageChannel',
  'ReadableStream', 'Request', 'Response', 'TransformStream', 'URL', 'URLSearchParams',
  'WebAssembly', 'WritableStream', 'fetch',
];

function* lackingMembers(object, paths, label) {
  for (const path of paths) {
    let holder = object;
    for (const [depth, name] of path.entries()) {
      const isData = holder === globalThis.process.env || Array.isArray(holder);
      if (Object(holder) !== holder || isData) break;
      const isLacking = !(name in holder) || refusals.has(holder[name]);
      if (isLacking) yield `uses ${[label, ...path.slice(0, depth + 1)].join('.')}`;
      holder = holder[name];
    }
  }
}

function* lackingGlobals(program, job) {
  const isFree = (name) => program.uses.has(name) && !program.declared.has(name);
  for (const name of program.uses.keys()) {
    if (!isFree(name) || name === 'globalThis' || name === 'global') continue;
    if (name in globalThis) {
      yield* lackingMembers(globalThis[name], program.uses.get(name), name);
    } else if (NODE_GLOBALS.includes(name)) {
      yield `uses ${name}`;
    } else if (job.script === undefined && loader.isNodeModule(name)) {
      // Code that has no file gets the built-in modules unasked.
      if (program.uses.get(name).length > 0) yield* lackingImport({ name, alias: name }, program);
    }
  }
  if (isFree('Date') && !/^(UTC0?|Etc\/UTC)?$/.test(job.zone)) yield 'uses local time';
  if (isFree('eval')) yield 'calls eval, which hides what it needs';
  if (program.hasLocaleOptions) yield 'formats for a locale';
}

function* lackingImport({ name, alias, prefix = [], members = [] }, program, from, visit) {
  if (name === undefined) return yield 'computes the name of a module';
  let id;
  try {
    id = loader.resolve(name, from);
  } catch {
    return yield `imports ${name}`;
  }
  if (!id.startsWith('node:')) {
    if (id.includes('/node_modules/')) yield `imports ${name}`;
    return yield* visit(id);
  }
  const used = (program.uses.get(alias) ?? []).map((path) => [...prefix, ...path]);
  const paths = [...members, ...used];
  yield* lackingMembers(loader.load(id), paths, id.slice('node:'.length));
}

function parse(source) {
  try {
    host.parseScript(`(function () {${source}\n})`, '[program]');
  } catch (error) {
    if (!loader.looksLikeModule(source)) throw error;
    require('imports').check('[program]', source);
  }
}

function findMisfit(job) {
  const seen = new Set();
  function* judge(source, file, preloads = []) {
    try {
      parse(source);
    } catch (error) {
      return yield `does not parse there (${error.message})`;
    }
    const program = outline(source);
    for (const wanted of [...preloads.map((name) => ({ name })), ...program.imports]) {
      yield* lackingImport(wanted, program, file ?? `${job.cwd}/`, visit);
    }
    yield* lackingGlobals(program, job);
  }
  function* visit(file) {
    if (seen.has(file) || file.endsWith('.json')) return;
    seen.add(file);
    yield* judge(loader.readSource(file), file);
  }
  const file = job.script && require('path').resolve(job.script);
  return judge(loader.cleanSource(job.source), file, job.preloads).next().value;
}

module.exports = { findMisfit };
