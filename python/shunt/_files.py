"""Direct file calls."""

import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, cast

if TYPE_CHECKING:
    from typing_extensions import Unpack

PathLike: TypeAlias = str | os.PathLike[str]
Item = TypeVar("Item")


@dataclass(frozen=True)
class FileStatus:
    """`mode` holds the permission bits, and `modified` seconds since the Unix epoch."""

    kind: Literal["file", "directory", "other"]
    size: int = 0
    mode: int = 0
    modified: float = 0


@dataclass(frozen=True)
class DirectoryEntry:
    """`status` is of a link's target. A link that leads nowhere has the kind "other"."""

    name: str
    status: FileStatus
    is_link: bool


@dataclass(frozen=True)
class FoundPath:
    path: str
    is_directory: bool


@dataclass(frozen=True)
class FoundText:
    """`line` counts from 1."""

    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Page(Generic[Item]):
    """`unreadable` counts the files and directories that could not be read."""

    items: list[Item]
    has_more: bool
    unreadable: int


class Query(TypedDict, total=False):
    ignored: bool
    """Also takes what .gitignore and its kin name."""
    offset: int
    limit: int


class TextQuery(Query, total=False):
    glob: str
    fixed: bool
    ignore_case: bool


class Files:
    """A session's files. Each call is admitted as a command's would be, and raises OSError.

    A relative path starts at the session's directory. Text is UTF-8.
    """

    def __init__(self, perform: Callable[[str, str, Any], Any]) -> None:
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

    def remove(self, path: PathLike, *, recursive: bool = False) -> None:
        """A file or an empty directory, or with `recursive` any directory."""
        self._perform("remove_tree" if recursive else "remove", os.fspath(path), b"")

    def rename(self, path: PathLike, to: PathLike) -> None:
        """As os.rename, so it fails with EXDEV between mounts."""
        self._perform("rename", os.fspath(path), os.fspath(to))

    def realpath(self, path: PathLike) -> str:
        """Absolute and free of links. Its end need not exist."""
        return cast(str, self._perform("realpath", os.fspath(path), b""))

    def scandir(self, path: PathLike = ".") -> list[DirectoryEntry]:
        found = self._perform("scan", os.fspath(path), b"")
        return [DirectoryEntry(name, FileStatus(*status), link) for name, status, link in found]

    def glob(self, pattern: str, path: PathLike = ".", **query: "Unpack[Query]") -> Page[FoundPath]:
        """The names below `path`. A pattern without a slash matches at any depth."""
        items, *rest = self._perform("glob", os.fspath(path), _query(pattern, **query))
        return Page([FoundPath(*item) for item in items], *rest)

    def search(
        self, pattern: str, path: PathLike = ".", **query: "Unpack[TextQuery]"
    ) -> Page[FoundText]:
        """The lines of text files that match a pattern of rg's."""
        items, *rest = self._perform("search", os.fspath(path), _text_query(pattern, **query))
        found = [FoundText(at, line, text.decode(errors="replace")) for at, line, text, _ in items]
        return Page(found, *rest)


def _query(
    glob: str, ignored: bool = False, offset: int = 0, limit: int = sys.maxsize
) -> tuple[object, ...]:
    if offset < 0 or limit < 0:
        raise ValueError("offset and limit cannot be below zero")
    return glob, bool(ignored), offset, limit


def _text_query(
    pattern: str, glob: str = "", fixed: bool = False, ignore_case: bool = False, **query: Any
) -> tuple[object, ...]:
    return *_query(glob, **query), pattern, bool(fixed), bool(ignore_case)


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

    async def remove(self, path: PathLike, *, recursive: bool = False) -> None:
        await self._offload(partial(self._files.remove, path, recursive=recursive))

    async def rename(self, path: PathLike, to: PathLike) -> None:
        await self._offload(self._files.rename, path, to)

    async def realpath(self, path: PathLike) -> str:
        return cast(str, await self._offload(self._files.realpath, path))

    async def scandir(self, path: PathLike = ".") -> list[DirectoryEntry]:
        return cast(list[DirectoryEntry], await self._offload(self._files.scandir, path))

    async def glob(
        self, pattern: str, path: PathLike = ".", **query: "Unpack[Query]"
    ) -> Page[FoundPath]:
        call = partial(self._files.glob, pattern, path, **query)
        return cast(Page[FoundPath], await self._offload(call))

    async def search(
        self, pattern: str, path: PathLike = ".", **query: "Unpack[TextQuery]"
    ) -> Page[FoundText]:
        call = partial(self._files.search, pattern, path, **query)
        return cast(Page[FoundText], await self._offload(call))
