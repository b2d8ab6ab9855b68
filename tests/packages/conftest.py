"""Places in which the packages of build/dist are installed. Each gives the words that run shunt."""

import shutil
import subprocess
import tarfile

import pytest

from docker_engine import AS_ROOT, private_engine, remove_folder
from packed import LIBRARIES, MACHINE, packed

GLIBC = ["ld-linux*", "libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"]
# All that shunt has inside, but for the three that Python and git themselves need.
TAKEN_AWAY = """archive brotli* bz2 crypto curl* edit gcc_s gmp idn2 lzma magic nghttp2 psl seccomp
    sqlite3 ssl stdc++ tinfo z-ng zstd""".split()
ODD_FOLDER = "opt/any: folder"


def inside(root):
    options = "--dev /dev --proc /proc --tmpfs /tmp --chdir / --die-with-parent --clearenv"
    return ["bwrap", "--bind", root, "/", *options.split(), "--setenv", "PATH", "/usr/bin"]


def unpack_archive(root):
    with tarfile.open(packed(f"*-linux-{MACHINE}.tar.gz")) as archive:
        archive.extractall(root / ODD_FOLDER)
    return [*inside(root), f"/{ODD_FOLDER}/shunt/bin/shunt"]


@pytest.fixture(scope="session")
def only_glibc(tmp_path_factory):
    """The oldest glibc that shunt supports, and nothing else."""
    root = tmp_path_factory.mktemp("glibc")
    (root / "lib64").mkdir()
    (root / "lib").symlink_to("lib64")
    oldest = LIBRARIES / f"tools/{MACHINE}-conda-linux-gnu/sysroot/lib64"
    for pattern in GLIBC:
        for library in oldest.glob(pattern):
            shutil.copy(library, root / "lib64")
    return unpack_archive(root)


@pytest.fixture(scope="session")
def debian(tmp_path_factory):
    """Debian 13's Python and git, with the wheel in /venv."""
    folder = tmp_path_factory.mktemp("debian")
    root, packages = folder / "root", "base-files,dash,git,libc-bin,python3-venv"
    words = ["mmdebstrap", "--quiet", "--variant=extract", f"--include={packages}", "trixie"]
    subprocess.run([*AS_ROOT, *words, folder / "root.tar"], check=True)
    root.mkdir()
    subprocess.run(["tar", "xf", folder / "root.tar", "-C", root, "--exclude=./dev/*"], check=True)
    # No package's script has run, and pip wants this file.
    (root / "etc/ssl/certs").mkdir(parents=True, exist_ok=True)
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "etc/ssl/certs")
    wheel = packed(f"*-abi3-*_{MACHINE}.whl")
    shutil.copy(wheel, root)
    subprocess.run([*inside(root), "python3", "-m", "venv", "/venv"], check=True)
    subprocess.run([*inside(root), "/venv/bin/pip", "-q", "install", f"/{wheel.name}"], check=True)
    for name in TAKEN_AWAY:
        for library in root.glob(f"usr/lib/*/lib{name}.so*"):
            library.unlink()
    shutil.rmtree(root / "usr/share/zoneinfo")
    yield root
    remove_folder(folder)


@pytest.fixture(scope="session")
def archive(debian):
    return unpack_archive(debian)


@pytest.fixture(scope="session")
def wheel(debian):
    return [*inside(debian), "/venv/bin/shunt"]


@pytest.fixture(scope="session")
def python(debian):
    return [*inside(debian), "/venv/bin/python"]


@pytest.fixture(scope="session")
def engine():
    with private_engine() as engine:
        engine.cli("load", "--input", packed(f"*-image-{MACHINE}.tar"))
        yield engine


@pytest.fixture(scope="session")
def image(engine):
    client = ["docker", "--config", engine.folder / "cli", "--host", engine.host]
    return [*client, "run", "--rm", "-i", "--network=host", "--cap-drop=ALL", "shunt"]
