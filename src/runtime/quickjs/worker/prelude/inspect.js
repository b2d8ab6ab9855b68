// Values as node's console shows them.

const CUSTOM = Symbol.for('nodejs.util.inspect.custom');
const DEFAULTS = {
  depth: 2, breakLength: 80, compact: 3, maxArrayLength: 100, maxStringLength: 10000, sorted: false,
};
const ESCAPES = { '\b': '\\b', '\t': '\\t', '\n': '\\n', '\f': '\\f', '\r': '\\r', '\\': '\\\\' };
const TypedArray = Object.getPrototypeOf(Uint8Array);

const more = (count, noun) => `... ${count} more ${noun}${count === 1 ? '' : 's'}`;
const isIndex = (key) => typeof key === 'string' && /^(0|[1-9]\d*)$/.test(key);
const isNumeric = (value) => typeof value === 'number' || typeof value === 'bigint';

function escapeCharacter(character) {
  const hex = character.charCodeAt(0).toString(16);
  if (hex.length > 2) return `\\u${hex}`;
  return ESCAPES[character] ?? `\\x${hex.toUpperCase().padStart(2, '0')}`;
}

function quote(text) {
  const isFree = (mark) => !text.includes(mark) && !(mark === '`' && text.includes('${'));
  const mark = ["'", '"', '`'].find(isFree) ?? "'";
  const escaped = text.replace(/[\0-\x1f\x7f-\x9f\\\ud800-\udfff]/gu, escapeCharacter);
  return mark + escaped.replaceAll(mark, `\\${mark}`) + mark;
}

function showScalar(value) {
  if (typeof value === 'bigint') return `${value}n`;
  return Object.is(value, -0) ? '-0' : String(value);
}

function showKey(key) {
  if (typeof key === 'symbol') return `[${String(key)}]`;
  if (key === '__proto__') return "['__proto__']";
  return /^[a-zA-Z_]\w*$/.test(key) ? key : quote(key);
}

function classOf(value) {
  for (let at = Object.getPrototypeOf(value); at !== null; at = Object.getPrototypeOf(at)) {
    const name = Object.getOwnPropertyDescriptor(at, 'constructor')?.value?.name;
    if (name) return name;
  }
  return Object.getPrototypeOf(value) === null ? null : 'Object';
}

function showFunction(value, kind) {
  if (!/^class\b/.test(Function.prototype.toString.call(value))) {
    return `[${kind}${value.name ? `: ${value.name}` : ' (anonymous)'}]`;
  }
  const base = Object.getPrototypeOf(value).name;
  return `[class ${value.name || '(anonymous)'}${base ? ` extends ${base}` : ''}]`;
}

function showError(error, kind, indent) {
  const { framesOf, headingOf } = require('errors');
  const name = error.name === 'Error' && kind?.endsWith('Error') ? kind : error.name;
  const heading = headingOf({ name, message: error.message });
  const frames = framesOf(error);
  const text = frames.length > 0 ? [heading, ...frames].join('\n') : `[${heading}]`;
  return text.replaceAll('\n', `\n${' '.repeat(indent)}`);
}

function keysOf(value) {
  const isShown = (key) => Object.prototype.propertyIsEnumerable.call(value, key);
  if (value instanceof TypedArray || value instanceof String) return [];
  const keys = [...Object.keys(value), ...Object.getOwnPropertySymbols(value).filter(isShown)];
  if (Array.isArray(value)) return keys.slice(keys.findLastIndex(isIndex) + 1);
  if (!(value instanceof Error)) return keys;
  const unlisted = ['cause', 'errors'].filter((key) => Object.hasOwn(value, key) && !isShown(key));
  return [...keys.filter((key) => !['name', 'message', 'stack'].includes(key)), ...unlisted];
}

class Printer {
  constructor(options) {
    this.options = options;
    this.ancestors = [];
    this.cycles = [];
    this.lastOpenedLevel = 0;
  }

  get indent() {
    return this.ancestors.length * 2;
  }

  show(value) {
    if (typeof value === 'string') return this.showString(value);
    if (Object(value) !== value) return showScalar(value);
    if (typeof value[CUSTOM] === 'function' && value.constructor?.prototype !== value) {
      const depthLeft = this.options.depth - this.ancestors.length;
      const shown = value[CUSTOM](depthLeft, this.options, inspect);
      if (typeof shown === 'string') return shown.replaceAll('\n', `\n${' '.repeat(this.indent)}`);
      if (shown !== value) return this.show(shown);
    }
    if (this.ancestors.includes(value)) {
      if (!this.cycles.includes(value)) this.cycles.push(value);
      return `[Circular *${this.cycles.indexOf(value) + 1}]`;
    }
    return this.showObject(value);
  }

  showString(whole) {
    const { maxStringLength, breakLength } = this.options;
    const text = whole.slice(0, maxStringLength);
    const tail = text === whole ? '' : more(whole.length - text.length, 'character');
    if (text.length <= Math.max(16, breakLength - this.indent - 4)) return quote(text) + tail;
    return text.split(/(?<=\n)/).map(quote).join(` +\n${' '.repeat(this.indent + 2)}`) + tail;
  }

  // What stands for a value that is no container, or undefined.
  atom(value, kind) {
    if (typeof value === 'function') return showFunction(value, kind);
    if (value instanceof Error) return showError(value, kind, this.indent);
    if (value instanceof RegExp) return String(value);
    if (value instanceof Date) return Number.isNaN(+value) ? 'Invalid Date' : value.toISOString();
    const box = [Number, String, Boolean, BigInt, Symbol].find((type) => value instanceof type);
    return box && `[${box.name}: ${this.show(value.valueOf())}]`;
  }

