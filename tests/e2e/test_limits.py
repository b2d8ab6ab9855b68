"""Runaway lines end with a message that names the limit, and the session goes on."""

import json
import subprocess

import pytest

from workers import status_of

MIB = 1 << 20
BIG = "big=$(printf %2000000s); "

RUNAWAYS = {
    "timeout": [
        "while :; do :; done",
        "for ((;;)); do ((i++)); done",
        "until sleep 100; do :; done",
        "yes | cat | cat > /dev/null",
        "echo $(while :; do :; done)",
        "trap '' TERM INT; bash -c 'while :; do :; done'",
        "trap 'while :; do :; done' EXIT",
        "trap 'kill -USR1 $$' USR1; sleep 100",
        "coproc cat; read <&${COPROC[0]}",
        "printf %500000s | grep -Pc '(?#) (?:(?!x).)*?\\d'",
        "printf %500000s | grep -Pc '(?#) .*(?!x)\\d'",
    ],
    "depth": [
        "f() { f; }; f",
        "f() { echo $(f); }; f",
        "f() (f); f",
        "x='eval $x'; eval $x",
        "echo '. /tmp/s' > /tmp/s; . /tmp/s",
        "echo 'bash /tmp/s' > /tmp/s; bash /tmp/s",
        "command_not_found_handle() { nothing; }; (nothing)",
        "echo " + "$(echo " * 10_000 + ")" * 10_000,
        "( " * 20_000 + ":" + " )" * 20_000,
        "{ " * 20_000 + ":" + "; }" * 20_000,
        "[[ " + "( " * 20_000 + "a" + " )" * 20_000 + " ]]",
    ],
    "memory": [
        "x=a; while :; do x=$x$x; done",
        "echo {1..1000000000}",
        "x=$(yes)",
        'x=$(printf %900s); while :; do a+=("$x"); done',
        'set -- a; while :; do set -- "$@" "$@"; done',
        BIG + 'f() { f "$big"; }; f',
        BIG + 'f() { : "$big" $(f); }; f',
        BIG + "f() { [[ $big == $(f) ]]; }; f",
        BIG + "f() { case $big in *) f;; esac; }; f",
        BIG + 'f() { x=1 f <<< "$big"; }; f',
        BIG + 'f() { eval "f #$big"; }; f',
        BIG + 'while :; do exec {fd}<<< "$big"; done',
        BIG + 'while :; do eval "f$((i++))() { :; } #$big"; done',
        "bash < /dev/zero",
        ". /dev/zero",
    ],
    "jobs": [
        "f() { f | f & }; f; sleep 100",
        "while :; do sleep 100 & done",
        "f() { cat <(f) <(f); }; f",
    ],
    "output": ["yes", "while :; do printf %9999s >&2; done"],
    "storage": ["cat /dev/zero > /tmp/f"],
}


def limit(shunt, key):
    timeout = 0.2 if key == "timeout" else 30
    sizes = "memory: 32MiB, output: 1MiB, storage: 16MiB"
    shunt.workspace(f"limits: {{timeout: {timeout}, jobs: 64, {sizes}}}")


@pytest.mark.parametrize(
    ("key", "line"),
    [(key, line) for key, lines in RUNAWAYS.items() for line in lines],
    ids=lambda text: text.removeprefix(BIG)[:40],
)
def test_a_runaway_line_names_its_limit(shunt, key, line):
    limit(shunt, key)
    results = shunt.lines("kept=1; cd /tmp", line, "echo $kept $PWD $# ${FUNCNAME-top}")
    runaway, after = results[1:3]  # A job's notice may come after them.

    assert runaway["exit_code"] == (124 if key == "timeout" else 125)
    assert f"(limits.{key})" in runaway["stderr"]
    assert after["stdout"].startswith("1 /tmp ")
    assert after["stdout"].endswith(" top\n")


@pytest.mark.plain_build
@pytest.mark.parametrize("line", RUNAWAYS["memory"], ids=lambda text: text.removeprefix(BIG)[:40])
def test_the_process_stays_within_twice_the_memory_limit(shunt, line):
    shunt.workspace("limits: {memory: 64MiB}")
    # ru_maxrss would count what the test's own process held when it forked.
    with shunt.start(*shunt.options, "--json") as process:
        process.stdin.write(line.encode() + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["exit_code"] == 125
        assert int(status_of(process.pid)["VmHWM"].split()[0]) * 1024 < 128 * MIB


@pytest.mark.parametrize("options", ["", "-u -k2,2", "-s -k2,2nr", "-z", "-o /tmp/in"])
def test_sort_goes_past_the_memory_limit_through_files(shunt, options):
    lines = "".join(f"{n * 7919 % 300007} {n % 1000}\n" for n in range(300_000))
    lines = lines.replace("\n", "\0") if options == "-z" else lines
    words = ["sort", *options.removesuffix("-o /tmp/in").split()]
    expected = subprocess.run(words, input=lines, text=True, capture_output=True, env=shunt.env)
    shunt.workspace("{mode: write, limits: {memory: 8MiB}}")
    shown = "cat /tmp/in; " if "-o" in options else ""
    result = shunt.run(f"cat >/tmp/in; sort {options} /tmp/in; {shown}ls /tmp", stdin=lines)
    assert (result.err, result.out == expected.stdout + "in\n") == ("", True)
    failure = shunt.run(f"sort -T /nowhere {options}", stdin=lines).err
    assert "temporary file in '/nowhere'" in failure and "limits.memory" in failure


def test_output_so_far_is_kept_and_nothing_catches_the_limit(shunt):
    limit(shunt, "depth")
    result = shunt.run("echo before; f() { f; }; (f) 2>/dev/null || echo caught; echo after")

    assert (result.out, result.status) == ("before\n", 125)
    assert "limits.depth" in result.err


def test_a_limit_undoes_redirections_and_locals_and_drops_the_exit_trap(shunt):
    limit(shunt, "depth")
    line = "trap 'echo bye' EXIT; x=1; f() { local x=2; f; }; f 3>/dev/null >/dev/null"

    assert shunt.lines(line, "echo $x; echo no >&3")[1]["stdout"] == "1\n"


def test_a_session_that_filled_its_memory_can_free_it(shunt):
    shunt.workspace("limits: {memory: 2MiB}")
    results = shunt.lines("while :; do a+=(1 2 3 4 5 6 7 8); done", "unset a", "echo {1..9999}")

    assert [r["exit_code"] for r in results] == [125, 0, 0]


def test_limits_change_no_answer(shunt):
    result = shunt.run("seq 1000000 | tail -1; echo {1..200000} | wc -w")

    assert (result.out, result.status) == ("1000000\n200000\n", 0)


def test_a_pipe_carries_far_more_than_the_memory_limit(shunt):
    shunt.workspace("limits: {memory: 8MiB}")

    assert shunt.run("head -c 3000000000 /dev/zero | cat | wc -c").out == "3000000000\n"


def test_many_short_jobs_are_not_over_the_job_limit(shunt):
    shunt.workspace("limits: {jobs: 8}")
    result = shunt.run("for i in {1..200}; do : & : & wait; done; echo done")

    assert (result.out, result.status) == ("done\n", 0)


def test_a_job_that_outlives_its_line_has_a_deadline(shunt):
    shunt.workspace("limits: {timeout: 0.5}")
    results = shunt.lines("while :; do sleep 0.01; done &", "sleep 0.3", "wait $!; echo $?", ":")

    assert results[2]["stdout"] == "124\n"
    assert "(limits.timeout), in a background job" in "".join(r["stderr"] for r in results)
