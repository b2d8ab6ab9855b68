"""A private sshd on loopback, with keys and a client configuration of its own."""

import getpass
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

HOST = "test-host"


@dataclass(frozen=True)
class Server:
    folder: Path
    port: int
    pid: int

    def client_config(self, known_key: str | None = "host", identity: str = "user") -> str:
        """A configuration for HOST that knows it by one of the keys, and logs in with one."""
        known_hosts = self.folder / f"known-{known_key}"
        key = (self.folder / f"{known_key}.pub").read_text() if known_key else ""
        known_hosts.write_text(key and f"[127.0.0.1]:{self.port} {key}")
        return f"""
            Host {HOST}
              HostName 127.0.0.1
              Port {self.port}
              User {getpass.getuser()}
              IdentityFile {self.folder / identity}
              IdentitiesOnly yes
              UserKnownHostsFile {known_hosts}
              GlobalKnownHostsFile /dev/null
              KexAlgorithms curve25519-sha256
        """


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@pytest.fixture(scope="session")
def sshd(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    folder = tmp_path_factory.mktemp("sshd")
    for key in ("host", "user", "stranger"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "tmp").mkdir()
    port = free_port()
    (folder / "config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host
        AuthorizedKeysFile {folder}/user.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        PermitUserRC no
        SetEnv TMPDIR={folder}/tmp HOME={folder}
    """)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Root's sshd confines itself there.
    log = folder / "log"
    log.touch()
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "config", "-E", log]) as process:
        try:
            deadline = time.monotonic() + 60
            while "Server listening" not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"sshd did not start:\n{log.read_text()}")
                time.sleep(0.02)
            yield Server(folder, port, process.pid)
        finally:
            process.terminate()
