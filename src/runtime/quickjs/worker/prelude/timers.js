const loop = require('loop');
const { requireType } = require('errors');

let lastId = 0;

class Timeout {
  #id = ++lastId;
  #delay;
  #keepsAlive = true;

  constructor(repeats, action, delay, values) {
    requireType(action, 'function', 'callback');
    this.#delay = delay >= 1 && delay < 2 ** 31 ? Math.trunc(delay) : 1;
    this.fire = () => {
      if (repeats) this.refresh();
      action.apply(this, values);
    };
    this.#start();
  }

  #start() {
    this.due = host.now() + this.#delay;
    loop.addTimer(this);
  }

  refresh() {
    loop.removeTimer(this);
    this.#start();
    return this;
  }

  ref() {
    this.#keepsAlive = true;
    return this;
  }

  unref() {
    this.#keepsAlive = false;
    return this;
  }

  hasRef() {
    return this.#keepsAlive;
  }

  [Symbol.toPrimitive]() {
    return this.#id;
  }
}

function clearTimeout(timer) {
  loop.removeTimer(timer instanceof Timeout ? timer : loop.timers.find((one) => +one === +timer));
}

function setImmediate(action, ...values) {
  requireType(action, 'function', 'callback');
  const immediate = { fire: () => action(...values) };
  loop.immediates.add(immediate);
  return immediate;
}

const setTimeout = (action, delay, ...values) => new Timeout(false, action, delay, values);

const promises = {
  setTimeout: (delay, value) => new Promise((resolve) => setTimeout(resolve, delay, value)),
  setImmediate: (value) => new Promise((resolve) => setImmediate(resolve, value)),
};
setTimeout[Symbol.for('nodejs.util.promisify.custom')] = promises.setTimeout;

module.exports = {
  clearInterval: clearTimeout, clearTimeout, promises, setImmediate, setTimeout,
  setInterval: (action, delay, ...values) => new Timeout(true, action, delay, values),
  clearImmediate: (immediate) => void loop.immediates.delete(immediate),
  queueMicrotask: (action) => void Promise.resolve().then(() => loop.guard(action)),
};
