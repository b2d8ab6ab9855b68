"""The docker runtime, against a real engine."""

import json
import os
import signal
import time

import pytest

from docker_engine import IMAGE
from far_sides import eventually, session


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


@pytest.fixture(scope="module")
def sealed(docker):
    """A container with nowhere to put the helper."""
    with docker.container("sealed", "--read-only") as name:
        yield name


@pytest.fixture(params=["helper", "plain exec"])
def either(request, box):
    """A container that is reached in each of the two ways. Its name is in `container`."""
    box.container = "my-box" if request.param == "helper" else request.getfixturevalue("sealed")
    use_container(box, box.container)
    return box


def python(code: str) -> str:
    return f"python3 -uc 'import os, sys, time; {code}'"


def assert_gone(docker, container: str, word: str):
    deadline = time.monotonic() + 30
    while word in (listing := docker.cli("exec", container, "ps")):
        assert time.monotonic() < deadline, listing


def test_a_script_runs_on_the_containers_python(box):
    result = box.json("python3 /jobs/train.py --epochs 3")
    assert result["stdout"] == "trained 3 epochs on CPython in my-box\n"
    assert result["runtimes"] == {"python3": "docker"}


def test_both_outputs_and_the_status_come_back(either):
    result = either.run(python('print("o"); sys.stderr.write("e\\x1e"); sys.exit(7)'))
    assert (result.status, result.out, result.err) == (7, "o\n", "e\x1e")


def test_death_by_a_signal_gives_the_shells_status(either):
    result = either.run(python("os.kill(os.getpid(), 9)"))
    assert (result.status, result.err) == (137, "")


def test_arguments_arrive_untouched(either):
    result = either.run(python("print(sys.argv[1:])") + """ '' 'a b' '$(x);*' '"' -- é""")
    assert result.out == """['', 'a b', '$(x);*', '"', '--', 'é']\n"""


def test_only_exported_variables_arrive(either):
    show = python('print([os.getenv(n) for n in ("A", "B", "C", "DOCKER_HOST")])')
    assert either.run(f"export A=$'1\\n2'; B=2; C=3 {show}").out == "['1\\n2', None, '3', None]\n"


def test_the_working_directory_is_the_sessions(box):
    assert box.run("mkdir /jobs; cd /jobs; python3 train.py").out.startswith("trained 1 ")


def test_a_directory_that_the_container_lacks_is_an_error(either):
    result = either.run("mkdir /mine; cd /mine; python3 -V")
    assert (result.status, result.out) == (125, "")
    assert "/mine" in result.err and "files" in result.err


def test_an_unknown_name_is_looked_up_in_the_container(either):
    assert either.run("busybox echo hi").out == "hi\n"
    result = either.run("nonesuch")
    assert result.status == 127
    assert f"not found in container '{either.container}'" in result.err


def test_plain_exec_refuses_an_argument_that_is_not_utf8(box, sealed):
    use_container(box, sealed)
    result = box.run("busybox echo $'\\xff'")
    assert (result.status, result.out) == (126, "")
    assert "not UTF-8" in result.err


def test_large_binary_streams_pass_unharmed(either):
    data = bytes(range(256)) * 20_000
    assert os.fsencode(either.run("cat | busybox cat | cat", stdin=data).out) == data


