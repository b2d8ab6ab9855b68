"""Finds types that two files define under one name.

The linker silently keeps one file's inline members for both, and the other then crashes.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sources import ROOT, cpp_files

OPENS = re.compile(r"namespace ?(?:\[\[.*\]\] )?([\w:]*) \{$")
CLOSES = re.compile(r"\}  // namespace")
DEFINES = re.compile(
    r"(?:class|struct|union|enum(?: class)?) (\w+)(?: final)?(?: :[^:;][^;]*| \{.*)$"
)


def linked_types(path: Path) -> Iterator[str]:
    """It relies on the project's format, which starts each of these lines in the first column."""
    namespaces: list[str] = []
    for line in path.read_text().splitlines():
        if opened := OPENS.match(line):
            namespaces.append(opened[1])
        elif CLOSES.match(line):
            namespaces.pop()
        elif (defined := DEFINES.match(line)) and all(namespaces):
            yield "::".join([*namespaces, defined[1]])


def main() -> int:
    homes = defaultdict(list)
    for folder in ["include", "src"]:
        for path in cpp_files(ROOT / folder):
            for name in linked_types(path):
                homes[name].append(str(path.relative_to(ROOT)))
    clashes = {name: paths for name, paths in homes.items() if len(paths) > 1}
    for name, paths in clashes.items():
        print(f"{name} is defined in {' and '.join(paths)}")
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