  showObject(value) {
    const kind = classOf(value);
    const isList = Array.isArray(value) || value instanceof TypedArray;
    const keys = keysOf(value);
    const atom = this.atom(value, kind);
    if (atom !== undefined && keys.length === 0) return atom;

    const label = atom ?? labelOf(value, kind, isList);
    let open = `${label}${label && ' '}${isList ? '[' : '{'}`;
    const close = isList ? ']' : '}';
    const level = this.ancestors.length;
    if (keys.length === 0 && isBare(value, isList)) return open + close;
    if (level > this.options.depth) return `[${kind ?? 'Object: null prototype'}]`;

    this.ancestors.push(value);
    this.lastOpenedLevel = level;
    const contents = isList ? this.showItems(value) : this.showContents(value);
    const entries = [...contents, ...keys.map((key) => this.showProperty(value, key))];
    this.ancestors.pop();
    if (this.options.sorted && !isList) entries.sort();
    if (this.cycles.includes(value)) open = `<ref *${this.cycles.indexOf(value) + 1}> ${open}`;
    return this.arrange(open, entries, close, isList ? value : undefined);
  }

  arrange(open, entries, close, list) {
    const { enclose, intoRows } = require('layout');
    const { indent, options } = this;
    let rows = entries;
    if (list && entries.length > 6 && options.compact >= 1) {
      const alignRight = entries.every((entry, i) => isNumeric(list[i]));
      const hasTail = entries.length > options.maxArrayLength;
      rows = intoRows(entries, { hasTail, alignRight, indent }, options);
    }
    const height = this.lastOpenedLevel - this.ancestors.length;
    const mayJoin = rows === entries && height < options.compact;
    return enclose(open, rows, close, { mayJoin, indent }, options);
  }

  showItems(list) {
    const entries = [];
    let next = 0;
    while (next < list.length && entries.length < this.options.maxArrayLength) {
      if (next in list) {
        entries.push(this.show(list[next++]));
        continue;
      }
      const end = Number(Object.keys(list).find((key) => Number(key) > next) ?? list.length);
      entries.push(`<${end - next} empty item${end - next === 1 ? '' : 's'}>`);
      next = end;
    }
    return next < list.length ? [...entries, more(list.length - next, 'item')] : entries;
  }

  showContents(value) {
    if (value instanceof WeakMap || value instanceof WeakSet) return ['<items unknown>'];
    if (value instanceof ArrayBuffer) {
      const bytes = require('buffer').showBytes(new Uint8Array(value), 100);
      return [`[Uint8Contents]: <${bytes}>`, `byteLength: ${value.byteLength}`];
    }
    if (value instanceof Promise) {
      const [state, result] = host.promiseState(value);
      return [state === 0 ? '<pending>' : (state === 2 ? '<rejected> ' : '') + this.show(result)];
    }
    if (isMapOrSetIterator(value)) return peekAll(value).map((item) => this.show(item));
    if (!(value instanceof Map || value instanceof Set)) return [];
    const entries = [...value].slice(0, this.options.maxArrayLength).map((item) =>
      value instanceof Map ? `${this.show(item[0])} => ${this.show(item[1])}` : this.show(item));
    const left = value.size - entries.length;
    return left > 0 ? [...entries, more(left, 'item')] : entries;
  }

  showProperty(owner, key) {
    const { get, set, value, enumerable } = Object.getOwnPropertyDescriptor(owner, key);
    const accessors = [get && 'Getter', set && 'Setter'].filter(Boolean).join('/');
    const shown = accessors ? `[${accessors}]` : this.show(value);
    return `${enumerable ? showKey(key) : `[${key}]`}: ${shown}`;
  }
}

const isMapOrSetIterator = (value) => /^(Map|Set) Iterator$/.test(value[Symbol.toStringTag]);

// An iterator can only be read by using it up, so it is then made to go over a copy.
function peekAll(iterator) {
  const items = [...iterator];
  const copy = items.values();
  host.define(iterator, 'next', () => copy.next());
  return items;
}

function labelOf(value, kind, isList) {
  const tag = value[Symbol.toStringTag];
  if (kind === null) return `[${tag ?? 'Object'}: null prototype]`;
  if (isList) return kind === 'Array' ? '' : `${kind}(${value.length})`;
  if (value instanceof Map || value instanceof Set) return `${kind}(${value.size})`;
  if (isMapOrSetIterator(value)) return `[${tag}]`;
  if (typeof tag === 'string' && tag !== kind) {
    return `${kind === 'Iterator' ? 'Object' : kind} [${tag}]`;
  }
  return kind === 'Object' ? '' : kind;
}

// Whether it holds nothing but properties.
function isBare(value, isList) {
  if (isList) return value.length === 0;
  if (value instanceof Map || value instanceof Set) return value.size === 0;
  const holders = [WeakMap, WeakSet, ArrayBuffer, Promise];
  return !holders.some((type) => value instanceof type) && !isMapOrSetIterator(value);
}

function inspect(value, given, depth) {
  const options = { ...DEFAULTS, ...(typeof given === 'object' ? given : { depth }) };
  if (options.depth === undefined) options.depth = DEFAULTS.depth;
  for (const limit of ['depth', 'maxArrayLength', 'maxStringLength']) options[limit] ??= Infinity;
  if (options.compact === true) options.compact = Infinity;
  return new Printer(options).show(value);
}
inspect.custom = CUSTOM;
inspect.defaultOptions = DEFAULTS;

module.exports = { inspect };
