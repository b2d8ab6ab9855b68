// shunt in the Vercel AI SDK. The types have the SDK's shapes, so that nothing here imports it.

import { posix } from "node:path";

import * as native from "./native.js";
import { checkAnswer } from "./config.js";
import type { PendingAsk } from "./results.js";
import type { Session } from "./session.js";
import { fromJson } from "./spelling.js";
import { Toolbox } from "./toolbox.js";
import type { Tool } from "./toolbox.js";

const MOST_REMEMBERED = 256;

type Input = Record<string, unknown>;

interface CallOptions {
  toolCallId: string;
  messages: readonly { content: unknown }[];
  abortSignal?: AbortSignal;
}

export interface AiTool {
  description: string;
  inputSchema: {
    "~standard": {
      version: 1;
      vendor: string;
      types?: { input: Input; output: Input };
      validate: (value: unknown) => { value: Input };
      jsonSchema: { input: () => Input; output: () => Input };
    };
  };
  needsApproval: (input: Input, options: CallOptions) => Promise<boolean>;
  execute: (input: Input, options: CallOptions) => Promise<string>;
}

/** What bash-tool takes as its `sandbox`. */
export interface Sandbox {
  executeCommand(command: string): Promise<{ stdout: string; stderr: string; exitCode: number }>;
  readFile(path: string): Promise<string>;
  writeFiles(files: readonly { path: string; content: string | Uint8Array }[]): Promise<void>;
}

interface ApprovalPart {
  type?: string;
  toolCallId?: string;
  approvalId?: string;
  approved?: boolean;
}

function isApproved({ toolCallId, messages }: CallOptions): boolean {
  const parts = messages.flatMap(({ content }) =>
    Array.isArray(content) ? (content as ApprovalPart[]) : [],
  );
  const request = parts.findLast(
    (part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId,
  );
  const response = parts.findLast(
    (part) => part.type === "tool-approval-response" && part.approvalId === request?.approvalId,
  );
  return request !== undefined && response?.approved === true;
}

// The asks that each call has met, by its name and input. An app may make its tools anew for each request.
const metAsks = new WeakMap<Session, Map<string, string[]>>();

/**
 * The SDK approves a call before it runs, while shunt asks as it goes. So a call needs approval if
 * its text shows an ask, or if it has met one before. The approval covers those and no others.
 */
function adapt(session: Session, toolbox: Toolbox, tool: Tool): AiTool {
  const met = metAsks.get(session) ?? new Map<string, string[]>();
  metAsks.set(session, met);
  const keyOf = (input: Input): string => JSON.stringify([tool.name, input.command ?? input]);
  const explain = (input: Input) =>
    tool.name === "shell" && typeof input.command === "string"
      ? session.explain(input.command)
      : undefined;
  const schema = (): Input => structuredClone(tool.inputSchema);

  async function execute(input: Input, options: CallOptions): Promise<string> {
    const key = keyOf(input);
    const approved = isApproved(options);
    const explanation = approved ? await explain(input) : undefined;
    const shown = explanation?.commands.filter(({ outcome }) => outcome === "ask") ?? [];
    for (let isFirstShown = explanation?.outcome === "ask"; ; isFirstShown = false) {
      const { text, askId } = await toolbox.call(tool.name, input, { signal: options.abortSignal });
      const asks = askId === null ? [] : (native.call("asks", [session.shared.handle]) as string[]);
      const ask = (asks.map(fromJson) as PendingAsk[]).find(({ id }) => id === askId);
      if (ask === undefined) {
        met.delete(key);
        return text;
      }
      const subject = JSON.stringify([ask.words, ask.cwd, ask.path, ask.scripts]);
      const isShown = isFirstShown || shown.some(({ command }) => command === ask.words[0]);
      if (!approved || !(isShown || met.get(key)?.includes(subject) === true)) {
        met.set(key, [...(met.get(key) ?? []), subject]);
        for (const oldest of [...met.keys()].slice(0, -MOST_REMEMBERED)) met.delete(oldest);
        return text;
      }
      await session.perform("answer", [
        session.shared.handle,
        ask.id,
        checkAnswer("allow_once"),
        "ai-sdk",
      ]);
    }
  }

  return {
    description: tool.description,
    inputSchema: {
      "~standard": {
        version: 1,
        vendor: "shunt",
        validate: (value) => ({ value: value as Input }), // The tool itself tells of a mistake.
        jsonSchema: { input: schema, output: schema },
      },
    },
    needsApproval: async (input) =>
      met.has(keyOf(input)) || (await explain(input))?.outcome === "ask",
    execute,
  };
}

/** shunt's tools over a session, for `generateText`, `streamText` or an agent. */
export async function createTools(session: Session): Promise<Record<string, AiTool>> {
  const toolbox = await Toolbox.open(session);
  return Object.fromEntries(
    toolbox.tools.map((tool) => [tool.name, adapt(session, toolbox, tool)]),
  );
}

/** A session as bash-tool's sandbox. Each command runs in a new shell. */
export function createSandbox(session: Session): Sandbox {
  return {
    async executeCommand(command) {
      const { stdout, stderr, exitCode, refusal } = await session.shell(command, {
        isolated: true,
      });
      const note =
        refusal && !stderr.includes(refusal.reason) ? `[refused: ${refusal.reason}]\n` : "";
      return { stdout, stderr: stderr + note, exitCode };
    },
    readFile: (path) => session.files.readText(path),
    async writeFiles(files) {
      for (const { path, content } of files) {
        await session.files.mkdir(posix.dirname(path));
        await session.files.write(path, content);
      }
    },
  };
}
