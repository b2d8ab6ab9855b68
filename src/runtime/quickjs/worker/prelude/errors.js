// Errors as node words them.

const MOST_FRAMES = 10;

// The frames of the program itself, without those of this prelude.
function framesOf(error) {
  const lines = typeof error.stack === 'string' ? error.stack.split('\n', 1000) : [];
  const isOwn = (line) => line.startsWith('    at ') && !/[( ]node:|\(native\)$/.test(line);
  return lines.filter(isOwn).slice(0, MOST_FRAMES);
}

function headingOf({ name = 'Error', message }) {
  return message ? `${name}: ${message}` : String(name);
}

function addHeading(error) {
  error.stack = [headingOf(error), ...framesOf(error)].join('\n');
  return error;
}

// One line, for a policy's failure.
function summarize(error) {
  if (!(error instanceof Error)) return `uncaught ${require('inspect').inspect(error)}`;
  const place = /^ {4}at (?:.*? \()?(.*:\d+):\d+\)?$/.exec(framesOf(error)[0] ?? '');
  return place ? `${place[1]}: ${headingOf(error)}` : headingOf(error);
}

const coded = (code, message, Kind = Error) => Object.assign(new Kind(message), { code });

function wrongType(name, wanted, value) {
  const shown = require('inspect').inspect(value, { depth: 0 });
  const message = `The "${name}" argument must be ${wanted}. Received ${shown}`;
  return coded('ERR_INVALID_ARG_TYPE', message, TypeError);
}

function requireType(value, type, name) {
  if (typeof value !== type) throw wrongType(name, `of type ${type}`, value);
  return value;
}

const unsupported = (what) => coded('ERR_NOT_SUPPORTED', `${what} is not supported on QuickJS`);

const refusals = new WeakSet();

// Makes each of `names` fail by name. QuickJS itself would only say "not a function".
function refuseCalls(target, owner, names) {
  for (const name of names) {
    target[name] = function () {
      throw unsupported(`${owner}.${name}`);
    };
    refusals.add(target[name]);
  }
}

function refuseOptions(options, owner, names) {
  const given = names.find((name) => options?.[name]);
  if (given) throw unsupported(`the option '${given}' of ${owner}`);
}

module.exports = {
  addHeading, coded, framesOf, headingOf, refusals, refuseCalls, refuseOptions, requireType,
  summarize, unsupported, wrongType,
};
