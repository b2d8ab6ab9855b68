// The arguments of console.log() as one text.

function show(value, options) {
  if (typeof value === 'number' && value !== 0) return String(value);
  return require('inspect').inspect(value, options);
}

function showAsString(value) {
  if (typeof value === 'string') return value;
  const hasOwnText = typeof value?.toString === 'function' && Object(value) === value &&
    !Function.prototype.toString.call(value.toString).includes('[native code]');
  return hasOwnText || typeof value === 'function' ? String(value) : show(value, { depth: 0 });
}

const numeric = (convert) => (value) => {
  if (typeof value === 'symbol') return 'NaN';
  return show(typeof value === 'bigint' ? value : convert(value));
};

const CONVERSIONS = {
  s: showAsString,
  d: numeric(Number),
  i: numeric(parseInt),
  f: numeric(parseFloat),
  j: (value) => JSON.stringify(value),
  o: (value) => show(value, { depth: 4 }),
  O: (value) => show(value),
  c: () => '',
};

function format(...values) {
  if (typeof values[0] === 'string' && values.length === 1) return values[0];
  if (typeof values[0] === 'string' && values[0].includes('%')) {
    const text = values.shift().replace(/%([sdifjoOc%])/g, (whole, letter) => {
      if (letter === '%') return '%';
      return values.length > 0 ? CONVERSIONS[letter](values.shift()) : whole;
    });
    values.unshift(text);
  }
  return values.map((value) => (typeof value === 'string' ? value : show(value))).join(' ');
}

module.exports = { format };
