// Mounts of the user's own.

import { constants } from "node:os";

import * as check from "./checks.js";
import type { Data } from "./checks.js";
import { unexpected } from "./errors.js";
import type { Callback, Sent } from "./native.js";
import type { Awaitable } from "./policies.js";

export interface StoredStatus {
  kind: "file" | "directory";
  size?: number;
  modified?: number;
}

/**
 * Whole files, to give as the value of a mount. A path starts at the mount, as "/a/b". To fail,
 * throw an error with a `code` such as "ENOENT". Without the last three methods, it is read-only.
 */
export interface FileStore {
  /** Whether changes stay in RAM until they are applied. */
  readonly overlay?: boolean;
  stat(path: string): Awaitable<StoredStatus>;
  listdir(path: string): Awaitable<Iterable<string>>;
  read(path: string): Awaitable<Data>;
  /** Each name with its status, in one call. */
  scandir?(path: string): Awaitable<Iterable<readonly [string, StoredStatus]>>;
  /** For files over 1 MiB, so that none is held whole. */
  readRange?(path: string, offset: number, size: number): Awaitable<Data>;
  write?(path: string, data: Uint8Array): Awaitable<unknown>;
  mkdir?(path: string): Awaitable<unknown>;
  /** A file or an empty directory. */
  remove?(path: string): Awaitable<unknown>;
}

type Request = [operation: Exclude<keyof FileStore, "overlay">, path: string, data: Uint8Array];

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
  if (operation === "stat") return factsOf(await store.stat(path));
  if (operation === "scandir") {
    const entries = Array.from((await store.scandir?.(path)) ?? []);
    return entries.map(([name, status]) => [check.text(name, "a name"), factsOf(status)]);
  }
  if (operation === "readRange") {
    const [offset = 0, size = 0] = new TextDecoder().decode(data).split(" ").map(Number);
    return check.data(await store.readRange?.(path, offset, size), "a range");
  }
  await (operation === "write" ? store.write?.(path, data) : store[operation]?.(path));
  return null;
}

function factsOf(status: StoredStatus): Sent {
  const { kind, size = 0, modified = 0 } = status;
  if (!["file", "directory"].includes(kind) || !(size >= 0) || !Number.isFinite(size + modified))
    throw unexpected("a kind, and numbers for size and modified", status);
  return [kind === "directory", size, modified];
}

/** It answers an errno value, and the result. */
export function serveStore(store: FileStore): Callback {
  const codes: Partial<Record<string, number>> = constants.errno;
  return async (request: Request) => {
    const [operation] = request;
    const { ENOSYS, EROFS } = constants.errno;
    if (store[operation] === undefined)
      return [operation === "scandir" || operation === "readRange" ? ENOSYS : EROFS];
    try {
      return [0, await perform(store, request)];
    } catch (error) {
      const code = check.isObject(error) ? codes[String(error.code)] : undefined;
      if (typeof code !== "number") throw error;
      return [code];
    }
  };
}
