"""What one line of a session leaves for the next."""

import pytest


@pytest.mark.parametrize("ending", ["", "; exit 3", "; kill $$", "; : ${u?}", "; exec true"])
def test_state_lasts_however_the_line_ends(shunt, ending):
    first = (
        "cd /tmp; x=1; f() { echo f; }; alias a='echo a'; set -f; exec 3>log; trap 'echo t' USR1"
    )
    second = "echo $PWD $x /*; f; a; echo w >&3; cat log; kill -USR1 $$"

    assert shunt.lines(first + ending, second)[1]["stdout"] == "/tmp 1 /*\nf\na\nw\nt\n"


def test_the_status_lasts(shunt):
    assert shunt.lines("(exit 7)", "echo $?")[1]["stdout"] == "7\n"


def test_errexit_and_the_standard_descriptors_do_not_last(shunt):
    assert shunt.lines("set -e; exec >/dev/null", "false; echo on")[1]["stdout"] == "on\n"


def test_the_exit_trap_fires_once_at_the_end_of_its_line(shunt):
    results = shunt.lines("trap 'echo bye' EXIT; echo hi", "echo next")

    assert [r["stdout"] for r in results] == ["hi\nbye\n", "next\n"]


def test_a_job_outlives_its_line_and_its_output_comes_later(shunt):
    job = "{ until [ -e /tmp/go ]; do sleep 0.01; done; echo late; exit 4; } &"
    results = shunt.lines(job, "jobs -p | wc -l", ": > /tmp/go; wait %1")

    assert [r["stdout"] for r in results] == ["", "1\n", "late\n"]
    assert results[2]["exit_code"] == 4


def test_a_later_line_kills_a_job(shunt):
    assert shunt.lines("sleep 100 &", "kill %1; wait $!")[1]["exit_code"] == 143


def test_the_program_waits_for_jobs(shunt):
    assert shunt.run("(sleep 0.05; echo late) & echo early").out == "early\nlate\n"
