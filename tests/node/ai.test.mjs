import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { Toolbox, Workspace } from "shunt";
import { createTools } from "shunt/ai";

import { answer, answerWithBashTool } from "./compiled/with-ai-sdk.mjs";
import { enterNewFolder } from "./helpers.mjs";

/** A model that makes these calls in turn, and keeps what they gave in `outputs`. */
function script(...calls) {
  const model = new MockLanguageModelV3({
    doGenerate: async ({ prompt }) => {
      const parts = prompt.flatMap(({ content }) => content);
      model.outputs = parts
        .filter(({ type }) => type === "tool-result")
        .map(({ output }) => output.value);
      const [toolName, input] = calls[model.outputs.length] ?? [];
      const toolCallId = `call${model.outputs.length}`;
      const step = toolName
        ? { type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) }
        : { type: "text", text: "done" };
      const finishReason = { unified: toolName ? "tool-calls" : "stop" };
      return {
        content: [step],
        finishReason,
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  });
  return model;
}

/** Runs to the end, and gives the number of approvals that were asked for. */
async function converse(ws, model, approved) {
  const messages = [{ role: "user", content: "go" }];
  for (let asked = 0; ; asked++) {
    const tools = await createTools(ws);
    const run = await generateText({ model, messages, tools, stopWhen: stepCountIs(9) });
    const request = run.content.find(({ type }) => type === "tool-approval-request");
    if (!request) return asked;
    const reply = { type: "tool-approval-response", approvalId: request.approvalId, approved };
    messages.push(...run.response.messages, { role: "tool", content: [reply] });
  }
}

async function askingWorkspace() {
  const ws = new Workspace({}, { profiles: { p: { commands: { ask: ["rm"] } } }, profile: "p" });
  await ws.shell("cd /tmp; touch a b");
  return ws;
}

test("the example with shunt's tools", async (t) => {
  const folder = enterNewFolder(t);
  writeFileSync("f", "one\ntwo\n");
  const model = script(
    ["grep", { pattern: "two", path: "/data" }],
    ["shell", { command: "rm /data/f" }],
    ["read", {}],
  );

  assert.equal(await answer("go", model, folder), "done");
  assert.equal(model.outputs[0], "/data/f:2:two\n");
  assert.match(model.outputs[1], /Read-only file system/);
  assert.match(model.outputs[2], /'path' is missing/);
  assert.deepEqual(model.doGenerateCalls[0].tools[0].inputSchema.required, ["command"]);
});

test("the example with bash-tool", async (t) => {
  const folder = enterNewFolder(t);
  writeFileSync("f", "one\ntwo\n");
  const model = script(["bash", { command: "wc -l < f; rm f" }], ["readFile", { path: "f" }]);

  assert.equal(await answerWithBashTool("go", model, folder), "done");
  assert.deepEqual([model.outputs[0].stdout, model.outputs[0].exitCode], ["2\n", 1]);
  assert.deepEqual(model.outputs[1], { content: "one\ntwo\n" });
});

for (const [approved, left] of [
  [true, ["b"]],
  [false, ["a", "b"]],
]) {
  test(`an ask in the text needs approval, which is ${approved}`, async () => {
    const ws = await askingWorkspace();

    assert.equal(await converse(ws, script(["shell", { command: "rm a" }]), approved), 1);
    assert.deepEqual(await ws.files.listdir(), left);
  });
}

test("a hidden ask needs approval at the next try, and nothing runs twice", async () => {
  const ws = await askingWorkspace();
  const call = ["shell", { command: "echo run >> log; c=$(echo rm); $c a; $c b; cat log" }];
  const model = script(call, call, call);

  assert.equal(await converse(ws, model, true), 2);
  assert.deepEqual(await ws.files.listdir(), ["log"]);
  assert.equal(model.outputs.at(-1), "run\n");
});

test("a signal stops a toolbox's line", async () => {
  const toolbox = await Toolbox.open(new Workspace());

  await assert.rejects(
    toolbox.call("shell", { command: "sleep 500" }, { signal: AbortSignal.timeout(50) }),
    { name: "AbortError" },
  );
  assert.equal((await toolbox.call("shell", { command: "echo on" })).text, "on\n");
});
