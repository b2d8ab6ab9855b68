// Mounts of the user's own.

import { constants } from "node:os";

import * as check from "./checks.js";
import type { Data } from "./checks.js";
import { unexpected } from "./errors.js";
import type { Callback, Sent } from "./native.js";
import type { Awaitable } from "./policies.js";

/**
 * Whole files, to give as the value of a mount. A path starts at the mount, as "/a/b". To fail,
 * throw an error with a `code` such as "ENOENT". Without the last three methods, it is read-only.
 */
export interface FileStore {
  stat(path: string): Awaitable<{ kind: "file" | "directory"; size?: number; modified?: number }>;
  listdir(path: string): Awaitable<Iterable<string>>;
  read(path: string): Awaitable<Data>;
  write?(path: string, data: Uint8Array): Awaitable<unknown>;
  mkdir?(path: string): Awaitable<unknown>;
  /** A file or an empty directory. */
  remove?(path: string): Awaitable<unknown>;
}

type Request = [operation: keyof FileStore, path: string, data: Uint8Array];

export function isStore(mount: unknown): mount is FileStore {
  if (!check.isObject(mount)) return false;
  const needed = ["stat", "listdir", "read"];
  if (needed.every((name) => mount[name] === undefined)) return false;
  for (const name of needed) check.callable(mount[name], `a mount's ${name}`);
  return true;
}

async function perform(store: FileStore, [operation, path, data]: Request): Promise<Sent> {
  if (operation === "read") return check.data(await store.read(path), "a file");
  if (operation === "listdir")
    return Array.from(await store.listdir(path), (name) => check.text(name, "a name"));
  if (operation !== "stat") {
    await (operation === "write" ? store.write?.(path, data) : store[operation]?.(path));
    return null;
  }
  const status = await store.stat(path);
  const { kind, size = 0, modified = 0 } = status;
  if (!["file", "directory"].includes(kind) || !(size >= 0) || !Number.isFinite(size + modified))
    throw unexpected("a kind, and numbers for size and modified", status);
  return [kind === "directory", size, modified];
}

/** It answers an errno value, and the result. */
export function serveStore(store: FileStore): Callback {
  const codes: Partial<Record<string, number>> = constants.errno;
  return async (request: Request) => {
    if (store[request[0]] === undefined) return [constants.errno.EROFS];
    try {
      return [0, await perform(store, request)];
    } catch (error) {
      const code = check.isObject(error) ? codes[String(error.code)] : undefined;
      if (typeof code !== "number") throw error;
      return [code];
    }
  };
}
