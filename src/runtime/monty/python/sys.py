import sys as _native
from collections import deque as _deque

_helpers = need("_helpers")


class _Input:
    """Only `_fill` and `_loaded` call the host, and neither does once the input has ended."""

    def __init__(self, newline: str | bytes) -> None:
        self.name = "<stdin>"
        self.encoding = "utf-8"
        self._newline = newline
        self._empty = self._rest = newline[:0]
        self._lines = _deque()
        self._ended = False

    def _loaded(self) -> "_Input":
        if not self._ended:
            self._rest = host("read", True, self._newline == b"\n")
            self._ended = True
        return self

    def _fill(self) -> bool:
        text = self._rest if self._ended else host("read", False, self._newline == b"\n")
        self._rest = self._empty
        if not text:
            self._ended = True
            return False
        newline = self._newline
        pieces = text.split(newline)
        last = pieces.pop()
        self._lines.extend([piece + newline for piece in pieces])
        if last:
            self._lines.append(last)
        return True

    def read(self, size: int | None = -1) -> str | bytes:
        if size is None or size < 0:
            text = self._empty.join(self._lines) + self._loaded()._rest
            self._lines.clear()
            self._rest = self._empty
            return text
        pieces = []
        while size > 0 and (piece := self.readline(size)):
            pieces.append(piece)
            size -= len(piece)
        return self._empty.join(pieces)

    def readline(self, size: int = -1) -> str | bytes:
        if not self._lines and not self._fill():
            return self._empty
        line = self._lines.popleft()
        if 0 <= size < len(line):
            self._lines.appendleft(line[size:])
            return line[:size]
        return line

    def readlines(self) -> list:
        self._loaded()._fill()
        lines = list(self._lines)
        self._lines.clear()
        return lines

    def __iter__(self) -> "_Input":
        return self

    def __next__(self) -> str | bytes:
        if self._lines or self._fill():
            return self._lines.popleft()
        raise StopIteration

    def __enter__(self) -> "_Input":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def close(self) -> None:
        pass

    def fileno(self) -> int:
        return 0

    def isatty(self) -> bool:
        return False


class _Output:
    def __init__(self, number: int, binary: bool = False) -> None:
        self.name = "<stdout>" if number == 1 else "<stderr>"
        self.encoding = "utf-8"
        self._number = number
        self._stream = _native.stdout if number == 1 else _native.stderr
        self._takes = bytes if binary else str
        if not binary:
            self.buffer = _Output(number, True)

    def write(self, data: str | bytes) -> int:
        if not isinstance(data, self._takes):
            wanted, given = self._takes.__name__, type(data).__name__
            raise TypeError(f"write() argument must be {wanted}, not {given}")
        if self._takes is str:
            print(data, end="", file=self._stream)
        else:
            host("write", data, self._number == 2)
        return len(data)

    def flush(self) -> None:
        pass

    def reconfigure(self, *, encoding: str = "utf-8", line_buffering: bool = False) -> None:
        if encoding.lower() not in ("utf-8", "utf8"):
            raise NotImplementedError("Monty prints only UTF-8")

    def fileno(self) -> int:
        return self._number

    def isatty(self) -> bool:
        return False


def exit(code: object = None) -> None:
    raise _helpers.system_exit(code)


def getrecursionlimit() -> int:
    return 1000


def setrecursionlimit(limit: int) -> None:
    """Monty's stays, and a program that passes it gets RecursionError."""


argv = host("argv")
stdin = _Input("\n")
stdin.buffer = _Input(b"\n")
stdout = _Output(1)
stderr = _Output(2)
