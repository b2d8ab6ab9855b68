"""Running the user's functions for the library, from whichever thread it calls."""

import asyncio
import collections
import contextvars
import inspect
import itertools
import logging
import math
import time
import weakref
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from shunt import _core
from shunt._threads import Job, attempt, call_soon, threads

T = TypeVar("T")

POLICY_SECONDS = 10
LOOP_CHECK_SECONDS = 5

logger = logging.getLogger("shunt")


class Stopped(BaseException):
    """The command should end now: after a cancellation, a limit, a signal or a closed pipe."""


class Link:
    """What a callback needs to know of its session."""

    __slots__ = ("__weakref__", "context")

    def __init__(self) -> None:
        # That of the latest line, if it was awaited. It is for jobs that outlive their lines.
        self.context: contextvars.Context | None = None


@dataclass(slots=True)
class Frame:
    """A callback in progress. A task that it starts inherits the frame, and may outlive it."""

    session_id: str
    blocked_loop: asyncio.AbstractEventLoop | None  # By the call that caused it.
    active: bool = True


links: weakref.WeakValueDictionary[str, Link] = weakref.WeakValueDictionary()
frames: contextvars.ContextVar[tuple[Frame, ...]] = contextvars.ContextVar("frames", default=())
# Set in the context of an awaited call, which its callbacks get.
awaiting_loop: contextvars.ContextVar[asyncio.AbstractEventLoop | None] = contextvars.ContextVar(
    "awaiting_loop", default=None
)

_registry: weakref.WeakValueDictionary[int, "Callback"] = weakref.WeakValueDictionary()
_numbers = itertools.count()


class Callback:
    """A function that the library can call by number, for as long as something holds this."""

    def __init__(self, name: str, function: Callable[..., object]) -> None:
        self.name = name
        self.function = function
        self.id = next(_numbers)
        _registry[self.id] = self


def dispatch(number: int, arguments: tuple[Any, ...]) -> object:
    callback = _registry.get(number)
    if callback is None:
        raise Stopped("the workspace is gone")
    try:
        return callback.function(*arguments)
    except Exception:
        logger.exception("%s failed", callback.name)
        raise


_core.set_dispatcher(dispatch)


def blocked_loops() -> set[asyncio.AbstractEventLoop]:
    """Those that cannot go on until this thread does."""
    loops = {frame.blocked_loop for frame in frames.get() if frame.active}
    return {loop for loop in [*loops, asyncio._get_running_loop()] if loop is not None}


class Waiter:
    """Blocks a callback's thread until a coroutine ends, and does errands for it meanwhile."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._seconds = seconds
        self._doorbell = _core.Doorbell()
        self._errands: collections.deque[Job] = collections.deque()
        self._task: asyncio.Future[Any] | None = None
        self._is_over = False

    async def ask(self, function: Callable[..., T], *args: object) -> T:
        """Calls `function` on the waiting thread."""
        if self._is_over:
            raise Stopped
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._errands.append(partial(attempt, partial(function, *args), future))
        self._doorbell.ring()
        return await future

    def wait(self, awaitable: Awaitable[T], loop: asyncio.AbstractEventLoop) -> T:
        try:
            loop.call_soon_threadsafe(self._start, awaitable)
            task = self._serve(loop)
        except BaseException:
            call_soon(loop, self._cancel)
            raise
        finally:
            self._is_over = True
        outcome: T | SystemExit = task.result()
        if isinstance(outcome, SystemExit):
            raise outcome
        return outcome

    def _start(self, awaitable: Awaitable[Any]) -> None:
        self._task = asyncio.ensure_future(_keep_exit_from_loop(awaitable))
        self._task.add_done_callback(lambda _: self._doorbell.ring())

    def _cancel(self) -> None:
        if self._task is None:
            return
        # After the task's first step, so that the user's coroutine has been awaited.
        self._task.get_loop().call_soon(self._task.cancel)
        self._task.add_done_callback(lambda task: task.cancelled() or task.exception())

    def _serve(self, loop: asyncio.AbstractEventLoop) -> asyncio.Future[Any]:
        deadline = time.monotonic() + self._seconds
        while True:
            self._doorbell.wait(min(deadline - time.monotonic(), LOOP_CHECK_SECONDS))
            while self._errands:
                self._errands.popleft()()()
            if self._task is not None and self._task.done():
                return self._task
            if _core.caller_stopped():
                raise Stopped
            if loop.is_closed():
                raise Stopped("the event loop has closed")
            if time.monotonic() >= deadline:
                raise TimeoutError(f"no answer within {self._seconds} seconds")


async def _keep_exit_from_loop(awaitable: Awaitable[T]) -> T | SystemExit:
    try:
        return await awaitable
    except SystemExit as request:
        return request


def invoke(
    session_id: str, function: Callable[..., Any], *args: object, waiter: Waiter | None = None
) -> Any:
    """Calls a user's function on behalf of a session, and awaits what it returns if need be."""
    origin = _core.origin()
    if origin is None:
        link = links.get(session_id)
        origin = link.context if link and link.context is not None else contextvars.Context(), None
    context = origin[0].copy()
    frame = Frame(session_id, origin[1])

    def call() -> Any:
        frames.set((*(outer for outer in frames.get() if outer.active), frame))
        value = function(*args)
        if not inspect.isawaitable(value):
            return value
        loop, blocked = awaiting_loop.get(), blocked_loops()
        if loop is not None and loop.is_running() and loop not in blocked:
            return (waiter or Waiter()).wait(value, loop)
        if threads.loop in blocked:
            raise RuntimeError("a blocking call in an async callback; await its async form")
        return (waiter or Waiter()).wait(value, threads.own_loop())

    try:
        return context.run(call)
    finally:
        frame.active = False
