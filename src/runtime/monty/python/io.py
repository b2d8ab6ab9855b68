class StringIO:
    def __init__(self, initial_value: str | None = "", newline: str | None = "\n") -> None:
        if newline not in ("\n", "", None):
            raise NotImplementedError(f"StringIO has no newline={newline!r} on Monty")
        self._newline = newline
        self._pieces = []
        self._size = self._position = 0
        self.write(initial_value or "")
        self._position = 0

    def getvalue(self) -> str:
        if len(self._pieces) != 1:
            self._pieces = ["".join(self._pieces)]
        return self._pieces[0]

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"string argument expected, got '{type(text).__name__}'")
        kept = text.replace("\r\n", "\n").replace("\r", "\n") if self._newline is None else text
        start, end = self._position, self._position + len(kept)
        if start == self._size:
            self._pieces.append(kept)
        elif kept:
            old = self.getvalue()
            self._pieces = [old[:start].ljust(start, "\0"), kept, old[end:]]
        self._size = max(self._size, end) if kept else self._size
        self._position = end
        return len(text)

    def read(self, size: int | None = -1) -> str:
        end = self._size if size is None or size < 0 else self._position + size
        text = self.getvalue()[self._position : end]
        self._position += len(text)
        return text

    def readline(self) -> str:
        text, start = self.getvalue(), self._position
        line = text[start : text.find("\n", start) + 1 or self._size]
        if self._newline == "" and "\r" in line.removesuffix("\r\n"):
            line = line[: line.index("\r") + 1]
        self._position += len(line)
        return line

    def readlines(self) -> list[str]:
        return list(self)

    def seek(self, position: int, whence: int = 0) -> int:
        if position < 0 or (position and whence):
            raise ValueError(f"cannot seek to {position} from {whence}")
        self._position = (position, self._position, self._size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def truncate(self, size: int | None = None) -> int:
        size = self._position if size is None else size
        self._pieces = [self.getvalue()[:size]]
        self._size = min(self._size, size)
        return size

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def __iter__(self) -> "StringIO":
        return self

    def __next__(self) -> str:
        if line := self.readline():
            return line
        raise StopIteration

    def __enter__(self) -> "StringIO":
        return self

    def __exit__(self, *error: object) -> None:
        pass
