"""Awaiting the library's calls. Their async callbacks come back to the loop that awaits."""

import asyncio
import contextvars
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from shunt import _core
from shunt._callbacks import Callback, awaiting_loop
from shunt._threads import attempt, threads

T = TypeVar("T")


def awaiting_context() -> contextvars.Context:
    context = contextvars.copy_context()
    context.run(awaiting_loop.set, asyncio.get_running_loop())
    return context


async def offload(function: Callable[..., T], *args: object) -> T:
    """Calls a blocking function on another thread."""
    future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
    threads.start(partial(attempt, partial(awaiting_context().run, function, *args), future))
    return await future


async def offload_line(cancel: _core.CancelToken, function: Callable[..., T], *args: object) -> T:
    """As offload, for a function that runs a line with `cancel`. Cancelling the task stops it."""
    try:
        return await offload(function, *args)
    except asyncio.CancelledError:
        cancel.cancel()
        raise


async def complete(start: Callable[[int], None], cancel: _core.CancelToken) -> Any:
    """Awaits a line. `start` takes the number of the callback that is to get its outcome."""
    future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
    done = Callback("the end of a line", lambda outcome: attempt(lambda: outcome, future)())
    start(done.id)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        cancel.cancel()
        await asyncio.wait([future])
        raise
