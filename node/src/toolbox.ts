// The MCP server's tools, without the server.

import { addAbortListener } from "node:events";

import * as check from "./checks.js";
import { aborted } from "./errors.js";
import * as native from "./native.js";
import type { Handle } from "./native.js";
import type { Session } from "./session.js";

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema. */
  inputSchema: Record<string, unknown>;
  /** MCP's hints. */
  annotations?: Record<string, unknown>;
}

export interface ToolAnswer {
  /** For the model. */
  text: string;
  isError: boolean;
  /** Answer this ask, and make the same call again. */
  askId: string | null;
}

/** A shell and file tools over one session, for a program that talks to a model itself. */
export class Toolbox {
  readonly tools: readonly Tool[];
  readonly #session: Session;
  readonly #handle: Handle;

  private constructor(session: Session, handle: Handle) {
    this.#session = session;
    this.#handle = handle;
    this.tools = JSON.parse(native.call("tools", [handle]) as string) as Tool[];
  }

  static async open(session: Session): Promise<Toolbox> {
    return new Toolbox(session, (await session.openToolbox()) as Handle);
  }

  /** A mistake in the call is an answer too. `signal` stops a line. */
  async call(
    name: string,
    input: object,
    options: { signal?: AbortSignal } = {},
  ): Promise<ToolAnswer> {
    check.onlyKeys(options, ["signal"]);
    const { signal } = options;
    const token = native.call("token", []) as Handle;
    const throwIfAborted = (): void => {
      if (signal?.aborted === true) throw aborted(signal);
    };
    throwIfAborted();
    using _listening =
      signal && addAbortListener(signal, () => native.call("cancelToken", [token]));
    const given = [this.#handle, check.text(name, "the name"), JSON.stringify(input), token];
    const [text, isError, askId] = (await this.#session.perform("callTool", given)) as [
      string,
      boolean,
      string,
    ];
    throwIfAborted();
    return { text, isError, askId: askId || null };
  }
}
