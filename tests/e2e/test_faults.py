"""Something runs out or dies. One command fails and says why, and the next line works."""

import os
import resource
import shutil
import signal

import pytest

from far_sides import session
from ssh_server import HOST
from workers import status_of, workers_of


def start_inside(shunt, *wrapper):
    """Makes `shunt` start the program through `wrapper`."""
    start, program = shunt.start, shunt.program
    shunt.program = shutil.which(wrapper[0])
    shunt.start = lambda *args: start(*wrapper[1:], program, *args)


def pid_of(shunt):
    started = []
    start = shunt.start
    shunt.start = lambda *args: started.append(start(*args)) or started[-1]
    return lambda: started[-1].pid


@pytest.mark.parametrize(
    "line",
    [
        "seq 900000 >/d/new",
        "seq 900000 | tee /d/new >/dev/null",
        "seq 900000 | sort -o /d/new",
        "seq 900000 >/big; cp /big /d/new",
        "seq 900000 >/big; mv /big /d/new",
        "seq 900000 >/big; tar cf /d/new /big",
        "seq 900000 | awk '{ print > \"/d/new\" }'",
        "sed -i 's/.*/&&&&&&&&&&&&&&&&/' /d/kept",
        'python3 -c \'open("/d/new", "w").write("x" * 9000000)\'',
        'node -e \'fs.writeFileSync("/d/new", "x".repeat(9e6))\'',
    ],
)
def test_a_full_disk(shunt, line):
    (shunt.folder / "d").mkdir()
    shunt.workspace("{mode: exec, mounts: {/d: {vfs: disk, config: {root: d}}}}")
    mount = 'mount -t tmpfs -o size=1m none d && exec "$@"'
    start_inside(shunt, "unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh")
    _, full, after = shunt.lines(
        "seq 30000 >/d/kept", line, "rm -f /d/new; ls -A /d; tail -1 /d/kept"
    )
    assert full["exit_code"] != 0
    assert "no space left on device" in full["stderr"].lower()
    assert after["stdout"] == "kept\n30000\n"


@pytest.mark.parametrize(
    "line",
    [
        "cat /d/sub/f",
        "grep -r 1 /d -h",
        "echo 1 >/d/new; cat /d/new",
        "for f in /d/sub/*; do cat $f; done",
        "[ -e /d/sub/f ] && echo 1",
        "find /d/sub -type f | wc -l",
        "python3 -c 'print(1)'",
        "node -p 1",
        "jq -n 1",
        "jq -n 'def one: 1; one'",
        "sleep 0.01 | echo 1",
        "TZ=Asia/Tokyo date -d @-28800 +%-H",
        "echo | sha256sum | cut -c2",
        "/usr/bin/expr 1",
        "/bin/busybox echo 1",
    ],
)
def test_no_descriptor_is_left(shunt, line):
    shunt.write("d/sub/f", "1\n")
    mounts = "{/d: {vfs: disk, config: {root: d}}}"
    shunt.workspace(f"{{mode: exec, mounts: {mounts}, runtimes: [monty, quickjs, sandbox]}}")
    pid = pid_of(shunt)
    with session(shunt) as run:
        run(":")
        soft, hard = resource.prlimit(pid(), resource.RLIMIT_NOFILE)
        for spare in range(12):
            most = len(os.listdir(f"/proc/{pid()}/fd")) + spare
            resource.prlimit(pid(), resource.RLIMIT_NOFILE, (most, hard))
            result = run(line)
            is_right = (result["stdout"], result["exit_code"]) == ("1\n", 0)
            assert is_right or "too many open files" in result["stderr"].lower(), result
        resource.prlimit(pid(), resource.RLIMIT_NOFILE, (soft, hard))
        assert run(line)["stdout"] == "1\n"


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "line",
    [
        "yes 1 | cat | head -n 1",
        "echo 1 & wait",
        "cat <(sleep 0.01; echo 1)",
        "seq 300000 | sort -r | tail -n 1",
        "seq 400000 >/f; sort -r /f >/g; tail -n 1 /g",
    ],
)
def test_no_thread_can_start(shunt, line):
    pid = pid_of(shunt)
    with session(shunt) as run:
        run(":")
        # RLIMIT_NPROC would not hold for root, but a thread's stack must fit in the address space.
        soft, hard = resource.prlimit(pid(), resource.RLIMIT_AS)
        size = int(status_of(pid())["VmSize"].split()[0]) << 10
        resource.prlimit(pid(), resource.RLIMIT_AS, (size + (1 << 20), hard))
        result = run(line)
        assert result["exit_code"] == 125, result
        assert "cannot start a thread" in result["stderr"] or "memory" in result["stderr"]
        resource.prlimit(pid(), resource.RLIMIT_AS, (soft, hard))
        assert run(line)["stdout"] == "1\n"


def kill_mid_command(shunt):
    line = "busybox sh -c 'echo up; sleep 99'; echo $?; busybox echo again"
    with shunt.start(*shunt.options, "-c", line) as process:
        assert process.stdout.readline() == b"up\n"
        (child,) = workers_of(process.pid)
        os.kill(child, signal.SIGKILL)
        out, err = process.communicate(timeout=60)
    assert out == b"125\nagain\n"
    return err.decode()


def test_the_sandboxs_worker_is_killed(shunt):
    shunt.workspace("{mode: exec, runtimes: [sandbox]}")
    assert "its worker was killed by SIGKILL" in kill_mid_command(shunt)


def test_the_ssh_client_is_killed(shunt, sshd):
    shunt.write("ssh_config", sshd.client_config())
    config = f"{{host: {HOST}, config_file: ssh_config}}"
    shunt.workspace(f"{{mode: exec, runtimes: [{{name: ssh, config: {config}}}]}}")
    assert "the connection broke" in kill_mid_command(shunt)
