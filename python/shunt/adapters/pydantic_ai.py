"""A workspace backend and a capability for Pydantic AI."""

import errno
import posixpath
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import asdict, dataclass, field
from pathlib import PurePosixPath
from typing import Any, TypeVar

from pydantic_ai import ApprovalRequired, FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, ToolCallPart, ToolReturnPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.workspaces import protocol as api

import shunt
from shunt import Files, FileStatus, PendingAsk, Session
from shunt._awaiting import offload
from shunt.adapters import _terminal
from shunt.adapters._terminal import Terminal

T = TypeVar("T")

BY = "pydantic-ai"

# While a tool runs: the id of the first call in the same response of the model.
_batch: ContextVar[str | None] = ContextVar("batch", default=None)


class _Asked(ApprovalRequired):
    def __init__(self, ask: PendingAsk) -> None:
        super().__init__({"description": _terminal.describe(ask), "ask": asdict(ask)})
        self.ask = ask


def _defer_on_ask(session: Session, ask_id: str | None) -> None:
    if _batch.get() and (ask := _terminal.find_ask(session, ask_id)):
        raise _Asked(ask)


class ShuntBackend:
    """Commands and files of a session, or of the one that a function gives at the first use."""

    def __init__(self, session: Session | Callable[[], Session]) -> None:
        self._source = session
        self._opened = Terminal(session) if isinstance(session, Session) else None

    @property
    def ref(self) -> api.WorkspaceRef | None:
        if self._opened is None:
            return None
        return api.WorkspaceRef(provider="shunt", id=self._opened.session.id)

    async def working_dir(self) -> str:
        return await self.realpath(self._open().cwd)

    async def run(
        self,
        command: api.WorkspaceCommand,
        *,
        shell: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> api.CommandResult:
        cwd = self._open().cwd
        return await self.run_in_directory(command, cwd=cwd, shell=shell, env=env, timeout=timeout)

    async def run_in_directory(
        self,
        command: api.WorkspaceCommand,
        *,
        cwd: str,
        shell: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> api.CommandResult:
        if isinstance(command, str) != shell:
            raise TypeError("a command is a string with shell=True, and a list of words without")
        api.validate_timeout(timeout)
        line = command if isinstance(command, str) else _terminal.join_words(command)
        ended = await self._open().shell(line, timeout, cwd=cwd, env=env, batch=_batch.get())
        _defer_on_ask(self._open().session, ended.ask_id)
        out, err = ended.texts()
        if ended.timed_out:
            message = f"the command timed out after {ended.timed_out:g} seconds"
            raise api.WorkspaceTimeoutError(message, stdout=out, stderr=err)
        return api.CommandResult(exit_code=ended.exit_code, stdout=out, stderr=err)

    async def read_bytes(self, path: str) -> bytes:
        return await self._call(Files.read_bytes, path)

    async def write_bytes(self, path: str, data: bytes) -> None:
        await self._call(_terminal.write_with_parents, path, data)

    async def stat(self, path: str) -> api.FileEntry:
        return _entry(path, await self._call(Files.stat, path))

    async def list_dir(self, path: str) -> list[api.FileEntry]:
        entries = await self._call(Files.scandir, path)
        return [_entry(posixpath.join(path, entry.name), entry.status) for entry in entries]

    async def make_dir(self, path: str) -> None:
        await self._call(Files.mkdir, path)

    async def remove(self, path: str) -> None:
        real = await self._call(_terminal.real_location, path)
        if PurePosixPath(await self.working_dir()).is_relative_to(real):
            raise ValueError(f"cannot remove {path}: it holds the working directory")
        await self._call(lambda files: files.remove(path, recursive=True))

    async def exists(self, path: str) -> bool:
        try:
            await self.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    async def realpath(self, path: str) -> str:
        return await self._call(Files.realpath, path)

    async def move(self, src: str, dst: str) -> None:
        await self.make_dir(posixpath.dirname(dst))
        try:
            await self._call(Files.rename, src, dst)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            if (moved := await self.run(["mv", "-T", "--", src, dst])).exit_code != 0:
                raise OSError(moved.stderr.strip()) from None

    def _open(self) -> Terminal:
        if self._opened is None:
            assert callable(self._source)
            try:
                self._opened = Terminal(self._source())
            except (ValueError, RuntimeError) as error:
                raise api.WorkspaceUnavailableError(str(error)) from error
        if self._opened.session._is_closed:
            raise api.WorkspaceUnavailableError("the session is closed")
        return self._opened

    async def _call(self, call: Callable[..., T], *arguments: object) -> T:
        session = self._open().session
        try:
            return await offload(call, session.files, *arguments)
        except OSError as error:
            _defer_on_ask(session, _terminal.ask_in(error))
            if error.errno == errno.EROFS:
                raise api.WorkspaceReadOnlyError(str(error)) from error
            raise


@dataclass
class ShuntWorkspace(AbstractCapability[Any]):
    """Makes a session the agent's workspace, and with `tools` gives the model shunt's tools.

    An ask that any tool meets defers the call for approval.
    """

    session: Session
    tools: bool = True
    _deferred: dict[str, PendingAsk] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self._backend = ShuntBackend(self.session)
        self._toolbox = shunt.Toolbox(self.session)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_workspace(
        self, ctx: RunContext[Any], *, ref: api.WorkspaceRef | None
    ) -> ShuntBackend | None:
        return self._backend if ref in (None, self._backend.ref) else None

    def get_toolset(self) -> FunctionToolset[Any] | None:
        return FunctionToolset(list(map(self._adapt, self._toolbox.tools))) if self.tools else None

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        ask = self._deferred.pop(call.tool_call_id, None)
        if ask and ctx.tool_call_approved:
            _terminal.answer(self.session, ask, True, BY)
        responses = [each for each in ctx.messages if isinstance(each, ModelResponse)]
        first = responses[-1].tool_calls[0] if responses and responses[-1].tool_calls else call
        token = _batch.set(first.tool_call_id)
        try:
            return await handler(args)
        except _Asked as asked:
            self._deferred[call.tool_call_id] = asked.ask
            raise
        finally:
            _batch.reset(token)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # A deferred call that has a result, and did not run again, was denied.
        for part in request_context.messages[-1].parts:
            if isinstance(part, ToolReturnPart) and part.tool_call_id in self._deferred:
                _terminal.answer(self.session, self._deferred.pop(part.tool_call_id), False, BY)
        return request_context

    async def _run_line(self, arguments: dict[str, object]) -> shunt.ToolAnswer:
        memory, line = _terminal.memory_of(self.session), arguments.get("command")
        earlier = memory.parked
        if earlier and earlier.stands_in_way(line, _batch.get()):
            return shunt.ToolAnswer(_terminal.NOT_RUN, True, None)
        memory.parked = None
        answer = await self._toolbox.async_call("shell", arguments)
        if answer.ask_id:
            is_shown = (await self.session.async_explain(str(line))).outcome == "ask"
            is_resumed = earlier is not None and earlier.line == line
            memory.parked = _terminal.Parked(line, _batch.get(), is_resumed or not is_shown)
        return answer

    def _adapt(self, tool: shunt.Tool) -> Tool[Any]:
        async def call(**arguments: object) -> str:
            if tool.name == "shell":
                answer = await self._run_line(arguments)
            else:
                answer = await self._toolbox.async_call(tool.name, arguments)
            _defer_on_ask(self.session, answer.ask_id)
            return answer.text

        in_order = not tool.annotations.get("readOnlyHint")
        return Tool.from_schema(
            call, tool.name, tool.description, tool.input_schema, sequential=in_order
        )


def _entry(path: str, status: FileStatus) -> api.FileEntry:
    is_dir = status.kind == "directory"
    size = None if is_dir else status.size
    return api.FileEntry(name=posixpath.basename(path), path=path, is_dir=is_dir, size=size)
