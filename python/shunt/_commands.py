"""The host's own commands."""

import contextlib
import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, overload

from shunt import _core
from shunt._callbacks import Stopped, Waiter, invoke, logger
from shunt._invocation import AsyncInvocation, Invocation

Function: TypeAlias = Callable[[Any], object]


@dataclass(frozen=True)
class Command:
    """A function under the name by which lines run it. Pass it in `Workspace(commands=)`."""

    name: str
    function: Function

    def _serve(self, native: _core.Invocation) -> int:
        try:
            return serve(self.function, native)
        except Exception as error:
            logger.exception("the command %s failed", self.name)
            native.write(f"{self.name}: {type(error).__name__}: {error}\n", True)
            return 1


@overload
def command(function: Function, /) -> Command: ...
@overload
def command(*, name: str) -> Callable[[Function], Command]: ...
def command(
    function: Function | None = None, /, *, name: str | None = None
) -> Command | Callable[[Function], Command]:
    """Makes a function a command, by default under its own name.

    It takes an Invocation or, if it is `async def`, an AsyncInvocation. It returns an exit status,
    its output as str or bytes, or None; or it yields its output. An exception gives status 1.
    """
    if function is None:
        return partial(Command, name or "")
    if not callable(function):
        raise TypeError("write @command or @command(name=...)")
    return Command(name or function.__name__, function)


def serve(function: Function, native: _core.Invocation) -> int:
    """Runs a command's function, or a runtime's, and returns the exit status."""
    call = Invocation(native)
    try:
        return _finish(call, _call(function, call))
    except Stopped:
        if call.stopped:
            return 0  # The library knows the real status.
        raise


def _call(function: Function, call: Invocation) -> object:
    try:
        if not _is_async(function):
            return invoke(call.session_id, _drive, function, call)
        waiter = Waiter()
        given = AsyncInvocation(call, waiter)
        return invoke(call.session_id, _drive_async, function, given, waiter=waiter)
    except SystemExit as request:
        return request


def _is_async(function: Function) -> bool:
    return any(
        inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each)
        for each in (function, type(function).__call__, inspect.unwrap(function))
    )


def _drive(function: Function, call: Invocation) -> object:
    value = function(call)
    if not isinstance(value, Generator):
        return value
    with contextlib.closing(value):
        while True:
            try:
                output = next(value)
            except StopIteration as end:
                return end.value
            call.write(output)


async def _drive_async(function: Callable[[Any], Any], call: AsyncInvocation) -> object:
    value = function(call)
    if not isinstance(value, AsyncGenerator):
        return await value
    async with contextlib.aclosing(value):
        async for output in value:
            await call.write(output)
    return None


def _finish(call: Invocation, value: object) -> int:
    if isinstance(value, SystemExit):
        if value.code is None or isinstance(value.code, int):
            return int(value.code or 0) & 0xFF
        call.write_error(f"{value.code}\n")
        return 1
    if isinstance(value, str | bytes):
        call.write(value)
        return 0
    if value is None or (isinstance(value, int) and not isinstance(value, bool)):
        return (value or 0) & 0xFF
    raise TypeError(f"expected an exit status, str, bytes or None, but it returned {value!r}")
