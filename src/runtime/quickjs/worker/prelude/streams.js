// The standard streams and those of files. Writes happen at once, so they never push back.

const EventEmitter = require('events');
const loop = require('loop');
const { coded, refuseOptions, unsupported } = require('errors');

const CHUNK_SIZE = 64 << 10;

// The values of an emitter's `event`, until it closes. `stop` is called when the reader leaves.
function iterate(emitter, event, isOver, stop) {
  const queue = [];
  let failure;
  let wake;
  const listen = (name, note) => emitter.on(name, (value) => {
    note(value);
    wake?.();
  });
  listen(event, (value) => queue.push(value));
  listen('error', (error) => (failure = error));
  listen('close', () => (isOver = true));
  return (async function* () {
    try {
      while (queue.length > 0 || !(isOver || failure)) {
        if (queue.length === 0) await new Promise((resolve) => (wake = resolve));
        for (const value of queue.splice(0)) yield value;
      }
      if (failure) throw failure;
    } finally {
      stop();
    }
  })();
}

class Readable extends EventEmitter {
  #source; // Has read(), watch(listener) and close().
  #decode;
  #unread = [];
  #isFlowing = false;
  #isPaused = false;
  #isOver = false;

  constructor(source) {
    super();
    this.#source = source;
    this.on('newListener', (event) => {
      if (event === 'data' && !this.#isPaused) this.resume();
      if (event === 'readable') this.#watch();
    });
  }

  #watch() {
    if (!this.#isOver) this.#source.watch(() => this.#advance());
  }

  #advance() {
    let bytes;
    try {
      bytes = this.#source.read();
    } catch (error) {
      return this.destroy(error);
    }
    const isEnd = bytes.length === 0;
    const chunk = this.#decode?.(isEnd ? undefined : bytes) ?? require('buffer').asBuffer(bytes);
    if (chunk.length > 0) this.#unread.push(chunk);
    this.emit('readable');
    if (this.#isFlowing) this.read();
    if (!isEnd) return;
    this.destroy();
    this.emit('end');
  }

  read(size) {
    if (size) throw unsupported('read(size) on a stream');
    if (this.#unread.length === 0) return null;
    const chunks = this.#unread.splice(0);
    const data = this.#decode ? chunks.join('') : require('buffer').Buffer.concat(chunks);
    this.emit('data', data);
    return data;
  }

  setEncoding(encoding) {
    this.#decode = require('encodings').makeDecoder(encoding);
    return this;
  }

  resume() {
    [this.#isFlowing, this.#isPaused] = [true, false];
    this.#watch();
    return this;
  }

  pause() {
    [this.#isFlowing, this.#isPaused] = [false, true];
    this.#source.watch(undefined);
    return this;
  }

  destroy(error) {
    if (this.#isOver) return this;
    this.#isOver = true;
    this.#source.watch(undefined);
    this.#source.close();
    if (error) loop.nextTick(() => this.emit('error', error));
    loop.nextTick(() => this.emit('close'));
    return this;
  }

  pipe(target, { end = true } = {}) {
    this.on('data', (chunk) => target.write(chunk));
    if (end && target.fd !== 1 && target.fd !== 2) this.on('end', () => target.end());
    return target;
  }

  [Symbol.asyncIterator]() {
    return iterate(this, 'data', this.#isOver, () => this.destroy());
  }

  async toArray() {
    const chunks = [];
    for await (const chunk of this) chunks.push(chunk);
    return chunks;
  }
}

class Writable extends EventEmitter {
  #sink; // Has write(data, encoding) and close().
  #isOver = false;

  constructor(sink) {
    super();
    this.#sink = sink;
  }

  #attempt(action, callback) {
    try {
      action();
      if (callback) loop.nextTick(callback);
      return true;
    } catch (error) {
      if (error.syscall === undefined && error.code !== 'ERR_STREAM_WRITE_AFTER_END') throw error;
      loop.nextTick(() => this.emit('error', error));
      return false;
    }
  }

  write(data, encoding, callback) {
    if (typeof encoding === 'function') return this.write(data, undefined, encoding);
    return this.#attempt(() => {
      if (this.#isOver) throw coded('ERR_STREAM_WRITE_AFTER_END', 'write after end');
      this.#sink.write(data, encoding);
    }, callback);
  }

  end(...words) {
    if (typeof words.at(-1) === 'function') this.once('finish', words.pop());
    if (words[0] != null) this.write(...words);
    if (this.#isOver) return this;
    this.#isOver = true;
    this.#attempt(this.#sink.close, () => ['finish', 'close'].forEach((event) => this.emit(event)));
    return this;
  }

  close(callback) {
    this.end(...(callback ? [callback] : []));
  }
}

function openStdin() {
  const read = () => require('system').read(0, CHUNK_SIZE);
  return Object.assign(new Readable({ read, watch: loop.watchInput, close() {} }), { fd: 0 });
}

function openOutput(fd) {
  const write = (data, encoding) => {
    const isPlain = typeof data === 'string' && encoding === undefined;
    host.print(fd, isPlain ? data.toWellFormed() : require('encodings').toBytes(data, encoding));
  };
  return Object.assign(new Writable({ write, close() {} }), { fd });
}

function openReader(path, { fd, flags, encoding, start, end = Infinity, highWaterMark }) {
  const fs = require('fs');
  const turn = {};
  let position = start ?? 0;
  const stream = new Readable({
    read() {
      fd ??= fs.openSync(path, flags);
      const size = Math.min(highWaterMark ?? CHUNK_SIZE, end + 1 - position);
      const bytes = require('system').read(fd, size, start === undefined ? -1 : position);
      position += bytes.length;
      return bytes;
    },
    watch(listener) {
      turn.fire = () => {
        loop.immediates.add(turn);
        listener();
      };
      loop.immediates[listener ? 'add' : 'delete'](turn);
    },
    close: () => fd === undefined || fs.closeSync(fd),
  });
  return Object.assign(encoding ? stream.setEncoding(encoding) : stream, { path });
}

function openWriter(path, options) {
  const fs = require('fs');
  refuseOptions(options, 'fs.createWriteStream', ['start']);
  let { fd } = options;
  const opened = () => (fd ??= fs.openSync(path, options.flags ?? 'w', options.mode));
  const stream = new Writable({
    write: (data, encoding) => fs.writeFileSync(opened(), data, encoding ?? options.encoding),
    close: () => fs.closeSync(opened()),
  });
  stream.write('');
  return Object.assign(stream, { path });
}

module.exports = { iterate, openOutput, openReader, openStdin, openWriter };
