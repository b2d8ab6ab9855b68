// What policies see. Paths are the workspace's, absolute and normalised.

interface Identity {
  sessionId: string;
  agentId: string;
  profile: string;
}

interface Words {
  command: string;
  words: string[];
  paths: string[];
  reads: string[];
  writes: string[];
}

/** One simple command of a line, as far as it is known before the line runs. */
export interface RouteCommand extends Words {
  builtin: boolean;
  dynamic: boolean;
}

/** A parsed line. `command` and `builtin` are those of the first of `commands`. */
export interface RouteContext extends Identity {
  line: string;
  commands: [RouteCommand, ...RouteCommand[]];
  command: string;
  builtin: boolean;
  cwd: string;
  env: Record<string, string>;
  mounts: string[];
  dynamic: boolean;
}

/** A command that is about to run on `runtime`, after expansion. */
export interface CommandContext extends Identity, Words {
  runtime: string;
  cwd: string;
}

/** A file operation that is about to happen, on a path after symbolic links. */
export interface OpContext extends Identity {
  op: string;
  path: string;
  write: boolean;
  command: string;
}

/** A variable that is about to be set or, with no value, unset. */
export interface SessionContext extends Identity {
  name: string;
  value: string | null;
}

/** A connection that the rules let out of the session, before its host is looked up. */
export interface NetworkContext extends Identity {
  host: string;
  port: number;
  command: string;
}
