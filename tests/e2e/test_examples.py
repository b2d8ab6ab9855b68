"""What `make run` shows."""

import subprocess

from harness.shells import ROOT


def test_the_tour_needs_no_docker(shunt):
    env = {**shunt.env, "SHUNT": str(shunt.program)}
    done = subprocess.run([ROOT / "examples" / "tour"], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    pipeline, python, denied, explained = done.stdout.split("\n# ")[1:]
    assert pipeline.endswith("\n1,Lisbon,shipped,120\n3,Lisbon,returned,40\n")
    assert python.endswith("\nLisbon 180\nOsaka 75\nQuito 210\n")
    assert "cd: policy denied: changes under /prod go through review\n" in denied
    assert ["python3", "docker"] in [row.split()[:2] for row in explained.splitlines()]
