// JavaScript callers have no compiler to tell them of a mistake.

import { fileURLToPath } from "node:url";
import { isUint8Array } from "node:util/types";

import { mistake, unexpected } from "./errors.js";

export type Data = string | Uint8Array;
/** A path of the host. */
export type HostPath = string | URL;

export function text(value: unknown, what: string): string {
  if (typeof value !== "string") throw unexpected(`a string for ${what}`, value);
  return value;
}

export function data(value: unknown, what: string): Data {
  if (typeof value === "string" || isUint8Array(value)) return value;
  throw unexpected(`a string or a Uint8Array for ${what}`, value);
}

export function flag(value: unknown, what: string): boolean {
  if (value != null && typeof value !== "boolean") throw unexpected(`a boolean for ${what}`, value);
  return value === true;
}

export function hostPath(value: unknown, what: string): string {
  return value instanceof URL ? fileURLToPath(value) : text(value, what);
}

export function callable<Given>(value: Given, what: string): Given {
  if (typeof value !== "function") throw unexpected(`a function for ${what}`, value);
  return value;
}

export function isObject(value: unknown): value is Record<string | symbol, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A misspelt option would be a rule or a limit that silently does not hold. */
export function onlyKeys(options: unknown, known: readonly string[]): void {
  if (!isObject(options)) throw unexpected("an object of options", options);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw mistake(`unknown option '${unknown}'; there are ${known.join(", ")}`);
}