def test_stdin_and_stdout_are_streamed(box):
    with box.start(*box.options, "-c", "busybox cat") as process:
        for line in (b"one\n", b"two\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line
        process.stdin.close()
        assert process.wait(60) == 0


def test_stdin_that_a_command_leaves_stays_for_the_next(either):
    assert either.run("seq 3 | while read n; do busybox echo $n; done").out == "1\n2\n3\n"
    assert either.run("seq 500000 | { busybox true; wc -l; }").out == "500000\n"


def test_endless_input_does_not_hold_up_the_end(either):
    assert either.run("yes | busybox head -1").out == "y\n"


def test_a_closed_pipe_kills_the_command(either, docker):
    assert either.run("busybox yes piped | head -1").out == "piped\n"
    assert_gone(docker, either.container, "piped")


TREE = "busybox sh -c '(setsid sleep 7001 &); env -i sleep 7002 & echo up; sleep 7003'"


def test_the_time_limit_kills_the_process_tree(box, docker):
    use_container(box, limits="{timeout: 3}")
    result = box.run(TREE)
    assert (result.status, result.out) == (124, "up\n")
    assert_gone(docker, "my-box", "sleep 700")


def test_cancellation_kills_the_process_tree(either, docker):
    with either.start(*either.options, "-c", TREE) as process:
        assert process.stdout.readline() == b"up\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) != 0
    assert_gone(docker, either.container, "sleep 700")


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


def test_check_says_when_the_helper_cannot_run(box, sealed):
    assert "with the resident helper" in box.cli("check", "workspace.yaml").out
    use_container(box, sealed)
    result = box.cli("check", "workspace.yaml")
    assert result.status == 0
    assert "exec of its own" in result.out and "writable and executable" in result.out


def test_a_restarted_container_is_reached_again(box, docker):
    with docker.container("restarted") as name:
        use_container(box, name)
        with session(box) as run:
            run("busybox sh -c 'echo 1 >>/tmp/log'")
            docker.cli("restart", "--time=0", name)
            assert run("busybox sh -c 'echo 2 >>/tmp/log; cat /tmp/log'")["stdout"] == "1\n2\n"


def use_image(box, config=f"image: {IMAGE}"):
    box.workspace(f"{{mode: exec, runtimes: [{{name: docker, config: {{{config}}}}}]}}")


def owned(docker) -> list[str]:
    return docker.cli("ps", "--all", "--quiet", "--filter=label=shunt.owned").split()


def test_an_image_gets_one_container_without_a_network(box, docker):
    use_image(box)
    with session(box) as run:
        assert owned(docker) == []
        run("busybox touch /tmp/mark")
        assert run("busybox ls /tmp/mark")["stdout"] == "/tmp/mark\n"
        (container,) = owned(docker)
        assert docker.cli("inspect", "-f", "{{.HostConfig.NetworkMode}}", container) == "none\n"
    assert owned(docker) == []


def test_the_network_can_be_chosen(box):
    use_image(box, f"image: {IMAGE}, network: 'container:my-box'")
    assert box.run("busybox hostname").out == "my-box\n"


def test_the_container_of_an_image_goes_when_shunt_is_killed(box, docker):
    use_image(box)
    with box.start(*box.options, "-c", TREE) as process:
        assert process.stdout.readline() == b"up\n"
        process.kill()
    eventually(lambda: not owned(docker))


def test_the_container_of_an_image_is_replaced_if_it_dies(box, docker):
    use_image(box)
    with session(box) as run:
        run("busybox true")
        docker.cli("kill", *owned(docker))
        assert run("busybox echo again")["stdout"] == "again\n"
    eventually(lambda: not owned(docker))


def test_a_launch_that_fails_leaves_no_container(box, docker):
    use_image(box, "image: nonesuch")
    assert_unreachable(box.run("busybox true"), "has no image 'nonesuch'")
    use_image(box, f"image: {IMAGE}, network: nonesuch")
    assert_unreachable(box.run("busybox true"), "nonesuch")
    eventually(lambda: not owned(docker))


@pytest.mark.parametrize(("machine", "elf_machine"), [("x86_64", 62), ("aarch64", 183)])
def test_the_helper_suits_the_far_side(shunt, docker, machine, elf_machine):
    pretend = f"""cd /bin; rm uname head; ln -sf /opt/bash/bash sh
        echo 'echo Linux {machine}' > uname
        echo 'busybox head "$@" | tee /got' > head; chmod +x uname head"""
    with docker.container(f"far-{machine}") as name:
        docker.cli("exec", name, "sh", "-c", pretend)
        entry = {"name": "docker", "config": {"container": name, "host": docker.host}}
        shunt.workspace(json.dumps({"mode": "exec", "runtimes": [entry]}))

        assert shunt.run("busybox echo hi").out == "hi\n"
        assert (
            int(docker.cli("exec", name, "od", "-An", "-j18", "-N1", "-tu1", "/got")) == elf_machine
        )
