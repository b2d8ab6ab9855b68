"""What docker and ssh do alike, through the helper."""

import os
import random
import signal

import pytest

from far_sides import eventually, session


def test_streams_status_and_arguments(shunt, far):
    script = r"""printf '[%s]' "$@"; echo e >&2; exit 7"""
    result = shunt.run("busybox sh -c \"$(cat)\" sh '' 'a b' '$(x)' $'\\xff'", stdin=script)
    assert (result.status, os.fsencode(result.out)) == (7, b"[][a b][$(x)][\xff]")
    assert result.err == "e\n"


def test_one_helper_serves_every_command(shunt, far):
    hub = "busybox sh -c 'cut -d\" \" -f4 /proc/$PPID/stat'"
    first, second = shunt.run(f"{hub}; {hub}").out.split()
    assert first == second


def test_variables_show_on_no_command_line(shunt, far):
    look = "busybox sh -c 'echo $KEY; cat /proc/[0-9]*/cmdline 2>&- | grep -ac s3cre[t]-value'"
    assert shunt.run(f"read KEY; export KEY; {look}", stdin="s3cret-value\n").out == (
        "s3cret-value\n0\n"
    )


def test_many_commands_stream_at_once(shunt, far):
    data = random.Random(0).randbytes(6 << 20)
    result = shunt.run("busybox cat | busybox cat | busybox cat", stdin=data)
    assert os.fsencode(result.out) == data
    line = "for i in {1..30}; do busybox seq 20000 | busybox wc -l & done | sort | uniq -c"
    assert shunt.run(line).out.split() == ["30", "20000"]


def test_a_stalled_reader_holds_up_only_its_own_command(shunt, far):
    line = "busybox yes | { read -r _; sleep 0.3; busybox echo free; }"
    assert shunt.run(line).out == "free\n"


def test_a_slow_reader_gets_all_the_output(shunt, far):
    assert shunt.run("busybox seq 260000 | { sleep 2.5; wc -l; }").out == "260000\n"


def test_unread_input_stays_for_the_next_reader(shunt, far):
    line = "seq 900000 | { busybox true; nonesuch; busybox sh -c 'read a'; wc -l; }"
    assert shunt.run(line).out == "899999\n"


def test_failures_to_start(shunt, far):
    results = shunt.lines("nonesuch", "mkdir /nowhere; cd /nowhere; busybox true")
    assert [result["exit_code"] for result in results] == [127, 125]
    assert "files: none" in results[1]["stderr"]


def tree(mark: int) -> str:
    """Its first child sheds parent, session and variables."""
    sleep = f"sleep $(({mark - 1} + 1))"
    return f"busybox sh -c '(setsid env -i {sleep} &); {sleep} & echo up; {sleep}'"


def test_a_timeout_kills_the_tree_before_it_returns(shunt, far):
    with session(shunt) as run:
        run("busybox true")
        result = run(f"timeout 1 {tree(7101)}")
        assert (result["exit_code"], result["stdout"]) == (124, "up\n")
        assert not far.runs("sleep 7101")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_end_of_shunt_kills_the_tree(shunt, far, number):
    with shunt.start(*shunt.options, "-c", tree(7200 + number)) as process:
        assert process.stdout.readline() == b"up\n"
        eventually(lambda: far.runs(f"sleep {7200 + number}"))
        process.send_signal(number)
    eventually(lambda: not far.runs(f"sleep {7200 + number}"))


def test_a_command_is_not_run_again_after_the_link_drops(shunt, far):
    far.sh(f"mkdir -p {far.folder}")
    drop = f'echo ran >>{far.folder}/log; kill -9 $(cut -d" " -f4 /proc/$PPID/stat); sleep 7301'
    broken, after = shunt.lines(f"busybox sh -c '{drop}'", f"busybox cat {far.folder}/log")
    assert broken["exit_code"] == 125
    assert "the connection broke" in broken["stderr"]
    assert after["stdout"] == "ran\n"
    eventually(lambda: not far.runs("sleep 7301"))


def test_the_helper_leaves_no_file(shunt, far):
    assert (
        shunt.run("busybox sh -c 'ls -a ${TMPDIR:-/tmp}' | grep -c 'shunt-[0-9a-f]'").out == "0\n"
    )
