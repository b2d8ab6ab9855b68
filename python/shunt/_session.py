"""One shell."""

import asyncio
import atexit
import json
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from shunt import _core
from shunt._awaiting import awaiting_context, complete, offload
from shunt._callbacks import Callback, Link, Stopped, blocked_loops, frames, invoke, links
from shunt._files import AsyncFiles, Files, PathLike
from shunt._results import Explanation, Result
from shunt._stream import OnOutput, Stream, StreamName
from shunt._threads import threads

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


EXIT_SECONDS = 2


class RunOptions(TypedDict, total=False):
    """Each holds for one line alone."""

    stdin: str | bytes | None
    cwd: PathLike | None
    env: Mapping[str, str] | None
    """More exported variables."""
    timeout: float | None
    """Seconds, in place of `limits.timeout`."""
    runtime: str | None
    """Stands in for every route."""
    dry_run: bool
    """Changes nothing, and reports what would change."""
    isolated: bool
    """Runs in a copy of the shell, as in `( )`."""
    on_output: OnOutput | None
    """Gets each stream's name and bytes as they come, in place of the result."""


class _AwaitedLines:
    """What a session keeps once one of its lines has been awaited."""

    __slots__ = ("link", "loops", "streams")

    def __init__(self, session_id: str) -> None:
        self.link = links.setdefault(session_id, Link())  # A fork's sessions have the same ids.
        self.loops: list[asyncio.AbstractEventLoop] = []  # One for each line.
        self.streams: dict[asyncio.Task[Any] | None, Stream] = {}  # By their lines' tasks.

    def is_in_use(self) -> bool:
        return self.link.context is not None or bool(self.loops)


class Session:
    """One shell, from `Workspace.session`. Its state lasts from line to line.

    It runs one line at a time, and any thread or event loop may use it. A line that fails or is
    refused is a Result, never an exception.
    """

    __slots__ = (
        "__weakref__",
        "_awaited",
        "_callbacks",
        "_is_closed",
        "_native",
        "_workspace",
        "id",
    )

    def __init__(
        self, native: _core.Session, workspace: _core.Workspace, callbacks: list[Callback]
    ) -> None:
        self._native = native
        self._workspace = workspace
        self._is_closed = False
        self._callbacks = callbacks
        self.id = native.id()
        self._awaited: _AwaitedLines | None = None
        _sessions.add(self)

    @property
    def cwd(self) -> str:
        """As the last line left it."""
        return self._native.cwd()

    @property
    def files(self) -> Files:
        """File calls under the session's rules. They do not wait for a line."""
        return Files(self._perform)

    @property
    def async_files(self) -> AsyncFiles:
        return AsyncFiles(self.files, offload)

    def run(self, line: str | bytes, **options: "Unpack[RunOptions]") -> Result:
        """Runs a line on this thread, with the GIL released. Ctrl-C stops it."""
        if (self._awaited and self._awaited.is_in_use()) or frames.get():
            self._prepare_to_block("run", "shell")
        if options:
            return self._run(line, _checked(options))
        return self._native.run(line, options)

    async def shell(self, line: str | bytes, **options: "Unpack[RunOptions]") -> Result:
        """Runs a line without blocking the loop. Cancelling the task stops it."""
        checked = _checked(options)
        output = _Output(self.id, checked)
        return output.conclude(await self._await(self._native.start, line, checked))

    def stream(self, line: str | bytes, **options: "Unpack[RunOptions]") -> Stream:
        """Runs a line for `async with`, and gives its output to `async for`."""
        if options.pop("on_output", None):
            raise TypeError("stream() takes the place of on_output")
        given: dict[str, Any] = dict(options)

        async def run(on_output: OnOutput) -> Result:
            streams = self._awaited_lines().streams
            streams[asyncio.current_task()] = stream
            try:
                return await self.shell(line, on_output=on_output, **given)
            finally:
                del streams[asyncio.current_task()]

        stream = Stream(run)
        return stream

    def explain(self, line: str | bytes, **options: "Unpack[RunOptions]") -> Explanation:
        """Decides a line as `run` would, and runs none of it."""
        self._prepare_to_block("explain", "async_explain")
        return _explanation(self._native.explain(line, _checked(options) | {"on_output": None}))

    async def async_explain(
        self, line: str | bytes, **options: "Unpack[RunOptions]"
    ) -> Explanation:
        checked = _checked(options) | {"on_output": None}
        return _explanation(await self._await(self._native.start_explaining, line, checked))

    def cancel(self) -> None:
        """Ends the line that is running, if any, with status 130."""
        self._native.cancel()

    def close(self) -> None:
        """Cancels that line and kills the jobs. Later lines fail."""
        self._is_closed = True
        self._native.close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> "Self":
        return self

    async def __aexit__(self, *_: object) -> None:
        await offload(self.close)

    def _run(self, line: str | bytes, options: dict[str, Any]) -> Result:
        output = _Output(self.id, options)
        return output.conclude(self._native.run(line, options))

    def _perform(self, operation: str, path: str, data: object) -> Any:
        return self._native.files(operation, path, data)

    def _refuse_own_callback(self) -> None:
        if any(frame.active and frame.session_id == self.id for frame in frames.get()):
            raise RuntimeError("a session cannot run a line from its own callback")

    def _prepare_to_block(self, name: str, alternative: str) -> None:
        self._native.id()  # After a fork this raises, where a lock of the parent's could hang.
        self._refuse_own_callback()
        loops = self._awaited.loops if self._awaited else []
        if not blocked_loops().isdisjoint([threads.loop, *loops]):
            raise RuntimeError(
                f"{name}() would block an event loop that a line needs; await {alternative}()"
            )
        if self._awaited and not loops:
            self._awaited.link.context = None

    def _awaited_lines(self) -> _AwaitedLines:
        if self._awaited is None:
            made = _AwaitedLines(self.id)
            with _first_await:
                self._awaited = self._awaited or made
        return self._awaited

    async def _await(
        self, start: Callable[..., None], line: str | bytes, options: dict[str, Any]
    ) -> Any:
        self._native.id()
        self._refuse_own_callback()
        awaited = self._awaited_lines()
        for task, stream in list(awaited.streams.items()):
            if task is not None and task is not asyncio.current_task():
                task.get_loop().call_soon_threadsafe(stream._let_run)
        cancel = options.setdefault("cancel", _core.CancelToken())
        awaited.link.context = context = awaiting_context()
        awaited.loops.append(loop := asyncio.get_running_loop())
        try:
            return await complete(partial(context.run, start, line, options), cancel)
        finally:
            awaited.loops.remove(loop)


