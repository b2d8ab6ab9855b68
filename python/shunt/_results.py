"""What a workspace answers."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from shunt import _core
from shunt._contexts import Record, RouteContext

AskAnswer: TypeAlias = Literal["allow_once", "allow_session", "deny"]
Outcome: TypeAlias = Literal["allow", "deny", "ask", "error"]


@dataclass(frozen=True)
class Refusal:
    """Why a line, or something in it, was not allowed. `policy` is who refused."""

    kind: Literal["deny", "pending", "failed"]
    reason: str
    policy: str
    ask_id: str | None


@dataclass(frozen=True)
class Change(Record):
    """How one path differs. It `conflicts` if the host has changed it too.

    `runs_on_host` marks a git hook or setting. A `.git` directory stands for the rest of git's own
    data, and its `notes` name the new commits.
    """

    path: str
    kind: Literal["added", "modified", "deleted"]
    is_directory: bool
    conflicts: bool
    runs_on_host: bool = False
    notes: list[str] = field(default_factory=list, hash=False)


@dataclass(frozen=True)
class Review:
    """What an apply would do. `ignored` has the topmost paths that git's rules leave out."""

    id: str
    changes: list[Change]
    diff: str
    ignored_count: int
    ignored: list[str]

    @classmethod
    def from_json(cls, text: str) -> "Review":
        data = json.loads(text)
        changes = [Change.from_dict(change) for change in data["changes"]]
        return cls(data["review"], changes, data["diff"], data["ignored_count"], data["ignored"])


@dataclass(slots=True)
class Result:
    """The end of a line.

    `refusal` is the line's first, even after `2>/dev/null` or `|| true`. `runtimes` names the
    runtime that served each command which left the workspace. Only a dry run has `changes` and
    `diff`.
    """

    exit_code: int
    stdout_bytes: bytes
    stderr_bytes: bytes
    refusal: Refusal | None
    runtimes: dict[str, str]
    changes: list[Change] | None = None
    diff: str | None = None

    @property
    def stdout(self) -> str:
        """Bytes that are not UTF-8 become U+FFFD."""
        return self.stdout_bytes.decode("utf-8", "replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode("utf-8", "replace")

    def __str__(self) -> str:
        """For a model: both streams, then a refusal that they omit, and a status other than 0."""
        parts = [self.stdout, self.stderr]
        if self.refusal and self.refusal.reason not in parts[1]:
            parts.append(f"[refused: {self.refusal.reason}]")
        if self.exit_code:
            parts.append(f"[exit code {self.exit_code}]")
        return "".join(part.removesuffix("\n") + "\n" for part in parts if part)


def _complete(
    result: Result, refusal: "_core._Refusal | None", foreseen: tuple[list[str], str] | None
) -> None:
    if refusal:
        kind, reason, policy, ask_id = refusal
        result.refusal = Refusal(kind, reason, policy, ask_id or None)
    if foreseen:
        result.changes = [Change.from_dict(json.loads(change)) for change in foreseen[0]]
        result.diff = foreseen[1]


_core.set_result_type(Result, _complete)


@dataclass(frozen=True)
class PolicyAnswer(Record):
    """What one policy, or one runtime's script, said about a line."""

    policy: str
    kind: str
    runtime: str | None
    reason: str | None
    source: str | None


@dataclass(frozen=True)
class Placement(Record):
    """Where one command would run. `policy` is behind any outcome but "allow"."""

    command: str
    runtime: str | None
    why: str
    outcome: Outcome
    policy: str | None


@dataclass(frozen=True)
class Explanation(Record):
    """What would become of a line. `ctx` is None if it does not parse, or has no command."""

    outcome: Outcome
    reason: str | None
    ctx: RouteContext | None
    answers: list[PolicyAnswer]
    commands: list[Placement]

    @classmethod
    def _read(cls, key: str, value: Any) -> Any:
        if key == "answers":
            return [PolicyAnswer.from_dict(each) for each in value]
        if key == "commands":
            return [Placement.from_dict(each) for each in value]
        return RouteContext.from_dict(value) if key == "ctx" and value else value


@dataclass(frozen=True)
class AskedScript(Record):
    """A script that a command would run, or its here-document under the path "/dev/stdin"."""

    path: str
    text: str


@dataclass(frozen=True)
class PendingAsk(Record):
    """Something that waits for approval, which then holds for these words and scripts in `cwd`."""

    id: str
    session_id: str
    agent_id: str
    profile: str
    reason: str
    policy: str
    words: list[str]
    cwd: str
    path: str | None
    scripts: list[AskedScript] = field(default_factory=list)
    line: str = ""
    time: float = 0

    @classmethod
    def _read(cls, key: str, value: Any) -> Any:
        return [AskedScript.from_dict(each) for each in value] if key == "scripts" else value


@dataclass(frozen=True)
class Replayed:
    """A stored line, decided again.

    `before` is None for a bare context. `exact` is false if the record withholds values that a
    policy could have seen.
    """

    before: Explanation | None
    after: Explanation
    changed: bool
    exact: bool


@dataclass(frozen=True)
class Finding:
    """What `Workspace.check` found out about one script or runtime."""

    level: Literal["ok", "warning", "error"]
    subject: str
    message: str
