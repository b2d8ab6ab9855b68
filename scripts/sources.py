"""The project's C++ files, and what they include."""

import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)


def cpp_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in {".cc", ".h", ".inc"})


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def includes(text: str) -> Iterator[tuple[int, str]]:
    """Each included name, with the number of its line."""
    for match in INCLUDE.finditer(text):
        yield line_at(text, match.start()), match[1]
