"""What the wheels hold, for each machine that build/dist has them for."""

import subprocess
import sys
import zipfile

import pytest

from harness.shells import ROOT
from packed import DIST

every_wheel = pytest.mark.parametrize(
    "file", sorted(DIST.glob("*.whl")), ids=lambda file: file.name
)


def test_there_is_a_wheel_for_every_supported_python():
    tags = {tuple(file.name.split("-")[2:4]) for file in DIST.glob("*.whl")}

    assert tags == {("cp310", "cp310"), ("cp311", "cp311"), ("cp312", "abi3")}


@every_wheel
def test_auditwheel_agrees_with_the_tag(file):
    words = [sys.executable, "-m", "auditwheel", "show", file]
    report = " ".join(subprocess.run(words, capture_output=True, text=True).stdout.split())

    assert f'is consistent with the following platform tag: "{file.stem.split("-")[-1]}"' in report


def test_the_stable_abi_is_kept_to():
    subprocess.run(
        [sys.executable, "-m", "abi3audit", "--strict", *DIST.glob("*-abi3-*")], check=True
    )


@every_wheel
def test_it_is_small_and_has_the_core_once(file):
    with zipfile.ZipFile(file) as wheel:
        with_core = [name for name in wheel.namelist() if b"bad substitution" in wheel.read(name)]

    assert with_core == ["shunt/lib/libshunt.so"]
    assert file.stat().st_size < 40_000_000


@every_wheel
def test_each_library_has_its_notice(file):
    lines = (ROOT / "libraries.lock").read_text().splitlines()
    names = {
        line.split()[0]
        for line in lines
        if line and not line.startswith(("#", "compiler", "tools"))
    }
    with zipfile.ZipFile(file) as wheel:
        folders = {name.split("/licenses/")[-1].split("/")[0] for name in wheel.namelist()}

    assert names - folders == set()
