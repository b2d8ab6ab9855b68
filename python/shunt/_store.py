"""Mounts of the user's own."""

import errno
from collections.abc import Awaitable, Iterable

from shunt._callbacks import invoke
from shunt._files import FileStatus

_Entries = Iterable[tuple[str, FileStatus]]
_CODES = {
    FileNotFoundError: errno.ENOENT,
    FileExistsError: errno.EEXIST,
    IsADirectoryError: errno.EISDIR,
    NotADirectoryError: errno.ENOTDIR,
    PermissionError: errno.EACCES,
}


class FileStore:
    """Whole files, to give as the value of a mount. Any method may be async, and raises OSError.

    A path starts at the mount, as "/a/b". Without the last three methods, the mount is read-only.
    """

    overlay = False
    """Whether changes stay in RAM until they are applied."""

    def stat(self, path: str) -> FileStatus | Awaitable[FileStatus]:
        raise NotImplementedError(f"{type(self).__name__} has no stat()")

    def listdir(self, path: str) -> Iterable[str] | Awaitable[Iterable[str]]:
        raise NotImplementedError(f"{type(self).__name__} has no listdir()")

    def read(self, path: str) -> bytes | Awaitable[bytes]:
        raise NotImplementedError(f"{type(self).__name__} has no read()")

    def scandir(self, path: str) -> _Entries | Awaitable[_Entries]:
        """Optional: each name with its status, in one call."""
        raise OSError(errno.ENOSYS, path)

    def read_range(self, path: str, offset: int, size: int) -> bytes | Awaitable[bytes]:
        """Optional: for files over 1 MiB, so that none is held whole."""
        raise OSError(errno.ENOSYS, path)

    def write(self, path: str, data: bytes) -> None | Awaitable[None]:
        raise OSError(errno.EROFS, path)

    def mkdir(self, path: str) -> None | Awaitable[None]:
        raise OSError(errno.EROFS, path)

    def remove(self, path: str) -> None | Awaitable[None]:
        """A file or an empty directory."""
        raise OSError(errno.EROFS, path)


def _facts(status: FileStatus) -> tuple[bool, int, float]:
    return status.kind == "directory", status.size, status.modified


def serve_store(store: FileStore, operation: str, path: str, data: bytes) -> tuple[int, object]:
    """An errno value, and the result."""
    try:
        if operation == "stat":
            return 0, _facts(invoke("", store.stat, path))
        if operation == "scandir":
            return 0, [(name, _facts(status)) for name, status in invoke("", store.scandir, path)]
        if operation == "read_range":
            return 0, invoke("", store.read_range, path, *map(int, data.split()))
        if operation == "list":
            return 0, list(invoke("", store.listdir, path))
        arguments = (path, data) if operation == "write" else (path,)
        return 0, invoke("", getattr(store, operation), *arguments)
    except OSError as error:
        if code := error.errno or _CODES.get(type(error)):
            return code, None
        raise
