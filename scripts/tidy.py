"""Runs clang-tidy on each C++ file of a configured build that has changed since it last passed."""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sources import ROOT, includes

CLANG = "clang++-22"
CLANG_TIDY = "clang-tidy-22"
LANGUAGE = ["-std=c++23", "-pthread", "-D_GLIBCXX_ASSERTIONS"]
PRECOMPILED = ROOT / "cmake" / "precompiled.h"
PRECOMPILED_COMMANDS = ROOT / "cmake" / "precompiled_commands.h"


@dataclass
class Unit:
    source: Path
    flags: list[str]
    precompiled: Path


def preprocessor_flags(command: str) -> list[str]:
    """The build's other flags are for g++, and would not match clang's precompiled header."""
    words = shlex.split(command.replace(" -isystem ", " -isystem"))
    wanted = [word for word in words if word.startswith(("-I", "-isystem", "-D"))]
    return [word for word in wanted if "_FORTIFY_SOURCE" not in word]


def load_units(build: Path) -> list[Unit]:
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve()
        header = PRECOMPILED_COMMANDS if "/layer_commands.dir/" in entry["command"] else PRECOMPILED
        if not path.is_relative_to(build) or path.parent.name == "Unity":
            units[path] = Unit(path, preprocessor_flags(entry["command"]), header)
    return list(units.values())


@functools.cache
def included_by(path: Path) -> list[Path]:
    folders = [path.parent, ROOT / "src", ROOT / "include", ROOT / "tests"]
    candidates = (folder / name for _, name in includes(path.read_text()) for folder in folders)
    return [candidate for candidate in candidates if candidate.is_file()]


def fingerprint(unit: Unit) -> str:
    """Covers all that clang-tidy's answer depends on, bar the system's files."""
    inputs = [unit.source]
    for path in inputs:
        inputs.extend(header for header in included_by(path) if header not in inputs)
    digest = hashlib.sha256(repr(unit).encode())
    for path in [*inputs, ROOT / ".clang-tidy", PRECOMPILED, Path(__file__)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def precompile(header: Path, folder: Path, flags: list[str]) -> Path:
    output = folder / f"{header.stem}.pch"
    options = ["-fpch-instantiate-templates", *flags, "-xc++-header"]
    subprocess.run([CLANG, *LANGUAGE, *options, header, "-o", output], check=True)
    return output


def check(unit: Unit, header: Path, stamp: Path) -> bool:
    flags = [*LANGUAGE, *unit.flags, "-include-pch", str(header)]
    done = subprocess.run(
        [CLANG_TIDY, "--quiet", unit.source, "--", *flags], capture_output=True, text=True
    )
    if done.returncode == 0:
        stamp.touch()
    else:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build/lint", help="the build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    passed = build / "tidy"
    passed.mkdir(exist_ok=True)
    units = [(unit, passed / fingerprint(unit)) for unit in load_units(build)]
    due = [(unit, stamp) for unit, stamp in units if not stamp.exists()]
    failures = 0
    if due:
        command = next(unit for unit, _ in units if unit.precompiled == PRECOMPILED_COMMANDS)
        folders = [flag for flag in command.flags if not flag.startswith("-D")]
        headers = {
            one: precompile(one, passed, folders) for one in [PRECOMPILED, PRECOMPILED_COMMANDS]
        }
        with ThreadPoolExecutor(arguments.jobs) as pool:
            runs = [
                pool.submit(check, unit, headers[unit.precompiled], stamp) for unit, stamp in due
            ]
        failures = sum(not run.result() for run in runs)
    print(f"clang-tidy: {len(units)} files, {len(due)} checked anew, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
