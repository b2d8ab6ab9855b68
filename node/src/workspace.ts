// Mounts, runtimes and policies.

import * as check from "./checks.js";
import type { HostPath } from "./checks.js";
import { Additions, checkAnswer } from "./config.js";
import type { RouteContext } from "./contexts.js";
import { mistake, ShuntError, unexpected } from "./errors.js";
import * as native from "./native.js";
import type { Callback, Handle, Sent } from "./native.js";
import { readReview } from "./results.js";
import type {
  AskAnswer,
  Change,
  Explanation,
  Finding,
  PendingAsk,
  Replayed,
  Review,
} from "./results.js";
import { Session } from "./session.js";
import type { AuditRecord, HostOptions, Mounts, WorkspaceOptions } from "./settings.js";
import { fromJson, toJson } from "./spelling.js";

const LEVELS = ["ok", "warning", "error"] as const;

export interface Selection {
  /** Only the changes at or below these. By default, all. */
  paths?: readonly string[];
  /** Also the files that git ignores. */
  ignored?: boolean;
}

export interface ApplyOptions extends Selection {
  /** The id of a Review. Whatever differs from what that showed is refused. */
  review?: string;
  /** Combine the edits to a text file that the host has changed too. */
  merge?: boolean;
  /** Overwrite what the host has changed. */
  force?: boolean;
}

/** A workspace of the library's, on its way into the constructor. */
class Opened {
  constructor(
    readonly handles: [workspace: Handle, defaultSession: Handle],
    readonly callbacks: readonly Callback[],
  ) {}

  static from(isFile: boolean, source: string, { rows, callbacks }: Additions): Opened {
    try {
      return new Opened(native.call("create", [isFile, source, rows]) as never, callbacks);
    } catch (error) {
      throw error instanceof ShuntError ? new ShuntError(error.message, "ERR_SHUNT_CONFIG") : error;
    }
  }
}

function open(mounts: Mounts | Opened, options: WorkspaceOptions): Opened {
  if (mounts instanceof Opened) return mounts;
  const additions = new Additions();
  return Opened.from(false, additions.addArguments(mounts, options), additions);
}

function readSelection(selection: Selection, keys: string[]): Sent[] {
  check.onlyKeys(selection, keys);
  const { paths, ignored } = selection;
  // A filter that has left nothing must not come to mean everything.
  if (paths !== undefined && !(Array.isArray(paths) && paths.length > 0))
    throw unexpected("a list of at least one path", paths);
  return [(paths ?? []).map((path) => check.text(path, "a path")), check.flag(ignored, "ignored")];
}

