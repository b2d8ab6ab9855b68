"""Mounts, runtimes and policies."""

import json
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from shunt import _core
from shunt._commands import Command
from shunt._config import Builder, describe_runtime, read_answer, read_document
from shunt._contexts import RouteContext
from shunt._files import PathLike
from shunt._results import AskAnswer, Explanation, Finding, PendingAsk, Replayed
from shunt._session import Session
from shunt.policy import Policy, RouteFunction, ScriptSource
from shunt.runtime import Runtime, RuntimeEntry

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Mode: TypeAlias = Literal["read", "write", "exec"]
Settings: TypeAlias = Mapping[str, Any]


class Mount(dict[str, Any]):
    """A type of filesystem by name, and its settings: `Mount("disk", root="./repo")`."""

    def __init__(self, vfs: str = "ram", *, mode: Mode | None = None, **config: object) -> None:
        super().__init__(vfs=vfs, config=config)
        if mode is not None:
            self["mode"] = mode


class HostOptions(TypedDict, total=False):
    """What the host adds to a workspace, from arguments or from a file."""

    policies: Iterable[Policy]
    commands: Iterable[Command]
    on_ask: Callable[[PendingAsk], AskAnswer | Awaitable[AskAnswer | None] | None] | None
    """Answers while the line waits. With None, or an exception, the ask stays pending."""
    audit: PathLike | Callable[[dict[str, Any]], object] | None
    """A file to append each line's record to, or a function that takes it."""
    audit_values: bool
    """Whether records hold the values of variables."""


class Workspace(Session):
    """Mounts, runtimes and policies, with any number of sessions. It is also its default session.

    The arguments have the shape of the workspace file's keys, and a mistake raises ValueError.
    """

    def __init__(
        self,
        mounts: Mapping[str, Settings] | None = None,
        *,
        mode: Mode = "exec",
        runtimes: Iterable[str | RuntimeEntry | Runtime | Settings] | None = None,
        route_policy: RouteFunction | ScriptSource | PathLike | Settings | None = None,
        env: Mapping[str, str] | None = None,
        limits: Settings | None = None,
        profiles: Mapping[str, Settings] | None = None,
        profile: str | None = None,
        **host: "Unpack[HostOptions]",
    ) -> None:
        if isinstance(mounts, str | os.PathLike):
            raise TypeError("the first argument is the mounts; for a file, use Workspace.from_file")
        if isinstance(runtimes, str):
            raise TypeError("runtimes is a list")
        entries = list(runtimes or ())
        document = {
            "mode": mode,
            "mounts": mounts,
            "runtimes": None if runtimes is None else [describe_runtime(each) for each in entries],
            "route_policy": None if callable(route_policy) else route_policy,
            "env": env,
            "limits": limits,
            "profiles": profiles,
            "profile": profile,
        }
        builder = Builder(read_document(document))
        for index, entry in enumerate(entries):
            builder.add_runtime(index, entry)
        if callable(route_policy):
            builder.set_route(route_policy)
        self._open(builder, host)

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        *,
        route_policy: RouteFunction | None = None,
        profile: str | None = None,
        **host: "Unpack[HostOptions]",
    ) -> "Self":
        """Reads a workspace file. `route_policy` and `profile` replace the file's."""
        builder = Builder(_core.Config.from_file(os.fspath(path)))
        if route_policy is not None:
            if not callable(route_policy):
                raise TypeError("here route_policy is a function; name a script in the file")
            builder.set_route(route_policy)
        if profile is not None:
            builder.config.profile = profile
        workspace = cls.__new__(cls)
        workspace._open(builder, host)
        return workspace

    def session(self, *, agent_id: str = "", profile: str | None = None) -> Session:
        """Another shell over the same files. `profile` is by default the workspace's."""
        session = Session(self._workspace.new_session(agent_id, profile or ""), self._callbacks)
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the workspace is closed")
            self._sessions.add(session)
        return session

    def asks(self) -> list[PendingAsk]:
        """What waits for approval in any session, oldest first."""
        return [PendingAsk.from_dict(json.loads(ask)) for ask in self._workspace.asks()]

    def answer(self, ask_id: str, answer: AskAnswer) -> None:
        """Takes effect when the line is tried again."""
        self._workspace.answer(ask_id, read_answer(answer))

    def replay(self, record: str | bytes | Settings | RouteContext) -> Replayed:
        """Decides an audit record or a stored context again, and runs nothing."""
        if isinstance(record, RouteContext):
            record = record.to_dict()
        text = record if isinstance(record, str | bytes) else json.dumps(dict(record))
        before, after, changed, exact = self._workspace.replay(text)
        earlier = json.loads(before)
        return Replayed(
            earlier and Explanation.from_dict(earlier),
            Explanation.from_dict(json.loads(after)),
            changed,
            exact,
        )

    def check(self) -> list[Finding]:
        """Parses each script, and tries each runtime."""
        return [Finding(*row) for row in self._workspace.check()]

    def close(self) -> None:
        """Closes every session."""
        super().close()
        with self._lock:
            self._is_closed = True
            sessions = list(self._sessions)
        for session in sessions:
            session.close()

    def _open(self, builder: Builder, host: HostOptions) -> None:
        if unknown := host.keys() - HostOptions.__optional_keys__:
            raise TypeError(f"Workspace got an unexpected keyword argument '{min(unknown)}'")
        builder.add_policies(host.get("policies", ()))
        builder.add_commands(host.get("commands", ()))
        if (on_ask := host.get("on_ask")) is not None:
            builder.set_on_ask(on_ask)
        if (audit := host.get("audit")) is not None:
            builder.set_audit(audit)
        builder.config.audit_values = host.get("audit_values", False)
        self._workspace = _core.Workspace.create(builder.config)
        self._lock = threading.Lock()
        self._sessions: weakref.WeakSet[Session] = weakref.WeakSet()
        self._is_closed = False
        super().__init__(self._workspace.default_session(), builder.callbacks)
