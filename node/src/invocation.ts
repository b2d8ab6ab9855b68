// What a command or a runtime of the host's is given.

import * as check from "./checks.js";
import type { Data } from "./checks.js";
import { Files } from "./files.js";
import { start } from "./native.js";
import type { Call, Sent } from "./native.js";

export type Facts = [
  argv: string[],
  env: [string, string][],
  cwd: string,
  sessionId: string,
  agentId: string,
  line: string | null,
];

/**
 * One run of a command. Once it should end, `signal` is aborted, and reading and writing reject
 * with the code "ECANCELED". Iterating gives the lines of stdin, with their newlines.
 */
export class Invocation implements AsyncIterable<string> {
  /** For a whole line: sh, -c and the line. */
  readonly argv: string[];
  /** The words after the command's name. */
  readonly args: string[];
  /** The exported variables. */
  readonly env: Record<string, string>;
  readonly cwd: string;
  readonly sessionId: string;
  readonly agentId: string;
  /** Set if a runtime was given the line through a `*` capture. */
  readonly line: string | null;
  readonly files = new Files((given) => this.#ask("files", given));
  readonly #call: Call;

  /** @internal */
  constructor([argv, env, cwd, sessionId, agentId, line]: Facts, call: Call) {
    this.argv = argv;
    this.args = argv.slice(1);
    this.env = Object.fromEntries(env);
    this.cwd = cwd;
    this.sessionId = sessionId;
    this.agentId = agentId;
    this.line = line;
    this.#call = call;
  }

  get signal(): AbortSignal {
    return this.#call.controller.signal;
  }

  /** The next bytes of stdin, as they come. Empty at its end. */
  async readChunk(): Promise<Uint8Array> {
    return (await this.#ask("read", [])) as Uint8Array;
  }

  /** The rest of stdin. */
  async readBytes(): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    for (let chunk; (chunk = await this.readChunk()).length > 0;) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  async readText(): Promise<string> {
    return decoder().decode(await this.readBytes());
  }

  write(data: Data): Promise<void> {
    return this.#print("stdout", data);
  }

  writeError(data: Data): Promise<void> {
    return this.#print("stderr", data);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string, void> {
    const text = decoder();
    let unfinished = "";
    for (let chunk; (chunk = await this.readChunk()).length > 0;) {
      const [first = "", ...others] = text.decode(chunk, { stream: true }).split("\n");
      unfinished += first;
      for (const next of others) {
        yield `${unfinished}\n`;
        unfinished = next;
      }
    }
    unfinished += text.decode();
    if (unfinished !== "") yield unfinished;
  }

  #print(stream: string, data: Data): Promise<void> {
    const written = this.#ask(stream, [check.data(data, "output")]) as Promise<void>;
    // If nobody awaits it, an agent's `| head` must not become an unhandled rejection.
    written.catch(() => undefined);
    return written;
  }

  #ask(name: string, given: Sent[]): Promise<unknown> {
    return start(`call.${name}`, [this.#call.number, ...given]);
  }
}

/** A string cannot hold stray bytes, and a command must not pass on spoilt text. */
function decoder(): InstanceType<typeof TextDecoder> {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
}
