// Text to bytes and back, in the encodings that node knows.

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const BASE64_URL = BASE64.replace('+/', '-_');

function fromCodes(codes) {
  const pieces = [];
  for (let at = 0; at < codes.length; at += 8192) {
    pieces.push(String.fromCharCode.apply(null, codes.subarray(at, at + 8192)));
  }
  return pieces.join('');
}

function toCodes(Type, text) {
  const codes = new Type(text.length);
  for (let i = 0; i < text.length; i++) codes[i] = text.charCodeAt(i);
  return codes;
}

// Writes bytes as digits of `bits` bits each.
function toDigits(bytes, bits, alphabet) {
  const digits = new Uint8Array(Math.ceil((bytes.length * 8) / bits));
  const mask = (1 << bits) - 1;
  let [held, count, next] = [0, 0, 0];
  for (let i = 0; i < bytes.length; i++) {
    held = (held << 8) | bytes[i];
    for (count += 8; count >= bits; ) {
      digits[next++] = alphabet.charCodeAt((held >> (count -= bits)) & mask);
    }
  }
  if (count > 0) digits[next] = alphabet.charCodeAt((held << (bits - count)) & mask);
  return host.decode(digits);
}

function fromDigits(text, bits, alphabet) {
  const bytes = new Uint8Array(Math.floor((text.length * bits) / 8));
  let [held, count, next] = [0, 0, 0];
  for (let i = 0; i < text.length; i++) {
    held = (held << bits) | alphabet.indexOf(text[i]);
    if ((count += bits) >= 8) bytes[next++] = held >> (count -= 8);
  }
  return bytes;
}

function fromBase64(text) {
  const standard = text.split('=')[0].replaceAll('-', '+').replaceAll('_', '/');
  return fromDigits(standard.replace(/[^A-Za-z0-9+/]/g, ''), 6, BASE64);
}

const HEX = '0123456789abcdef';
const latin1 = { encode: (text) => toCodes(Uint8Array, text), decode: fromCodes };
const utf16le = {
  encode: (text) => new Uint8Array(toCodes(Uint16Array, text).buffer),
  decode: (bytes) => fromCodes(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};
const CODECS = {
  __proto__: null,
  latin1, binary: latin1, utf16le, ucs2: utf16le,
  utf8: { encode: (text) => new Uint8Array(host.encode(text.toWellFormed())), decode: host.decode },
  ascii: { ...latin1, decode: (bytes) => fromCodes(bytes.map((byte) => byte & 127)) },
  hex: {
    encode: (text) => fromDigits(text.toLowerCase().split(/[^0-9a-f]/, 1)[0], 4, HEX),
    decode: (bytes) => toDigits(bytes, 4, HEX),
  },
  base64: {
    encode: fromBase64,
    decode: (bytes) => toDigits(bytes, 6, BASE64).padEnd(Math.ceil(bytes.length / 3) * 4, '='),
  },
  base64url: { encode: fromBase64, decode: (bytes) => toDigits(bytes, 6, BASE64_URL) },
};

const findCodec = (name) => CODECS[name] ?? CODECS[String(name).toLowerCase().replace('-', '')];

function codecOf(name) {
  const codec = findCodec(name || 'utf8');
  if (codec) return codec;
  throw require('errors').coded('ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`, TypeError);
}

// How many bytes at the end of a chunk cannot be decoded without the next one.
function countUnfinished(bytes, codec) {
  if (codec === CODECS.base64 || codec === CODECS.base64url) return bytes.length % 3;
  if (codec === utf16le) return bytes.length % 2;
  for (let back = 1; codec === CODECS.utf8 && back <= Math.min(3, bytes.length); back++) {
    const leadingOnes = Math.clz32(~bytes.at(-back) << 24);
    if (leadingOnes !== 1) return leadingOnes > back ? back : 0;
  }
  return 0;
}

function concat(chunks) {
  if (chunks.length === 1) return chunks[0];
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => (whole.set(chunk, at), at + chunk.length), 0);
  return whole;
}

// A function that decodes one chunk after another. Without a chunk, it gives what it holds back.
function makeDecoder(name) {
  const codec = codecOf(name);
  let held = new Uint8Array(0);
  return (chunk) => {
    const bytes = chunk ? concat([held, chunk]) : held;
    const end = bytes.length - (chunk ? countUnfinished(bytes, codec) : 0);
    held = bytes.subarray(end);
    return codec.decode(bytes.subarray(0, end));
  };
}

function toBytes(data, encoding) {
  if (typeof data === 'string') return codecOf(encoding).encode(data);
  if (ArrayBuffer.isView(data)) {
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  const wanted = 'of type string or an instance of Buffer, TypedArray, or DataView';
  throw require('errors').wrongType('data', wanted, data);
}

module.exports = { codecOf, concat, findCodec, makeDecoder, toBytes };
