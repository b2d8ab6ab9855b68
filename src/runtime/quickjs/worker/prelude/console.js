const { format } = require('format');

const counts = new Map();
const timers = new Map();
let margin = '';

const printer = (fd) => (...values) => {
  const text = format(...values);
  const line = margin ? margin + text.replaceAll('\n', `\n${margin}`) : text;
  host.print(fd, `${line.toWellFormed()}\n`);
};
const log = printer(1);
const error = printer(2);

function showCell(value) {
  const isLarge = Object(value) === value && !Array.isArray(value) && Object.keys(value).length > 2;
  const options = { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity };
  return require('inspect').inspect(value, options);
}

function tabulate(data, wanted) {
  if (data instanceof Map || data instanceof Set) {
    const cellsOf = (item) => (data instanceof Map ? item : [item]).map(showCell);
    const heads = ['(iteration index)', ...(data instanceof Map ? ['Key'] : []), 'Values'];
    return [heads, [...data].map((item, i) => [String(i), ...cellsOf(item)])];
  }
  const entries = Object.entries(data);
  const records = entries.map(([, row]) => row).filter((row) => Object(row) === row);
  const keys = wanted ?? Object.keys(Object.assign({}, ...records.map((row) => ({ ...row }))));
  const hasValues = !wanted && records.length < entries.length;
  const rows = entries.map(([index, row]) => {
    const isRecord = Object(row) === row;
    const cells = keys.map((key) => (isRecord && key in row ? showCell(row[key]) : ''));
    return [index, ...cells, ...(hasValues ? [isRecord ? '' : showCell(row)] : [])];
  });
  return [['(index)', ...keys, ...(hasValues ? ['Values'] : [])], rows];
}

function timeLog(label = 'default', ...values) {
  if (!timers.has(label)) return error(`Warning: No such label '${label}'`);
  const spent = host.now() - timers.get(label);
  const text = spent < 1000 ? `${Number(spent.toFixed(3))}ms` : `${(spent / 1000).toFixed(3)}s`;
  log('%s: %s', label, text, ...values);
}

function group(...values) {
  if (values.length > 0) log(...values);
  margin += '  ';
}

module.exports = {
  log, info: log, debug: log, error, warn: error, group, groupCollapsed: group, timeLog,
  groupEnd: () => void (margin = margin.slice(2)),
  clear() {},
  dir: (value, options) => log(require('inspect').inspect(value, options)),
  table(data, columns) {
    log(Object(data) === data ? require('layout').drawTable(...tabulate(data, columns)) : data);
  },
  assert(condition, first, ...rest) {
    if (condition) return;
    error(first === undefined ? 'Assertion failed' : `Assertion failed: ${first}`, ...rest);
  },
  trace(...values) {
    const { addHeading } = require('errors');
    error(addHeading(Object.assign(new Error(format(...values)), { name: 'Trace' })).stack);
  },
  count(label = 'default') {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    log(`${label}: ${counts.get(label)}`);
  },
  countReset: (label = 'default') => void counts.delete(label),
  time: (label = 'default') => void timers.set(label, host.now()),
  timeEnd(label = 'default') {
    timeLog(label);
    timers.delete(label);
  },
};
