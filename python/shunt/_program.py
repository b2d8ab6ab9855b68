"""The `shunt` program that comes with the package."""

import os
import signal
import sys
from pathlib import Path

from shunt import _core

PROGRAM = Path(_core.__file__).parent / "bin" / "shunt"


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(PROGRAM, ["shunt", *sys.argv[1:]], {"SHUNT_PYTHON": sys.executable, **os.environ})
