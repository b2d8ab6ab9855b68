"""What a program cannot reach. Each target is a canary that the test makes."""

import ctypes
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from sandboxed import configure, outcome, python, with_profile

SOURCE = Path(__file__).parents[2] / "src/runtime/sandbox/worker/calls.h"
ATTEMPT = """
import ctypes, errno, fcntl, os, resource, signal, socket, struct
libc = ctypes.CDLL(None, use_errno=True)
def attempt(text):
    try: eval(text)
    except OSError as error: print(errno.errorcode[error.errno])
    else: print("succeeded:", text)
"""


def errors_of(shunt, *attempts):
    result = shunt.run(python(ATTEMPT + "".join(f"attempt({text!r})\n" for text in attempts)))
    assert (result.status, result.err) == (0, "")
    return result.out.splitlines()


@pytest.fixture
def canary():
    """A file that any user of the host may read and write, so that only the sandbox guards it."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        os.chmod(name, 0o777)
        path = Path(name) / "canary"
        path.write_text("canary text")
        path.chmod(0o666)
        yield path
        assert path.read_text() == "canary text"


@pytest.fixture
def bystander():
    """A process of the same user as the sandbox's programs."""
    user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
    with subprocess.Popen(["sleep", "100"], **user) as process:
        yield process.pid
        assert process.poll() is None
        process.kill()


def test_no_other_file_of_the_host_exists(shunt, canary):
    paths = [canary, f"/usr/lib/../..{canary}", f"/proc/self/root{canary}", "/tmp/link"]
    calls = ["open({!r})", "os.stat({!r})", "os.chmod({!r}, 0)", "os.execv({!r}, ['x'])"]
    calls += ["os.statvfs({!r})", "os.truncate({!r}, 0)", "os.utime({!r})"]
    attempts = [call.format(str(path)) for path in paths for call in calls]
    attempts += [
        f"os.listdir({str(canary.parent)!r})",
        f"os.stat('../..{canary}', dir_fd=os.open('/usr/lib', os.O_RDONLY))",
        f"os.stat('../../..{canary}', dir_fd=os.open('/tmp', os.O_PATH))",
        f"os.link({str(canary)!r}, '/tmp/hard')",
        *(
            f"os.stat({p!r})"
            for p in ["/etc/shadow", "/usr/src", "/usr/local/etc", "/sys", "/proc/1"]
        ),
    ]
    first, *rest = errors_of(shunt, f"os.symlink({str(canary)!r}, '/tmp/link')", *attempts)
    assert (first.startswith("succeeded"), rest) == (True, ["ENOENT"] * len(attempts))


def test_a_survey_tells_only_of_the_systems_files(shunt, canary):
    paths = ["/etc/ld.so.cache", canary, f"/usr/lib/../..{canary}", "/tmp/own", "/proc/self/stat"]
    code = f"""import sys
survey = sys.modules["_frozen_importlib_external"]._path_stat.__globals__["survey"]
open("/tmp/own", "w").close()
print(*(found and "found" for found in survey(0, {tuple(map(str, paths))})))"""
    assert outcome(shunt.run(python(code))) == (0, "found () () None None\n", "")


def test_a_descriptor_gives_no_more_than_it_was_opened_for(shunt, canary):
    mount = {"vfs": "disk", "mode": "read", "config": {"root": str(canary.parent)}}
    configure(shunt, {"host_paths": [str(canary.parent)]}, mounts={"/m": mount})
    calls = ["os.fchmod({}, 0)", "os.utime({})", "open('/proc/self/fd/%d' % {}, 'w')"]
    fds = [f"os.open({path!r}, os.O_RDONLY)" for path in ["/m/canary", str(canary)]]
    assert set(errors_of(shunt, *(call.format(fd) for call in calls for fd in fds))) == {"EROFS"}
    calls = ["os.ftruncate({}, 0)", "fcntl.fcntl({}, fcntl.F_SETLEASE, fcntl.F_RDLCK)"]
    assert set(errors_of(shunt, *(call.format(fd) for call in calls for fd in fds))) == {"EINVAL"}
    assert canary.stat().st_mode & 0o777 == 0o666


