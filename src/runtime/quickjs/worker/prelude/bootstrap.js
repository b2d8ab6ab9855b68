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

host.defineLazily = (target, name, make) => {
  const set = (value) =>
    Object.defineProperty(target, name, { value, writable: true, configurable: true })[name];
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
Object.defineProperty(globalThis, 'global', { value: globalThis, writable: true, configurable: true });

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
Object.defineProperty(Error, 'captureStackTrace', {
  value(target) {
    Object.defineProperty(target, 'stack', { value: Error().stack, writable: true, configurable: true });
  },
  writable: true,
  configurable: true,
});

host.rejections = new Map();
host.trackRejection = (promise, reason, handled) =>
  handled ? host.rejections.delete(promise) : host.rejections.set(promise, reason);

for (const hook of ['resolveImport', 'importSource', 'fillImportMeta']) {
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
  if (lost) throw new TypeError(`the answer holds ${load('inspect').inspect(value)}, which is not JSON`);
  return value;
}

function evaluate({ source, name, inputs }) {
  const { stringify } = JSON;
  host.defineRequire();
  Object.assign(globalThis, JSON.parse(inputs));
  return stringify(host.runScript(source, name) ?? null, refuseWhatJsonLoses);
}

host.serve = (fields) => {
  const job = (host.job = { args: [], env: [], preloads: [], alternatives: [], started: host.now() });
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
