"""The wheels. The module and the program both use lib/libshunt.so, so the core is there once."""

import shutil
import sys
import tempfile
from pathlib import Path

from pyproject_metadata import StandardMetadata
from wheel.wheelfile import WheelFile

from dist.build_folder import ROOT, VERSION, BuildFolder

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FIRST_WITH_STABLE_ABI = "3.12"


def read_metadata() -> StandardMetadata:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return StandardMetadata.from_pyproject(
        {"project": {**project, "version": VERSION, "dynamic": []}}, ROOT
    )


def write_information(folder: Path) -> None:
    metadata = read_metadata()
    (folder / "licenses").mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", folder / "licenses")
    (folder / "METADATA").write_bytes(bytes(metadata.as_rfc822()))
    scripts = "".join(f"{name} = {target}\n" for name, target in metadata.scripts.items())
    (folder / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")


def pack_wheel(build: BuildFolder, python: str, output: Path) -> Path:
    digits = python.replace(".", "")
    is_stable = python == FIRST_WITH_STABLE_ABI
    system = "manylinux_2_28" if build.is_portable else "linux"
    tag = f"cp{digits}-{'abi3' if is_stable else f'cp{digits}'}-{system}_{build.machine}"
    suffix = "abi3" if is_stable else f"cpython-{digits}-{build.machine}-linux-gnu"
    name = f"shunt-{VERSION}"
    file = output / f"{name}-{tag}.whl"
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "shunt")
        shutil.copytree(
            ROOT / "python/shunt", package, ignore=shutil.ignore_patterns("__pycache__")
        )
        build.copy(f"python/{python}/_core.so", package / f"_core.{suffix}.so")
        for part in ["bin", "lib", "libexec"]:
            build.copy(part, package / part)
        information = Path(folder, f"{name}.dist-info")
        write_information(information)
        (information / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: shunt\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        with WheelFile(file, "w") as wheel:
            wheel.write_files(folder)
    return file


def pack(build: BuildFolder, output: Path) -> list[Path]:
    return [
        pack_wheel(build, python, output) for python in build.settings["SHUNT_PYTHON"].split(";")
    ]
