// The event loop: ticks and promises, then timers, input and immediates.

const ticks = [];
const timers = []; // Soonest first.
const immediates = new Set();
let onInput; // Called whenever stdin can be read.

// Gives an error to the program's handler for `event`, or else to the next one, or throws it.
function deliver(event, ...values) {
  if (host.isLoaded('process') && require('process').emit(event, ...values)) return;
  if (event === 'uncaughtException') throw values[0];
  deliver('uncaughtException', values[0], event);
}

function guard(action) {
  try {
    action();
  } catch (error) {
    deliver('uncaughtException', error, 'uncaughtException');
  }
}

// Runs `action` and all that it makes due at once.
function step(action) {
  guard(action);
  do {
    while (ticks.length > 0) ticks.splice(0).forEach(guard);
    guard(host.runJobs);
    if (ticks.length > 0 || host.rejections.size === 0) continue;
    for (const [promise, reason] of host.rejections) {
      host.rejections.delete(promise);
      deliver('unhandledRejection', reason, promise);
    }
    guard(host.runJobs);
  } while (ticks.length > 0);
}

function addTimer(timer) {
  timers.splice(timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
}

function removeTimer(timer) {
  if (timers.includes(timer)) timers.splice(timers.indexOf(timer), 1);
}

function awaitEvent() {
  let wait = timers.length > 0 ? Math.max(0, Math.ceil(timers[0].due - host.now())) : '';
  if (immediates.size > 0) wait = 0;
  if (onInput === undefined) {
    if (wait > 0) host.call('sleep', wait);
  } else if (wait === '' || host.call('fd.wait', 0, wait).byteLength !== 0) {
    step(onInput);
  }
}

const isAlive = () => onInput || immediates.size > 0 || timers.some((timer) => timer.hasRef());

function run() {
  while (isAlive()) {
    for (const now = host.now(); timers[0]?.due <= now; ) step(timers.shift().fire);
    if (!isAlive()) return;
    awaitEvent();
    for (const immediate of [...immediates]) {
      if (immediates.delete(immediate)) step(immediate.fire);
    }
  }
}

module.exports = {
  addTimer, guard, immediates, isAlive, removeTimer, run, step, timers,
  nextTick: (action, ...values) => void ticks.push(() => action(...values)),
  watchInput: (listener) => void (onInput = listener),
};
