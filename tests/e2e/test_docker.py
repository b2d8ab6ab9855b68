"""The docker runtime, against a real engine."""

import os
import signal
import time

import pytest


def use_container(shunt, name="my-box", captures='[python3, "@external"]', limits="{}"):
    shunt.workspace(f"""
        mode: exec
        limits: {limits}
        runtimes:
          - {{name: docker, captures: {captures}, config: {{container: "{name}"}}}}
    """)


@pytest.fixture
def box(shunt, docker):
    shunt.env.update(docker.env)
    use_container(shunt)
    return shunt


def python(code: str) -> str:
    return f"python3 -uc 'import os, sys, time; {code}'"


def assert_gone(docker, word: str):
    deadline = time.monotonic() + 30
    while word in (listing := docker.cli("exec", "my-box", "ps")):
        assert time.monotonic() < deadline, listing


def test_a_script_runs_on_the_containers_python(box):
    result = box.json("python3 /jobs/train.py --epochs 3")
    assert result["stdout"] == "trained 3 epochs on CPython in my-box\n"
    assert result["runtimes"] == {"python3": "docker"}


def test_both_outputs_and_the_status_come_back(box):
    result = box.run(python('print("o"); sys.stderr.write("e\\x1e"); sys.exit(7)'))
    assert (result.status, result.out, result.err) == (7, "o\n", "e\x1e")


def test_death_by_a_signal_gives_the_shells_status(box):
    result = box.run(python("os.kill(os.getpid(), 9)"))
    assert (result.status, result.err) == (137, "")


def test_arguments_arrive_untouched(box):
    result = box.run(python("print(sys.argv[1:])") + """ '' 'a b' '$(x);*' '"' -- é""")
    assert result.out == """['', 'a b', '$(x);*', '"', '--', 'é']\n"""


def test_only_exported_variables_arrive(box):
    show = python('print([os.getenv(n) for n in ("A", "B", "C", "DOCKER_HOST")])')
    assert box.run(f"export A=$'1\\n2'; B=2; C=3 {show}").out == "['1\\n2', None, '3', None]\n"


def test_the_working_directory_is_the_sessions(box):
    assert box.run("mkdir /jobs; cd /jobs; python3 train.py").out.startswith("trained 1 ")


def test_a_directory_that_the_container_lacks_is_an_error(box):
    result = box.run("mkdir /mine; cd /mine; python3 -V")
    assert (result.status, result.out) == (125, "")
    assert "/mine" in result.err and "files" in result.err


def test_an_unknown_name_is_looked_up_in_the_container(box):
    assert box.run("busybox echo hi").out == "hi\n"
    result = box.run("nonesuch")
    assert result.status == 127
    assert "not found in container 'my-box'" in result.err


def test_an_argument_that_is_not_utf8_is_refused(box):
    result = box.run("busybox echo $'\\xff'")
    assert (result.status, result.out) == (126, "")
    assert "not UTF-8" in result.err


def test_large_binary_streams_pass_unharmed(box):
    data = bytes(range(256)) * 20_000
    assert os.fsencode(box.run("cat | busybox cat | cat", stdin=data).out) == data


def test_stdin_and_stdout_are_streamed(box):
    with box.start(*box.options, "-c", "busybox cat") as process:
        for line in (b"one\n", b"two\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line
        process.stdin.close()
        assert process.wait(60) == 0


def test_stdin_that_a_command_leaves_stays_for_the_next(box):
    assert box.run("seq 3 | while read n; do busybox echo $n; done").out == "1\n2\n3\n"
    assert box.run("seq 500000 | { busybox true; wc -l; }").out == "500000\n"


def test_endless_input_does_not_hold_up_the_end(box):
    assert box.run("yes | busybox head -1").out == "y\n"


def test_a_closed_pipe_kills_the_command(box, docker):
    assert box.run("busybox yes piped | head -1").out == "piped\n"
    assert_gone(docker, "piped")


TREE = "busybox sh -c '(setsid sleep 7001 &); env -i sleep 7002 & echo up; sleep 7003'"


def test_the_time_limit_kills_the_process_tree(box, docker):
    use_container(box, limits="{timeout: 3}")
    result = box.run(TREE)
    assert (result.status, result.out) == (124, "up\n")
    assert_gone(docker, "sleep 700")


def test_cancellation_kills_the_process_tree(box, docker):
    with box.start(*box.options, "-c", TREE) as process:
        assert process.stdout.readline() == b"up\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0
    assert_gone(docker, "sleep 700")


def test_a_kill_spares_other_commands(box):
    line = "busybox sh -c 'sleep 3; echo spared' & timeout 1 busybox sleep 99; echo $?; wait"
    assert sorted(box.run(line).out.split()) == ["124", "spared"]


def test_a_whole_line_runs_in_the_containers_shell(box):
    use_container(box, captures='["*"]')
    assert box.run("ls /jobs | cat; hostname").out == "train.py\nmy-box\n"


def test_a_whole_line_gets_bash_if_there_is_one(box, docker):
    with docker.container("with-bash", "--env", "PATH=/bin:/opt/bash") as name:
        use_container(box, name, captures='["*"]')
        assert box.run("a=(x y); echo ${a[1]}").out == "y\n"


def assert_unreachable(result, cause: str):
    assert (result.status, result.out) == (125, "")
    assert result.err.startswith("shunt: runtime docker: ")
    assert cause in result.err


@pytest.mark.parametrize("name", ["nonesuch", "a/../my-box", "a b?c"])
def test_a_missing_container_is_named(box, name):
    use_container(box, name)
    assert_unreachable(box.run("python3 -V"), f"container '{name}' does not exist")


def test_a_container_that_stops_is_named(box, docker):
    with docker.container("frail") as name:
        use_container(box, name)
        with box.start(*box.options, "-c", python("print(); time.sleep(99)")) as process:
            assert process.stdout.readline() == b"\n"
            docker.cli("kill", name)
            assert process.wait(60) == 125
            assert b"container 'frail' is not running" in process.stderr.read()
        assert_unreachable(box.run("python3 -V"), "container 'frail' is not running")


def test_an_absent_engine_fails_only_its_commands(shunt):
    use_container(shunt)
    assert_unreachable(shunt.run("python3 -V"), shunt.env["DOCKER_HOST"])
    assert shunt.run("python3 -V || echo on").out == "on\n"


def test_the_host_setting_beats_the_variable(shunt, docker):
    shunt.workspace(f"""
        mode: exec
        runtimes: [{{name: docker, config: {{container: my-box, host: "{docker.host}"}}}}]
    """)
    assert shunt.run("busybox hostname").out == "my-box\n"


def test_check_tries_the_container(box):
    assert "container 'my-box' is running" in box.cli("check", "workspace.yaml").out
    use_container(box, "nonesuch")
    result = box.cli("check", "workspace.yaml")
    assert result.status != 0
    assert "does not exist" in result.out + result.err
