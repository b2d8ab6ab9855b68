// The host's own commands and runtimes.

import { isUint8Array } from "node:util/types";

import { isObject } from "./checks.js";
import type { Data } from "./checks.js";
import { describe, ShuntError, unexpected } from "./errors.js";
import { Invocation } from "./invocation.js";
import type { Facts } from "./invocation.js";
import type { Callback } from "./native.js";
import { inTime, optionsOf } from "./policies.js";
import type { Awaitable, CallOptions } from "./policies.js";
import type { Language, Willing } from "./settings.js";

// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a command need not return.
type Ending = Data | number | null | undefined | void;

/** It returns its output, an exit status or nothing, or it yields its output. */
export type CommandFunction = (
  call: Invocation,
) => Awaitable<Ending> | Generator<Data, Ending> | AsyncGenerator<Data, Ending>;

/** A runtime that has this key, set to true, evaluates policy scripts. */
export const EVALUATOR: unique symbol = Symbol.for("shunt.evaluator");

/** Your own runtime. */
export interface Runtime {
  /** By default, that of its class. */
  name?: string;
  /** By default "@external", if it has `run`. */
  captures?: readonly string[];
  script?: Willing;
  /** An exception means that the runtime is unreachable, and gives status 125. */
  run?: CommandFunction;
}

export interface Evaluator extends Runtime {
  [EVALUATOR]: boolean;
  /** By default, "python". */
  language?: Language;
  /** Runs `code` with `inputs` as its globals, and gives the value of its last expression. */
  eval(code: string, options: CallOptions & { inputs: Record<string, unknown> }): unknown;
}

function isGenerator(
  value: unknown,
): value is Generator<Data, unknown> | AsyncGenerator<Data, unknown> {
  return isObject(value) && typeof value.next === "function" && typeof value.return === "function";
}

async function runToEnd(command: CommandFunction, call: Invocation): Promise<unknown> {
  const outcome: unknown = await command(call);
  if (!isGenerator(outcome)) return outcome;
  try {
    for (;;) {
      const step = await outcome.next();
      if (step.done === true) return step.value;
      await call.write(step.value);
    }
  } finally {
    await outcome.return(undefined);
  }
}

async function statusOf(command: CommandFunction, call: Invocation): Promise<number> {
  try {
    const ending = await runToEnd(command, call);
    if (typeof ending === "string" || isUint8Array(ending)) await call.write(ending);
    else if (Number.isInteger(ending)) return (ending as number) & 0xff;
    else if (ending != null)
      throw unexpected("an exit status, a string, a Uint8Array or nothing", ending);
  } catch (error) {
    // The library knows the status of a command that was stopped.
    if (!call.signal.aborted && !(error instanceof ShuntError && error.code === "ECANCELED"))
      throw error;
  }
  return 0;
}

export function serveRuntime(run: CommandFunction): Callback {
  return (facts: Facts, call) => statusOf(run, new Invocation(facts, call));
}

export function serveCommand(
  name: string,
  command: CommandFunction,
  report: (error: unknown) => void,
): Callback {
  return async (facts: Facts, served) => {
    const call = new Invocation(facts, served);
    try {
      return await statusOf(command, call);
    } catch (error) {
      report(error);
      void call.writeError(`${name}: ${describe(error)}\n`);
      return 1;
    }
  };
}

export function serveEvaluator(evaluator: Evaluator): Callback {
  return async ([code, json]: [string, string], call) => {
    const options = Object.assign(optionsOf(call), {
      inputs: JSON.parse(json) as Record<string, unknown>,
    });
    const value = await inTime(evaluator.eval(code, options), call);
    const answer = JSON.stringify(value ?? null) as string | undefined;
    if (answer === undefined) throw unexpected("a value that JSON can hold", value);
    return answer;
  };
}
