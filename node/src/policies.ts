// Policies in code: what they answer, and how they are called.

import { isObject } from "./checks.js";
import type * as contexts from "./contexts.js";
import { mistake, ShuntError, unexpected } from "./errors.js";
import type { Call, Callback, Sent } from "./native.js";
import { fromJson } from "./spelling.js";

const POLICY_SECONDS = 10;

export type Awaitable<Value> = Value | PromiseLike<Value>;

/** The named runtime serves every command of the line that it captures. */
export class Route {
  constructor(readonly runtime: string) {}
}

/** Refuses, with status 126. The agent reads the reason. `{ deny: reason }` is the same. */
export class Deny {
  constructor(readonly deny: string) {}
}

/** Refuses until the host approves. `{ ask: reason }` is the same. */
export class Ask {
  constructor(readonly ask: string) {}
}

export type Objection = Deny | Ask;
export type RouteOutcome = Route | Objection;

/** `signal` is aborted if the line stops waiting for the answer. */
export interface CallOptions {
  readonly signal: AbortSignal;
}

// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- a hook need not return.
type NoOpinion = null | undefined | void;
export type Hook<Context, Answer = Objection> = (
  ctx: Context,
  options: CallOptions,
) => Awaitable<Answer | NoOpinion>;
export type RouteFunction = Hook<contexts.RouteContext, RouteOutcome | string>;
export type WillingFunction = (
  ctx: contexts.RouteContext,
  options: CallOptions,
) => Awaitable<boolean>;

/** Hooks for every session. One that throws refuses. */
export interface Policy {
  /** It stands for the policy in refusals. By default, the name of its class. */
  name?: string;
  /** Before a line. It may also route. */
  preExecute?: RouteFunction;
  /** Before each command, builtin or function. */
  preCommand?: Hook<contexts.CommandContext>;
  /** Before each file operation. */
  preOps?: Hook<contexts.OpContext>;
  /** Before a variable is set or unset. */
  preSession?: Hook<contexts.SessionContext>;
  /** Before each connection that leaves the session. */
  preNetwork?: Hook<contexts.NetworkContext>;
}

/** In the order of the library's. */
export const HOOKS = ["preExecute", "preCommand", "preOps", "preSession", "preNetwork"] as const;

/** The name of an object's class, unless it is a plain object. */
export function nameOfClass(object: object): string | undefined {
  const maker = (Object.getPrototypeOf(object) as object | null)?.constructor;
  return maker === undefined || maker.name === "Object" ? undefined : maker.name;
}

/** A misspelt hook would guard nothing. */
export function checkHooks(policy: unknown): void {
  if (!isObject(policy)) throw unexpected("an object with hooks for a policy", policy);
  for (
    let holder: object | null = policy;
    holder !== null;
    holder = Object.getPrototypeOf(holder) as object | null
  ) {
    const wrong = Object.getOwnPropertyNames(holder).find(
      (key) =>
        /^pre([A-Z_]|execute|command|ops|session|network)/.test(key) &&
        !HOOKS.some((hook) => hook === key),
    );
    if (wrong !== undefined) throw mistake(`${wrong} is not a hook; they are ${HOOKS.join(", ")}`);
  }
}

export function optionsOf(call: Call): CallOptions {
  return {
    get signal() {
      return call.controller.signal;
    },
  };
}

export async function inTime<Value>(answer: Awaitable<Value>, call: Call): Promise<Value> {
  if (!isObject(answer) || typeof answer.then !== "function") return answer;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new ShuntError(`no answer within ${String(POLICY_SECONDS)} seconds`, "ETIMEDOUT"));
      call.controller.abort();
    }, POLICY_SECONDS * 1000).unref();
  });
  try {
    return await Promise.race([Promise.resolve(answer), late]);
  } finally {
    clearTimeout(timer);
  }
}

function readVerdict(verdict: unknown, mayRoute: boolean): Sent {
  if (verdict == null) return null;
  const entries = isObject(verdict) ? Object.entries(verdict) : [["runtime", verdict]];
  const [kind, text] = entries[0] ?? [];
  const isKnown = kind === "deny" || kind === "ask" || (kind === "runtime" && mayRoute);
  if (entries.length === 1 && isKnown && typeof text === "string") return [kind, text];
  throw unexpected(
    `${mayRoute ? "a runtime's name, { runtime }, " : ""}{ deny }, { ask } or null`,
    verdict,
  );
}

export function serveHook(hook: Hook<never, unknown>, mayRoute: boolean): Callback {
  return async ([json]: [string], call) =>
    readVerdict(await inTime(hook(fromJson(json) as never, optionsOf(call)), call), mayRoute);
}

export function serveWilling(willing: WillingFunction): Callback {
  return async ([json]: [string], call) => {
    const answer: unknown = await inTime(willing(fromJson(json) as never, optionsOf(call)), call);
    if (typeof answer !== "boolean") throw unexpected("true or false", answer);
    return answer;
  };
}
