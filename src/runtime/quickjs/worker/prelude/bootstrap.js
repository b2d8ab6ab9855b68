// The one file that every job pays for. All else loads on first use.

const loaded = new Map();

function load(name) {
  let part = loaded.get(name);
  if (part === undefined) {
    loaded.set(name, (part = { exports: {} }));
    host.prelude(name)(part, load, host);
  }
  return part.exports;
}

host.isLoaded = (name) => loaded.has(name);

// A property that listings leave out.
host.define = (target, name, value) =>
  Object.defineProperty(target, name, { value, writable: true, configurable: true })[name];

host.defineLazily = (target, name, make) => {
  const set = (value) => host.define(target, name, value);
  Object.defineProperty(target, name, { get: () => set(make()), set, configurable: true });
};

const GLOBALS = {
  console: ['console'],
  process: ['process'],
  buffer: ['Buffer'],
  timers: [
    'setTimeout', 'setInterval', 'setImmediate', 'clearTimeout', 'clearInterval', 'clearImmediate',
    'queueMicrotask',
  ],
  web: ['TextEncoder', 'TextDecoder', 'atob', 'btoa', 'structuredClone', 'performance'],
};
for (const part in GLOBALS) {
  for (const name of GLOBALS[part]) {
    host.defineLazily(globalThis, name, () => (name === part ? load(part) : load(part)[name]));
  }
}
host.define(globalThis, 'global', globalThis);

// QuickJS has no Intl, and its own versions of these quietly answer otherwise than node's.
Number.prototype.toLocaleString = BigInt.prototype.toLocaleString = function (...settings) {
  return load('locale').formatNumber(this.valueOf(), ...settings);
};
String.prototype.localeCompare = function (other, ...settings) {
  return load('locale').compare(String(this), String(other), ...settings);
};
for (const method of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
  Date.prototype[method] = function (...settings) {
    return load('locale').formatDate(this, method, ...settings);
  };
}

// QuickJS takes other texts for dates than node does, and reads some of them otherwise.
const NativeDate = Date;
const parseDate = (text) => load('dates').parse(String(text));
globalThis.Date = NativeDate.prototype.constructor = function Date(...parts) {
  if (new.target === undefined) return NativeDate();
  const isText = parts.length === 1 && (typeof parts[0] === 'string' || parts[0] instanceof String);
  return Reflect.construct(NativeDate, isText ? [parseDate(parts[0])] : parts, new.target);
};
Object.defineProperties(Date, Object.getOwnPropertyDescriptors(NativeDate));
Date.parse = parseDate;

function prepareFor(source) {
  if (source.includes('RegExp')) load('last_match');
  return source;
}
const { runScript } = host;
host.runScript = (source, name) => runScript(prepareFor(source), name);

host.NativeError = Error;
// QuickJS's stacks lack node's first line, so a program that prints one would lose the message.
for (const Native of [Error, TypeError, RangeError, SyntaxError, ReferenceError]) {
  const Headed = function (...words) {
    const error = Reflect.construct(Native, words, new.target ?? Native);
    return load('errors').addHeading(error);
  };
  Object.defineProperties(Headed, Object.getOwnPropertyDescriptors(Native));
  if (Native.name !== 'Error') Object.setPrototypeOf(Headed, Error);
  globalThis[Native.name] = Native.prototype.constructor = Headed;
}
host.define(Error, 'captureStackTrace', (target) => {
  host.define(target, 'stack', Error().stack);
  load('errors').addHeading(target);
});

host.rejections = new Map();
host.trackRejection = (promise, reason, handled) =>
  handled ? host.rejections.delete(promise) : host.rejections.set(promise, reason);

host.importSource = (id) => prepareFor(load('imports').importSource(id));
for (const hook of ['resolveImport', 'fillImportMeta']) {
  host[hook] = (...words) => load('imports')[hook](...words);
}

// Of a program that has no file.
host.defineRequire = () =>
  host.defineLazily(globalThis, 'require', () => load('loader').createRequire(`${host.job.cwd}/`));

function refuseWhatJsonLoses(key, value) {
  const lost =
    typeof value === 'function' || typeof value === 'symbol' ||
    (typeof value === 'number' && !Number.isFinite(value)) ||
    value instanceof Promise || value instanceof Map || value instanceof Set;
  if (!lost) return value;
  throw new TypeError(`the answer holds ${load('inspect').inspect(value)}, which is not JSON`);
}

function evaluate({ source, name, inputs }) {
  const { stringify } = JSON;
  host.defineRequire();
  Object.assign(globalThis, JSON.parse(inputs));
  return stringify(host.runScript(source, name) ?? null, refuseWhatJsonLoses);
}

host.serve = (fields) => {
  const job = { args: [], env: [], preloads: [], alternatives: [], started: host.now() };
  host.job = job;
  for (let i = 0; i < fields.length; i += 2) {
    if (Array.isArray(job[fields[i]])) job[fields[i]].push(fields[i + 1]);
    else job[fields[i]] = fields[i + 1];
  }
  if (job.kind === 'run') return { status: load('main').run(job), text: '' };
  try {
    if (job.kind === 'evaluate') return { status: 0, text: evaluate(job) };
    host.parseScript(job.source, job.name);
    return { status: 0, text: '' };
  } catch (error) {
    return { status: 1, text: load('errors').summarize(error) };
  }
};
