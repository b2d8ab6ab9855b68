// One shell.

import { addAbortListener } from "node:events";

import * as check from "./checks.js";
import type { Data } from "./checks.js";
import { aborted, ShuntError, unexpected } from "./errors.js";
import { Files } from "./files.js";
import * as native from "./native.js";
import type { Callback, Handle, Sent } from "./native.js";
import { Result } from "./results.js";
import type { Explanation } from "./results.js";
import { fromJson } from "./spelling.js";
import { Stream } from "./stream.js";
import type { OnOutput } from "./stream.js";

/** Each holds for one line alone. */
export interface RunOptions {
  stdin?: Data;
  cwd?: string;
  /** More exported variables. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Seconds, in place of `limits.timeout`. */
  timeout?: number;
  /** Stands in for every route. */
  runtime?: string;
  /** Changes nothing, and reports what would change. */
  dryRun?: boolean;
  /** Runs in a copy of the shell, as in `( )`. */
  isolated?: boolean;
  /** Cancels the line. Once that has ended, the call rejects with an AbortError. */
  signal?: AbortSignal;
  /** Gets each stream's name and bytes as they come, in place of the result. */
  onOutput?: OnOutput;
}

const STREAM_KEYS = ["stdin", "cwd", "env", "timeout", "runtime", "dryRun", "isolated", "signal"];
const RUN_KEYS = [...STREAM_KEYS, "onOutput"];

/** What the sessions of a workspace share, and keep alive. */
export interface Shared {
  readonly handle: Handle;
  readonly callbacks: readonly Callback[];
}

/** In the order of addon/operations.cc, which takes a token and a callback after these. */
function readOptions({ stdin, cwd, env, timeout, runtime, dryRun, isolated }: RunOptions): Sent[] {
  if (timeout != null && !(typeof timeout === "number" && timeout > 0))
    throw unexpected("seconds above zero for timeout", timeout);
  if (env != null && (!check.isObject(env) || env instanceof Map))
    throw unexpected("an object for env", env);
  return [
    check.data(stdin ?? "", "stdin"),
    cwd == null ? null : check.text(cwd, "cwd"),
    Object.entries(env ?? {}).map(([name, value]) => [name, check.text(value, `env.${name}`)]),
    timeout,
    runtime == null ? null : check.text(runtime, "runtime"),
    check.flag(dryRun, "dryRun"),
    check.flag(isolated, "isolated"),
  ];
}

/**
 * One shell, from `Workspace.session`. Its state lasts from line to line, and its lines run in the
 * order of their calls. A line that fails or is refused is a Result, never an exception.
 */
export class Session implements AsyncDisposable {
  readonly id: string;
  /** File calls under the session's rules. They do not wait for a line. */
  readonly files = new Files((given) => this.perform("files", [this.#handle, ...given]));
  /** @internal */
  readonly shared!: Shared;
  readonly #handle: Handle;
  #lastStream?: Stream;

  /** @internal */
  constructor(handle: Handle, shared: Shared) {
    this.#handle = handle;
    Object.defineProperty(this, "shared", { value: shared, enumerable: false });
    this.id = native.call("id", [handle]) as string;
  }

  /** As the last line left it. */
  get cwd(): string {
    return native.call("cwd", [this.#handle]) as string;
  }

  async shell(line: Data, options?: RunOptions): Promise<Result> {
    if (options != null) check.onlyKeys(options, RUN_KEYS);
    return new Result((await this.#start(line, false, options)) as never);
  }

  /** Starts a line, and gives its output to `for await`. */
  stream(line: Data, options: Omit<RunOptions, "onOutput"> = {}): Stream {
    check.onlyKeys(options, STREAM_KEYS);
    const token = native.call("token", []) as Handle;
    const stream = new Stream(
      async (onOutput) =>
        new Result((await this.#start(line, false, { ...options, onOutput }, token)) as never),
      () => native.call("cancelToken", [token]),
    );
    return (this.#lastStream = stream);
  }

  /** Decides a line as `shell` would, and runs none of it. */
  async explain(line: Data, options: RunOptions = {}): Promise<Explanation> {
    check.onlyKeys(options, RUN_KEYS);
    return fromJson(
      (await this.#start(line, true, { ...options, onOutput: undefined })) as string,
    ) as Explanation;
  }

  /** Ends the line that is running, if any, with status 130. */
  cancel(): void {
    native.call("cancel", [this.#handle]);
  }

  /** Cancels that line and kills the jobs. Later lines fail. */
  async close(): Promise<void> {
    await this.perform("close", [this.#handle]);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  openToolbox(): Promise<unknown> {
    return this.perform("toolbox", [this.#handle]);
  }

  /** @internal */
  perform(name: string, given: Sent[]): Promise<unknown> {
    return native.start(name, given, {
      owner: this,
      isLine: false,
      hasCallbacks: this.shared.callbacks.length > 0,
    });
  }

  #start(line: Data, explains: boolean, options?: RunOptions, token?: Handle): Promise<unknown> {
    if (native.waitingOwners().includes(this))
      throw new ShuntError(
        "a session cannot run a line from its own callback",
        "ERR_SHUNT_DEADLOCK",
      );
    this.#lastStream?.letRun();
    this.#lastStream = undefined;
    const queue = (more: Sent, kept?: Callback): Promise<unknown> => {
      const hasCallbacks = kept !== undefined || this.shared.callbacks.length > 0;
      const caller = { owner: this, isLine: true, hasCallbacks, kept };
      return native.start(
        "line",
        [this.#handle, check.data(line, "the line"), explains, more],
        caller,
      );
    };
    if (options == null) return queue(null);
    if (options.signal == null && options.onOutput == null) return queue(readOptions(options));
    return watch(options, token ?? (native.call("token", []) as Handle), queue);
  }
}

/** Runs a line that its signal, or a failure of its `onOutput`, may stop. */
async function watch(
  options: RunOptions,
  token: Handle,
  queue: (more: Sent, kept?: Callback) => Promise<unknown>,
): Promise<unknown> {
  const { signal, onOutput } = options;
  const given = readOptions(options);
  if (signal?.aborted === true) throw aborted(signal);
  const failures: unknown[] = [];
  const stop = (cause: unknown): void => {
    failures.push(cause);
    native.call("cancelToken", [token]);
  };
  let deliver: Callback | undefined;
  if (onOutput != null) {
    check.callable(onOutput, "onOutput");
    deliver = async ([isError, data]: [boolean, Uint8Array]) => {
      try {
        if (failures.length === 0) await onOutput(isError ? "stderr" : "stdout", data);
      } catch (error) {
        stop(error);
      }
      return failures.length === 0;
    };
  }
  using _listening =
    signal &&
    addAbortListener(signal, () => {
      stop(aborted(signal));
    });
  const outcome = await queue([...given, token, deliver && native.register(deliver)], deliver);
  if (failures.length > 0) throw failures[0];
  return outcome;
}
