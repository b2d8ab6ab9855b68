"""A session as the frameworks expect a sandbox: each command in a new shell."""

import errno
import json
import posixpath
import re
import shlex
import time
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from shunt import Files, PendingAsk, Result, Session
from shunt._config import read_answer

PARKED_SECONDS = 3600
TIMEOUT_STATUS = 124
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


# What each session's parked line has printed. A framework shows only the output of the last try.
_parked: weakref.WeakKeyDictionary[Session, tuple[object, bytes, bytes]]
_parked = weakref.WeakKeyDictionary()


class Terminal:
    def __init__(self, session: Session, cwd: str | None = None) -> None:
        self.session = session
        self.cwd = cwd or session.cwd

    def resolve(self, path: str | None) -> str:
        return posixpath.join(self.cwd, path) if path else self.cwd

    def run(self, line: str, timeout: float | None = None) -> Ended:
        self.session._prepare_to_block("run", "shell")
        options = self._options(timeout, None, None)
        start = time.monotonic()
        return self._conclude(line, options, start, self.session._run(line, dict(options)))

    async def shell(
        self,
        line: str,
        timeout: float | None = None,
        cwd: str | None = None,
        env: Mapping[str, str] | None = None,
    ) -> Ended:
        options = self._options(timeout, cwd, env)
        start = time.monotonic()
        return self._conclude(line, options, start, await self.session._shell(line, dict(options)))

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
        }

    def _conclude(self, line: str, options: dict[str, Any], start: float, result: Result) -> Ended:
        out, err = result.stdout_bytes, result.stderr_bytes
        key = (line, options["cwd"], options["env"])
        parked_key, parked_out, parked_err = _parked.pop(self.session, (None, b"", b""))
        if parked_key == key:
            out, err = parked_out + out, parked_err + err
        ask_id = result.refusal.ask_id if result.refusal else None
        if ask_id:
            _parked[self.session] = (key, out, b"".join(err.splitlines(keepends=True)[:-1]))
        if result.refusal and result.refusal.reason not in result.stderr:
            err += f"[refused: {result.refusal.reason}]\n".encode()
        is_late = time.monotonic() - start >= options["timeout"]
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
