"""A workspace as the SDK's sandbox session."""

import errno
import io
import posixpath
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Literal, TypeVar

from agents.sandbox import errors
from agents.sandbox.files import EntryKind, FileEntry
from agents.sandbox.session import BaseSandboxSession, SandboxSession, SandboxSessionState
from agents.sandbox.types import ExecResult, Permissions, User
from pydantic import Field

from shunt import DirectoryEntry, Files, Workspace
from shunt._awaiting import offload
from shunt.adapters import _terminal
from shunt.adapters._terminal import Terminal
from shunt.adapters.openai_agents import _approval

T = TypeVar("T")
AnyUser = str | User | None

SHELLS = ("sh", "bash", "/bin/sh", "/bin/bash")
STATE_FILE_START = b"SQLite format 3\0"


class ShuntSandboxSessionState(SandboxSessionState):
    type: Literal["shunt"] = "shunt"
    met_asks: _approval.MetAsks = Field(default_factory=dict)


class ShuntSandboxSession(BaseSandboxSession):
    """Its snapshot is a state file, which holds every RAM and overlay mount."""

    state: ShuntSandboxSessionState

    def __init__(self, state: ShuntSandboxSessionState, open_workspace: Callable[..., Workspace]):
        self.state = state
        self._open_workspace = open_workspace
        self._workspace: Workspace | None = None
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    @property
    def workspace(self) -> Workspace:
        if self._workspace is None:
            raise RuntimeError("the sandbox session is not running")
        return self._workspace

    @property
    def terminal(self) -> Terminal:
        return Terminal(self.workspace, self.state.manifest.root)

    async def running(self) -> bool:
        return self._workspace is not None

    async def read(self, path: Path, *, user: AnyUser = None) -> io.IOBase:
        try:
            return io.BytesIO(await self._call(Files.read_bytes, self._resolve(path, user)))
        except FileNotFoundError as error:
            raise errors.WorkspaceReadNotFoundError(path=path, cause=error) from error
        except OSError as error:
            failure = errors.WorkspaceArchiveReadError(path=path, cause=error)
            failure.message = str(error)
            failure.args = (failure.message,)
            raise failure from error

    async def write(self, path: Path, data: io.IOBase, *, user: AnyUser = None) -> None:
        target = self._resolve(path, user, for_write=True)
        try:
            await self._call(_terminal.write_with_parents, target, data.read())
        except OSError as error:
            raise errors.WorkspaceArchiveWriteError(path=path, message=str(error)) from error

    async def ls(self, path: Path | str, *, user: AnyUser = None) -> list[FileEntry]:
        folder = self._resolve(path, user)
        return [_entry(folder, each) for each in await self._perform("ls", Files.scandir, folder)]

    async def mkdir(self, path: Path | str, *, parents: bool = False, user: AnyUser = None) -> None:
        await self._perform("mkdir", _mkdir, self._resolve(path, user, for_write=True), parents)

    async def rm(self, path: Path | str, *, recursive: bool = False, user: AnyUser = None) -> None:
        target = self._resolve(path, user, for_write=True)
        if recursive and any(grant.read_only for grant in self.state.manifest.extra_path_grants):
            await self._validate_remote_path_access(target, for_write=True, recursive_remove=True)
        await self._perform("rm", _remove, target, recursive)

    async def mv(
        self, source: Path | str, destination: Path | str, *, user: AnyUser = None
    ) -> None:
        paths = [self._resolve(path, user, for_write=True) for path in (source, destination)]
        try:
            await self._perform("mv", Files.rename, *paths)
        except errors.ExecNonZeroError as error:
            if getattr(error.__cause__, "errno", None) != errno.EXDEV:
                raise
            await super().mv(source, destination)

    async def same_file(
        self,
        left: Path | str,
        right: Path | str,
        *,
        follow_symlinks: bool = True,
        user: AnyUser = None,
    ) -> bool:
        paths = [self._resolve(path, user) for path in (left, right)]
        return await self._perform("test", _is_same_file, paths, follow_symlinks)

    async def persist_workspace(self) -> io.IOBase:
        root = PurePosixPath(self.state.manifest.root)
        left_out = [str(root / path) for path in self._persist_workspace_skip_relpaths()]
        return io.BytesIO(await offload(_save, self.workspace, left_out))

    async def hydrate_workspace(self, data: io.IOBase) -> None:
        content = data.read()
        if content.startswith(STATE_FILE_START):
            return await offload(self._load, content)
        # The other sandboxes save the root as a tar archive.
        root = self.state.manifest.root
        if (result := await self.workspace.shell("tar -xf -", stdin=content, cwd=root)).exit_code:
            raise errors.WorkspaceArchiveWriteError(path=Path(root), message=result.stderr)

    async def _exec_internal(
        self, *command: str | Path, timeout: float | None = None
    ) -> ExecResult:
        match words := list(map(str, command)):
            case [shell, "-c" | "-lc", line] if shell in SHELLS:
                pass  # So that the policies, and the audit, see the agent's own line.
            case _:
                line = _terminal.join_words(words)
        env = await self.state.manifest.environment.resolve()
        ended = await _approval.run(self.terminal, line, timeout, env)
        if ended.timed_out and not _approval.is_in_call():  # There the model would get no output.
            raise errors.ExecTimeoutError(command=command, timeout_s=ended.timed_out)
        return ExecResult(stdout=ended.stdout, stderr=ended.stderr, exit_code=ended.exit_code)

    def _prepare_exec_command(
        self, *command: str | Path, shell: bool | list[str], user: AnyUser
    ) -> list[str]:
        _refuse(user)
        return super()._prepare_exec_command(*command, shell=shell, user=None)

    async def _write_with_execute_bits(
        self, path: Path, data: io.IOBase, *, execute_bits: int, checksum: str, user: AnyUser = None
    ) -> None:
        await self.write(path, data, user=user)
        target = self._resolve(path, user)
        mode = (await self._call(Files.stat, target)).mode | execute_bits
        await self._exec_checked_nonzero("chmod", f"{mode:o}", target)

    async def _ensure_backend_started(self) -> None:
        self._workspace = self._workspace or await offload(self._open_workspace)

    async def _prepare_backend_workspace(self) -> None:
        await self._perform("mkdir", Files.mkdir, self.state.manifest.root)

    async def _shutdown_backend(self) -> None:
        await offload(self._close)

    async def _after_start_failed(self) -> None:
        await offload(self._close)

    async def _clear_workspace_root_on_resume(self) -> None:
        """The state file replaces what it holds, and a disk mount must keep its files."""

    def _should_compute_snapshot_fingerprint_on_persist(self) -> bool:
        return False

    def _load(self, content: bytes) -> None:
        folder = tempfile.TemporaryDirectory(prefix="shunt-")
        file = Path(folder.name, "state")
        file.write_bytes(content)
        loaded = self._open_workspace(state=file)
        self._close()
        self._workspace, self._folder = loaded, folder

    def _close(self) -> None:
        if self._workspace:
            self._workspace.close()
        if self._folder:
            self._folder.cleanup()
        self._workspace = self._folder = None

    def _resolve(self, path: Path | str, user: AnyUser, for_write: bool = False) -> str:
        _refuse(user)
        return str(self.normalize_path(path, for_write=for_write))

    async def _call(self, call: Callable[..., T], *arguments: object) -> T:
        while True:
            try:
                return await offload(call, self.workspace.files, *arguments)
            except OSError as error:
                ask = _terminal.find_ask(self.workspace, _terminal.ask_in(error))
                if not (ask and _approval.allow(self.workspace, ask)):
                    raise

    async def _perform(self, name: str, call: Callable[..., T], *arguments: object) -> T:
        """For what the SDK takes to be a command, and expects to fail as one."""
        try:
            return await self._call(call, *arguments)
        except OSError as error:
            result = ExecResult(stdout=b"", stderr=str(error).encode(errors="replace"), exit_code=1)
            raise errors.ExecNonZeroError(result, command=[name, str(arguments[0])]) from error


