import { getSystemErrorName, inspect } from "node:util";

/** `code` is an errno's name, such as "ENOENT", for a file call, and otherwise starts with "ERR_". */
export class ShuntError extends Error {
  override name = "ShuntError";

  constructor(
    message: string,
    readonly code: string = "ERR_SHUNT",
  ) {
    super(message);
  }
}

export function fromLibrary(message: string, errno: number): ShuntError {
  return new ShuntError(message, errno === 0 ? undefined : getSystemErrorName(-errno));
}

export function mistake(message: string): TypeError {
  return Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_VALUE" });
}

export function unexpected(wanted: string, given: unknown): TypeError {
  return mistake(`expected ${wanted}, not ${inspect(given, { depth: 1, breakLength: Infinity })}`);
}

/** As Node's own calls reject. */
export function aborted(signal: AbortSignal): Error {
  const error = new Error("The operation was aborted", { cause: signal.reason });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

export function describe(error: unknown): string {
  return error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
}
