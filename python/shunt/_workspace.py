"""Mounts, runtimes and policies."""

import json
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from shunt import _core
from shunt._callbacks import Callback
from shunt._commands import Command
from shunt._config import Builder, describe_runtime, read_answer, read_document
from shunt._contexts import RouteContext
from shunt._files import PathLike
from shunt._results import AskAnswer, Change, Explanation, Finding, PendingAsk, Replayed, Review
from shunt._session import Session
from shunt._store import FileStore
from shunt.policy import Policy, RouteFunction, ScriptSource
from shunt.runtime import Runtime, RuntimeEntry

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

Mode: TypeAlias = Literal["read", "write", "exec"]
Settings: TypeAlias = Mapping[str, Any]


class Mount(dict[str, Any]):
    """A type of filesystem by name, and its settings: `Mount("disk", root="./repo")`."""

    def __init__(
        self, vfs: str = "ram", *, mode: Mode | None = None, overlay: bool = False, **config: object
    ) -> None:
        super().__init__(vfs=vfs, config=config)
        if mode is not None:
            self["mode"] = mode
        if overlay:
            self["overlay"] = True


class HostOptions(TypedDict, total=False):
    """What the host adds to a workspace, from arguments or from a file."""

    policies: Iterable[Policy]
    commands: Iterable[Command]
    on_ask: Callable[[PendingAsk], AskAnswer | Awaitable[AskAnswer | None] | None] | None
    """Answers while the line waits. With None, or an exception, the ask stays pending."""
    audit: PathLike | Callable[[dict[str, Any]], object] | None
    """A file to append each record to, or a function that takes it."""
    state: PathLike | None
    """A file that keeps the workspace across restarts."""
    audit_values: bool
    """Whether records hold the values of variables."""


class Workspace(Session):
    """Mounts, runtimes and policies, with any number of sessions. It is also its default session.

    The arguments have the shape of the workspace file's keys, and a mistake raises ValueError.
    """

    def __init__(
        self,
        mounts: Mapping[str, Settings | FileStore] | None = None,
        *,
        mode: Mode = "exec",
        runtimes: Iterable[str | RuntimeEntry | Runtime | Settings] | None = None,
        route_policy: RouteFunction | ScriptSource | PathLike | Settings | None = None,
        env: Mapping[str, str] | None = None,
        network: Settings | None = None,
        secrets: Mapping[str, Settings] | None = None,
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
        stores = {path: own for path, own in (mounts or {}).items() if isinstance(own, FileStore)}
        stand_ins = {path: Mount(overlay=own.overlay) for path, own in stores.items()}
        document = {
            "mode": mode,
            "mounts": mounts and {**mounts, **stand_ins},
            "runtimes": None if runtimes is None else [describe_runtime(each) for each in entries],
            "route_policy": None if callable(route_policy) else route_policy,
            "env": env,
            "network": network,
            "secrets": secrets,
            "limits": limits,
            "profiles": profiles,
            "profile": profile,
        }
        builder = Builder(read_document(document))
        for path, store in stores.items():
            builder.set_store(path, store)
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
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the workspace is closed")
            return self._adopt(self._workspace.new_session(agent_id, profile or ""))

    def find_session(self, session_id: str) -> Session:
        """One that is open, or that came from the state file, a snapshot or a fork's original."""
        with self._lock:
            known = self if session_id == self.id else self._sessions.get(session_id)
            return known or self._adopt(self._workspace.find_session(session_id))

    def session_ids(self) -> list[str]:
        return self._workspace.sessions()

    def changes(self, *paths: PathLike, ignored: bool = False) -> list[Change]:
        """How the overlays differ from their folders, at or below `paths`, or anywhere.

        What git ignores is left out, unless it is named or `ignored` is set.
        """
        return Review.from_json(self._workspace.review(_texts(paths), ignored, True)).changes

    def diff(self, *paths: PathLike, ignored: bool = False) -> str:
        return self._workspace.diff(_texts(paths), ignored)

    def review(self, *paths: PathLike, ignored: bool = False) -> Review:
        """The changes and their diff at one moment, with an id that `apply` can rest on."""
        return Review.from_json(self._workspace.review(_texts(paths), ignored, False))

    def apply(
        self,
        *paths: PathLike,
        review: str | None = None,
        ignored: bool = False,
        merge: bool = False,
        force: bool = False,
    ) -> None:
        """Writes all of the changes to the host, or none. ValueError names what is in the way."""
        if review == "":
            raise ValueError("review is the id of a Review, and cannot be empty")
        self._workspace.apply(_texts(paths), ignored, merge, force, review or "")

    def discard(self, *paths: PathLike) -> None:
        self._workspace.discard(_texts(paths))

    def snapshot(self, name: str = "") -> str:
        """Of the RAM and overlay mounts and the sessions. Returns its name."""
        self._prepare_to_pause("snapshot")
        return self._workspace.snapshot(name)

    def snapshots(self) -> list[str]:
        return self._workspace.snapshots()

    def restore(self, snapshot: str) -> None:
        """Cancels the running lines, and goes back."""
        self._prepare_to_pause("restore")
        self._workspace.restore(snapshot)

    def drop_snapshot(self, snapshot: str) -> None:
        self._workspace.drop_snapshot(snapshot)

    def fork(self, snapshot: str = "", *, state: PathLike = "") -> "Workspace":
        """A separate workspace with the same policies, as of a snapshot or of now."""
        self._prepare_to_pause("fork")
        fork = Workspace.__new__(Workspace)
        fork._mount_types = self._mount_types
        fork._hold(self._workspace.fork(snapshot, os.fspath(state)), self._callbacks)
        return fork

    def asks(self) -> list[PendingAsk]:
        """What waits for approval in any session, oldest first."""
        return [PendingAsk.from_dict(json.loads(ask)) for ask in self._workspace.asks()]

    def answer(self, ask_id: str, answer: AskAnswer, *, by: str = "host") -> None:
        """Takes effect when the line is tried again. The audit says that `by` gave it."""
        self._workspace.answer(ask_id, read_answer(answer), by)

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
        """Runs each script on a sample line, and tries each runtime."""
        return [Finding(*row) for row in self._workspace.check()]

    def close(self) -> None:
        """Ends every session. A state file keeps them, and is free to be opened again."""
        with self._lock:
            for session in (self, *self._sessions.values()):
                session._is_closed = True
        self._workspace.close()

    def _adopt(self, native: _core.Session) -> Session:
        session = Session(native, self._workspace, self._callbacks)
        self._sessions[session.id] = session
        return session

    def _prepare_to_pause(self, name: str) -> None:
        with self._lock:
            sessions = [self, *self._sessions.values()]
        for session in sessions:
            session._prepare_to_block(name, "asyncio.to_thread")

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
        builder.config.set_state(os.fspath(host.get("state") or ""))
        self._mount_types = builder.config.mount_types()
        self._hold(_core.Workspace.create(builder.config), builder.callbacks)

    def _hold(self, native: _core.Workspace, callbacks: list[Callback]) -> None:
        self._lock = threading.Lock()
        self._sessions: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()
        super().__init__(native.default_session(), native, callbacks)


def _texts(paths: Iterable[PathLike]) -> list[str]:
    return [os.fspath(path) for path in paths]
