"""The `far` fixture: a test that uses it runs once on docker and once on ssh."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pytest

from ssh_server import HOST


def eventually(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def session(shunt: Any, *options: str) -> Iterator[Callable[[str], Any]]:
    """A function that runs a line on one lasting session, and returns its result."""
    with shunt.start(*shunt.options, *options, "--json") as process:

        def run(line: str) -> Any:
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        yield run


@dataclass
class FarSide:
    shunt: Any
    kind: str
    config: dict[str, str]
    prefix: list[str]  # Runs a program there without shunt.

    @property
    def folder(self) -> str:
        """A path there that no other test uses."""
        return f"{self.shunt.folder}/far"

    def use(self, extra: str = "", **config: object) -> None:
        entry = {"name": self.kind, "config": self.config | config}
        self.shunt.workspace(f"mode: exec\nruntimes: [{json.dumps(entry)}]\n{extra}")

    def sh(self, script: str) -> str:
        argv = [*self.prefix, "sh", "-c", script]
        return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout

    def runs(self, word: str) -> bool:
        """Whether the command line of a process there holds `word`."""
        return word in self.sh("cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '")


@pytest.fixture(params=["docker", "ssh"])
def far(request: pytest.FixtureRequest, shunt: Any) -> FarSide:
    if request.param == "docker":
        engine = request.getfixturevalue("docker")
        client = ["docker", "--config", str(engine.folder / "cli"), "--host", engine.host]
        config = {"container": "my-box", "host": engine.host}
        side = FarSide(shunt, "docker", config, [*client, "exec", "my-box"])
    else:
        path = shunt.write("ssh_config", request.getfixturevalue("sshd").client_config())
        side = FarSide(shunt, "ssh", {"host": HOST, "config_file": os.fspath(path)}, [])
    side.use()
    return side
