import * as check from "./checks.js";
import type { Data } from "./checks.js";
import { unexpected } from "./errors.js";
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

/** `status` is of a link's target. A link that leads nowhere has the kind "other". */
export interface DirectoryEntry {
  name: string;
  status: FileStatus;
  isLink: boolean;
}

export interface FoundPath {
  path: string;
  isDirectory: boolean;
}

export interface FoundText {
  path: string;
  /** From 1. */
  line: number;
  text: string;
}

export interface Page<Item> {
  items: Item[];
  hasMore: boolean;
  /** How many files and directories could not be read. */
  unreadable: number;
}

export interface Query {
  /** Also takes what .gitignore and its kin name. */
  ignored?: boolean;
  offset?: number;
  limit?: number;
}

export interface TextQuery extends Query {
  glob?: string;
  fixed?: boolean;
  ignoreCase?: boolean;
}

const QUERY_KEYS = ["ignored", "offset", "limit"];

type SentStatus = [kind: 0 | 1 | 2, size: number, mode: number, modified: number];

function readStatus([kind, size, mode, modified]: SentStatus): FileStatus {
  return { kind: KINDS[kind], size, mode, modified };
}

function count(value: number, name: string): number {
  if (!Number.isSafeInteger(value) || value < 0) throw unexpected(`a count for ${name}`, value);
  return value;
}

/** In the order of addon/operations.cc. */
function sendQuery(glob: string, { ignored, offset, limit }: Query): Sent[] {
  return [
    check.text(glob, "the glob"),
    check.flag(ignored, "ignored"),
    count(offset ?? 0, "offset"),
    count(limit ?? Number.MAX_SAFE_INTEGER, "limit"),
  ];
}

function readPage<Item>(sent: unknown, read: (item: never) => Item): Page<Item> {
  const [items, hasMore, unreadable] = sent as [never[], boolean, number];
  return { items: items.map(read), hasMore, unreadable };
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
    return readStatus((await this.#on("stat", path)) as SentStatus);
  }

  /** The names, sorted. */
  async listdir(path = "."): Promise<string[]> {
    return (await this.#on("listdir", path)) as string[];
  }

  /** With every missing parent. */
  async mkdir(path: string): Promise<void> {
    await this.#on("mkdir", path);
  }

  /** A file or an empty directory, or with `recursive` any directory. */
  async remove(path: string, options: { recursive?: boolean } = {}): Promise<void> {
    check.onlyKeys(options, ["recursive"]);
    await this.#on(check.flag(options.recursive, "recursive") ? "removeTree" : "remove", path);
  }

  /** As rename(2), so it fails with EXDEV between mounts. */
  async rename(path: string, to: string): Promise<void> {
    await this.#on("rename", path, check.text(to, "the new path"));
  }

  /** Absolute and free of links. Its end need not exist. */
  async realpath(path: string): Promise<string> {
    return (await this.#on("realpath", path)) as string;
  }

  async scandir(path = "."): Promise<DirectoryEntry[]> {
    const entries = (await this.#on("scandir", path)) as [string, SentStatus, boolean][];
    return entries.map(([name, status, isLink]) => ({ name, status: readStatus(status), isLink }));
  }

  /** The names below `path`. A pattern without a slash matches at any depth. */
  async glob(pattern: string, path = ".", query: Query = {}): Promise<Page<FoundPath>> {
    check.onlyKeys(query, QUERY_KEYS);
    return readPage(
      await this.#on("glob", path, sendQuery(pattern, query)),
      ([found, isDirectory]: [string, boolean]) => ({ path: found, isDirectory }),
    );
  }

  /** The lines of text files that match a pattern of rg's. */
  async search(pattern: string, path = ".", query: TextQuery = {}): Promise<Page<FoundText>> {
    check.onlyKeys(query, [...QUERY_KEYS, "glob", "fixed", "ignoreCase"]);
    const sent = [
      ...sendQuery(query.glob ?? "", query),
      check.text(pattern, "the pattern"),
      check.flag(query.fixed, "fixed"),
      check.flag(query.ignoreCase, "ignoreCase"),
    ];
    return readPage(
      await this.#on("search", path, sent),
      ([found, line, text]: [string, number, string]) => ({ path: found, line, text }),
    );
  }

  #on(operation: string, path: string, data?: Sent): Promise<unknown> {
    return this.#perform([operation, check.text(path, "the path"), data]);
  }
}
