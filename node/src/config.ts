// Turns a workspace's arguments into what addon/configuration.cc reads.

import { posix } from "node:path";
import { inspect } from "node:util";

import * as check from "./checks.js";
import { EVALUATOR, serveCommand, serveEvaluator, serveRuntime } from "./commands.js";
import type { Evaluator, Runtime } from "./commands.js";
import { writeDocument } from "./document.js";
import { mistake, unexpected } from "./errors.js";
import { register } from "./native.js";
import type { Callback, Sent } from "./native.js";
import { checkHooks, HOOKS, nameOfClass, optionsOf, serveHook, serveWilling } from "./policies.js";
import type { Policy } from "./policies.js";
import { ASK_ANSWERS } from "./results.js";
import type { AskAnswer, PendingAsk } from "./results.js";
import type {
  AuditRecord,
  HostOptions,
  Mounts,
  RuntimeEntry,
  WorkspaceOptions,
} from "./settings.js";
import { fromJson } from "./spelling.js";
import { isStore, serveStore } from "./store.js";

const HOST_KEYS = [
  "routePolicy",
  "profile",
  "policies",
  "commands",
  "onAsk",
  "audit",
  "auditValues",
  "state",
];
const FILE_KEYS = ["mode", "runtimes", "env", "network", "secrets", "limits", "profiles"];

export function checkAnswer(answer: unknown): AskAnswer {
  const known = ASK_ANSWERS.find((one) => one === answer);
  if (known === undefined) throw unexpected(`one of ${ASK_ANSWERS.join(", ")}`, answer);
  return known;
}

function list<Item>(items: readonly Item[] | undefined, what: string): readonly Item[] {
  if (items != null && !Array.isArray(items)) throw unexpected(`a list for ${what}`, items);
  return (items as readonly Item[] | undefined) ?? [];
}

function warn(name: string, error: unknown): void {
  process.emitWarning(`${name} failed`, { type: "ShuntWarning", detail: inspect(error) });
}

/** What only code can give. The workspace must keep `callbacks`. */
export class Additions {
  readonly rows: Sent[] = [];
  readonly callbacks: Callback[] = [];

