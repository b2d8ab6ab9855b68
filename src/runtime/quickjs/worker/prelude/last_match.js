// RegExp.$1 and its kin. Keeping them slows every match, so this loads only for code that names RegExp.

const nativeExec = RegExp.prototype.exec;
let last = Object.assign([''], { index: 0, input: '' });

// The prelude's own matches, as in console.log(), must not show.
const isUsersBySource = new Map();
function isUsers({ source }) {
  if (!isUsersBySource.has(source)) {
    const caller = new host.NativeError().stack.split('\n').slice(2).find((frame) => !frame.endsWith('(native)'));
    isUsersBySource.set(source, !caller?.includes('node:'));
  }
  return isUsersBySource.get(source);
}

// replace(), match() and the others all call this once it is not the engine's own.
host.define(RegExp.prototype, 'exec', function exec(text) {
  const found = nativeExec.call(this, text);
  if (found !== null && isUsers(this)) last = Object.assign([...found], { index: found.index, input: found.input });
  return found;
});

const GETTERS = [
  [['input', '$_'], () => last.input],
  [['lastMatch', '$&'], () => last[0]],
  [['lastParen', '$+'], () => (last.length > 1 ? last.at(-1) ?? '' : '')],
  [['leftContext', '$`'], () => last.input.slice(0, last.index)],
  [['rightContext', "$'"], () => last.input.slice(last.index + last[0].length)],
];
for (let group = 1; group <= 9; group++) GETTERS.push([[`$${group}`], () => last[group] ?? '']);
for (const [names, get] of GETTERS) {
  for (const name of names) Object.defineProperty(RegExp, name, { get, configurable: true });
}
