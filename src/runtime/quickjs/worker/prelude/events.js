const tables = new WeakMap();

function tableOf(emitter) {
  if (!tables.has(emitter)) tables.set(emitter, new Map());
  return tables.get(emitter);
}

// Lists are replaced, never changed, so a listener may remove others while an event goes round.
const entriesOf = (emitter, event) => tableOf(emitter).get(event) ?? [];

function keep(emitter, event, isKept) {
  tableOf(emitter).set(event, entriesOf(emitter, event).filter(isKept));
  return emitter;
}

const adder = (once, first) => function (event, listener) {
  require('errors').requireType(listener, 'function', 'listener');
  this.emit('newListener', event, listener);
  const others = entriesOf(this, event);
  tableOf(this).set(event, others.toSpliced(first ? 0 : others.length, 0, { listener, once }));
  return this;
};

// A function, so that code written before classes can call it.
function EventEmitter() {}

const { prototype } = EventEmitter;
Object.assign(prototype, {
  on: adder(false, false),
  once: adder(true, false),
  prependListener: adder(false, true),
  prependOnceListener: adder(true, true),
  off(event, listener) {
    const found = entriesOf(this, event).findLast((entry) => entry.listener === listener);
    return keep(this, event, (entry) => entry !== found);
  },
  removeAllListeners(event) {
    if (event === undefined) tableOf(this).clear();
    else tableOf(this).delete(event);
    return this;
  },
  emit(event, ...values) {
    const entries = entriesOf(this, event);
    if (event === 'error' && entries.length === 0) throw values[0];
    for (const entry of entries) {
      if (entry.once) keep(this, event, (other) => other !== entry);
      entry.listener.apply(this, values);
    }
    return entries.length > 0;
  },
  listeners(event) {
    return entriesOf(this, event).map((entry) => entry.listener);
  },
  listenerCount(event) {
    return entriesOf(this, event).length;
  },
  eventNames() {
    return [...tableOf(this).keys()].filter((event) => this.listenerCount(event) > 0);
  },
  // The maximum only governs a warning, and none is printed.
  setMaxListeners() {
    return this;
  },
});
prototype.addListener = prototype.on;
prototype.removeListener = prototype.off;

EventEmitter.EventEmitter = EventEmitter;
EventEmitter.once = (emitter, event) => new Promise((resolve, reject) => {
  if (event !== 'error') emitter.once('error', reject);
  emitter.once(event, (...values) => {
    emitter.off('error', reject);
    resolve(values);
  });
});

module.exports = EventEmitter;
