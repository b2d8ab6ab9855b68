"""Direct file calls."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class FileStatus:
    """`mode` holds the permission bits, and `modified` seconds since the Unix epoch."""

    kind: Literal["file", "directory", "other"]
    size: int = 0
    mode: int = 0
    modified: float = 0


class Files:
    """A session's files. Each call is admitted as a command's would be, and raises OSError.

    A relative path starts at the session's directory. Text is UTF-8.
    """

    def __init__(self, perform: Callable[[str, str, str | bytes], Any]) -> None:
        self._perform = perform

    def read_bytes(self, path: PathLike) -> bytes:
        return cast(bytes, self._perform("read", os.fspath(path), b""))

    def read_text(self, path: PathLike, errors: str = "strict") -> str:
        return self.read_bytes(path).decode(errors=errors)

    def write(self, path: PathLike, data: str | bytes) -> None:
        self._perform("write", os.fspath(path), data)

    def stat(self, path: PathLike) -> FileStatus:
        return FileStatus(*self._perform("stat", os.fspath(path), b""))

    def listdir(self, path: PathLike = ".") -> list[str]:
        """The names, sorted."""
        return cast(list[str], self._perform("list", os.fspath(path), b""))

    def mkdir(self, path: PathLike) -> None:
        """With every missing parent."""
        self._perform("mkdir", os.fspath(path), b"")

    def remove(self, path: PathLike) -> None:
        """A file or an empty directory."""
        self._perform("remove", os.fspath(path), b"")


class AsyncFiles:
    """The calls of Files, to await."""

    def __init__(self, files: Files, offload: Callable[..., Awaitable[Any]]) -> None:
        self._files = files
        self._offload = offload

    async def read_bytes(self, path: PathLike) -> bytes:
        return cast(bytes, await self._offload(self._files.read_bytes, path))

    async def read_text(self, path: PathLike, errors: str = "strict") -> str:
        return cast(str, await self._offload(self._files.read_text, path, errors))

    async def write(self, path: PathLike, data: str | bytes) -> None:
        await self._offload(self._files.write, path, data)

    async def stat(self, path: PathLike) -> FileStatus:
        return cast(FileStatus, await self._offload(self._files.stat, path))

    async def listdir(self, path: PathLike = ".") -> list[str]:
        return cast(list[str], await self._offload(self._files.listdir, path))

    async def mkdir(self, path: PathLike) -> None:
        await self._offload(self._files.mkdir, path)

    async def remove(self, path: PathLike) -> None:
        await self._offload(self._files.remove, path)
