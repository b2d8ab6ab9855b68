// What a workspace answers.

import type { RouteContext } from "./contexts.js";
import { fromJson } from "./spelling.js";

export const ASK_ANSWERS = ["allow_once", "allow_session", "deny"] as const;
export type AskAnswer = (typeof ASK_ANSWERS)[number];
export type Outcome = "allow" | "deny" | "ask" | "error";

/** Why a line, or something in it, was not allowed. `policy` is who refused. */
export interface Refusal {
  kind: "deny" | "pending" | "failed";
  reason: string;
  policy: string;
  askId: string | null;
}

/** How one path differs. It `conflicts` if the host has changed it too. */
export interface Change {
  path: string;
  kind: "added" | "modified" | "deleted";
  isDirectory: boolean;
  conflicts: boolean;
  /** It is a hook or a setting of git's. */
  runsOnHost: boolean;
  /** For a `.git` directory, which stands for the rest of git's data: the new commits. */
  notes: string[];
}

/** What an apply would do. `ignored` has the topmost paths that git's rules leave out. */
export interface Review {
  id: string;
  changes: Change[];
  diff: string;
  ignoredCount: number;
  ignored: string[];
}

/** What would become of a line. `ctx` is null if it does not parse, or has no command. */
export interface Explanation {
  outcome: Outcome;
  reason: string | null;
  ctx: RouteContext | null;
  answers: PolicyAnswer[];
  commands: Placement[];
}

export interface PolicyAnswer {
  policy: string;
  kind: string;
  runtime: string | null;
  reason: string | null;
  source: string | null;
}

/** Where one command would run. `policy` is behind any outcome but "allow". */
export interface Placement {
  command: string;
  runtime: string | null;
  why: string;
  outcome: Outcome;
  policy: string | null;
}

/** Something that waits for approval, which then holds for these words and scripts in `cwd`. */
export interface PendingAsk {
  id: string;
  sessionId: string;
  agentId: string;
  profile: string;
  reason: string;
  policy: string;
  words: string[];
  cwd: string;
  path: string | null;
  scripts: { path: string; text: string }[];
  /** The whole line that first asked, and when, in seconds since the Unix epoch. */
  line: string;
  time: number;
}

/** A stored line, decided again. */
export interface Replayed {
  /** Null for a bare context. */
  before: Explanation | null;
  after: Explanation;
  changed: boolean;
  /** False if the record withholds values that a policy could have seen. */
  exact: boolean;
}

export interface Finding {
  level: "ok" | "warning" | "error";
  subject: string;
  message: string;
}

/** The library leaves out what a change does not have. */
function complete(change: Partial<Change>): Change {
  return { runsOnHost: false, notes: [], ...change } as Change;
}

export function readReview(json: string): Review {
  const { review, changes, diff, ignoredCount, ignored } = fromJson(json) as Review & {
    review: string;
  };
  return { id: review, changes: changes.map(complete), diff, ignoredCount, ignored };
}

/** The end of a line. */
export class Result {
  readonly exitCode: number;
  /** These two have U+FFFD for bytes that are not UTF-8. */
  readonly stdout: string;
  readonly stderr: string;
  /** The line's first, even after `2>/dev/null` or `|| true`. */
  readonly refusal: Refusal | null = null;
  /** For each command that left the workspace, the runtime that served it. */
  readonly runtimes: Record<string, string> = {};
  /** Only a dry run has these two. */
  readonly changes: Change[] | null = null;
  readonly diff: string | null = null;
  readonly #out: Uint8Array;
  readonly #err: Uint8Array;

  /** @internal */
  constructor([exitCode, out, err, more]: [number, Buffer, Buffer, string | null]) {
    this.exitCode = exitCode;
    this.stdout = out.toString();
    this.stderr = err.toString();
    this.#out = out;
    this.#err = err;
    if (more === null) return;
    const rest = fromJson(more) as Pick<Result, "refusal" | "runtimes"> & Partial<Result>;
    this.refusal = rest.refusal;
    this.runtimes = rest.runtimes;
    this.changes = rest.changes?.map(complete) ?? null;
    this.diff = rest.diff ?? null;
  }

  get stdoutBytes(): Uint8Array {
    return this.#out;
  }

  get stderrBytes(): Uint8Array {
    return this.#err;
  }

  /** For a model: both streams, then a refusal that they omit, and a status other than 0. */
  toString(): string {
    const parts = [this.stdout, this.stderr];
    if (this.refusal !== null && !this.stderr.includes(this.refusal.reason))
      parts.push(`[refused: ${this.refusal.reason}]`);
    if (this.exitCode !== 0) parts.push(`[exit code ${String(this.exitCode)}]`);
    return parts.map((part) => (part === "" || part.endsWith("\n") ? part : `${part}\n`)).join("");
  }
}
