// A line's output as it comes.

import { StringDecoder } from "node:string_decoder";

import type { Result } from "./results.js";

const MOST_WAITING = 16;

export type StreamName = "stdout" | "stderr";
/** If it returns a promise, the line waits for that. If it throws, the line stops. */
export type OnOutput = (stream: StreamName, data: Uint8Array) => unknown;

/** Some output. A character that is split between chunks is in the `text` of the last. */
export interface Chunk {
  stream: StreamName;
  data: Uint8Array;
  text: string;
}

/** A running line, for `for await`. A slow reader holds it back, and leaving the loop cancels it. */
export class Stream implements AsyncIterable<Chunk>, AsyncDisposable {
  readonly #result: Promise<Result>;
  readonly #cancel: () => void;
  readonly #chunks: Chunk[] = [];
  readonly #decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  readonly #sleepers: (() => void)[] = [];
  readonly #ending: Promise<void>;
  #isOver = false;
  #holdsBack = true;

  /** @internal */
  constructor(start: (onOutput: OnOutput) => Promise<Result>, cancel: () => void) {
    this.#cancel = cancel;
    this.#result = start((stream, data) => this.#put(stream, data));
    const end = (): void => {
      for (const stream of ["stdout", "stderr"] as const) {
        const text = this.#decoders[stream].end();
        if (text !== "") this.#chunks.push({ stream, data: new Uint8Array(), text });
      }
      this.#isOver = true;
      this.#wake();
    };
    this.#ending = this.#result.then(end, end);
  }

  /** The status and the refusal, at the line's end. */
  get result(): Promise<Result> {
    this.letRun();
    return this.#result;
  }

  /** @internal For when the reader may itself be waiting for the line's end. */
  letRun(): void {
    this.#holdsBack = false;
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Chunk, void> {
    try {
      while (this.#chunks.length > 0 || !this.#isOver) {
        const chunk = this.#chunks.shift();
        if (chunk === undefined) {
          await this.#sleep();
        } else {
          this.#wake();
          yield chunk;
        }
      }
      await this.#result;
    } finally {
      await this[Symbol.asyncDispose]();
    }
  }

  /** Cancels the line, if it still runs. */
  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isOver) this.#cancel();
    this.#isOver = true;
    this.#wake();
    await this.#ending;
  }

  async #put(stream: StreamName, data: Uint8Array): Promise<void> {
    if (this.#isOver) return;
    this.#chunks.push({ stream, data, text: this.#decoders[stream].write(data) });
    this.#wake();
    while (this.#isFull()) await this.#sleep();
  }

  #isFull(): boolean {
    return this.#chunks.length >= MOST_WAITING && this.#holdsBack && !this.#isOver;
  }

  #sleep(): Promise<void> {
    return new Promise((resolve) => this.#sleepers.push(resolve));
  }

  #wake(): void {
    for (const resolve of this.#sleepers.splice(0)) resolve();
  }
}