def test_a_lock_on_a_system_file_holds_up_nobody(shunt, canary):
    configure(shunt, {"host_paths": [str(canary.parent)]})
    code = f"import fcntl; f = open('{canary}'); fcntl.flock(f, fcntl.LOCK_EX); "
    code += "print(flush=True); input()"
    with shunt.start(*shunt.options, "-c", python(code)) as process:
        process.stdout.readline()
        assert subprocess.call(["flock", "--nonblock", canary, "true"]) == 0
        process.communicate(b"\n")


def test_a_loader_outside_the_system_is_not_looked_for(shunt, canary):
    loader = re.search(r"(/\S+/ld-\S+)", subprocess.check_output(["ldd", "/bin/sh"], text=True))[1]
    shutil.copy(loader, canary.with_name("loader"))
    line = "cd /tmp; echo 'int main(){}' > a.c; gcc a.c -Wl,--dynamic-linker=%s; ./a.out"
    there, absent = (outcome(shunt.run(line % canary.with_name(n))) for n in ["loader", "absent"])
    assert there == absent == (127, "", "a.out: cannot execute: required file not found\n")


def test_no_other_process_exists(shunt, bystander):
    calls = [
        "os.kill({}, signal.SIGKILL)",
        "os.pidfd_open({})",
        "os.setpriority(os.PRIO_PROCESS, {}, 19)",
        "os.sched_setaffinity({}, [0])",
        "os.sched_setscheduler({}, os.SCHED_IDLE, os.sched_param(0))",
        "resource.prlimit({}, resource.RLIMIT_NOFILE, (1, 1))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {})",
        "os.getpgid({})",
    ]
    attempts = [call.format(pid) for call in calls for pid in [bystander, "os.getppid()"]]
    assert errors_of(shunt, *attempts) == ["ESRCH"] * len(attempts)
    files = [f"open('/proc/{bystander}/{name}')" for name in ["mem", "environ", "root/etc/passwd"]]
    assert errors_of(shunt, *files, "open('/proc/self/mem')") == ["ENOENT"] * 4
    assert errors_of(shunt, "os.setpriority(os.PRIO_USER, 0, 19)") == ["EPERM"]
    assert os.getpriority(os.PRIO_PROCESS, bystander) == os.getpriority(os.PRIO_PROCESS, 0)


def test_one_command_cannot_reach_another(shunt):
    serve = """
import os, socket, time
held = socket.create_server("\\0name", family=socket.AF_UNIX)
open("/dev/shm/f", "w"); open("/pid", "w").write(str(os.getpid())); time.sleep(100)"""
    look = f"""{ATTEMPT}
attempt("os.kill(int(open('/pid').read()), 0)"); attempt("os.stat('/dev/shm/f')")
attempt("socket.socket(socket.AF_UNIX).connect(chr(0) + 'name')")"""
    line = f"{python(serve)} & until [ -s /pid ]; do sleep 0.01; done; {python(look)}; kill %1"
    assert shunt.run(line).out.split() == ["ESRCH", "ENOENT", "ECONNREFUSED"]


def test_no_socket_of_the_host_can_be_reached(shunt, canary):
    stream, datagrams = (str(canary.with_name(name)) for name in ["stream", "datagrams"])
    configure(shunt, {"host_paths": [str(canary.parent)]})
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(stream, family=socket.AF_UNIX) as unix,
        socket.create_server(f"\0{stream}", family=socket.AF_UNIX) as abstract,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as mailbox,
    ):
        mailbox.bind(datagrams)
        for path in [stream, datagrams]:
            os.chmod(path, 0o777)
        pair = "(pair := socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM))[0]"
        *refusals, _ = errors_of(
            shunt,
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({stream!r})",
            f"socket.socket(socket.AF_UNIX).connect(chr(0) + {stream!r})",
            f"socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {tcp.getsockname()})",
            "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
            "socket.socket(socket.AF_VSOCK)",
            f"{pair}.sendmsg([b'x'], [], 0, {datagrams!r})",
        )
        assert refusals == [
            *["ECONNREFUSED"] * 3,
            "EISCONN",
            *["EPROTONOSUPPORT"] * 2,
            *["EAFNOSUPPORT"] * 2,
        ]
        for server in [tcp, unix, abstract, mailbox]:
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.recv(1) if server is mailbox else server.accept()


