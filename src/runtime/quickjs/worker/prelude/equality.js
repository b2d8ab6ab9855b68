// Deep comparison, for assert and util.

const tagOf = (value) => Object.prototype.toString.call(value);

function isDeepEqual(left, right, isStrict, open = []) {
  if (Object(left) !== left || Object(right) !== right) {
    if (isStrict || Object(left) === left || Object(right) === right) return Object.is(left, right);
    return left == right || Object.is(left, right);
  }
  if (left === right || open.some(([one, other]) => one === left && other === right)) return true;
  const kindOf = isStrict ? Object.getPrototypeOf : tagOf;
  if (kindOf(left) !== kindOf(right) || typeof left === 'function') return false;

  const inner = [...open, [left, right]];
  const same = (one, other) => isDeepEqual(one, other, isStrict, inner);
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && haveSameContents(left, right, same) &&
    keys.every((key) => Object.hasOwn(right, key) && same(left[key], right[key]));
}

// Compares what is not in properties.
function haveSameContents(left, right, same) {
  if (Array.isArray(left)) return left.length === right.length;
  if (left instanceof RegExp || left instanceof Error) return String(left) === String(right);
  if (left instanceof ArrayBuffer) return same(new Uint8Array(left), new Uint8Array(right));
  if ([Date, Number, String, Boolean].some((type) => left instanceof type)) {
    return Object.is(left.valueOf(), right.valueOf());
  }
  if (!(left instanceof Map || left instanceof Set)) return true;
  const unmatched = [...right];
  return left.size === right.size && [...left].every((item) => {
    const at = unmatched.findIndex((other) => same(item, other));
    return at >= 0 && unmatched.splice(at, 1);
  });
}

module.exports = { isDeepEqual };
