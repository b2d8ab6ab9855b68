"""A finished CMake build."""

import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = re.findall('kVersion = "(.*)"', (ROOT / "include/shunt/version.h").read_text())[0]


class BuildFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        cache = (path / "CMakeCache.txt").read_text()
        self.settings: dict[str, str] = dict(re.findall(r"^(\w+):\w+=(.*)", cache, re.MULTILINE))
        self.machine = self.settings["SHUNT_MACHINE"]

    @property
    def is_portable(self) -> bool:
        """Any other compiler than the pinned one links against this machine's glibc."""
        return self.settings["CMAKE_CXX_COMPILER"].startswith(self.settings["SHUNT_LIBRARIES"])

    def copy(self, name: str, place: Path) -> None:
        """Copies a file or a folder, without the symbols that only a debugger needs."""
        source = self.path / name
        if source.is_dir():
            for entry in source.iterdir():
                self.copy(f"{name}/{entry.name}", place / entry.name)
            return
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, place)
        with place.open("rb") as file:
            # The helpers have none, and one of them is for another machine.
            if file.read(4) == b"\x7fELF" and not place.name.startswith("remote-helper"):
                subprocess.run([self.settings["CMAKE_STRIP"], place], check=True)
