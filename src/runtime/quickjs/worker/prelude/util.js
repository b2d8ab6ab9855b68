function promisify(action) {
  return action[promisify.custom] ?? function (...words) {
    return new Promise((resolve, reject) => {
      action.call(this, ...words, (error, result) => (error ? reject(error) : resolve(result)));
    });
  };
}
promisify.custom = Symbol.for('nodejs.util.promisify.custom');

const types = {};
for (const type of [Date, Map, Promise, RegExp, Set, Uint8Array]) {
  types[`is${type.name}`] = (value) => value instanceof type;
}

module.exports = {
  promisify,
  types,
  format: require('format').format,
  inspect: require('inspect').inspect,
  inherits: (child, parent) => void Object.setPrototypeOf(child.prototype, parent.prototype),
  isDeepStrictEqual: (left, right) => require('equality').isDeepEqual(left, right, true),
};
for (const name of ['TextDecoder', 'TextEncoder']) {
  host.defineLazily(module.exports, name, () => require('web')[name]);
}
require('errors').refuseCalls(module.exports, 'util', [
  'callbackify', 'debuglog', 'deprecate', 'parseArgs', 'styleText',
]);