/** Mounts, runtimes and policies, with any number of sessions. It is also its default session. */
export class Workspace extends Session {
  readonly #sessions = new Map<string, WeakRef<Session>>();
  readonly #collected = new FinalizationRegistry<string>((id) => {
    if (this.#sessions.get(id)?.deref() === undefined) this.#sessions.delete(id);
  });
  #isClosed = false;

  /** The arguments have the shape of the workspace file's keys. */
  constructor(mounts: Mounts = {}, options: WorkspaceOptions = {}) {
    const { handles, callbacks } = open(mounts, options);
    super(handles[1], { handle: handles[0], callbacks });
  }

  /** Reads a workspace file. `routePolicy` and `profile` replace the file's. */
  static fromFile(path: HostPath, options: HostOptions = {}): Workspace {
    const additions = new Additions();
    additions.addToFile(options);
    return new Workspace(Opened.from(true, check.hostPath(path, "the file"), additions) as never);
  }

  /** Another shell over the same files. `profile` is by default the workspace's. */
  async session(options: { agentId?: string; profile?: string } = {}): Promise<Session> {
    check.onlyKeys(options, ["agentId", "profile"]);
    if (this.#isClosed) throw new ShuntError("the workspace is closed", "ERR_SHUNT_CLOSED");
    const { agentId = "", profile = "" } = options;
    return this.#adopt(
      await this.#ask("session", check.text(agentId, "agentId"), check.text(profile, "profile")),
    );
  }

  /** One that is open, or that came from the state file, a snapshot or a fork's original. */
  async findSession(id: string): Promise<Session> {
    return id === this.id
      ? this
      : this.#adopt(await this.#ask("findSession", check.text(id, "the id")));
  }

  async sessionIds(): Promise<string[]> {
    return (await this.#ask("sessionIds")) as string[];
  }

  /** How the overlays differ from their folders. */
  async changes(selection: Selection = {}): Promise<Change[]> {
    return (await this.#review(selection, true)).changes;
  }

  async diff(selection: Selection = {}): Promise<string> {
    return (await this.#ask("diff", ...readSelection(selection, ["paths", "ignored"]))) as string;
  }

  /** The changes and their diff at one moment, with an id that `apply` can rest on. */
  review(selection: Selection = {}): Promise<Review> {
    return this.#review(selection, false);
  }

  /** Writes all of the changes to the host, or none. The error names what is in the way. */
  async apply(options: ApplyOptions = {}): Promise<void> {
    const selected = readSelection(options, ["paths", "ignored", "review", "merge", "force"]);
    const { review = "", merge, force } = options;
    if ("review" in options && review === "")
      throw mistake("review is the id of a Review, and cannot be empty");
    await this.#ask(
      "apply",
      ...selected,
      check.flag(merge, "merge"),
      check.flag(force, "force"),
      check.text(review, "review"),
    );
  }

  async discard(selection: Pick<Selection, "paths"> = {}): Promise<void> {
    await this.#ask("discard", ...readSelection(selection, ["paths"]));
  }

  /** Of the RAM and overlay mounts and the sessions. Gives its name. */
  async snapshot(name = ""): Promise<string> {
    return (await this.#askBetweenLines("snapshot", check.text(name, "the name"))) as string;
  }

  async snapshots(): Promise<string[]> {
    return (await this.#ask("snapshots")) as string[];
  }

  /** Cancels the running lines, and goes back. */
  async restore(snapshot: string): Promise<void> {
    await this.#askBetweenLines("restore", check.text(snapshot, "the snapshot"));
  }

  async dropSnapshot(snapshot: string): Promise<void> {
    await this.#ask("dropSnapshot", check.text(snapshot, "the snapshot"));
  }

  /** A separate workspace with the same policies, as of a snapshot or of now. */
  async fork(options: { snapshot?: string; state?: HostPath } = {}): Promise<Workspace> {
    check.onlyKeys(options, ["snapshot", "state"]);
    const { snapshot = "", state = "" } = options;
    const handles = await this.#askBetweenLines(
      "fork",
      check.text(snapshot, "snapshot"),
      check.hostPath(state, "state"),
    );
    return new Workspace(new Opened(handles as never, this.shared.callbacks) as never);
  }

  /** What waits for approval in any session, oldest first. */
  asks(): PendingAsk[] {
    return (native.call("asks", [this.shared.handle]) as string[]).map(fromJson) as PendingAsk[];
  }

  /** Takes effect when the line is tried again. The audit says that `by` gave it. */
  async answer(askId: string, answer: AskAnswer, options: { by?: string } = {}): Promise<void> {
    check.onlyKeys(options, ["by"]);
    await this.#ask(
      "answer",
      check.text(askId, "the id"),
      checkAnswer(answer),
      check.text(options.by ?? "host", "by"),
    );
  }

  /** Decides an audit record or a stored context again, and runs nothing. */
  async replay(record: string | AuditRecord | RouteContext): Promise<Replayed> {
    const json = typeof record === "string" ? record : toJson(record);
    const [before, after, changed, exact] = (await this.#ask("replay", json)) as [
      string,
      string,
      boolean,
      boolean,
    ];
    return {
      before: fromJson(before) as Explanation | null,
      after: fromJson(after) as Explanation,
      changed,
      exact,
    };
  }

  /** Runs each script on a sample line, and tries each runtime. */
  async check(): Promise<Finding[]> {
    const rows = (await this.#ask("check")) as [0 | 1 | 2, string, string][];
    return rows.map(([level, subject, message]) => ({ level: LEVELS[level], subject, message }));
  }

  /** Ends every session. A state file keeps them, and is free to be opened again. */
  override async close(): Promise<void> {
    this.#isClosed = true;
    await this.#ask("closeWorkspace");
  }

  async #review(selection: Selection, listsOnly: boolean): Promise<Review> {
    const selected = readSelection(selection, ["paths", "ignored"]);
    return readReview((await this.#ask("review", ...selected, listsOnly)) as string);
  }

  #adopt(handle: unknown): Session {
    const session = new Session(handle as Handle, this.shared);
    const known = this.#sessions.get(session.id)?.deref();
    if (known !== undefined) return known;
    this.#sessions.set(session.id, new WeakRef(session));
    this.#collected.register(session, session.id);
    return session;
  }

  #ask(name: string, ...given: Sent[]): Promise<unknown> {
    return this.perform(name, [this.shared.handle, ...given]);
  }

  #askBetweenLines(name: string, ...given: Sent[]): Promise<unknown> {
    if (native.waitingOwners().some((owner) => (owner as Session).shared === this.shared))
      throw new ShuntError(
        `${name}() would wait for the line that waits for this callback`,
        "ERR_SHUNT_DEADLOCK",
      );
    return this.#ask(name, ...given);
  }
}
