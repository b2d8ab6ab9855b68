"""A line's output as it comes."""

import asyncio
import codecs
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from shunt._results import Result

StreamName: TypeAlias = Literal["stdout", "stderr"]
OnOutput: TypeAlias = Callable[[StreamName, bytes], Awaitable[object] | object]

MOST_WAITING = 16


@dataclass(frozen=True, slots=True)
class Chunk:
    """Some output. A character that is split between chunks is in the `text` of the last."""

    stream: StreamName
    data: bytes
    text: str


class Stream:
    """Runs a line inside `async with`, and gives its Chunks to `async for`.

    A slow reader holds the line back. Leaving the block early cancels the line.
    """

    def __init__(self, start: Callable[[OnOutput], Coroutine[Any, Any, Result]]) -> None:
        self._start = start
        self._line: asyncio.Task[Result] | None = None
        self._chunks: asyncio.Queue[Chunk | None] = asyncio.Queue()
        self._room = asyncio.Event()
        self._is_left = False
        self._holds_back = True
        decoder = codecs.getincrementaldecoder("utf-8")
        self._decoders: dict[StreamName, codecs.IncrementalDecoder] = {
            "stdout": decoder("replace"),
            "stderr": decoder("replace"),
        }

    @property
    def result(self) -> Result:
        """The status and the refusal, once every chunk has been read."""
        if self._line is None or not self._line.done() or self._line.cancelled():
            raise RuntimeError("the line has no result, since its output was not read to the end")
        return self._line.result()

    async def __aenter__(self) -> "Stream":
        if self._line is not None:
            raise RuntimeError("a stream runs its line once")
        self._line = asyncio.create_task(self._start(self._put))
        self._line.add_done_callback(self._end)
        return self

    async def __aexit__(self, *_: object) -> None:
        assert self._line is not None
        self._is_left = True
        self._room.set()
        if self._line.cancel():
            await asyncio.wait([self._line])

    async def __aiter__(self) -> AsyncIterator[Chunk]:
        if self._line is None:
            raise RuntimeError("write `async with session.stream(line) as output` first")
        while chunk := await self._chunks.get():
            self._room.set()
            yield chunk
        self._chunks.put_nowait(None)
        self._line.result()  # Raises what the line did.

    def _let_run(self) -> None:
        """For when the reader may itself be waiting for the line's end."""
        self._holds_back = False
        self._room.set()

    async def _put(self, stream: StreamName, data: bytes) -> None:
        while self._chunks.qsize() >= MOST_WAITING and self._holds_back and not self._is_left:
            self._room.clear()
            await self._room.wait()
        if not self._is_left:
            self._chunks.put_nowait(Chunk(stream, data, self._decoders[stream].decode(data)))

    def _end(self, _: object) -> None:
        for stream, decoder in self._decoders.items():
            if rest := decoder.decode(b"", final=True):
                self._chunks.put_nowait(Chunk(stream, b"", rest))
        self._chunks.put_nowait(None)
