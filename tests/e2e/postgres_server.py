"""A private PostgreSQL, which listens on a socket in its own folder."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.programs = max(
            Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: int(path.parent.name)
        )
        self.folder = folder
        self.numbers = itertools.count()
        # It refuses to run as root.
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self.account: dict[str, Any] = (
            {"user": account.pw_uid, "group": account.pw_gid} if account else {}
        )
        if account:
            os.chown(folder, account.pw_uid, account.pw_gid)
        words = ["--auth=trust", "--username=admin", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [self.programs / "initdb", *words, "data"],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            check=True,
            **self.account,
        )
        self.settings = ["listen_addresses=", f"unix_socket_directories={folder}"]

    def start(self) -> None:
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [self.programs / "postgres", "-Ddata", *(f"-c{one}" for one in self.settings)],
                cwd=self.folder,
                stderr=log,
                **self.account,
            )
        while subprocess.run([self.programs / "pg_isready", "-qh", self.folder]).returncode:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self) -> None:
        """As in a crash: the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def query(self, url: str, sql: str) -> str:
        words = [
            f"{self.programs}/psql",
            "--no-psqlrc",
            "-qAt",
            "-vON_ERROR_STOP=1",
            url,
            "-c",
            sql,
        ]
        return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    def new_database(self) -> str:
        """Returns its URL. Its owner has no other privilege."""
        name = f"test{next(self.numbers)}"
        admin = f"postgresql://admin@/postgres?host={self.folder}"
        self.query(admin, f"CREATE ROLE {name} LOGIN")
        self.query(admin, f"CREATE DATABASE {name} OWNER {name}")
        return f"postgresql://{name}@/{name}?host={self.folder}"


@contextmanager
def running_postgres(*settings: str) -> Iterator[Postgres]:
    folder = Path(tempfile.mkdtemp(prefix="shunt-pg-"))
    try:
        server = Postgres(folder)
        server.settings += settings
        server.start()
        try:
            yield server
        finally:
            server.stop()
    finally:
        shutil.rmtree(folder)


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with running_postgres() as server:
        yield server


@pytest.fixture
def database(postgres: Postgres) -> str:
    return postgres.new_database()


@pytest.fixture(params=["folder", "postgresql"])
def state(request: pytest.FixtureRequest) -> Any:
    """The value of `--state`, for each kind of store."""
    return "state" if request.param == "folder" else request.getfixturevalue("database")
