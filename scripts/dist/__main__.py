"""Packs a finished build. The Makefile runs it."""

import argparse
import importlib
from pathlib import Path

from dist.build_folder import BuildFolder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("kinds", nargs="+", choices=["wheels", "npm", "archive", "image"])
    arguments = parser.parse_args()
    build, output = BuildFolder(arguments.build), arguments.output
    output.mkdir(parents=True, exist_ok=True)
    for kind in arguments.kinds:
        # The archive can be made where the wheels' tools are not installed.
        print(*importlib.import_module(f"dist.{kind}").pack(build, output), sep="\n")


if __name__ == "__main__":
    main()
