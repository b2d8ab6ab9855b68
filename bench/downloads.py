"""Requests through the network's policy, beside real curl with none."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import shunt
from against_peers import Bench
from compare import Ratio
from real_programs import compare, in_shunt, natively
from report import print_head

LARGE = 200_000_000
SANDBOXED_CURL = "python3 -c 'import os, sys; os.execvp(\"curl\", sys.argv)'"
SYSTEM_AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")


@contextmanager
def serve(*pem: Path) -> Iterator[str]:
    program = [sys.executable, str(Path(__file__).with_name("zeros_server.py")), *map(str, pem)]
    with subprocess.Popen(program, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield f"127.0.0.1:{server.stdout.readline().strip()}"
        finally:
            server.kill()


def certify(folder: Path) -> tuple[Path, Path]:
    """The server's key and certificate, and the system's authorities with that one."""
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=bench"
    more = "-addext subjectAltName=IP:127.0.0.1 -keyout -"
    pem = subprocess.run(f"{command} {more}".split(), capture_output=True, check=True).stdout
    own, trusted = folder / "server.pem", folder / "trusted.pem"
    own.write_bytes(pem)
    trusted.write_bytes(SYSTEM_AUTHORITIES.read_bytes() + pem[pem.index(b"-----BEGIN CERT") :])
    return own, trusted


def measure(bench: Bench, scheme: str, host: str, trusted: Path) -> None:
    rules = {"allow": [host]}
    with patch.dict(os.environ, {"SSL_CERT_FILE": str(trusted), "no_proxy": "*"}):
        plain = shunt.Workspace(network=rules)
        secret = {"value": "a-token-of-the-usual-length-0123456789", "hosts": [host]}
        inspected = shunt.Workspace(network=rules, secrets={"TOKEN": secret})

    def speed(how: str, workspace: shunt.Workspace, curl: str, size: int, repeats: int) -> Ratio:
        words = ["-sSf", "-o", "/dev/null", "-w", "%{size_download}", f"{scheme}://{host}/{size}"]
        ours = in_shunt(workspace, " ".join([curl, *words]))
        native = natively(["curl", "--cacert", str(trusted), *words], bench.data)
        slowness = compare(f"{size:,} bytes over {scheme}{how}", ours, native, repeats)
        assert ours() == native() == b"%d" % size
        return Ratio(1 / slowness.median, 1 / slowness.high, 1 / slowness.low)

    target = bench.report.at_least
    target(f"A small request over {scheme}, over real curl", 5, speed("", plain, "curl", 10, 20))
    target(f"200 MB over {scheme}, over real curl", 0.8, speed("", plain, "curl", LARGE, 1))
    speed(", to a secret's host", inspected, "curl", 10, 20)
    speed(", to a secret's host", inspected, "curl", LARGE, 1)
    speed(", by real curl in the sandbox", plain, SANDBOXED_CURL, LARGE, 1)


def network(bench: Bench) -> None:
    print_head("The network", "Work", "shunt", "Real curl", "shunt's first run")
    own, trusted = certify(bench.data)
    with serve() as host:
        measure(bench, "http", host, trusted)
    with serve(own) as host:
        measure(bench, "https", host, trusted)
