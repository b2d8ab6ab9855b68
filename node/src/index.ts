/// <reference lib="esnext.disposable" preserve="true" />

// A virtual bash terminal for AI agents.

import { join } from "node:path";

export type { Data, HostPath } from "./checks.js";
export { EVALUATOR } from "./commands.js";
export type { CommandFunction, Evaluator, Runtime } from "./commands.js";
export type * from "./contexts.js";
export { ShuntError } from "./errors.js";
export { Files } from "./files.js";
export type {
  DirectoryEntry,
  FileStatus,
  FoundPath,
  FoundText,
  Page,
  Query,
  TextQuery,
} from "./files.js";
export { Invocation } from "./invocation.js";
export { version } from "./native.js";
export { Ask, Deny, Deny as DenyResult, Route, Route as RouteResult } from "./policies.js";
export type {
  CallOptions,
  Hook,
  Objection,
  Policy,
  RouteFunction,
  RouteOutcome,
  WillingFunction,
} from "./policies.js";
export { Result } from "./results.js";
export type {
  AskAnswer,
  Change,
  Explanation,
  Finding,
  Outcome,
  PendingAsk,
  Placement,
  PolicyAnswer,
  Refusal,
  Replayed,
  Review,
} from "./results.js";
export { Session } from "./session.js";
export type { RunOptions } from "./session.js";
export type * from "./settings.js";
export type { FileStore, StoredStatus } from "./store.js";
export { Stream } from "./stream.js";
export type { Chunk, OnOutput, StreamName } from "./stream.js";
export { Toolbox } from "./toolbox.js";
export type { Tool, ToolAnswer } from "./toolbox.js";
export { Workspace } from "./workspace.js";
export type { ApplyOptions, Selection } from "./workspace.js";

/** The path of the `shunt` program that comes with the package. */
export const PROGRAM = join(__dirname, "..", "bin", "shunt");
