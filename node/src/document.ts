// A workspace's arguments as the text of a workspace file, so that both have the same checks.

import { hostPath, isObject } from "./checks.js";
import { unexpected } from "./errors.js";
import { nameOfClass } from "./policies.js";
import { snakeCase } from "./spelling.js";

/** The keys of these are the user's own names. */
const MAPS = new Set(["mounts", "env", "secrets", "profiles"]);

/** Or it would name a variable of the host. */
function literal(text: string): string {
  return text.replaceAll("${", () => "$${");
}

function plain(value: unknown, path: string, keepsKeys: boolean): unknown {
  if (typeof value === "string" || value instanceof URL) return literal(hostPath(value, path));
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (Array.isArray(value)) return value.map((item) => plain(item, path, false));
  // A Map would pass for an empty object, and its rules would be lost.
  if (!isObject(value) || (Symbol.iterator in value && nameOfClass(value) !== undefined))
    throw unexpected(`text, a number, a list or a plain object for ${path}`, value);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) => {
      // Under a name, it is a secret or a variable that the host forgot to set.
      if (member === undefined && !keepsKeys) return [];
      const inner = plain(
        member,
        path === "" ? key : `${path}.${key}`,
        !keepsKeys && MAPS.has(key),
      );
      return [[keepsKeys ? literal(key) : snakeCase(key), inner]];
    }),
  );
}

export function writeDocument(settings: object): string {
  return JSON.stringify(plain(settings, "", false));
}
