"""Mounts of the user's own."""

import errno
from collections.abc import Awaitable, Iterable

from shunt._callbacks import invoke
from shunt._files import FileStatus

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

    def stat(self, path: str) -> FileStatus | Awaitable[FileStatus]:
        raise NotImplementedError(f"{type(self).__name__} has no stat()")

    def listdir(self, path: str) -> Iterable[str] | Awaitable[Iterable[str]]:
        raise NotImplementedError(f"{type(self).__name__} has no listdir()")

    def read(self, path: str) -> bytes | Awaitable[bytes]:
        raise NotImplementedError(f"{type(self).__name__} has no read()")

    def write(self, path: str, data: bytes) -> None | Awaitable[None]:
        raise OSError(errno.EROFS, path)

    def mkdir(self, path: str) -> None | Awaitable[None]:
        raise OSError(errno.EROFS, path)

    def remove(self, path: str) -> None | Awaitable[None]:
        """A file or an empty directory."""
        raise OSError(errno.EROFS, path)


def serve_store(store: FileStore, operation: str, path: str, data: bytes) -> tuple[int, object]:
    """An errno value, and the result."""
    try:
        if operation == "stat":
            status = invoke("", store.stat, path)
            return 0, (status.kind == "directory", status.size, status.modified)
        if operation == "list":
            return 0, list(invoke("", store.listdir, path))
        arguments = (path, data) if operation == "write" else (path,)
        return 0, invoke("", getattr(store, operation), *arguments)
    except OSError as error:
        if code := error.errno or _CODES.get(type(error)):
            return code, None
        raise
