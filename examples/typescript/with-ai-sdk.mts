// Agents of the Vercel AI SDK: one with shunt's tools, and one with those of bash-tool.

import { generateText, stepCountIs } from "ai";
import type { LanguageModel } from "ai";
import { createBashTool } from "bash-tool";
import { Workspace } from "shunt";
import { createSandbox, createTools } from "shunt/ai";

export async function answer(prompt: string, model: LanguageModel, root: string): Promise<string> {
  await using ws = new Workspace({ "/data": { vfs: "disk", mode: "read", config: { root } } });
  const tools = await createTools(ws);
  return (await generateText({ model, prompt, tools, stopWhen: stepCountIs(20) })).text;
}

export async function answerWithBashTool(
  prompt: string,
  model: LanguageModel,
  root: string,
): Promise<string> {
  await using ws = new Workspace({ "/data": { vfs: "disk", mode: "read", config: { root } } });
  const { tools } = await createBashTool({ sandbox: createSandbox(ws), destination: "/data" });
  return (await generateText({ model, prompt, tools, stopWhen: stepCountIs(20) })).text;
}
