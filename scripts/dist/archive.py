"""The archive of the program, which runs from any folder."""

import shutil
import tarfile
import tempfile
from pathlib import Path

from dist.build_folder import ROOT, VERSION, BuildFolder


def lay_out_program(build: BuildFolder, folder: Path) -> None:
    build.copy("shunt", folder / "bin/shunt")
    build.copy("libexec", folder / "libexec")
    shutil.copy(ROOT / "LICENSE", folder)


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def write_archive(folder: Path, name: str, file: Path) -> None:
    with tarfile.open(file, "w:gz", compresslevel=6) as archive:
        archive.add(folder, name, filter=without_owner)


def pack(build: BuildFolder, output: Path) -> list[Path]:
    file = output / f"shunt-{VERSION}-linux-{build.machine}.tar.gz"
    with tempfile.TemporaryDirectory() as folder:
        lay_out_program(build, Path(folder))
        write_archive(Path(folder), "shunt", file)
    return [file]
