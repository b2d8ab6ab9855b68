"""The threads on which awaited calls block, and the loop for callbacks that have no other.

asyncio's own executor will not do: it queues work beyond a few threads, so lines that wait for one
another would deadlock, and Python joins its threads before anything can cancel their lines.
"""

import asyncio
import contextlib
import os
import queue
import threading
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
# A job returns how to announce its end.
Job: TypeAlias = Callable[[], Callable[[], None]]

IDLE_SECONDS = 5


class Threads:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._changed = threading.Condition()
        self._idle: list[queue.SimpleQueue[Job]] = []
        self._busy = 0
        self.loop: asyncio.AbstractEventLoop | None = None

    def start(self, job: Job) -> None:
        with self._changed:
            is_new = not self._idle
            inbox = queue.SimpleQueue[Job]() if is_new else self._idle.pop()
        if is_new:
            threading.Thread(target=self._serve, args=(inbox,), name="shunt", daemon=True).start()
        with self._changed:
            self._busy += 1
        inbox.put(job)

    def wait_until_idle(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._busy == 0, seconds)

    def own_loop(self) -> asyncio.AbstractEventLoop:
        with self._changed:
            if self.loop is None:
                loop = asyncio.new_event_loop()
                started = threading.Event()
                loop.call_soon(started.set)
                threading.Thread(target=loop.run_forever, name="shunt-loop", daemon=True).start()
                started.wait()
                self.loop = loop
            return self.loop

    def _serve(self, inbox: queue.SimpleQueue[Job]) -> None:
        self._do(inbox.get(), inbox)
        while True:
            try:
                self._do(inbox.get(timeout=IDLE_SECONDS), inbox)
            except queue.Empty:
                with self._changed:
                    if inbox in self._idle:
                        return self._idle.remove(inbox)

    def _do(self, job: Job, inbox: queue.SimpleQueue[Job]) -> None:
        announce = job()
        # Idle first, so that the caller's next line finds this thread.
        with self._changed:
            self._idle.append(inbox)
            self._busy -= 1
            self._changed.notify_all()
        announce()


threads = Threads()
os.register_at_fork(after_in_child=threads.reset)


def call_soon(loop: asyncio.AbstractEventLoop, function: Callable[..., object], *args: Any) -> None:
    """From any thread. Nobody waits on a loop that has closed, so it is not told."""
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(function, *args)


def attempt(function: Callable[[], T], future: asyncio.Future[T]) -> Callable[[], None]:
    """Calls `function` on this thread, and returns how to pass its outcome to `future`."""

    def settle(setter: Callable[[Any], None], outcome: object) -> None:
        if not future.done():
            setter(outcome)

    outcome: tuple[Callable[[Any], None], object]
    try:
        outcome = future.set_result, function()
    except BaseException as error:
        outcome = future.set_exception, error
    return lambda: call_soon(future.get_loop(), settle, *outcome)
