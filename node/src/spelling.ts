// The library's JSON has keys in snake case, and this package in camel case.

import { isObject } from "./checks.js";

/** The keys of these are the user's own names. */
const MAPS = new Set(["env", "runtimes"]);

export function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function camelCase(key: string): string {
  return key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

function respell(value: unknown, spell: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => respell(item, spell));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      spell(key),
      MAPS.has(key) ? member : respell(member, spell),
    ]),
  );
}

export function fromJson(json: string): unknown {
  return respell(JSON.parse(json), camelCase);
}

export function toJson(value: unknown): string {
  return JSON.stringify(respell(value, snakeCase));
}
