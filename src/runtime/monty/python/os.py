import os as _native

# Monty's is a new copy at each use, so a change would be lost.
environ = _native.environ


def getenv(key: str, default: object = None) -> object:
    return environ.get(key, default)


def _absolute(path: object) -> str:
    return _native.path.join(_native.getcwd(), _native.fspath(path))


def chmod(path: object, mode: int) -> None:
    host("chmod", _absolute(path), int(mode))


def readlink(path: object) -> str:
    return host("readlink", _absolute(path))


def symlink(src: object, dst: object) -> None:
    host("symlink", _native.fspath(src), _absolute(dst))
