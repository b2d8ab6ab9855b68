"""Reads libraries.lock."""

from dataclasses import dataclass
from pathlib import Path

LOCK_FILE = Path(__file__).resolve().parents[2] / "libraries.lock"


class BuildError(Exception):
    """Its text tells the user what is missing."""


@dataclass(frozen=True)
class Pin:
    machine: str
    source: str
    path: str
    sha256: str

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


def read_pins(machine: str) -> dict[str, list[Pin]]:
    """The files for `machine`, by the name of what they make up."""
    pins: dict[str, list[Pin]] = {}
    for line in LOCK_FILE.read_text().splitlines():
        if line.strip() and not line.startswith("#"):
            name, *fields = line.split()
            if (pin := Pin(*fields)).machine in (machine, "any"):
                pins.setdefault(name, []).append(pin)
    return pins
