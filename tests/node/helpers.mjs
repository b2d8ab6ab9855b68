import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PROJECT = fileURLToPath(new URL(".", import.meta.url));

export const never = () => new Promise(() => {});

export function enterNewFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "shunt-"));
  process.chdir(folder);
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Runs a module that has `Workspace` and `gc`, in a process of its own. */
export function runAlone(source) {
  const whole = `import { Workspace } from "shunt";\n${source}`;
  // V8 would grow its young generation, which would pass for a leak.
  const words = ["--max-semi-space-size=2", "--expose-gc", "--input-type=module", "--eval", whole];
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, words, {
    cwd: PROJECT,
    encoding: "utf8",
    timeout: 400_000,
  });
  return { status: signal ?? status, stdout, stderr };
}
