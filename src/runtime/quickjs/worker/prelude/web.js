// The globals that node has from browsers.

const { codecOf, makeDecoder, toBytes } = require('encodings');
const { coded, unsupported } = require('errors');

class TextEncoder {
  encoding = 'utf-8';

  encode(text = '') {
    return toBytes(String(text));
  }
}

class TextDecoder {
  encoding = 'utf-8';
  #decode = makeDecoder('utf8');
  #isAtStart = true;

  constructor(label = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
    if (!/^utf-?8$/i.test(label)) throw unsupported(`a TextDecoder for '${label}'`);
    Object.assign(this, { fatal, ignoreBOM });
  }

  decode(data = new ArrayBuffer(0), { stream = false } = {}) {
    if (this.fatal && stream) throw unsupported("a TextDecoder with both 'fatal' and 'stream'");
    const bytes = data instanceof ArrayBuffer ? new Uint8Array(data) : toBytes(data);
    const text = this.#decode(bytes) + (stream ? '' : this.#decode());
    if (this.fatal && !require('buffer').Buffer.from(text).equals(bytes)) {
      const message = 'The encoded data was not valid for encoding utf-8';
      throw coded('ERR_ENCODING_INVALID_ENCODED_DATA', message, TypeError);
    }
    const dropsMark = this.#isAtStart && !this.ignoreBOM && text.startsWith('\ufeff');
    this.#isAtStart = !stream || (this.#isAtStart && text === '');
    return dropsMark ? text.slice(1) : text;
  }
}

const named = (name, message) => Object.assign(new Error(message), { name });

function recode(value, invalid, from, to) {
  if (invalid.test(value)) throw named('InvalidCharacterError', 'Invalid character');
  return codecOf(to).decode(codecOf(from).encode(String(value)));
}

function clone(value, copies) {
  if (typeof value === 'function' || typeof value === 'symbol') {
    throw named('DataCloneError', `${String(value)} could not be cloned.`);
  }
  if (Object(value) !== value) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Date || value instanceof RegExp) return new value.constructor(value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (ArrayBuffer.isView(value)) return new globalThis[value[Symbol.toStringTag]](value);
  if (value instanceof Error) return new value.constructor(value.message);

  const Collection = [Map, Set].find((type) => value instanceof type);
  const copy = Array.isArray(value) ? Array(value.length) : new (Collection ?? Object)();
  copies.set(value, copy);
  const deep = (item) => clone(item, copies);
  if (Collection === Map) value.forEach((item, key) => copy.set(deep(key), deep(item)));
  if (Collection === Set) value.forEach((item) => copy.add(deep(item)));
  for (const key of Object.keys(value)) copy[key] = deep(value[key]);
  return copy;
}

module.exports = {
  TextDecoder,
  TextEncoder,
  atob: (text) => recode(text, /[^A-Za-z0-9+/=\s]/, 'base64', 'latin1'),
  btoa: (text) => recode(text, /[^\0-\xff]/, 'latin1', 'base64'),
  structuredClone: (value) => clone(value, new Map()),
  performance: { now: () => host.now() - host.job.started },
};
