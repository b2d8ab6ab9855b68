// The cases that the Python package runs too. tests/README.md has their format.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { Ask, Deny, EVALUATOR, Files, Session, Workspace } from "shunt";

import { enterNewFolder } from "./helpers.mjs";

const FOLDER = new URL("api/", import.meta.url);
const CASES = JSON.parse(readFileSync(new URL("cases.json", FOLDER), "utf8"));

const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const denyIf = (condition, reason) => (condition ? { deny: reason } : null);

class Guard {
  preExecute = (ctx) => denyIf(ctx.line.includes("forbidden"), "line");
  preCommand = (ctx) => denyIf(ctx.command === "tac", "command");
  preOps = (ctx) => denyIf(ctx.write && ctx.path.endsWith(".lock"), "op");
  preSession = (ctx) => denyIf(ctx.name === "KEY", "variable");
  preNetwork = (ctx) => new Deny(`port ${ctx.port}`);
}

class Queue {
  [EVALUATOR] = true;
  captures = ["make"];
  script = (ctx) => ctx.cwd === "/";
  run = (call) => `queued ${call.argv.join(" ")}\n`;
  eval = (code, { inputs }) => denyIf(inputs.ctx.line === code, "the script says so");
}

const OWN = {
  Guard: new Guard(),
  Queue: new Queue(),
  Tickets: {
    stat(path) {
      return path === "/" ? { kind: "directory" } : { kind: "file", size: this.read(path).length };
    },
    listdir: () => ["7.txt"],
    read(path) {
      if (path !== "/7.txt") throw Object.assign(new Error(path), { code: "ENOENT" });
      return "on fire\n";
    },
  },
  async route({ line }) {
    const answers = {
      "/prod/": new Deny("prod is frozen"),
      costly: new Ask("it costs"),
      nonsense: 7,
    };
    if (line.includes("broken")) throw new Error("broken");
    return Object.entries(answers).find(([word]) => line.includes(word))?.[1] ?? "monty";
  },
  approve_a: (ask) => (ask.words[1] === "a" ? "allow_once" : "deny"),
  async *shout(call) {
    for await (const line of call) yield line.toUpperCase();
  },
  async describe(call) {
    await call.write(
      `${call.args[0]} ${call.cwd} ${call.env.A} ${(await call.files.stat(".")).kind}\n`,
    );
    await call.writeError("warned\n");
    return 7;
  },
  fail() {
    throw new Error("failed");
  },
};

function fill(value, kept, key) {
  if (key === "commands" && Array.isArray(value) && typeof value[0] === "string")
    return Object.fromEntries(value.map((name) => [name.slice(1), fill(name)]));
  if (Array.isArray(value)) return value.map((item) => fill(item, kept));
  if (typeof value === "object" && value !== null && key !== "env")
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [camel(name), fill(inner, kept, name)]),
    );
  if (typeof value !== "string") return value;
  if (value.startsWith("@")) return OWN[value.slice(1)];
  const path = value.slice(1).split(".");
  return value.startsWith("$") && path[0] in kept
    ? path.reduce((outer, name) => outer[name], kept)
    : value;
}

/** Only the members that `wanted` has. */
function asMuchAs(wanted, value) {
  if (typeof wanted !== "object" || wanted === null || value == null) return value;
  if (Array.isArray(wanted))
    return Array.from(value, (item, index) => asMuchAs(wanted[index], item));
  return Object.fromEntries(
    Object.entries(wanted).map(([key, inner]) => [key, asMuchAs(inner, value[key])]),
  );
}

async function readStream(output) {
  const seen = { stdout: "", stderr: "" };
  for await (const chunk of output) seen[chunk.stream] += chunk.text;
  return { ...seen, exitCode: (await output.result).exitCode };
}

async function perform({ call, on = "ws", args = [], options }, kept) {
  const given = options ? [...args, options] : args;
  if (call === "new") return new Workspace(...given);
  if (call === "from_file") return Workspace.fromFile(...given);
  if (call === "stream") return readStream(kept[on].stream(...given));
  const target = call.startsWith("files.") ? kept[on].files : kept[on];
  const member = target[camel(call.split(".").at(-1))];
  return typeof member === "function" ? member.apply(target, given) : member;
}

for (const [name, steps] of Object.entries(CASES)) {
  test(name, async (t) => {
    enterNewFolder(t);
    copyFileSync(new URL("workspace.yaml", FOLDER), "workspace.yaml");
    const kept = {};
    for (const written of steps) {
      const step = fill(written, kept);
      if (step.error) {
        await assert.rejects(
          perform(step, kept),
          ({ code, message }) => code && `${code} ${message}`.includes(step.error),
        );
        continue;
      }
      const value = (kept[step.keep] = await perform(step, kept));
      if ("expect" in step) assert.deepEqual(asMuchAs(step.expect, value), step.expect);
    }
  });
}

test("the cases have every call", () => {
  const called = new Set(
    Object.values(CASES).flatMap((steps) => steps.map((step) => camel(step.call))),
  );
  const namesOf = (type) =>
    Object.getOwnPropertyNames(type.prototype).filter((name) => name !== "constructor");
  const offered = [
    ...namesOf(Workspace),
    ...namesOf(Session),
    ...namesOf(Files).map((name) => `files.${name}`),
  ];

  assert.deepEqual(
    offered.filter((name) => !called.has(name)),
    ["openToolbox", "perform"],
  ); // Those are not public.
});
