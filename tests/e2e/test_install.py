"""`cmake --install`, and a project that uses what it installs."""

import subprocess

import pytest

from harness.shells import ROOT, SHUNT

pytestmark = pytest.mark.plain_build


def output_of(*argv):
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was then moved, so that no recorded path leads to it."""
    folder = tmp_path_factory.mktemp("install")
    output_of("cmake", "--install", SHUNT.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.mark.parametrize("line", ["python3 -c 'print(6 * 7)'", "node -e 'console.log(6 * 7)'"])
def test_the_program_finds_its_workers(shunt, prefix, line):
    shunt.program = shunt.folder / "link"
    shunt.program.symlink_to(prefix / "bin" / "shunt")
    result = shunt.run(line)
    assert (result.out, result.err) == ("42\n", "")


def test_the_package_does_not_refer_to_the_source_or_build_folder(prefix):
    files = list(prefix.glob("lib*/**/*.cmake"))
    assert files
    for file in files:
        assert f"{ROOT}/" not in file.read_text()
        assert f"{SHUNT.parent}/" not in file.read_text()


def test_find_package_gives_a_working_library(prefix, tmp_path):
    source = ROOT / "examples" / "embed"
    output_of("cmake", "-S", source, "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path)
    assert output_of(tmp_path / "embed") == "8\n"
