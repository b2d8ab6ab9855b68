"""What policies see."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

R = TypeVar("R", bound="Record")


class VirtualPath(str):
    """An absolute, normalised path of the workspace."""

    __slots__ = ()

    @property
    def virtual(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Record:
    """Round-trips through JSON."""

    @classmethod
    def from_dict(cls: type[R], data: Mapping[str, Any]) -> R:
        """Keys that a later version has added are left out."""
        known = cls.__dataclass_fields__
        return cls(**{key: cls._read(key, value) for key, value in data.items() if key in known})

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @classmethod
    def _read(cls, key: str, value: Any) -> Any:
        return [VirtualPath(p) for p in value] if key in ("paths", "reads", "writes") else value


class CommandNames:
    """Mirage's names for what a command's context holds."""

    words: list[str]
    writes: list[VirtualPath]

    @property
    def argv(self) -> list[str]:
        return self.words[1:]

    @property
    def tokens(self) -> list[str]:
        return self.words

    @property
    def write(self) -> bool:
        return bool(self.writes)


@dataclass(frozen=True)
class RouteCommand(Record, CommandNames):
    """One simple command of a line, as far as it is known before the line runs."""

    command: str
    words: list[str]
    builtin: bool = False
    paths: list[VirtualPath] = field(default_factory=list)
    reads: list[VirtualPath] = field(default_factory=list)
    writes: list[VirtualPath] = field(default_factory=list)
    dynamic: bool = False


@dataclass(frozen=True)
class RouteContext(Record):
    """A parsed line. `command` and `builtin` are those of the first of `commands`."""

    line: str
    commands: list[RouteCommand]
    command: str = ""
    builtin: bool = False
    cwd: str = "/"
    env: dict[str, str] = field(default_factory=dict)
    session_id: str = ""
    agent_id: str = ""
    mounts: list[str] = field(default_factory=list)
    profile: str = ""
    dynamic: bool = False

    @classmethod
    def _read(cls, key: str, value: Any) -> Any:
        return [RouteCommand.from_dict(each) for each in value] if key == "commands" else value


@dataclass(frozen=True)
class CommandContext(Record, CommandNames):
    """A command that is about to run on `runtime`, after expansion."""

    command: str
    words: list[str]
    paths: list[VirtualPath] = field(default_factory=list)
    reads: list[VirtualPath] = field(default_factory=list)
    writes: list[VirtualPath] = field(default_factory=list)
    runtime: str = "workspace"
    cwd: str = "/"
    session_id: str = ""
    agent_id: str = ""
    profile: str = ""


@dataclass(frozen=True)
class OpContext(Record):
    """A file operation that is about to happen, on a path after symbolic links."""

    op: str
    path: VirtualPath
    write: bool = False
    command: str = ""
    session_id: str = ""
    agent_id: str = ""
    profile: str = ""

    @classmethod
    def _read(cls, key: str, value: Any) -> Any:
        return VirtualPath(value) if key == "path" else value


@dataclass(frozen=True)
class SessionContext(Record):
    """A variable that is about to be set or, with no value, unset."""

    name: str
    value: str | None = None
    session_id: str = ""
    agent_id: str = ""
    profile: str = ""

    @property
    def key(self) -> str:
        return self.name

    @property
    def verb(self) -> str:
        return "unset" if self.value is None else "set"


@dataclass(frozen=True)
class NetworkContext(Record):
    """A connection that the rules let out of the session, before its host is looked up."""

    host: str
    port: int
    command: str = ""
    session_id: str = ""
    agent_id: str = ""
    profile: str = ""
