"""Every case in tests/cases, and the format that holds them."""

import pytest

from harness import case_file, shells

CASES = [
    pytest.param(case, id=f"{path.relative_to(shells.CASES).with_suffix('')}: {case.name}")
    for path in sorted(shells.CASES.rglob("*.cases"))
    for case in case_file.load(path).cases
]


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    if difference := shells.find_difference(case):
        pytest.fail(f"{case.place}\n{case.script}\n{difference}", pytrace=False)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\n\n",
        b"no newline",
        b"a\\x41\\\\\n",
        b"\\x41 \r\n\t",
        b"=== a\n--- stderr\n--- status 1\n",
        "é\u2028\ufeff\n".encode(),
        bytes(range(256)),
    ],
)
def test_a_file_keeps_any_bytes(tmp_path, data):
    path = tmp_path / "a.cases"
    outcome = case_file.Outcome(data, data, 3)
    case = case_file.Case(path, 1, "name", True, "true", True, outcome)
    case_file.save(path, case_file.CaseFile([], [case]))
    assert case_file.load(path).cases == [case]


def test_the_recorder_runs_bash_as_an_ordinary_user_in_an_empty_folder(tmp_path):
    script = "id -u; pwd; ls -A; umask; awk --version | head -c 7; touch /x || exit 3"
    outcome = shells.run_on_bash(case_file.Case(tmp_path, 1, "name", False, script))
    assert outcome == case_file.Outcome(b"1000\n/tmp/case\n0022\nGNU Awk", None, 3)
