const { codecOf, concat, findCodec, toBytes } = require('encodings');

function showBytes(bytes, most) {
  const digits = codecOf('hex').decode(bytes.subarray(0, most)).replace(/..(?!$)/g, '$& ');
  const left = bytes.length - most;
  return left > 0 ? `${digits} ... ${left} more byte${left === 1 ? '' : 's'}` : digits;
}

// Shares the memory.
const asBuffer = (bytes) => new Buffer(bytes.buffer, bytes.byteOffset, bytes.length);

function search(bytes, backwards, value, start, encoding) {
  if (typeof start === 'string') return search(bytes, backwards, value, undefined, start);
  const wanted = typeof value === 'number' ? [value & 255] : toBytes(value, encoding);
  const last = bytes.length - wanted.length;
  let at = start < 0 ? bytes.length + start : start ?? (backwards ? last : 0);
  at = backwards ? Math.min(at, last) : Math.max(at, 0);
  for (; at >= 0 && at <= last; at += backwards ? -1 : 1) {
    let same = 0;
    while (same < wanted.length && bytes[at + same] === wanted[same]) same++;
    if (same === wanted.length) return at;
  }
  return -1;
}

class Buffer extends Uint8Array {
  static from(value, encodingOrOffset, length) {
    if (typeof value === 'string') return asBuffer(toBytes(value, encodingOrOffset));
    if (value instanceof ArrayBuffer) return new Buffer(value, encodingOrOffset, length);
    if (value?.type === 'Buffer') return new Buffer(value.data);
    if (value?.length !== undefined) return new Buffer(value);
    throw require('errors').wrongType('first', 'a string, an array or a buffer', value);
  }

  static alloc(size, filling, encoding) {
    return filling ? new Buffer(size).fill(filling, encoding) : new Buffer(size);
  }

  static concat(chunks, length) {
    const whole = concat(chunks);
    const result = new Buffer(length ?? whole.length);
    result.set(whole.subarray(0, result.length));
    return result;
  }

  static compare(left, right) {
    const at = left.findIndex((byte, i) => byte !== right[i]);
    const differ = at >= 0 && at < right.length;
    return Math.sign(differ ? left[at] - right[at] : left.length - right.length);
  }

  static allocUnsafe = (size) => new Buffer(size);
  static byteLength = (data, encoding) => data.byteLength ?? toBytes(data, encoding).length;
  static isBuffer = (value) => value instanceof Buffer;
  static isEncoding = (name) => findCodec(name) !== undefined;

  toString(encoding, start = 0, end = this.length) {
    return codecOf(encoding).decode(this.subarray(Math.max(start, 0), Math.max(end, 0)));
  }

  toJSON() {
    return { type: 'Buffer', data: [...this] };
  }

  slice(start, end) {
    return this.subarray(start, end);
  }

  compare(other) {
    return Buffer.compare(this, other);
  }

  equals(other) {
    return this.compare(other) === 0;
  }

  copy(target, targetStart = 0, start = 0, end = this.length) {
    const part = this.subarray(start, Math.min(end, start + target.length - targetStart));
    target.set(part, targetStart);
    return part.length;
  }

  write(text, ...rest) {
    const encoding = typeof rest.at(-1) === 'string' ? rest.pop() : undefined;
    return Buffer.from(text, encoding).copy(this, rest[0], 0, rest[1]);
  }

  fill(value, ...rest) {
    if (typeof value === 'number') return super.fill(value, ...rest);
    const pattern = toBytes(value, typeof rest.at(-1) === 'string' ? rest.pop() : undefined);
    const part = this.subarray(...rest);
    for (let i = 0; i < part.length; i++) part[i] = pattern[i % pattern.length];
    return this;
  }

  indexOf(...words) {
    return search(this, false, ...words);
  }

  lastIndexOf(...words) {
    return search(this, true, ...words);
  }

  includes(...words) {
    return this.indexOf(...words) >= 0;
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `<Buffer ${showBytes(this, 50)}>`;
  }
}

function defineNumberAccess(name, type, size, isLittleEndian) {
  const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  host.define(Buffer.prototype, `read${name}`, function (at = 0) {
    return viewOf(this)[`get${type}`](at, isLittleEndian);
  });
  host.define(Buffer.prototype, `write${name}`, function (value, at = 0) {
    const kept = globalThis[`${type}Array`].of(value)[0];
    if (!type.startsWith('Float') && (kept - value >= 1 || value - kept >= 1)) {
      throw require('errors').coded('ERR_OUT_OF_RANGE', `${value} is out of range`, RangeError);
    }
    viewOf(this)[`set${type}`](at, value, isLittleEndian);
    return at + size;
  });
}

const NUMBER_TYPES = {
  Int8: 'Int8', UInt8: 'Uint8', Int16: 'Int16', UInt16: 'Uint16', Int32: 'Int32', UInt32: 'Uint32',
  BigInt64: 'BigInt64', BigUInt64: 'BigUint64', Float: 'Float32', Double: 'Float64',
};
for (const [name, type] of Object.entries(NUMBER_TYPES)) {
  const size = globalThis[`${type}Array`].BYTES_PER_ELEMENT;
  for (const order of size === 1 ? [''] : ['LE', 'BE']) {
    defineNumberAccess(name + order, type, size, order === 'LE');
  }
}

module.exports = { Buffer, asBuffer, showBytes };
