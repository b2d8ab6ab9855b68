"""Lets an import get by with one round trip to the broker, where it would make six or more.

It remembers only the system's files, which no session can change. The host can, so it forgets
them after a second.
"""

import os
import sys
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Finding = tuple[int, int, float, bytes] | None

importer = sys.modules["_frozen_importlib_external"]
usual_stat = importer._path_stat
usual_get_data = importer.FileLoader.get_data
usual_fill_cache = importer.FileFinder._fill_cache
# A program may replace these in `os`, and importlib would not notice.
open_fd, read, close, fsdecode = os.open, os.read, os.close, os.fsdecode

# survey_function.cc supplies it. It takes the index of the first path whose content is wanted, and
# the paths. For each it gives (mode, size, time, content), or () if the file is missing, or None if
# only the usual calls can tell. It may also give nothing at all.
survey: "Callable[[int, tuple[str, ...]], tuple[Finding, ...]]" = globals()["survey"]
INIT_NAMES = [f"/__init__{suffix}" for suffix in (*importer.EXTENSION_SUFFIXES, ".py")]
CACHE_SUFFIX = f".{sys.implementation.cache_tag}.pyc"

statuses: dict[str, os.stat_result] = {}
# What a survey has found ahead of its use. Each serves once.
missing: set[str] = set()
compiled: dict[str, bytes] = {}
listings: dict[str, bytes] = {}
expiry = 0.0


def forget(now: float) -> None:
    global expiry
    expiry = now + 1
    for memory in (statuses, missing, listings):
        memory.clear()


def keep_status(path: str, mode: int, size: int, time: float, _content: bytes) -> None:
    statuses[path] = os.stat_result((mode, 0, 0, 1, 0, 0, size, time, time, time))


def survey_package(folder: str) -> None:
    inits = [folder + name for name in INIT_NAMES]
    cache = f"{folder}/__pycache__/__init__{CACHE_SUFFIX}"
    paths = (*inits, folder, cache)
    for index, found in enumerate(survey(len(inits), paths)):
        path = paths[index]
        if not found:
            if found is not None and path in inits:
                missing.add(path)
        elif path is cache:
            compiled[cache] = found[3]
        else:
            keep_status(path, *found)
            if path is folder:
                listings[folder] = found[3]


def survey_module(path: str, folder: str, name: str) -> None:
    cache = f"{folder}/__pycache__/{name[:-3]}{CACHE_SUFFIX}"
    source, code = survey(1, (path, cache)) or (None, None)
    if source:
        keep_status(path, *source)
    if code:
        compiled[cache] = code[3]


def path_stat(path: str) -> os.stat_result:
    if type(path) is not str or path[:1] != "/":
        return usual_stat(path)  # type: ignore[no-any-return]
    if (now := monotonic()) > expiry:
        forget(now)
    if known := statuses.get(path):
        return known
    if path not in missing:
        compiled.clear()
        folder, _, name = path.rpartition("/")
        if path.endswith(INIT_NAMES[0]) and folder.rpartition("/")[0] in statuses:
            survey_package(folder)
        elif path.endswith(".py") and folder in statuses:
            survey_module(path, folder, name)
    if path in missing:
        missing.discard(path)
        raise FileNotFoundError(2, "No such file or directory", path)
    status: os.stat_result = statuses.get(path) or usual_stat(path)
    # Only the system's files have this owner and a device.
    if status.st_uid == 0 and status.st_dev != 0:
        statuses[path] = status
    return status


def get_data(self: object, path: str) -> bytes:
    if type(path) is not str or not path.endswith(".pyc"):
        return usual_get_data(self, path)  # type: ignore[no-any-return]
    if content := compiled.pop(path, None):
        sys.audit("open", path, "r", os.O_RDONLY | os.O_CLOEXEC)
        return content
    fd = open_fd(path, os.O_RDONLY)
    try:
        return b"".join(iter(lambda: read(fd, 1 << 16), b""))
    finally:
        close(fd)


def fill_cache(self: object) -> None:
    path = self.path  # type: ignore[attr-defined]
    if names := listings.pop(path, None):
        sys.audit("os.listdir", path)
        self._path_cache = set(fsdecode(names).split("\0"))  # type: ignore[attr-defined]
    else:
        usual_fill_cache(self)


importer._path_stat = path_stat  # type: ignore[attr-defined]
importer.FileLoader.get_data = get_data
importer.FileFinder._fill_cache = fill_cache
