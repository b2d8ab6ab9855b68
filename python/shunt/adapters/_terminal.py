"""A session as the frameworks expect a sandbox: each command in a new shell."""

import errno
import json
import posixpath
import re
import shlex
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from shunt import Files, PendingAsk, Session, _core
from shunt._awaiting import offload_line
from shunt._config import read_answer

PARKED_SECONDS = 3600
TIMEOUT_STATUS = 124
NOT_RUN_STATUS = 125
NOT_RUN = "shunt: not run, since another command is waiting for approval. Send it again.\n"
KEYWORDS = (
    "case coproc do done elif else esac fi for function if in select then time until while"
).split()


@dataclass(frozen=True)
class Ended:
    """`timed_out` holds the seconds that the line had, if they ran out."""

    exit_code: int
    stdout: bytes
    stderr: bytes
    ask_id: str | None
    timed_out: float | None

    def texts(self) -> tuple[str, str]:
        return self.stdout.decode(errors="replace"), self.stderr.decode(errors="replace")


@dataclass(frozen=True)
class Parked:
    """A line that waits at an ask. A framework shows only the output of its last try."""

    line: object
    batch: object
    has_begun: bool
    stdout: bytes = b""
    stderr: bytes = b""

    def stands_in_way(self, line: object, batch: object) -> bool:
        """Another call of the model's same turn would drop it, and it would then run twice."""
        return self.has_begun and batch is not None and batch == self.batch and line != self.line


@dataclass
class Memory:
    lock: threading.Lock = field(default_factory=threading.Lock)
    parked: Parked | None = None


_memories: weakref.WeakKeyDictionary[Session, Memory] = weakref.WeakKeyDictionary()


def memory_of(session: Session) -> Memory:
    return _memories.setdefault(session, Memory())


class Terminal:
    def __init__(self, session: Session, cwd: str | None = None) -> None:
        self.session = session
        self.cwd = cwd or session.cwd

    def resolve(self, path: str | None) -> str:
        return posixpath.join(self.cwd, path) if path else self.cwd

    def run(self, line: str, timeout: float | None = None, *, batch: object = None) -> Ended:
        self.session._prepare_to_block("run", "shell")
        return self._run(line, self._options(timeout, None, None), batch)

    async def shell(
        self,
        line: str,
        timeout: float | None = None,
        *,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
        batch: object = None,
    ) -> Ended:
        self.session._refuse_own_callback()
        options = self._options(timeout, cwd, env)
        return await offload_line(options["cancel"], self._run, line, options, batch)

    def _options(
        self, timeout: float | None, cwd: str | None, env: Mapping[str, str] | None
    ) -> dict[str, Any]:
        longest = self.session._native.timeout()  # The model's timeout cannot lift the host's.
        return {
            "cwd": cwd or self.cwd,
            "env": dict(env or {}),
            "timeout": min(timeout or longest, longest),
            "park_for": PARKED_SECONDS,
            "isolated": True,
            "cancel": _core.CancelToken(),
        }

    def _run(self, line: str, options: dict[str, Any], batch: object) -> Ended:
        memory, key = memory_of(self.session), (line, options["cwd"], options["env"])
        with memory.lock:
            earlier = memory.parked
            if earlier and earlier.stands_in_way(key, batch):
                return Ended(NOT_RUN_STATUS, b"", NOT_RUN.encode(), None, None)
            memory.parked = None
            start = time.monotonic()
            result = self.session._run(line, options)
            is_late = time.monotonic() - start >= options["timeout"]
            out, err = result.stdout_bytes, result.stderr_bytes
            resumed = earlier if earlier and earlier.line == key else None
            if resumed:
                out, err = resumed.stdout + out, resumed.stderr + err
            if ask_id := result.refusal.ask_id if result.refusal else None:
                explained = json.loads(self.session._native.explain(line, options))
                has_begun = resumed is not None or explained["outcome"] != "ask"
                before_ask = b"".join(err.splitlines(keepends=True)[:-1])
                memory.parked = Parked(key, batch, has_begun, out, before_ask)
        if result.refusal and result.refusal.reason not in result.stderr:
            err += f"[refused: {result.refusal.reason}]\n".encode()
        timed_out = options["timeout"] if result.exit_code == TIMEOUT_STATUS and is_late else None
        return Ended(result.exit_code, out, err, ask_id, timed_out)


def join_words(words: Sequence[str]) -> str:
    """A line that runs these words, even if the first looks like a keyword or an assignment."""
    line = shlex.join(words)
    is_syntax = words[0] in KEYWORDS or ("=" in words[0] and not line.startswith("'"))
    return "\\" + line if is_syntax else line


def write_with_parents(files: Files, path: str, data: bytes) -> None:
    try:
        files.write(path, data)
    except FileNotFoundError:
        files.mkdir(posixpath.dirname(path))
        files.write(path, data)


def real_location(files: Files, path: str) -> str:
    """As realpath, except that a link at the end stays itself."""
    folder, name = posixpath.split(path)
    return posixpath.join(files.realpath(folder), name)


def ask_in(error: OSError) -> str | None:
    found = re.search(r"\(ask (\w+)\)$", error.strerror or "")
    return found[1] if found and error.errno == errno.EACCES else None


def find_ask(session: Session, ask_id: str | None) -> PendingAsk | None:
    """None if it has had its answer."""
    asks = map(json.loads, session._workspace.asks() if ask_id else ())
    mine = (ask for ask in asks if ask["id"] == ask_id and ask["session_id"] == session.id)
    return next(map(PendingAsk.from_dict, mine), None)


def answer(session: Session, ask: PendingAsk, allows: bool, by: str) -> None:
    if find_ask(session, ask.id):
        session._workspace.answer(ask.id, read_answer("allow_once" if allows else "deny"), by)


def describe(ask: PendingAsk) -> str:
    """For the person who is to answer."""
    subject = shlex.join(ask.words) + (f" ({ask.path})" if ask.path else "")
    scripts = "".join(f"\n\n{script.path}:\n{script.text}" for script in ask.scripts)
    return f"{ask.reason}\n\n{subject}\nin {ask.cwd}{scripts}"
