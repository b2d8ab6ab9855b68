"""What a host command or a runtime is given."""

from collections.abc import AsyncIterator, Iterator

from shunt import _core
from shunt._callbacks import Stopped, Waiter
from shunt._files import AsyncFiles, Files

__all__ = ["AsyncInvocation", "Invocation", "Stopped"]


class _Facts:
    argv: list[str]
    """For a whole line: sh, -c and the line."""
    line: str | None
    """Set if a runtime was given the line through a `*` capture."""
    cwd: str
    env: dict[str, str]
    """The exported variables."""
    session_id: str
    agent_id: str

    def __init__(self, native: _core.Invocation) -> None:
        vars(self).update(native.describe())

    @property
    def args(self) -> list[str]:
        """The words after the command's name."""
        return self.argv[1:]


class Invocation(_Facts):
    """One run of a command. It works during the call, and on the thread that it is given to.

    Reading and writing raise Stopped once the command should end. Iterating gives the lines of
    stdin, with their newlines, as text in which stray bytes survive being written back.
    """

    def __init__(self, native: _core.Invocation) -> None:
        super().__init__(native)
        self._native = native
        self.files = Files(native.files)

    @property
    def stopped(self) -> bool:
        """For long work that neither reads nor writes."""
        return self._native.stopped()

    def read_chunk(self) -> bytes:
        """The next bytes of stdin, as they come. Empty at its end."""
        chunk = self._native.read()
        if not chunk and self.stopped:
            raise Stopped
        return chunk

    def read_bytes(self) -> bytes:
        """The rest of stdin."""
        return b"".join(iter(self.read_chunk, b""))

    def read_text(self) -> str:
        return _decode(self.read_bytes())

    def write(self, data: str | bytes) -> None:
        if not self._native.write(data, False):
            raise Stopped

    def write_error(self, data: str | bytes) -> None:
        if not self._native.write(data, True):
            raise Stopped

    def __iter__(self) -> Iterator[str]:
        unfinished = bytearray()
        while chunk := self.read_chunk():
            yield from _complete_lines(unfinished, chunk)
        if unfinished:
            yield _decode(unfinished)


class AsyncInvocation(_Facts):
    """An Invocation to await, for `async def`. The task is cancelled if the command should end."""

    def __init__(self, call: Invocation, waiter: Waiter) -> None:
        super().__init__(call._native)
        self._call = call
        self._ask = waiter.ask
        self.files = AsyncFiles(call.files, waiter.ask)

    async def read_chunk(self) -> bytes:
        return await self._ask(self._call.read_chunk)

    async def read_bytes(self) -> bytes:
        return await self._ask(self._call.read_bytes)

    async def read_text(self) -> str:
        return await self._ask(self._call.read_text)

    async def write(self, data: str | bytes) -> None:
        await self._ask(self._call.write, data)

    async def write_error(self, data: str | bytes) -> None:
        await self._ask(self._call.write_error, data)

    async def __aiter__(self) -> AsyncIterator[str]:
        unfinished = bytearray()
        while chunk := await self.read_chunk():
            for line in _complete_lines(unfinished, chunk):
                yield line
        if unfinished:
            yield _decode(unfinished)


def _decode(data: bytes | bytearray) -> str:
    return data.decode(errors="surrogateescape")


def _complete_lines(unfinished: bytearray, chunk: bytes) -> list[str]:
    """Leaves what follows the last newline in `unfinished`."""
    head, newline, tail = chunk.rpartition(b"\n")
    lines = _decode(unfinished + head).split("\n") if newline else []
    if newline:
        unfinished.clear()
    unfinished += tail
    return [line + "\n" for line in lines]
