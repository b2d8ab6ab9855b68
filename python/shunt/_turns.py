"""Awaiting a session's blocking calls."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from shunt import _core
from shunt._callbacks import Caller, Link, awaiting_loop
from shunt._threads import Job, attempt, threads

T = TypeVar("T")

# How long a cancelled task waits for its line to stop. Only a blocked callback takes that long.
GRACE_SECONDS = 1


def _caller() -> Caller:
    caller = Caller(asyncio.get_running_loop(), contextvars.copy_context())
    caller.context.run(awaiting_loop.set, caller.loop)
    return caller


async def offload(function: Callable[..., T], *args: object) -> T:
    """Calls `function` on another thread. Its async callbacks come back to this loop."""
    caller = _caller()
    future: asyncio.Future[T] = caller.loop.create_future()
    threads.start(partial(attempt, partial(caller.context.run, function, *args), future))
    return await future


class Turns:
    """A session's awaited lines. They start in order, and only the first holds a thread."""

    __slots__ = ("_link", "_lock", "queue")

    def __init__(self, link: Link) -> None:
        self._link = link
        self._lock = threading.Lock()
        self.queue: list[tuple[Caller, Job]] = []  # An empty deque would take 600 bytes.

    def has_line_of(self, loop: asyncio.AbstractEventLoop | None) -> bool:
        with self._lock:
            return any(caller.loop is loop for caller, _ in self.queue)

    async def take(self, function: Callable[[], T], cancel: _core.CancelToken) -> T:
        caller = _caller()
        future: asyncio.Future[T] = caller.loop.create_future()
        turn = caller, partial(attempt, partial(caller.context.copy().run, function), future)
        with self._lock:
            if not self.queue:
                threads.start(self._serve)
            self.queue.append(turn)
        try:
            return await asyncio.shield(future)
        except asyncio.CancelledError:
            cancel.cancel()
            if not self._withdraw(turn):
                await asyncio.wait([future], timeout=GRACE_SECONDS)
            raise

    def _withdraw(self, turn: tuple[Caller, Job]) -> bool:
        with self._lock:
            for index, other in enumerate(self.queue):
                if other is turn and index > 0:
                    del self.queue[index]
                    return True
        return False

    def _serve(self) -> Callable[[], None]:
        while True:
            with self._lock:
                self._link.caller, job = self.queue[0]
            announce = job()
            with self._lock:
                del self.queue[0]
                if not self.queue:
                    return announce
            announce()
