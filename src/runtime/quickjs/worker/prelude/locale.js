// Numbers, dates and the order of strings, for American English. All else is refused.

const { unsupported } = require('errors');

const PUNCTUATION = '\t\n\v\f\r _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$';
const STRENGTHS = { base: 1, accent: 2, variant: 3 };

function requireKnown(method, locale, options, isKnown) {
  if (locale !== undefined && !/^(en|en-US|)$/i.test(locale)) {
    throw unsupported(`the locale '${locale}'`);
  }
  for (const name in options) {
    if (options[name] === undefined || isKnown(name, options[name])) continue;
    throw unsupported(`the option '${name}: ${options[name]}' of ${method}`);
  }
}

// The digits of value * 10^places. Halves round up as they are written, not as they are stored.
function scaledDigits(value, places) {
  const [mantissa, exponent = 0] = String(value).split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const shift = Number(exponent) + places - fraction.length;
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  return String(shift >= 0 ? digits * scale : (digits + scale / 2n) / scale);
}

function formatNumber(value, locale, options = {}) {
  requireKnown('toLocaleString', locale, options, (name, setting) =>
    /^(m(in|ax)imumFractionDigits|useGrouping)$/.test(name) ||
    /^(style (decimal|percent|currency)|currency USD)$/.test(`${name} ${setting}`));
  const { style, useGrouping = true, minimumFractionDigits, maximumFractionDigits } = options;
  const [usualLeast, usualMost] = { currency: [2, 2], percent: [0, 0] }[style] ?? [0, 3];
  const least = minimumFractionDigits ?? Math.min(usualLeast, maximumFractionDigits ?? usualLeast);
  const most = maximumFractionDigits ?? Math.max(usualMost, least);
  const size = value < 0 ? -value : value;
  let text = size === Infinity ? '∞' : 'NaN';
  if (size < Infinity) {
    const digits = scaledDigits(size, most + (style === 'percent' ? 2 : 0)).padStart(most + 1, '0');
    const whole = digits.slice(0, digits.length - most);
    const fraction = digits.slice(whole.length).replace(/0+$/, '').padEnd(least, '0');
    text = useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, ',') : whole;
    if (fraction) text += `.${fraction}`;
  }
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return `${sign}${style === 'currency' ? '$' : ''}${text}${style === 'percent' ? '%' : ''}`;
}

function formatDate(date, method, locale, options = {}) {
  requireKnown(method, locale, options, (name, zone) => name === 'timeZone' && zone === 'UTC');
  if (Number.isNaN(+date)) return 'Invalid Date';
  if (options.timeZone === undefined) date = new Date(date - date.getTimezoneOffset() * 60_000);
  const hour = date.getUTCHours();
  const day = `${date.getUTCMonth() + 1}/${date.getUTCDate()}/${date.getUTCFullYear()}`;
  const time = `${hour % 12 || 12}${date.toISOString().slice(-11, -5)} ${hour < 12 ? 'AM' : 'PM'}`;
  const texts = {
    toLocaleDateString: day, toLocaleTimeString: time, toLocaleString: `${day}, ${time}`,
  };
  return texts[method];
}

// Texts that sort by code unit: by letter, then by accent, then with lower case first.
function sortKeys(text, numeric) {
  const marked = text.normalize('NFD');
  const bare = marked.replace(/[\u0300-\u036f]/g, '');
  let letters = bare.toLowerCase().replaceAll('ß', 'ss').replace(/[^a-z0-9\x80-\uffff]/g, (mark) =>
    String.fromCharCode(PUNCTUATION.indexOf(mark) + 1));
  if (numeric) {
    letters = letters.replace(/0*(\d+)/g, (whole, digits) =>
      `0${String.fromCharCode(digits.length)}${digits}`);
  }
  // An acute accent comes before a grave one.
  const accents = marked.replace(/[^\u0300-\u036f]/g, ' ').replaceAll('\u0301', '\u02ff');
  return [letters, accents, bare.replace(/./gsu, (c) => (c === c.toLowerCase() ? 'a' : 'b'))];
}

function compare(left, right, locale, options = {}) {
  requireKnown('localeCompare', locale, options, (name, setting) =>
    name === 'numeric' || (name === 'sensitivity' && Object.hasOwn(STRENGTHS, setting)));
  const [first, second] = [sortKeys(left, options.numeric), sortKeys(right, options.numeric)];
  for (let level = 0; level < STRENGTHS[options.sensitivity ?? 'variant']; level++) {
    if (first[level] !== second[level]) return first[level] < second[level] ? -1 : 1;
  }
  return 0;
}

module.exports = { compare, formatDate, formatNumber };
