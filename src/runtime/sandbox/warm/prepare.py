"""Makes a fork of the warm interpreter what a fresh one would be for `words` and `variables`.

If prepare() raises, a fresh interpreter is started in its place.
"""

import os
import sys


def adopt(variables: list[bytes], marker: str) -> None:
    os.environb.clear()
    os.environb.update(variable.split(b"=", 1) for variable in variables)  # type: ignore[misc]
    sys.path_importer_cache.pop(marker, None)


def reopen_if_different(name: str) -> None:
    """A stream remembers where its file stood at the start, and whether it can seek."""
    old = getattr(sys, name)
    fd = old.fileno()
    if os.fstat(fd).st_mode & 0o170000 == 0o010000:  # A pipe.
        is_same = not old.seekable()
    else:
        is_same = old.seekable() and os.lseek(fd, 0, os.SEEK_CUR) == 0
    if is_same:
        return
    buffering = 1 if old.line_buffering else -1
    new = open(fd, old.mode, buffering, old.encoding, old.errors, "\n", False)  # noqa: SIM115
    new.buffer.raw.name = old.name  # type: ignore[attr-defined]
    setattr(sys, name, new)
    setattr(sys, f"__{name}__", new)


def keep_source(code: object, source: str) -> None:
    """So that a traceback shows the lines of `-c`."""
    if sys.version_info >= (3, 13):
        import linecache

        by_code = hasattr(linecache, "_interactive_cache")
        linecache._register_code(code if by_code else "<string>", source, "<string>")


def prepare(raw_words: list[bytes], variables: list[bytes], marker: str) -> tuple[bytes, object]:
    adopt(variables, marker)
    for name in ("stdin", "stdout", "stderr"):
        reopen_if_different(name)
    words = [os.fsdecode(word) for word in raw_words]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[:] = words
    first = words[1] if len(words) > 1 else ""
    if first in ("-c", "-m"):
        sys.argv[:] = [first, *words[3:]]
        if first == "-c":
            sys.path[0] = ""
            return b"c", raw_words[2] + b"\n"
        sys.path[0] = os.getcwd()
        import runpy

        return b"m", (runpy._run_module_as_main, (words[2], True))  # type: ignore[attr-defined]
    sys.argv[:] = [first, *words[2:]]
    if first in ("", "-"):
        sys.path[0] = ""
        return b"-", b"<stdin>"
    path = first if first.startswith("/") else f"{os.getcwd()}/{first}"
    if not os.path.isfile(path):
        raise FileNotFoundError(path)
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    sys.path_importer_cache[path] = None
    return b"f", os.fsencode(path)
