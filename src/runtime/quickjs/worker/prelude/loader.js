// require(): built-in modules, and CommonJS and JSON files of the session.

const BUILT_IN = {
  assert: () => require('assert'),
  'assert/strict': () => require('assert').strict,
  buffer: () => ({ Buffer: require('buffer').Buffer }),
  console: () => require('console'),
  events: () => require('events'),
  fs: () => require('fs'),
  'fs/promises': () => require('fs').promises,
  module: () => ({ createRequire, builtinModules: Object.keys(BUILT_IN) }),
  os: () => require('os'),
  path: () => require('path'),
  'path/posix': () => require('path'),
  perf_hooks: () => ({ performance: require('web').performance }),
  process: () => require('process'),
  readline: () => require('readline'),
  'readline/promises': () => require('readline').promises,
  timers: () => require('timers'),
  'timers/promises': () => require('timers').promises,
  url: () => require('url'),
  util: () => require('util'),
};
const LACKING = new Set([
  'async_hooks', 'child_process', 'cluster', 'crypto', 'dgram', 'dns', 'http', 'http2', 'https',
  'net', 'querystring', 'stream', 'string_decoder', 'tls', 'tty', 'v8', 'vm', 'worker_threads',
  'zlib',
]);

const cache = Object.create(null);
let main;

const isNodeModule = (name) => Object.hasOwn(BUILT_IN, name) || LACKING.has(name);

const cleanSource = (text) => text.replace(/^\ufeff/, '').replace(/^#!/, '//');
const readSource = (file) => cleanSource(require('fs').readFileSync(file, 'utf8'));

const isFile = (path) => require('fs').existsSync(path) && require('fs').statSync(path).isFile();

function readManifest(folder) {
  const file = `${folder}/package.json`;
  return isFile(file) ? JSON.parse(readSource(file)) : undefined;
}

// Nearest first. The root is ''.
function* foldersAbove(file) {
  for (let folder = file; folder.includes('/'); ) {
    yield (folder = folder.slice(0, folder.lastIndexOf('/')));
  }
}

function findFile(base) {
  const withEndings = (stem) => [stem, `${stem}.js`, `${stem}.json`].find(isFile);
  const inFolder = (entry) => entry && withEndings(`${base}/${entry}`);
  return withEndings(base) ?? inFolder(readManifest(base)?.main) ?? inFolder('index');
}

function findPackage(name, from) {
  for (const folder of foldersAbove(from)) {
    const file = findFile(`${folder}/node_modules/${name}`);
    if (file) return file;
  }
}

// Gives "node:NAME" or a real path. `from` is the file that asks, or a folder and a slash.
function resolve(name, from) {
  const bare = name.replace(/^node:/, '');
  if (Object.hasOwn(BUILT_IN, bare)) return `node:${bare}`;
  const { coded, unsupported } = require('errors');
  if (bare !== name || LACKING.has(name.split('/')[0])) throw unsupported(`the module '${bare}'`);
  const file = /^(\/|\.\.?(\/|$))/.test(name)
    ? findFile(require('path').resolve(from.replace(/[^/]*$/, ''), name))
    : findPackage(name, from);
  if (file === undefined) throw coded('MODULE_NOT_FOUND', `Cannot find module '${name}'`);
  return require('fs').realpathSync(file);
}

const looksLikeModule = (source) =>
  /(^|[;}])\s*(import|export)\b|import\.meta|\bawait\b/m.test(source);

function declaredType(file) {
  if (/\.[cm]js$/.test(file)) return file.endsWith('.mjs') ? 'module' : 'commonjs';
  for (const folder of foldersAbove(file)) {
    const manifest = readManifest(folder);
    if (manifest) return manifest.type;
  }
}

// The function that a file is the body of, or undefined for an ES module.
function compile(file, source) {
  if (file.endsWith('.json')) return (exports, load, owner) => (owner.exports = JSON.parse(source));
  const type = declaredType(file);
  if (type === 'module') return undefined;
  try {
    const head = '(function (exports, require, module, __filename, __dirname) {';
    return host.runScript(`${head}${source}\n})`, file);
  } catch (error) {
    if (type === undefined && looksLikeModule(source)) return undefined;
    throw error;
  }
}

function runFile(file, body, isMain) {
  const path = require('path').dirname(file);
  const record = { id: isMain ? '.' : file, path, exports: {}, filename: file, loaded: false };
  if (isMain) main = record;
  cache[file] = record;
  try {
    body.call(record.exports, record.exports, createRequire(file), record, file, path);
  } catch (error) {
    delete cache[file];
    throw error;
  }
  record.loaded = true;
  return record.exports;
}

// `id` is what resolve() gave.
function load(id) {
  if (id.startsWith('node:')) return BUILT_IN[id.slice('node:'.length)]();
  if (id in cache) return cache[id].exports;
  const body = compile(id, readSource(id));
  if (body) return runFile(id, body, false);
  throw require('errors').coded('ERR_REQUIRE_ESM', `${id} is an ES module: use import()`);
}

function createRequire(place) {
  const from = place.startsWith('file:') ? require('url').fileURLToPath(place) : place;
  const find = (name) => resolve(name, from);
  return Object.assign((name) => load(find(name)), { cache, main, resolve: find });
}

// What code that has no file can use without asking.
function defineGlobals(name) {
  host.defineRequire();
  for (const id in BUILT_IN) {
    if (!(id in globalThis) && !id.includes('/')) host.defineLazily(globalThis, id, BUILT_IN[id]);
  }
  const record = host.define(globalThis, 'module', { id: name, exports: {} });
  host.define(globalThis, 'exports', record.exports);
  host.define(globalThis, '__filename', name);
  host.define(globalThis, '__dirname', '.');
}

module.exports = {
  cleanSource, compile, createRequire, defineGlobals, isNodeModule, load, looksLikeModule,
  readSource, resolve,
  runMain: (file, body) => runFile(file, body, true),
};