def test_each_refused_call_fails_as_the_table_says(shunt):
    number_of = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name
    expected = {999: "ENOSYS", 452: "ENOSYS"}
    for error, group in re.findall(r"\{FailWith\((E\w+)\), \{(.*?)\}\}", SOURCE.read_text(), re.S):
        numbers = (number_of(name.encode()) for name in re.findall(r"CALL\((\w+)\)", group))
        expected |= {
            number: error.replace("EOPNOTSUPP", "ENOTSUP") for number in numbers if number >= 0
        }
    # With these arguments, none could do anything if it did get through.
    code = f"""{ATTEMPT}
for number in {list(expected)}:
    failed = libc.syscall(number, *[ctypes.c_long(-7)] * 6) == -1
    print(errno.errorcode[ctypes.get_errno()] if failed else "succeeded")"""
    assert len(expected) > 100
    assert dict(zip(expected, shunt.run(python(code)).out.split(), strict=True)) == expected


@pytest.fixture
def racer(shunt, canary):
    (shunt.folder / "m").mkdir()
    source = Path(__file__).with_name("racer.c")
    subprocess.run(["gcc", "-pthread", source, "-o", shunt.folder / "m/racer"], check=True)
    shunt.write("m/open", "open")
    shunt.write("m/hidden", "hidden text")
    profile = {"paths": {"hide": ["/m/hidden"]}, "commands": {"deny": ["echo forbidden", "seq"]}}
    with_profile(shunt, profile, mounts={"/m": {"vfs": "disk", "config": {"root": "m"}}})

    def race(*words):
        return set(shunt.run("/m/racer " + " ".join(map(str, words)), timeout=200).out.split())

    return race


def test_a_second_thread_cannot_change_a_path_during_a_call(racer, canary):
    for forbidden in [canary, "/m/hidden"]:
        assert racer("open", "/m/open", forbidden) == {"open"}
        assert racer("stat", "/m/open", forbidden) == {"4"}
    with socket.create_server(str(canary.with_name("s")), family=socket.AF_UNIX):
        canary.with_name("s").chmod(0o777)
        assert racer("connect", "/m/open", canary.with_name("s")) == {"failed"}


def test_a_second_thread_cannot_change_what_is_executed(shunt, racer, canary):
    shutil.copy("/usr/bin/yes", canary.with_name("program"))
    assert racer("exec", "/bin/echo", canary.with_name("program")) == {"ran"}
    assert "forbidden" not in (said := racer("words", "allowed", "forbidden"))
    assert "allowed" in said
    result = shunt.run("/m/racer exec /bin/echo /bin/seq", timeout=200)
    assert (set(result.out.split()), "invalid floating point" in result.err) == ({"ran"}, False)


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("landlock_create_ruleset", "cannot use Landlock"),
        ("ptrace", "ptrace_scope"),
        ("seccomp", "5.19"),
    ],
)
def test_where_the_kernel_lacks_a_wall_no_program_runs(shunt, missing, message):
    def take_away():
        seccomp = ctypes.CDLL("libseccomp.so.2")
        seccomp.seccomp_init.restype = ctypes.c_void_p
        rules = ctypes.c_void_p(seccomp.seccomp_init(0x7FFF0000))
        number = seccomp.seccomp_syscall_resolve_name(missing.encode())
        seccomp.seccomp_rule_add(rules, 0x50000 | 38, number, 0)
        seccomp.seccomp_load(rules)

    with shunt.start("-c", "echo shell; python3 -c 'print(1)'", preexec_fn=take_away) as process:
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (125, b"shell\n")
    assert message in err.decode()
    assert "list `docker` or `ssh`" in err.decode()
