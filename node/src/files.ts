import * as check from "./checks.js";
import type { Data } from "./checks.js";
import type { Sent } from "./native.js";

const KINDS = ["file", "directory", "other"] as const;

export interface FileStatus {
  kind: (typeof KINDS)[number];
  size: number;
  /** The permission bits. */
  mode: number;
  /** Seconds since the Unix epoch. */
  modified: number;
}

/**
 * A session's files. Each call is admitted as a command's would be, and rejects with a `code` such
 * as "ENOENT". A relative path starts at the session's directory.
 */
export class Files {
  readonly #perform: (given: Sent[]) => Promise<unknown>;

  /** @internal */
  constructor(perform: (given: Sent[]) => Promise<unknown>) {
    this.#perform = perform;
  }

  async readBytes(path: string): Promise<Uint8Array> {
    return (await this.#on("read", path)) as Uint8Array;
  }

  /** It rejects for bytes that are not UTF-8, so that writing the text back cannot spoil a file. */
  async readText(path: string): Promise<string> {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(
      await this.readBytes(path),
    );
  }

  async write(path: string, data: Data): Promise<void> {
    await this.#on("write", path, check.data(data, "the data"));
  }

  async stat(path: string): Promise<FileStatus> {
    const [kind, size, mode, modified] = (await this.#on("stat", path)) as [
      0 | 1 | 2,
      number,
      number,
      number,
    ];
    return { kind: KINDS[kind], size, mode, modified };
  }

  /** The names, sorted. */
  async listdir(path = "."): Promise<string[]> {
    return (await this.#on("listdir", path)) as string[];
  }

  /** With every missing parent. */
  async mkdir(path: string): Promise<void> {
    await this.#on("mkdir", path);
  }

  /** A file or an empty directory. */
  async remove(path: string): Promise<void> {
    await this.#on("remove", path);
  }

  #on(operation: string, path: string, data?: Data): Promise<unknown> {
    return this.#perform([operation, check.text(path, "the path"), data]);
  }
}
