"""The threads on which awaited calls block, and the loop for callbacks that have no other.

asyncio's own executor will not do: it queues work beyond a few threads, so calls that wait for one
another would deadlock, and Python joins its threads before anything can cancel their lines.
"""

import asyncio
import contextlib
import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from shunt import _core

T = TypeVar("T")
# A job returns how to announce its end.
Job: TypeAlias = Callable[[], Callable[[], None]]

IDLE_SECONDS = 5


class Threads:
    """Starting a job never waits. Each change to `_idle` and `_jobs` is atomic under the GIL."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        # A thread is known by its doorbell.
        self._idle: dict[_core.Doorbell, bool] = {}
        self._jobs: dict[_core.Doorbell, Job] = {}
        self._loop_lock = threading.Lock()
        self.loop: asyncio.AbstractEventLoop | None = None

    def start(self, job: Job) -> None:
        try:
            doorbell, _ = self._idle.popitem()
        except KeyError:
            doorbell = _core.Doorbell()
            _core.start_thread(partial(self._serve, doorbell))
        self._jobs[doorbell] = job
        doorbell.ring()

    def wait_until_idle(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._jobs and time.monotonic() < deadline:
            time.sleep(0.005)

    def own_loop(self) -> asyncio.AbstractEventLoop:
        with self._loop_lock:
            if self.loop is None:
                loop = asyncio.new_event_loop()
                _core.start_thread(partial(_run_forever, loop))
                self.loop = loop
            return self.loop

    def _serve(self, doorbell: _core.Doorbell) -> None:
        while True:
            doorbell.idle(IDLE_SECONDS)
            if doorbell in self._jobs:
                self._do(doorbell)
            elif self._idle.pop(doorbell, False):
                return

    def _do(self, doorbell: _core.Doorbell) -> None:
        announce = self._jobs[doorbell]()
        # Idle first, so that the caller's next line finds this thread.
        del self._jobs[doorbell]
        self._idle[doorbell] = True
        announce()


def _run_forever(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # A callback's task may raise these, and other callbacks still need the loop.
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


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
