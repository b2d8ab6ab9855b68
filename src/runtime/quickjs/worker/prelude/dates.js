// Reads a date as node does: the ISO form as far as the text follows it, and then a loose one.

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const ZONES = new Map(Object.entries({
  z: 0, ut: 0, utc: 0, gmt: 0, edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8,
}));
const ISO_DAY = /^(\d{4}|\+\d{6}|-(?!0{6})\d{6})(?!\d)(?:-(0[1-9]|1[0-2])(?!\d)(?:-(0[1-9]|[12]\d|3[01])(?!\d))?)?/;
const ISO_TIME = /^T(\d\d):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?(?:(Z)|([+-])([01]\d|2[0-3]):?([0-5]\d))?$/i;
const TOKEN = /\d+|\s+|(?:(?!\s)[A-\uffff])+|[^]/g;

const isNumber = (token) => /^\d/.test(token ?? '');
const isSign = (token) => token === '+' || token === '-';
const isDay = (number) => number >= 1 && number <= 31;
const milliseconds = (digits = '') => Number(digits.padEnd(3, '0').slice(0, 3));

// `offset` is in minutes east of Greenwich, or undefined for local time.
function compose([year, month, day], [hour = 0, minute = 0, second = 0, milli = 0], offset) {
  const isMidnight = hour === 24 && minute + second + milli === 0;
  if (month < 1 || month > 12 || !isDay(day) || minute > 59 || second > 59 || milli > 999) return NaN;
  if (hour > 23 && !isMidnight) return NaN;
  const date = new Date(0);
  if (offset === undefined) {
    date.setHours(12);
    date.setFullYear(year, month - 1, day);
    return date.setHours(hour, minute, second, milli);
  }
  date.setUTCFullYear(year, month - 1, day);
  return date.setUTCHours(hour, minute - offset, second, milli);
}

function readIsoTime(day, text) {
  const found = ISO_TIME.exec(text);
  if (!found) return NaN;
  const [, hour, minute, second = 0, fraction, utc, sign, offsetHours, offsetMinutes] = found;
  const offset = utc ? 0 : sign && Number(`${sign}1`) * (offsetHours * 60 + Number(offsetMinutes));
  return compose(day, [+hour, +minute, +second, milliseconds(fraction)], offset);
}

// Without what stands in parentheses, which may nest or stay open.
function tokenize(text) {
  let depth = 0;
  return (text.match(TOKEN) ?? []).filter((token) => {
    if (token === '(') return depth++ === 0;
    if (depth === 0) return true;
    if (token === ')') depth--;
    return false;
  });
}

// Each method takes its token and returns whether the text can still be a date.
class LooseReader {
  time = [];
  zone = {};

  constructor(day, tokens) {
    Object.assign(this, { day, tokens, hasNumber: day.length > 0 });
  }

  skip(symbol) {
    return this.tokens[0] === symbol && this.tokens.shift();
  }

  continuesTime(number) {
    return this.time.length > 0 && this.time.length < 4 && number < (this.time.length < 3 ? 60 : 1000);
  }

  endTime(...numbers) {
    this.time = [...this.time, ...numbers, 0, 0].slice(0, 4);
  }

  number(number) {
    const { time, tokens, zone } = this;
    this.hasNumber = true;
    if (this.skip(':')) {
      if (this.skip(':')) return time.push(number, 0) === 2;
      this.skip('.');
      return time.push(number) <= 4;
    }
    if (this.skip('.') && this.continuesTime(number)) {
      if (!isNumber(tokens[0])) return false;
      this.endTime(number, milliseconds(tokens.shift()));
    } else if (zone.hours !== undefined && zone.minutes === undefined && number < 60) {
      zone.minutes = number;
    } else if (this.continuesTime(number)) {
      this.endTime(number);
      return /^(\s+|[z+-]|)$/i.test(tokens[0] ?? '');
    } else {
      this.skip('-');
      return this.day.push(number) <= 3;
    }
    return true;
  }

  word(word) {
    const month = MONTHS.indexOf(word.slice(0, 3));
    if ((word === 'am' || word === 'pm') && this.time.length > 0) {
      this.half = word;
    } else if (month >= 0) {
      this.month = month + 1;
      this.skip('-');
    } else if (ZONES.has(word) && this.hasNumber) {
      this.zone = { sign: -1, hours: -ZONES.get(word), minutes: 0 };
    } else {
      return !this.hasNumber && !isNumber(this.tokens[0]);
    }
    return true;
  }

  offset(symbol) {
    const digits = isNumber(this.tokens[0]) ? this.tokens.shift() : '';
    const [sign, number] = [Number(`${symbol}1`), Number(digits)];
    this.hasNumber = true;
    if (this.tokens[0] === ':') this.zone = { sign, hours: number };
    else if (digits.length <= 2) this.zone = { sign, hours: number, minutes: 0 };
    else this.zone = { sign, hours: Math.floor(number / 100), minutes: number % 100 };
    return this.tokens[0] === ':' || (digits.length >= 1 && digits.length <= 4);
  }

  take(token) {
    if (isNumber(token)) return this.number(Number(token));
    if (/^(?!\s)[A-\uffff]/.test(token)) return this.word(token.toLowerCase());
    const isUtc = this.zone.hours === 0 && this.zone.minutes === 0;
    if (isSign(token) && (isUtc || this.time.length > 0)) return this.offset(token);
    return !this.hasNumber || !(isSign(token) || token === ')');
  }

  read() {
    while (this.tokens.length > 0) {
      if (!this.take(this.tokens.shift())) return NaN;
    }
    const { time, month, zone, half } = this;
    if (this.day.length === 0 || (half && time[0] > 12)) return NaN;
    if (half) time[0] = (time[0] % 12) + (half === 'pm' ? 12 : 0);
    const [first, second = 1, third = 1] = this.day;
    const day = isDay(first)
      ? (month ? [second, month, first] : [third, first, second])
      : [first, month ?? second, month ? second : third];
    if (day[0] >= 0 && day[0] < 100) day[0] += day[0] < 50 ? 2000 : 1900;
    return compose(day, time, zone.sign && zone.sign * (zone.hours * 60 + (zone.minutes ?? 0)));
  }
}

function parse(text) {
  const [start = '', ...parts] = ISO_DAY.exec(text) ?? [];
  const day = parts.filter((part) => part !== undefined).map(Number);
  let rest = text.slice(start.length);
  if (start) {
    const whole = [day[0], day[1] ?? 1, day[2] ?? 1];
    if (rest === '') return compose(whole, [], 0);
    if (/^T(?![A-\uffff])/i.test(rest)) return readIsoTime(whole, rest);
    if (day.length < 3) rest = rest.replace(/^-/, '');
  } else if (/^-0{6}(?!\d)/.test(rest)) {
    rest = rest.replace(/\d+/, '');
  }
  return new LooseReader(day, tokenize(rest)).read();
}

module.exports = { parse };
