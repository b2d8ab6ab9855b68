"""A private Docker engine with a running container, for the tests that need a real one.

Use the `docker` fixture, and give shunt `docker.env`.
"""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import pytest

IMAGE = "shunt-test"
CONTAINER = "my-box"
PYTHON = Path("/usr/bin/python3")
AS_ROOT = [] if os.geteuid() == 0 else ["sudo", "-n"]
TRAIN_PY = """\
import argparse, platform

parser = argparse.ArgumentParser()
parser.add_argument("--epochs", type=int, default=1)
epochs = parser.parse_args().epochs
print(f"trained {epochs} epochs on {platform.python_implementation()} in {platform.node()}")
"""


def output_of(*argv: str | Path) -> str:
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Engine:
    folder: Path

    @property
    def socket(self) -> Path:
        return self.folder / "docker.sock"

    @property
    def host(self) -> str:
        return f"unix://{self.socket}"

    @property
    def env(self) -> dict[str, str]:
        return {"DOCKER_HOST": self.host}

    def cli(self, *args: str | Path) -> str:
        """Runs the docker program against this engine."""
        return output_of("docker", "--config", self.folder / "cli", "--host", self.host, *args)

    def start_container(self, name: str, *options: str) -> None:
        # The first process is a shell because it reaps the orphans that it inherits.
        settings = ["--name", name, "--hostname", name, "--network", "none", *options]
        self.cli("run", "--detach", *settings, IMAGE, "sh", "-c", "sleep 86400 & wait")

    @contextmanager
    def container(self, name: str, *options: str) -> Iterator[str]:
        """A container of its own, for a test that stops or changes it."""
        self.start_container(name, *options)
        try:
            yield name
        finally:
            self.cli("rm", "--force", name)


def shared_libraries(programs: list[Path]) -> set[str]:
    listing = subprocess.run(["ldd", *programs], stdout=subprocess.PIPE, text=True, check=False)
    return set(re.findall(r"(/\S+) \(0x", listing.stdout))


def write_image(archive: Path) -> None:
    """Packs busybox, the host's Python and /jobs/train.py. /opt/bash/bash is off the PATH."""
    library = Path(output_of(PYTHON, "-c", "import os; print(os.__file__)").strip()).parent
    busybox = Path(shutil.which("busybox") or "busybox")
    bash = Path("/bin/bash")

    def needed(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if re.search(r"/(test|config-[^/]*|sitecustomize\.py)$", entry.name) else entry

    with tarfile.open(archive, "w", dereference=True) as image:

        def add(name: str, content: bytes = b"", **attributes: object) -> None:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            for key, value in attributes.items():
                setattr(entry, key, value)
            image.addfile(entry, BytesIO(content))

        image.add(busybox, "bin/busybox")
        for applet in set(output_of(busybox, "--list").split()) - {"busybox"}:
            add(f"bin/{applet}", type=tarfile.SYMTYPE, linkname="busybox")
        image.add(bash, "opt/bash/bash")
        image.add(PYTHON)
        image.add(library, filter=needed)
        for path in shared_libraries([busybox, bash, PYTHON, *library.glob("lib-dynload/*.so")]):
            image.add(path)
        add("tmp", type=tarfile.DIRTYPE, mode=0o1777)
        add("jobs/train.py", TRAIN_PY.encode())


@contextmanager
def daemon(engine: Engine) -> Iterator[None]:
    folder = engine.folder
    (folder / "daemon.json").write_text(f'{{"group": "{os.getgid()}"}}')
    log = folder / "log"
    command = [
        *AS_ROOT,
        shutil.which("dockerd") or "/usr/sbin/dockerd",
        f"--config-file={folder}/daemon.json",
        f"--host={engine.host}",
        f"--data-root={folder}/data",
        f"--exec-root={folder}/exec",
        f"--pidfile={folder}/pid",
        f"--containerd-namespace=shunt-{os.getpid()}",
        "--bridge=none",
        "--iptables=false",
        "--ip-forward=false",
        "--ip-masq=false",
    ]
    with log.open("w") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while "API listen on" not in log.read_text():
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"dockerd did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield
    finally:
        if process.poll() is None:
            output_of(*AS_ROOT, "sh", "-c", 'kill "$(cat "$1")"', "sh", folder / "pid")
        process.wait()


def remove_folder(folder: Path) -> None:
    mount_points = [line.split()[1] for line in Path("/proc/mounts").read_text().splitlines()]
    for point in reversed(mount_points):
        if Path(point).is_relative_to(folder):
            output_of(*AS_ROOT, "umount", point)
    output_of(*AS_ROOT, "rm", "-rf", folder)


@contextmanager
def private_engine() -> Iterator[Engine]:
    """An engine in which the container my-box runs."""
    with ExitStack() as cleanup:
        # A socket's path must fit in 107 bytes, which pytest's own folders do not leave room for.
        engine = Engine(Path(tempfile.mkdtemp(prefix="shunt-", dir="/tmp")))
        cleanup.callback(remove_folder, engine.folder)
        cleanup.enter_context(daemon(engine))
        archive = engine.folder / "image.tar"
        write_image(archive)
        engine.cli("import", archive, IMAGE)
        cleanup.enter_context(engine.container(CONTAINER))
        yield engine


@pytest.fixture(scope="session")
def docker() -> Iterator[Engine]:
    with private_engine() as engine:
        yield engine
