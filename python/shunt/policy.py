"""Policies in code: what they see, and what they answer."""

import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from shunt import _core
from shunt._contexts import (
    CommandContext,
    NetworkContext,
    OpContext,
    RouteCommand,
    RouteContext,
    SessionContext,
    VirtualPath,
)

__all__ = [
    "Ask",
    "CommandContext",
    "Deny",
    "NetworkContext",
    "Objection",
    "OpContext",
    "Policy",
    "Route",
    "RouteCommand",
    "RouteContext",
    "RouteFunction",
    "RouteOutcome",
    "ScriptSource",
    "SessionContext",
    "VirtualPath",
]


@dataclass(frozen=True)
class Route:
    """The named runtime serves every command of the line that it captures."""

    runtime: str


@dataclass(frozen=True)
class Deny:
    """Refuses, with status 126. The agent reads the reason."""

    reason: str


@dataclass(frozen=True)
class Ask:
    """Refuses until the host approves."""

    reason: str


RouteOutcome: TypeAlias = Route | Deny | Ask
Objection: TypeAlias = Deny | Ask
_Verdict: TypeAlias = RouteOutcome | str | Mapping[str, str] | None
_HookAnswer: TypeAlias = Objection | Awaitable[Objection | None] | None
RouteFunction: TypeAlias = Callable[[RouteContext], _Verdict | Awaitable[_Verdict]]


class Policy:
    """Hooks for every session. Override any, with `def` or `async def`; the others cost nothing.

    A hook returns None for no opinion. One that raises refuses. A `name` attribute stands for the
    policy in refusals and explanations, in place of the name of its class.
    """

    def pre_execute(self, ctx: RouteContext) -> _Verdict | Awaitable[_Verdict]:
        """Before a line. It may also route."""
        return None

    def pre_command(self, ctx: CommandContext) -> _HookAnswer:
        """Before each command, builtin or function."""
        return None

    def pre_ops(self, ctx: OpContext) -> _HookAnswer:
        """Before each file operation. It may also be spelled `pre_vfs`."""
        return None

    def pre_session(self, ctx: SessionContext) -> _HookAnswer:
        """Before a variable is set or unset."""
        return None

    def pre_network(self, ctx: NetworkContext) -> _HookAnswer:
        """Before each connection that leaves the session."""
        return None


@dataclass(frozen=True)
class ScriptSource:
    """The text of a policy script. Messages call it by `name`."""

    source: str
    language: Literal["python", "javascript"] = "python"
    name: str = "policy"

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> "ScriptSource":
        """The extension gives the language."""
        return cls(*_core.read_script(os.fspath(path)))
