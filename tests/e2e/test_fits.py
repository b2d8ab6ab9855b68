"""`when: fits`: which programs the sandbox leaves to the next runtime, which gets them whole."""

import sys

import pytest

from sandboxed import SYSTEM_PYTHON, configure


@pytest.fixture
def fits(shunt):
    """Only the second has auditwheel, and the program `ruff`."""
    runtimes = [
        {"name": "sandbox", "when": "fits", "config": {"python": SYSTEM_PYTHON}},
        {"name": "other", "type": "sandbox", "config": {"python": sys.executable}},
    ]
    configure(shunt, runtimes=runtimes)
    return shunt


@pytest.mark.parametrize(
    "line",
    [
        "python3 -uc 'PROGRAM'",
        "echo 'PROGRAM' | python3",
        "python3 - <<'END'\nPROGRAM\nEND",
        "echo 'print(0)' > a.py; echo 'PROGRAM' > a.py; python3 -W ignore a.py",
        "echo 'PROGRAM' > helper.py; python3 -c 'import helper'",
        "echo 'PROGRAM' > a.py; python3 -m a",
        "printf '#!/usr/bin/env python3\\nPROGRAM' > a; chmod +x a; ./a",
    ],
)
@pytest.mark.parametrize(("module", "runtime"), [("json", "sandbox"), ("auditwheel", "other")])
def test_the_program_that_will_run_is_judged_and_runs_once(fits, line, module, runtime):
    program = f'open("runs", "a").write("x"); import {module}; print(42)'
    result = fits.json(f"cd /tmp; {line.replace('PROGRAM', program)}\ncat runs")
    assert (result["stdout"], result["runtimes"]) == ("42\nx", {"python3": runtime})


@pytest.mark.parametrize(
    ("line", "runtime", "why"),
    [
        (
            "python3 -c 'import auditwheel.x'",
            "other",
            "steps aside: the program imports auditwheel",
        ),
        ("ruff --version", "other", "is not on the host"),
        ("git --version", "sandbox", "fits"),
        ("python3 -c 'print(\"import auditwheel\")'", "sandbox", "fits"),
        ("python3 -c 'try: import auditwheel\nexcept ImportError: pass'", "sandbox", "fits"),
        ("python3 -c 'def'", "sandbox", "fits"),
        ('python3 -c "$(cat a.py)"', "sandbox", "judged when it starts"),
    ],
)
def test_explain_gives_the_reason(fits, line, runtime, why):
    command = fits.explain(line)["commands"][0]
    assert (command["runtime"], why in command["why"]) == (runtime, True)


def test_a_named_route_does_not_ask(fits):
    result = fits.json("python3 -c 'import auditwheel'", "--runtime", "sandbox")
    assert "No module named 'auditwheel'" in result["stderr"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{name: monty, when: fits}", "list `sandbox` in place of this entry"),
        ("{name: quickjs, when: fits}", "only for the sandbox"),
        ("{name: sandbox, when: fit}", "'fits'"),
    ],
)
def test_a_wrong_condition_is_refused(shunt, entry, message):
    shunt.workspace(f"runtimes: [{entry}]")
    result = shunt.run("echo ran")
    assert (result.out, message in result.err) == ("", True)
