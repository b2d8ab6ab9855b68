"""What `pip install` of a clone calls: a build backend, as in PEP 517."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from dist.build_folder import ROOT, VERSION, BuildFolder
from dist.wheels import FIRST_WITH_STABLE_ABI, pack_wheel, read_metadata, write_information


def python_to_build_for() -> str:
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit("shunt needs CPython, in a build that is not free-threaded")
    return FIRST_WITH_STABLE_ABI if sys.version_info >= (3, 12) else f"3.{sys.version_info.minor}"


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    folder = Path(metadata_directory, f"shunt-{VERSION}.dist-info")
    write_information(folder)
    return folder.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    folder, python = ROOT / "build/pip", python_to_build_for()
    # pip's CMake and Ninja are in another place each time, so the settings must be made anew.
    settings = [
        f"-DSHUNT_PYTHON={python}",
        f"-DSHUNT_BUILD_PYTHON={sys.executable}",
        "-DSHUNT_TESTS=OFF",
    ]
    subprocess.run(["cmake", "--fresh", "-S", ROOT, "-B", folder, "-GNinja", *settings], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", folder, "--parallel", jobs], check=True)
    return pack_wheel(BuildFolder(folder), python, Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    metadata, name = read_metadata(), f"shunt-{VERSION}"
    words = [f"--prefix={name}/", f"--add-virtual-file={name}/PKG-INFO:{metadata.as_rfc822()}"]
    file = Path(sdist_directory, f"{name}.tar.gz").absolute()
    subprocess.run(["git", "-C", ROOT, "archive", *words, "--output", file, "HEAD"], check=True)
    return file.name
