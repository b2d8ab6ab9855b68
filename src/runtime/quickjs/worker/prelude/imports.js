// ES modules. QuickJS links and runs them, and asks here for their names and sources.

const loader = require('loader');

const given = new Map(); // Sources that are already read.
const wrapped = new Map(); // The exports of what is no ES module.
let isChecking = false;

const placeOf = (id) => (id.startsWith('/') ? id : `${host.job.cwd.replace(/\/$/, '')}/${id}`);

function resolveImport(name, from) {
  if (given.has(name) || isChecking) return name;
  const target = name.startsWith('file:') ? require('url').fileURLToPath(name) : name;
  return loader.resolve(target, placeOf(from));
}

function wrap(id) {
  const exports = loader.load(id);
  wrapped.set(id, exports);
  const names = Object(exports) === exports ? Object.getOwnPropertyNames(exports) : [];
  const isOffered = (name) => /^[a-z_$][\w$]*$/i.test(name) && name !== 'default' &&
    !(typeof exports === 'function' && ['arguments', 'caller'].includes(name));
  const lines = names.filter(isOffered).map((name, i) =>
    `const v${i} = import.meta.exports.${name}; export { v${i} as ${name} };`);
  return `export default import.meta.exports; ${lines.join(' ')}`;
}

function importSource(id) {
  if (given.has(id)) return given.get(id);
  if (isChecking) return '';
  if (id.startsWith('node:')) return wrap(id);
  const source = loader.readSource(id);
  return loader.compile(id, source) === undefined ? source : wrap(id);
}

function fillImportMeta(meta, id) {
  if (wrapped.has(id)) {
    meta.exports = wrapped.get(id);
    return;
  }
  meta.filename = placeOf(id);
  meta.dirname = require('path').dirname(meta.filename);
  meta.url = require('url').pathToFileURL(meta.filename).href;
}

function start(id, source) {
  given.set(id, source);
  return host.importModule(id);
}

// QuickJS loads a module's imports as it parses it, so they are made empty.
function check(id, source) {
  isChecking = true;
  host.parseModule(source, id);
}

module.exports = { check, fillImportMeta, importSource, resolveImport, start };
