"""Downloads pinned files, and unpacks them."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
import zipfile
from pathlib import Path

import rattler
from rattler import package_streaming

from libraries.lock import BuildError, Pin

ATTEMPTS = 3


def debian_mirrors() -> list[str]:
    if chosen := os.environ.get("DEBIAN_MIRROR"):
        return [chosen.rstrip("/")]
    apt = Path("/etc/apt")
    files = [*apt.glob("sources.list"), *apt.glob("mirrors/*"), *apt.glob("sources.list.d/*")]
    text = re.sub("#.*", "", "\n".join(file.read_text() for file in files))
    if found := re.findall(r"(https?://\S+/debian)/?(?!\S)", text):
        return list(dict.fromkeys(found))
    raise BuildError(
        "some libraries come from Debian's source packages, and apt knows no Debian mirror here: "
        "set DEBIAN_MIRROR to the address of one, ending in /debian"
    )


def from_first_of(bases: list[str], pin: Pin, file: Path) -> None:
    failures = {}
    for base in bases * ATTEMPTS:
        try:
            with urllib.request.urlopen(f"{base}/{pin.path}", timeout=60) as answer:
                file.write_bytes(answer.read())
            return
        except OSError as error:
            failures[base] = f"{base}: {error}"
    raise BuildError(f"cannot download {pin.path}: {'; '.join(failures.values())}")


def from_pip(pin: Pin, folder: Path) -> None:
    name, version, *_, platforms = pin.file_name.removesuffix(".whl").split("-")
    words = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    words += ["--platform", platforms.split(".")[0], "--dest", str(folder), f"{name}=={version}"]
    done = subprocess.run(words, capture_output=True, text=True)
    if done.returncode != 0:
        raise BuildError(f"pip cannot download {pin.file_name}:\n{done.stderr}")


def download(pin: Pin, folder: Path) -> Path:
    """Only a file with the pinned hash ever gets into `folder`."""
    kept = folder / pin.sha256[:16] / pin.file_name
    if kept.exists():
        return kept
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        file = Path(scratch) / pin.file_name
        if pin.source == "pypi":
            from_pip(pin, file.parent)
        elif pin.source == "debian":
            from_first_of(debian_mirrors(), pin, file)
        else:
            from_first_of([rattler.Channel(pin.source).base_url.rstrip("/")], pin, file)
        if (found := hashlib.sha256(file.read_bytes()).hexdigest()) != pin.sha256:
            raise BuildError(f"{pin.file_name} has the SHA-256 {found}, not the pinned one")
        return file.rename(kept)


def unpack(file: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".conda":
        package_streaming.extract(file, folder)
    elif file.suffix == ".whl":
        zipfile.ZipFile(file).extractall(folder)
    else:
        with tarfile.open(file) as archive:
            archive.extractall(folder)


def move_into(source: Path, folder: Path) -> None:
    """Merges one tree into another."""
    folder.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        place = folder / entry.name
        if entry.is_dir() and not entry.is_symlink():
            move_into(entry, place)
        else:
            entry.replace(place)
    shutil.rmtree(source)
