"""The shells under comparison. Each runs in a process of its own, and times itself there."""

import json
import os
import select
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from harness.memory import memory_of

HERE = Path(__file__).parent
PATIENCE = 20  # Seconds for one request.


@dataclass
class Timed:
    seconds: float
    status: int
    out: str


class Failure(Exception):
    """It gave no answer."""


class Product(Protocol):
    def run(self, lines: list[str]) -> Timed: ...


class Served:
    """A product behind serve.py or serve.mjs. After a failure it starts again, with `setup`."""

    def __init__(self, name: str, data: Path, setup: str, **settings: Any) -> None:
        self.setup = setup
        self.command = [
            sys.executable,
            str(HERE / "serve.py"),
            name,
            str(data),
            json.dumps(settings),
        ]
        if name == "just-bash" or name.endswith(" in Node"):
            # Node looks for packages beside the script, and they are installed beside Python's.
            self.command = [
                "node",
                str(shutil.copy(HERE / "serve.mjs", sys.prefix)),
                name,
                str(data),
            ]
        self.process: subprocess.Popen[str] | None = None

    def run(self, lines: list[str]) -> Timed:
        if self.process is None:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen(
                self.command, stderr=subprocess.DEVNULL, text=True, **pipes
            )
            self.run([self.setup])
        assert self.process.stdin and self.process.stdout
        print(json.dumps(lines), file=self.process.stdin, flush=True)
        answered = select.select([self.process.stdout], [], [], PATIENCE)[0]
        if answered and (reply := self.process.stdout.readline()):
            return Timed(**json.loads(reply))
        self.close()
        raise Failure("crashes" if answered else f"over {PATIENCE} s")

    def peak_memory(self) -> int:
        assert self.process
        return memory_of(self.process.pid, "VmHWM")

    def close(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
            self.process = None

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Program:
    """One process for each line, which is the last argument."""

    def __init__(self, *command: str, cwd: Path) -> None:
        self.command = command
        self.cwd = cwd
        tools = Path(sys.prefix) / "tools" / "bin"
        self.env = {**os.environ, "LC_ALL": "C.UTF-8", "PATH": f"{tools}:{os.environ['PATH']}"}

    def run(self, lines: list[str]) -> Timed:
        start = time.perf_counter()
        for line in lines:
            done = subprocess.run(
                [*self.command, line],
                cwd=self.cwd,
                env=self.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        return Timed(time.perf_counter() - start, done.returncode, done.stdout.decode())
