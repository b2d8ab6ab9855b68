// Lines from a stream that is no terminal.

const EventEmitter = require('events');

class Interface extends EventEmitter {
  #pieces = []; // Of the line so far.
  #followsReturn = false;
  #answer;
  #prompt;
  closed = false;

  constructor(given, givenOutput) {
    super();
    const options = given.on ? { input: given, output: givenOutput } : given;
    const { input, output, prompt = '> ' } = options;
    Object.assign(this, { input, output });
    this.#prompt = prompt;
    const decode = require('encodings').makeDecoder('utf8');
    input.on('data', (chunk) => this.#take(typeof chunk === 'string' ? chunk : decode(chunk)));
    input.on('error', (error) => this.emit('error', error));
    input.on('end', () => {
      const last = this.#pieces.join('') + decode();
      if (last !== '' && !this.closed) this.emit('line', last);
      this.close();
    });
    input.resume();
  }

  #take(text) {
    if (this.closed) return;
    const fresh = this.#followsReturn && text.startsWith('\n') ? text.slice(1) : text;
    this.#followsReturn = text.endsWith('\r');
    const lines = fresh.split(fresh.includes('\r') ? /\r\n?|\n/ : '\n');
    const rest = lines.pop();
    if (lines.length > 0) lines[0] = this.#pieces.splice(0).join('') + lines[0];
    this.#pieces.push(rest);
    for (const line of lines) {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer) answer(line);
      else this.emit('line', line);
    }
  }

  // Without a callback, gives a promise.
  question(query, ...rest) {
    if (this.closed) throw require('errors').coded('ERR_USE_AFTER_CLOSE', 'readline was closed');
    this.output?.write(query);
    this.#answer = rest.find((word) => typeof word === 'function');
    return this.#answer ? undefined : new Promise((resolve) => (this.#answer = resolve));
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  prompt() {
    this.output?.write(this.#prompt);
  }

  pause() {
    this.input.pause();
    return this;
  }

  resume() {
    this.input.resume();
    return this;
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.pause().emit('close');
  }

  [Symbol.asyncIterator]() {
    return require('streams').iterate(this, 'line', this.closed, () => this.close());
  }
}

const createInterface = (input, output) => new Interface(input, output);

module.exports = { Interface, createInterface, promises: { Interface, createInterface } };
