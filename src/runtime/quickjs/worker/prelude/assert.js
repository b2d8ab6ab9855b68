const { isDeepEqual } = require('equality');

class AssertionError extends Error {
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, { code: 'ERR_ASSERTION', ...details });
  }
}
host.define(AssertionError.prototype, 'name', 'AssertionError');

const show = (value) => require('inspect').inspect(value, { depth: null });

function fail(message, usualMessage = 'Failed', details = {}) {
  if (message instanceof Error) throw message;
  throw new AssertionError({ message: message ?? usualMessage, ...details });
}

function ok(actual, message) {
  if (!actual) fail(message, `${show(actual)} == true`, { actual, expected: true, operator: '==' });
}

const assert = (actual, message) => ok(actual, message);

function defineComparison(operator, wording, holds) {
  assert[operator] = (actual, expected, message) => {
    if (holds(actual, expected)) return;
    const usualMessage = `Expected ${show(actual)} ${wording} ${show(expected)}`;
    fail(message, usualMessage, { actual, expected, operator });
  };
}

for (const [name, opposite, wording, holds] of [
  ['equal', 'notEqual', 'loosely equal', (left, right) => left == right || Object.is(left, right)],
  ['strictEqual', 'notStrictEqual', 'strictly equal', Object.is],
  ['deepEqual', 'notDeepEqual', 'loosely deep-equal', (...pair) => isDeepEqual(...pair, false)],
  ['deepStrictEqual', 'notDeepStrictEqual', 'deep-equal', (...pair) => isDeepEqual(...pair, true)],
  ['match', 'doesNotMatch', 'match', (text, pattern) => pattern.test(text)],
]) {
  defineComparison(name, `to ${wording}`, holds);
  defineComparison(opposite, `not to ${wording}`, (left, right) => !holds(left, right));
}

function isExpected(error, expected) {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === 'function') {
    if (expected.prototype !== undefined && error instanceof expected) return true;
    const isErrorClass = expected === Error || expected.prototype instanceof Error;
    return !isErrorClass && expected(error) === true;
  }
  const keys = Object.keys(expected).concat(expected instanceof Error ? ['name', 'message'] : []);
  return keys.every((key) => expected[key] instanceof RegExp && typeof error[key] === 'string'
    ? expected[key].test(error[key])
    : isDeepEqual(error[key], expected[key], true));
}

function checkThrown(actual, expected, message) {
  if (Object(expected) !== expected || isExpected(actual, expected)) return;
  fail(message, `Expected ${show(actual)} to fit ${show(expected)}`, { actual, expected });
}

const settle = (work) => (typeof work === 'function' ? work() : work);

Object.assign(assert, {
  AssertionError,
  ok,
  fail: (message) => fail(message),
  ifError(value) {
    if (value != null) fail(`ifError got unwanted exception: ${value.message ?? value}`);
  },
  doesNotThrow: (action) => void action(),
  doesNotReject: async (work) => void (await settle(work)),
  throws(action, expected, message) {
    require('errors').requireType(action, 'function', 'fn');
    try {
      action();
    } catch (error) {
      return checkThrown(error, expected, message);
    }
    fail(message, 'Missing expected exception.');
  },
  rejects: async (work, expected, message) => settle(work).then(
    () => fail(message, 'Missing expected rejection.'),
    (error) => checkThrown(error, expected, message)),
});
assert.strict = Object.assign((actual, message) => ok(actual, message), assert, {
  equal: assert.strictEqual,
  notEqual: assert.notStrictEqual,
  deepEqual: assert.deepStrictEqual,
  notDeepEqual: assert.notDeepStrictEqual,
});
assert.strict.strict = assert.strict;

module.exports = assert;
