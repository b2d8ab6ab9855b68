"""Fixtures that run the built program. tests/README.md shows their use."""

import json
import os
import signal
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from console_page import browser, open_console  # noqa: F401
from docker_engine import docker  # noqa: F401
from far_sides import far  # noqa: F401
from harness.shells import PASSED_ON, SHUNT
from http_server import operator, start_server, store_options  # noqa: F401
from mcp_wire import serve  # noqa: F401
from overlays import git_repo, repo  # noqa: F401
from postgres_server import database, postgres, state  # noqa: F401
from s3_mount import minio, relay, s3  # noqa: F401
from ssh_server import sshd  # noqa: F401


@dataclass
class Result:
    status: int
    out: str  # Bytes that are not UTF-8 are kept as surrogates.
    err: str

    def json(self):
        return json.loads(self.out)


class Process(subprocess.Popen):
    def __exit__(self, failure, *details):
        # A test that failed must not go on to wait for a line that never ends.
        if failure:
            self.kill()
        return super().__exit__(failure, *details)


class Shunt:
    """The program, with a temporary folder as its working directory."""

    program = SHUNT

    def __init__(self, folder: Path):
        self.folder = folder
        # A test that starts its own engine sets DOCKER_HOST to it.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "DOCKER_HOST": f"unix://{folder}/docker.sock",
            "AWS_EC2_METADATA_DISABLED": "true",
            **PASSED_ON,
        }
        self.options: list[str] = []
        self.runtimes = ""  # For a workspace file that lists none.

    def write(self, name: str, content: str | bytes) -> Path:
        """Writes a file of the host. Text is dedented."""
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def workspace(self, content: str | bytes) -> Path:
        """Writes the workspace file that run(), json() and explain() then use."""
        self.options = ["-f", "workspace.yaml"]
        if self.runtimes and "runtimes" not in content:
            content = f"{textwrap.dedent(content)}\nruntimes: {self.runtimes}\n"
        return self.write("workspace.yaml", content)

    def start(self, *args, **popen_options) -> subprocess.Popen:
        """Starts the program with exactly these arguments, by default on three pipes."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = {"cwd": self.folder, "env": self.env, **pipes, **popen_options}
        return Process([self.program, *args], **options)

    def cli(self, *args, stdin: str | bytes = b"", timeout: float = 60) -> Result:
        """Runs the program with exactly these arguments."""
        with self.start(*args) as process:
            streams = process.communicate(os.fsencode(stdin), timeout)
        return Result(process.returncode, *(s.decode(errors="surrogateescape") for s in streams))

    def run(self, line: str, *options, **keywords) -> Result:
        return self.cli(*self.options, *options, "-c", line, **keywords)

    def json(self, line: str, *options, **keywords) -> dict:
        return self.run(line, "--json", *options, **keywords).json()

    def lines(self, *lines: str, **keywords) -> list[dict]:
        """Runs the lines in turn on one session, and returns the result of each."""
        result = self.cli(*self.options, "--json", stdin="\n".join(lines) + "\n", **keywords)
        return [json.loads(line) for line in result.out.split("\n") if line]

    def explain(self, line: str, *options) -> dict:
        return self.cli("explain", *self.options, "--json", *options, line).json()

    def do(self, *words: str) -> Result:
        """Runs a subcommand, such as `apply`, on the workspace."""
        return self.cli(*self.options, *words)

    def records(self, event: str | None = None, log: str = "log") -> list[dict]:
        """The audit's records, or those of one event."""
        records = map(json.loads, (self.folder / log).read_text().splitlines())
        return [record for record in records if event in (None, record["event"])]


@pytest.fixture
def shunt(tmp_path) -> Shunt:
    return Shunt(tmp_path)


@pytest.fixture
def on_workers(shunt):
    """Has Monty and QuickJS serve python3 and node."""
    shunt.runtimes = "[monty, quickjs]"
    shunt.workspace("mode: exec")


def pytest_configure():
    # A background job starts with SIGINT ignored, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def forbid_skip(report):
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return forbid_skip((yield))