def inner_session(session: BaseSandboxSession) -> ShuntSandboxSession:
    inner = session._inner if isinstance(session, SandboxSession) else session
    if not isinstance(inner, ShuntSandboxSession):
        raise TypeError("the sandbox session is not from a ShuntSandboxClient")
    return inner


def workspace_of(session: BaseSandboxSession) -> Workspace:
    """The workspace of a running sandbox session, to review and apply its changes."""
    return inner_session(session).workspace


def _refuse(user: AnyUser) -> None:
    if user is not None:
        raise ValueError("a shunt workspace has one user; restrict an agent with a profile")


def _save(workspace: Workspace, left_out: list[str]) -> bytes:
    with tempfile.TemporaryDirectory(prefix="shunt-") as folder, workspace.fork() as copy:
        for path in left_out:
            real = _terminal.real_location(copy.files, path)
            if _is_saved(copy, real):
                _remove(copy.files, real, True)
        copy.fork(state=Path(folder, "state")).close()
        return Path(folder, "state").read_bytes()


def _is_saved(workspace: Workspace, path: str) -> bool:
    """Whether all at and below `path` is the fork's own. It shares any other mount."""
    types = {PurePosixPath("/"): "ram"}
    types |= {PurePosixPath(mount): name for mount, name in workspace._mount_types.items()}
    above = max(mount for mount in types if PurePosixPath(path).is_relative_to(mount))
    touched = [above, *(mount for mount in types if mount.is_relative_to(path))]
    return all(types[mount] in ("ram", "overlay") for mount in touched)


def _mkdir(files: Files, path: str, parents: bool) -> None:
    folder, name = posixpath.split(path)
    if not parents and name in files.listdir(folder):
        raise FileExistsError(errno.EEXIST, "File exists", path)
    files.mkdir(path)


def _remove(files: Files, path: str, recursive: bool) -> None:
    try:
        files.remove(path, recursive=recursive)
    except FileNotFoundError:
        if not recursive:
            raise


def _is_same_file(files: Files, paths: list[str], follow_symlinks: bool) -> bool:
    locate = Files.realpath if follow_symlinks else _terminal.real_location
    return locate(files, paths[0]) == locate(files, paths[1])


def _entry(folder: str, entry: DirectoryEntry) -> FileEntry:
    permissions = Permissions.from_mode(entry.status.mode)
    permissions.directory = entry.status.kind == "directory" and not entry.is_link
    return FileEntry(
        path=posixpath.join(folder, entry.name),
        permissions=permissions,
        owner="",
        group="",
        size=entry.status.size,
        kind=EntryKind.SYMLINK if entry.is_link else EntryKind(entry.status.kind),
    )
