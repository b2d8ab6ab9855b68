import os
import platform
from pathlib import Path

from harness.shells import SHUNT

MACHINE = platform.machine()
DIST = SHUNT.parent / "dist"
LIBRARIES = Path(os.environ.get("SHUNT_LIBRARIES", SHUNT.parent / "libraries"))


def packed(pattern):
    (file,) = DIST.glob(pattern)
    return file
