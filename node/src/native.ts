// This thread's end of addon/bridge.h.

import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { join } from "node:path";

import { describe, fromLibrary } from "./errors.js";

/** A workspace, a session or a token of the library's. It is released with this object. */
export type Handle = object & { readonly isHandle: true };
export type Sent =
  Handle | Uint8Array | string | number | boolean | null | undefined | readonly Sent[];
type Outcome = [result: unknown] | [message: string, errno: number];

type Message =
  | [kind: 0, promise: number, ...outcome: Outcome]
  | [kind: 1, call: number, callback: number, promise: number, given: never]
  | [kind: 2, call: number];

interface Addon {
  readonly version: string;
  open(onMessage: (...message: Message) => void): void;
  call(name: string, given: Sent[]): Outcome;
  start(promise: number, name: string, given: Sent[]): void;
  answer(call: number, answer: Sent, isFailure?: boolean): void;
  holdLoop(holds: boolean): void;
  close(): void;
}

/** One call of a callback. Its signal is aborted if the line stops waiting for it. */
export class Call {
  #controller?: AbortController;

  constructor(readonly number: number) {}

  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
  }
}

export type Callback = (given: never, call: Call) => Promise<Sent>;

/** Who waits for a promise. Callbacks that it causes run in its async context. */
export interface Caller {
  readonly owner: object;
  readonly isLine: boolean;
  readonly hasCallbacks: boolean;
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: Error): void;
  readonly caller: Caller | undefined;
  readonly context: AsyncResource | undefined;
}

const loaded = { exports: {} };
process.dlopen(loaded, join(__dirname, "..", "shunt.node"));
const addon = loaded.exports as Addon;

const pending = new Map<number, Pending>();
const calls = new Map<number, Call>();
// Weakly, or a callback that refers to its workspace would keep it for good.
const callbacks = new Map<number, WeakRef<Callback>>();
const collected = new FinalizationRegistry<number>((number) => callbacks.delete(number));
/** The lines that wait for the code that is running, each until its call ends. */
const waiting = new AsyncLocalStorage<readonly { owner: object; call: number }[]>();
let lastNumber = 0;

export const version = addon.version;

function settle(promise: number, outcome: Outcome): void {
  const waiter = pending.get(promise);
  pending.delete(promise);
  if (pending.size === 0) addon.holdLoop(false);
  if (outcome.length === 1) waiter?.resolve(outcome[0]);
  else waiter?.reject(fromLibrary(...outcome));
}

async function serve(call: Call, callback: Callback | undefined, given: never): Promise<void> {
  calls.set(call.number, call);
  try {
    if (callback === undefined) throw new Error("the workspace is gone");
    addon.answer(call.number, await callback(given, call));
  } catch (error) {
    addon.answer(call.number, describe(error), true);
  } finally {
    calls.delete(call.number);
  }
}

addon.open((...message) => {
  if (message[0] === 0) {
    settle(message[1], message.slice(2) as Outcome);
  } else if (message[0] === 1) {
    const [, call, callback, promise, given] = message;
    const run = (): void => void serve(new Call(call), callbacks.get(callback)?.deref(), given);
    const { caller, context } = pending.get(promise) ?? {};
    if (context === undefined) run();
    else if (caller?.isLine !== true) context.runInAsyncScope(run);
    else
      context.runInAsyncScope(() => {
        waiting.run([...activeWaiters(), { owner: caller.owner, call }], run);
      });
  } else {
    const call = calls.get(message[1]);
    calls.delete(message[1]);
    call?.controller.abort();
  }
});
process.on("exit", () => {
  addon.close();
});

function activeWaiters(): { owner: object; call: number }[] {
  return (waiting.getStore() ?? []).filter(({ call }) => calls.has(call));
}

/** The sessions whose lines wait for the code that asks. */
export function waitingOwners(): object[] {
  return activeWaiters().map(({ owner }) => owner);
}

/** The library can call it by this number, for as long as something else holds it. */
export function register(callback: Callback): number {
  callbacks.set(++lastNumber, new WeakRef(callback));
  collected.register(callback, lastNumber);
  return lastNumber;
}

/** For a call that never waits. */
export function call(name: string, given: Sent[]): unknown {
  const outcome = addon.call(name, given);
  if (outcome.length === 2) throw fromLibrary(...outcome);
  return outcome[0];
}

export function start(name: string, given: Sent[], caller?: Caller): Promise<unknown> {
  return new Promise((resolve, reject) => {
    addon.start(++lastNumber, name, given);
    if (pending.size === 0) addon.holdLoop(true);
    const context = caller?.hasCallbacks === true ? new AsyncResource("shunt") : undefined;
    pending.set(lastNumber, { resolve, reject, caller, context });
  });
}
