"""What holds for Monty and jq alike: limits, confinement and the death of either side."""

import os
import signal
import time

import pytest

from workers import status_of, workers_of

pytestmark = pytest.mark.usefixtures("on_workers")
SPIN = {
    "monty": "python3 -c 'print(1)\nwhile True: pass'",
    "jq": "jq -n --unbuffered '1, (0 | until(false; .))'",
}
WORKS = {"monty": "python3 -c 'print(2)'", "jq": "jq -n 'def two: 2; two'"}
BOMBS = [
    ("monty", "python3 -c 'x = [0] * 10**9'"),
    ("monty", "python3 -c 'x = list(range(10**9))'"),
    ("monty", """python3 -c $'x = []\\nwhile True: x.append("a" * 999 + str(len(x)))'"""),
    ("monty", """python3 -c $'try: "a" * 10**10\\nexcept MemoryError: print("less")'"""),
    ("monty", "yes | python3 -c 'import sys; sys.stdin.read()'"),
    ("monty", """python3 -c 'open("/dev/zero", "rb").read()'"""),
    ("jq", """jq -n '"a" | until(false; . + .)'"""),
    ("jq", "jq -n 'def f: 1 + f; f'"),
    ("jq", "jq -n --rawfile a /dev/zero 1"),
]
ENGINES = pytest.mark.parametrize("engine", SPIN)


@ENGINES
def test_a_hang_ends_at_the_time_limit_and_keeps_the_output(shunt, engine):
    shunt.workspace("mode: exec\nlimits: {timeout: 1}")

    result = shunt.run(SPIN[engine])

    assert (result.status, result.out) == (124, "1\n")
    assert "limits.timeout" in result.err


def test_one_long_operation_is_interrupted(shunt):
    result = shunt.run(
        f"timeout 0.2 python3 -c 'pow(3, 10**9999, 7**99999)'; echo $?; {WORKS['monty']}"
    )

    assert result.out == "124\n2\n"


@pytest.mark.parametrize(("engine", "bomb"), BOMBS)
def test_a_memory_bomb_fails_its_line_alone(shunt, engine, bomb):
    shunt.workspace("mode: exec\nlimits: {memory: 32MiB}")

    failed, after = shunt.lines(bomb, WORKS[engine])

    assert (failed["exit_code"], failed["stdout"]) == (125, "")
    assert "limits.memory" in failed["stderr"]
    assert after["stdout"] == "2\n"


@ENGINES
def test_a_dead_worker_fails_one_command(shunt, engine):
    with shunt.start(*shunt.options, "-c", f"{SPIN[engine]}; echo $?; {WORKS[engine]}") as process:
        assert process.stdout.readline() == b"1\n"
        (worker,) = workers_of(process.pid)
        os.kill(worker, signal.SIGKILL)
        out, err = process.communicate(timeout=30)

    assert out == b"125\n2\n"
    assert b"the worker was killed by SIGKILL" in err


@ENGINES
def test_an_idle_worker_is_reused_and_replaced_if_it_dies(shunt, engine):
    with shunt.start(
        *shunt.options, "-c", f"for i in 1 2 3; do {WORKS[engine]}; echo idle; read; done"
    ) as process:

        def run_once():
            assert process.stdout.readline() == b"2\n"
            assert process.stdout.readline() == b"idle\n"
            return workers_of(process.pid)

        first = run_once()
        os.write(process.stdin.fileno(), b"\n")
        assert run_once() == first
        os.kill(first[0], signal.SIGKILL)
        wait_for_end(first[0])
        os.write(process.stdin.fileno(), b"\n")
        assert run_once() != first


@ENGINES
def test_a_worker_is_confined_and_dies_with_shunt(shunt, engine):
    with shunt.start(*shunt.options, "-c", SPIN[engine]) as process:
        assert process.stdout.readline() == b"1\n"
        (worker,) = workers_of(process.pid)
        status = status_of(worker)
        process.kill()

    assert (status["Seccomp"], status["NoNewPrivs"]) == ("2", "1")
    wait_for_end(worker)


def test_nothing_of_the_host_is_visible(shunt):
    secret = shunt.write("secret.json", "1")
    shunt.env["SECRET"] = "1"

    result = shunt.run(f"""
        python3 -c 'import os; print(os.path.exists("{secret}"), *sorted(os.environ))'
        jq -nr '$ENV, env | keys | join(" ")'
        jq . {secret} || jq -n --rawfile a {secret} '$a' ||
          jq -n -L {secret.parent} 'import "secret" as $s; $s'
    """)

    assert (result.status, result.out) == (3, "False " + "HOME PATH PWD SHLVL _\n" * 3)


def test_path_rules_apply(shunt):
    shunt.write("vault/key", "1")
    shunt.workspace("""
        mode: exec
        mounts: {/vault: {vfs: disk, config: {root: ./vault}}}
        profile: agent
        profiles: {agent: {commands: {deny: [{reason: private, paths: ["/vault/*"]}]}}}
    """)

    python, jq = shunt.lines(
        """python3 -c 'print(open("/vault/" + "key").read())'""", "jq . $(echo /vault/key)"
    )

    assert "PermissionError: [Errno 13] Permission denied" in python["stderr"]
    assert (python["stdout"], python["refusal"]["reason"]) == ("", "private")
    assert (jq["stdout"], jq["refusal"]["reason"]) == ("", "private")


def wait_for_end(pid):
    deadline = time.monotonic() + 30
    while status_of(pid):
        assert time.monotonic() < deadline
        time.sleep(0.01)