class _Output:
    """Puts a callback of the library's in place of a line's `on_output`, if it has one."""

    def __init__(self, session_id: str, options: dict[str, Any]) -> None:
        self._failures: list[Exception] = []
        if on_output := options.get("on_output"):
            cancel = options["cancel"] = _core.CancelToken()
            deliver = partial(_deliver, session_id, on_output, cancel, self._failures)
            self._callback = Callback("on_output", deliver)
            options["on_output"] = self._callback.id

    def conclude(self, result: Result) -> Result:
        if self._failures:
            raise self._failures.pop()
        return result


def _deliver(
    session_id: str,
    on_output: OnOutput,
    cancel: _core.CancelToken,
    failures: list[Exception],
    stream: StreamName,
    data: bytes,
) -> bool:
    try:
        if not failures:
            invoke(session_id, on_output, stream, data)
    except Stopped:
        pass  # The stream stays open for the message that says why.
    except Exception as error:
        failures.append(error)
        cancel.cancel()
    return not failures


def _explanation(text: str) -> Explanation:
    return Explanation.from_dict(json.loads(text))


def _checked(given: RunOptions) -> dict[str, Any]:
    options: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if unknown := given.keys() - RunOptions.__optional_keys__:
        known = ", ".join(RunOptions.__annotations__)
        raise TypeError(f"unknown option '{min(unknown)}'; there are {known}")
    if "cwd" in options:
        options["cwd"] = os.fspath(options["cwd"])
    if "env" in options:
        options["env"] = dict(options["env"])
    if "timeout" in options and not options["timeout"] > 0:
        raise ValueError(f"timeout must be above zero, not {options['timeout']}")
    return options


_first_await = threading.Lock()
_sessions: weakref.WeakSet[Session] = weakref.WeakSet()
os.register_at_fork(after_in_child=_sessions.clear)


@atexit.register
def _close_all() -> None:
    _core.close_for_exit([session._native for session in list(_sessions)])
    threads.wait_until_idle(EXIT_SECONDS)
