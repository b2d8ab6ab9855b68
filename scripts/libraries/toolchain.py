"""The pinned compiler, which links against glibc 2.28, and the tools that recipes run."""

import os
import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from libraries.download import download, move_into, unpack
from libraries.lock import Pin

HOST = platform.machine()


@dataclass(frozen=True)
class Toolchain:
    folder: Path
    machine: str  # The one that it compiles for.

    @property
    def triplet(self) -> str:
        return f"{self.machine}-conda-linux-gnu"

    def program(self, name: str) -> str:
        return str(self.folder / "bin" / f"{self.triplet}-{name}")

    @property
    def emulator(self) -> list[str]:
        """What goes before a program that was just compiled, to run it here."""
        sysroot = self.folder / self.triplet / "sysroot"
        return [] if self.machine == HOST else [f"qemu-{self.machine}-static", "-L", str(sysroot)]

    def environment(self) -> dict[str, str]:
        # The user's flags and search paths would bring the system's libraries in.
        kept = {name: os.environ[name] for name in ["HOME", "TMPDIR"] if name in os.environ}
        programs = {
            "CC": "gcc",
            "CXX": "g++",
            "AR": "ar",
            "RANLIB": "ranlib",
            "LD": "ld",
            "NM": "nm",
        }
        return {
            **kept,
            **{variable: self.program(name) for variable, name in programs.items()},
            "BUILD_CC": Toolchain(self.folder, HOST).program("gcc"),
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            # pip's isolated build finds CMake and Ninja through it.
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "TCL_LIBRARY": f"{self.folder}/lib/tcl8.6",
            "PKG_CONFIG_LIBDIR": "/nonexistent",
        }


def install_tools(tools: dict[str, list[Pin]], folder: Path, downloads: Path) -> None:
    for name, pins in tools.items():
        if (folder / "done" / name).exists():
            continue
        print(f"libraries: getting {name}", flush=True)
        for pin in pins:
            unpack(download(pin, downloads), folder / "next")
            shutil.rmtree(folder / "next" / "info")
            move_into(folder / "next", folder)
        (folder / "done" / name).touch()
    # It would put the folder in which conda-forge built the compiler into every program's RPATH.
    for specs in folder.glob("lib/gcc/*/*/specs"):
        specs.unlink()
