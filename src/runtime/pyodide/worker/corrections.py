"""Where Pyodide's standard library would answer wrongly."""

import datetime
import errno
import io
import os
import random
import sys
import time
import zoneinfo
from collections.abc import Callable
from pathlib import Path
from typing import Any

ZONES: dict[str, bytes] = {}  # main.mjs fills it.
plain_localtime, plain_strftime = time.localtime, time.strftime


def load_zone(key: str) -> io.BytesIO:
    if key not in ZONES:
        raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")
    return io.BytesIO(ZONES[key])


def name_local_time(key: str) -> None:
    """Emscripten knows the offsets, but calls each zone UTC and a number."""
    zone = zoneinfo.ZoneInfo(key)

    def localtime(seconds: float | None = None, /) -> time.struct_time:
        seconds = time.time() if seconds is None else seconds
        local = plain_localtime(seconds)
        name = datetime.datetime.fromtimestamp(seconds, zone).tzname()
        return time.struct_time((*local, name, local.tm_gmtoff))

    def strftime(form: str, when: Any = None, /) -> str:
        return plain_strftime(form, localtime() if when is None else when)

    time.localtime, time.strftime = localtime, strftime
    seasons = [localtime(time.time() + days * 86400) for days in (0, 91, 182, 273)]
    winter, *_, summer = sorted(seasons, key=lambda local: local.tm_gmtoff)
    time.timezone, time.altzone = -winter.tm_gmtoff, -summer.tm_gmtoff
    time.tzname = (winter.tm_zone, summer.tm_zone)
    time.daylight = int(time.timezone != time.altzone)


def system(command: str) -> int:
    raise OSError(errno.ENOTSUP, "Pyodide cannot start processes")


def apply(ask: Callable[..., int]) -> None:
    """`ask` makes a call to shunt, and gives an errno value."""

    def sleep(seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        ask("sleep", round(seconds * 1000))

    def access(path: Any, mode: int, **_: object) -> bool:
        return ask("access", str(Path(os.fsdecode(path)).absolute()), mode) == 0

    time.sleep, os.access, os.system = sleep, access, system
    # The other entries are now folders of the session's.
    sys.path[:] = [folder for folder in sys.path if folder.endswith(".zip")][:1]
    sys.dont_write_bytecode = True
    sys.executable = "/usr/bin/python3"
    random.seed()  # The snapshot holds its state.
    zoneinfo.reset_tzpath([])
    zoneinfo._common.load_tzdata = load_zone
    zoneinfo.available_timezones = lambda: set(ZONES)
    key = os.environ.get("TZ", "").removeprefix(":") or "UTC"
    if key not in ZONES:
        sys.exit(f"python3: Pyodide knows only IANA's time zones, and TZ is {key!r}")
    name_local_time(key)
