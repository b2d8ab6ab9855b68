"""What `make run` shows."""

import shutil
import subprocess

from harness.shells import ROOT


def tour(shunt):
    env = {**shunt.env, "SHUNT": str(shunt.program)}
    done = subprocess.run([ROOT / "examples" / "tour"], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout.split("\n# ")[1:]


def test_the_tour_goes_on_without_cpython(shunt):
    (shunt.folder / "bin").mkdir()
    for name in ["bash", "dirname"]:
        (shunt.folder / "bin" / name).symlink_to(shutil.which(name))
    shunt.env["PATH"] = str(shunt.folder / "bin")
    _, skipped, denied, _ = tour(shunt)
    assert ("left out\n" in skipped, "Install python3" in skipped) == (True, True)
    assert "policy denied" in denied


def test_the_tour_needs_no_docker(shunt):
    pipeline, python, crossing, denied, explained = tour(shunt)
    assert crossing.endswith("\n Lisbon 180\n-Osaka 90\n+Osaka 75\n Quito 210\n")
    assert pipeline.endswith("\n1,Lisbon,shipped,120\n3,Lisbon,returned,40\n")
    assert python.endswith("\nLisbon 180\nOsaka 75\nQuito 210\n")
    assert "cd: policy denied: changes under /prod go through review\n" in denied
    assert ["python3", "docker"] in [row.split()[:2] for row in explained.splitlines()]
