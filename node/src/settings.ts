// The types of a workspace's arguments. Those that the workspace file has too are checked by its reader.

import type { HostPath } from "./checks.js";
import type { CommandFunction, Evaluator, Runtime } from "./commands.js";
import type { Awaitable, CallOptions, Policy, RouteFunction, WillingFunction } from "./policies.js";
import type { AskAnswer, PendingAsk } from "./results.js";
import type { FileStore } from "./store.js";

export type Mode = "read" | "write" | "exec";
export type Language = "python" | "javascript";
type Settings = Readonly<Record<string, unknown>>;
/** Bytes, or text such as "256MiB". */
type Size = number | string;

export interface Mount {
  /** "ram", which is the default, "disk", "overlay", "s3" or "rclone". */
  vfs?: string;
  mode?: Mode;
  /** Keep changes in RAM until they are applied. */
  overlay?: boolean;
  config?: Settings;
}

export type Mounts = Readonly<Record<string, Mount | FileStore>>;

/** The text of a policy script. Messages call it by `name`. */
export interface ScriptSource {
  source: string;
  /** By default, "python". */
  language?: Language;
  name?: string;
}

export type Willing = WillingFunction | ScriptSource | HostPath;

/** A built-in runtime. */
export interface RuntimeEntry {
  name: string;
  type?: string;
  captures?: readonly string[];
  config?: Settings;
  script?: Willing;
  when?: "fits";
}

export interface Limits {
  /** Seconds, or text such as "10m". */
  timeout?: number | string;
  memory?: Size;
  output?: Size;
  depth?: number;
  jobs?: number;
  storage?: Size;
  disk?: Size;
  snapshots?: Size;
}

export type NetworkRule =
  | string
  | { host: string; methods?: readonly string[]; paths?: readonly string[]; reason?: string };

/** One record of the audit, with the keys that it has in a file. */
export type AuditRecord = Record<string, unknown>;

/** What the host adds to a workspace, from arguments or from a file. */
export interface HostOptions {
  routePolicy?: RouteFunction;
  profile?: string;
  policies?: readonly Policy[];
  commands?: Readonly<Record<string, CommandFunction>>;
  /** Answers while the line waits. With null, or an exception, the ask stays pending. */
  onAsk?: (ask: PendingAsk, options: CallOptions) => Awaitable<AskAnswer | null | undefined>;
  /** A file to append each record to, or a function that takes it. */
  audit?: HostPath | ((record: AuditRecord) => unknown);
  /** Whether records hold the values of variables. */
  auditValues?: boolean;
  /** A file that keeps the workspace across restarts. */
  state?: HostPath;
}

export interface WorkspaceOptions extends Omit<HostOptions, "routePolicy"> {
  /** By default, "exec". */
  mode?: Mode;
  runtimes?: readonly (string | RuntimeEntry | Runtime | Evaluator)[];
  /** A function, an expression script, or with `script` a program. */
  routePolicy?:
    RouteFunction | ScriptSource | HostPath | { script: ScriptSource | HostPath; runtime?: string };
  env?: Readonly<Record<string, string | undefined>>;
  network?: {
    allow?: readonly NetworkRule[];
    ask?: readonly NetworkRule[];
    deny?: readonly NetworkRule[];
  };
  secrets?: Readonly<Record<string, { value: string; hosts: readonly string[] }>>;
  limits?: Limits;
  profiles?: Readonly<Record<string, Settings>>;
}