  /** Gives the text of the rest. */
  addArguments(mounts: Mounts, options: WorkspaceOptions): string {
    if (!check.isObject(mounts) || mounts instanceof URL || mounts instanceof Map)
      throw unexpected("an object of mounts (for a file, use Workspace.fromFile)", mounts);
    check.onlyKeys(options, [...FILE_KEYS, ...HOST_KEYS]);
    const {
      mode = "exec",
      runtimes,
      routePolicy,
      env,
      network,
      secrets,
      limits,
      profiles,
      profile,
    } = options;
    const isFunction = typeof routePolicy === "function";
    this.#addHost({ ...options, routePolicy: isFunction ? routePolicy : undefined });
    return writeDocument({
      ...{ mode, env, network, secrets, limits, profiles, profile },
      mounts: Object.fromEntries(
        Object.entries(mounts).map(([path, mount]) => [path, this.#addMount(path, mount)]),
      ),
      runtimes:
        runtimes &&
        list(runtimes, "runtimes").map((entry, index) => this.#addRuntime(entry, index)),
      routePolicy: isFunction ? undefined : routePolicy,
    });
  }

  addToFile(options: HostOptions): void {
    check.onlyKeys(options, HOST_KEYS);
    this.#addHost(options);
  }

  #addHost({
    routePolicy,
    profile,
    policies,
    commands,
    onAsk,
    audit,
    auditValues,
    state,
  }: HostOptions): void {
    if (routePolicy != null) {
      const route = serveHook(check.callable(routePolicy, "routePolicy"), true);
      this.rows.push(["route", this.#register("routePolicy", route)]);
    }
    if (profile != null) this.rows.push(["profile", check.text(profile, "profile")]);
    for (const policy of list(policies, "policies")) this.#addPolicy(policy);
    if (commands != null && (!check.isObject(commands) || commands instanceof Map))
      throw unexpected("an object of functions for commands", commands);
    for (const [name, command] of Object.entries(commands ?? {})) {
      const serve = serveCommand(
        name,
        check.callable(command, name),
        warn.bind(null, `the command ${name}`),
      );
      this.rows.push(["command", name, this.#register(name, serve)]);
    }
    if (onAsk != null) {
      check.callable(onAsk, "onAsk");
      const decide: Callback = async ([json]: [string], call) => {
        const answer = await onAsk(fromJson(json) as PendingAsk, optionsOf(call));
        return answer == null ? null : checkAnswer(answer);
      };
      this.rows.push(["onAsk", this.#register("onAsk", decide)]);
    }
    if (typeof audit === "function") {
      const keep: Callback = async ([json]: [string]) => {
        await audit(JSON.parse(json) as AuditRecord);
        return null;
      };
      this.rows.push(["audit", this.#register("audit", keep)]);
    } else if (audit != null) {
      this.rows.push(["auditFile", check.hostPath(audit, "audit")]);
    }
    if (check.flag(auditValues, "auditValues")) this.rows.push(["auditValues"]);
    if (state != null) this.rows.push(["state", check.hostPath(state, "state")]);
  }

  #addPolicy(policy: Policy): void {
    checkHooks(policy);
    const name = check.text(policy.name ?? nameOfClass(policy) ?? "policy", "a policy's name");
    const hooks = HOOKS.map((key) => {
      const hook = policy[key];
      if (hook == null) return null;
      const bound = check.callable(hook, key).bind(policy);
      return this.#register(`${name}.${key}`, serveHook(bound, key === "preExecute"));
    });
    this.rows.push(["policy", name, ...hooks]);
  }

  #addMount(path: string, mount: unknown): unknown {
    if (!isStore(mount)) return mount;
    const number = this.#register(`the mount ${path}`, serveStore(mount));
    this.rows.push(["store", posix.resolve("/", path), number]);
    return { vfs: "ram", overlay: mount.overlay === true };
  }

  /** Gives the entry as the file would have it. */
  #addRuntime(entry: string | RuntimeEntry | Runtime | Evaluator, index: number): unknown {
    if (!check.isObject(entry)) return entry;
    const given = entry as Partial<Evaluator>;
    const name = given.name ?? nameOfClass(entry);
    const isFunction = typeof given.script === "function";
    const script = isFunction ? undefined : given.script;
    const willing =
      typeof given.script === "function"
        ? this.#register(`the script of ${String(name)}`, serveWilling(given.script.bind(entry)))
        : null;
    const evaluates = given[EVALUATOR] === true;
    if (given.run === undefined && !evaluates) {
      if (given.eval !== undefined)
        throw mistake(`${String(name)} has eval, but not the EVALUATOR brand`);
      this.rows.push(["runtime", index, null, null, null, willing]);
      return { ...entry, script };
    }
    const {
      run = lacksRun,
      captures = given.run ? ["@external"] : [],
      language = "python",
    } = given;
    if (!["python", "javascript"].includes(language))
      throw unexpected("python or javascript", language);
    if (evaluates && typeof given.eval !== "function")
      throw mistake(`${String(name)} has no eval()`);
    this.rows.push([
      ...["runtime", index],
      this.#register(
        `the runtime ${String(name)}`,
        serveRuntime(check.callable(run, "run").bind(entry)),
      ),
      evaluates
        ? this.#register(`the evaluator ${String(name)}`, serveEvaluator(given as Evaluator))
        : null,
      ...[language === "javascript", willing],
    ]);
    // The implementation takes the place of this type.
    return { name: check.text(name, "a runtime's name"), type: "monty", captures, script };
  }

  #register(name: string, callback: Callback): number {
    const reporting: Callback = async (given, call) => {
      try {
        return await callback(given, call);
      } catch (error) {
        if (!call.controller.signal.aborted) warn(name, error);
        throw error;
      }
    };
    this.callbacks.push(reporting);
    return register(reporting);
  }
}

function lacksRun(): never {
  throw new Error("it has no run()");
}
