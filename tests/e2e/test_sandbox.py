"""The sandbox runtime, with its streams, files and limits."""

import shlex
import signal
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from sandboxed import SYSTEM_PYTHON, configure, outcome, python
from workers import status_of, workers_of

RULES = """
profile: p
profiles:
  p:
    commands:
      deny: [{reason: keys stay put, paths: [/data/key]}]
      ask: [{reason: needs sign-off, paths: [/data/guarded]}]
    paths: {hide: [/data/hidden]}
mounts: {/data: {vfs: disk, config: {root: data}}}
"""


def use(shunt, config="{}", rest="", captures="[python3, '@external']"):
    entry = f"{{name: sandbox, captures: {captures}, config: {config}}}"
    return shunt.workspace(f"mode: exec\nruntimes: [{entry}]\n{rest}")


@pytest.fixture
def box(shunt):
    use(shunt)
    return shunt


@pytest.fixture
def ruled(shunt):
    for name in ["key", "guarded", "hidden", "open"]:
        shunt.write(f"data/{name}", f"the {name} text\n")
    use(shunt, rest=RULES)
    return shunt


def descendants(pid):
    return [found for child in workers_of(pid) for found in [child, *descendants(child)]]


def test_arguments_variables_directory_and_streams(box):
    code = """
import os, sys
print(sys.argv[1:], os.getcwd(), os.environ["A"], sorted(os.environ), os.umask(0), sys.stdin.read())
open("/dev/stderr", "w").write("warned")
sys.exit(3)"""
    result = box.run(f"cd /tmp; umask 77; B=1; A='x y' {python(code)} '' '$B *'", stdin="in")
    names = ["A", "HOME", "LANG", "OLDPWD", "PATH", "PWD", "SHLVL", "TZ", "_"]
    expected = f"['', '$B *'] /tmp x y {names} 63 in\n"
    assert outcome(result) == (3, expected, "warned")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("no-such-program", (127, "", "bash: line 1: no-such-program: command not found\n")),
        ("dash -c 'kill -TERM $$'", (143, "", "")),
        ("dash -c 'echo 1; echo 2 >&2; echo 3' 2>&1", (0, "1\n2\n3\n", "")),
        ("dash -c yes | head -1; echo ${PIPESTATUS[0]}", (0, "y\n141\n", "")),
        ("yes | dash -c 'head -1'", (0, "y\n", "")),
        ('seq 3 | while read n; do dash -c "echo $n"; done', (0, "1\n2\n3\n", "")),
        (
            "seq 300000 | dash -c cat | dash -c 'tee /f | wc -l'; tail -1 /f",
            (0, "300000\n" * 2, ""),
        ),
        ("dash -c 'echo x' > /dev/full", (1, "", "dash: write error: No space left on device\n")),
        ("dash -c 'sleep 100 & echo left'", (0, "left\n", "")),
        ("timeout 0.2 dash -c 'sleep 100'", (124, "", "")),
        ("dash -c 'whoami; uname -n'", (0, "agent\nshunt\n", "")),
        ("dash -c 'cat /tmp'", (1, "", "cat: /tmp: Is a directory\n")),
        (
            "printf '\\0' > /x; chmod +x /x; /x",
            (126, "", "x: cannot execute binary file: Exec format error\n"),
        ),
        ('bash -c \'dash -c "trap \\"echo got\\" USR1; kill -USR1 0"\'', (0, "got\n", "")),
        ("dash -c 'mkfifo /dev/shm/p; echo a > /dev/shm/p & cat /dev/shm/p'", (0, "a\n", "")),
        ("dash -c 'cat \"$@\"' - <(echo a) <(seq 2)", (0, "a\n1\n2\n", "")),
    ],
)
def test_lines(box, line, expected):
    assert outcome(box.run(line)) == expected


FILE_OPERATIONS = """
import errno, fcntl, mmap, os, sqlite3
def attempt(call, *args):
    try: print(call(*args))
    except OSError as error: print(errno.errorcode[error.errno])
os.umask(0); os.makedirs("a/b", 0o757); print(oct(os.stat("a/b").st_mode))
f = open("a/b/f", "w+b", 0); f.write(b"hello"); os.rename("a", "c"); f.seek(9); f.write(b"!")
os.fchmod(f.fileno(), 0o640); print(open("c/b/f", "rb").read(), oct(os.stat("c/b/f").st_mode))
os.link("c/b/f", "hard"); os.symlink("hard", "soft")
print(os.path.samefile("soft", "c/b/f"), os.stat("hard").st_nlink, os.readlink("soft"))
with mmap.mmap(f.fileno(), 0) as mapped: mapped[:1] = b"J"
os.truncate("hard", 4); open("hard", "a").write("+"); print(open("soft").read())
os.utime("hard", ns=(1, 2000000003)); print(os.stat("hard").st_mtime_ns)
os.unlink("hard"); os.unlink("c/b/f"); f.truncate(2); f.seek(0)
print(f.read(), os.fstat(f.fileno()).st_size, fcntl.flock(f, fcntl.LOCK_EX))
for call in [(os.rmdir, "c"), (os.mkdir, "c"), (open, "soft"), (open, "c"), (os.mkdir, "n" * 300)]:
    attempt(*call)
for n in range(700): open(f"c/b/{n:040}", "x").close()
print(len(set(os.listdir("c/b"))), all(e.inode() == e.stat().st_ino for e in os.scandir("c")))
d = os.open("c", os.O_RDONLY); os.rename("c", "e"); os.fchdir(d); print(os.listdir(d), os.listdir())
print(os.stat("b", dir_fd=d).st_nlink, os.path.basename(os.getcwd()), os.fsync(d))
sparse = open("sparse", "wb"); sparse.seek(1 << 40); sparse.write(b"x"); sparse.close()
print(os.path.getsize("sparse"), os.remove("sparse"))
db = sqlite3.connect("db"); db.execute("pragma journal_mode=wal")
db.execute("create table t as select 5"); print(db.execute("select * from t").fetchall())
"""


@pytest.mark.parametrize("vfs", ["ram", "disk", "overlay"])
def test_files_behave_as_on_the_host(shunt, vfs):
    for name in ["host", "root"]:
        (shunt.folder / name).mkdir()
    command = [SYSTEM_PYTHON, "-c", FILE_OPERATIONS]
    expected = subprocess.check_output(command, cwd=shunt.folder / "host", text=True)
    config = "{}" if vfs == "ram" else "{root: root}"
    use(shunt, rest=f"mounts: {{/m: {{vfs: {vfs}, config: {config}}}}}")
    assert outcome(shunt.run(f"cd /m; {python(FILE_OPERATIONS)}")) == (0, expected, "")


def test_the_view_is_live(box):
    line = """echo old > /f
        dash -c 'cat /f; touch /seen; until [ -e /done ]; do :; done; cat /f' &
        until [ -e /seen ]; do sleep 0.01; done; echo new > /g; mv /g /f; touch /done; wait"""
    assert box.run(line).out == "old\nnew\n"


@pytest.mark.parametrize(
    "attempt",
    ["cat key", "ln -s key /l; cat /data/key", "ln -s /data/key l; cat l", "ln key h; cat h",
     "mv key m; cat m", "echo x > key", "cat /proc/self/cwd/key"],
)  # fmt: skip
def test_a_denied_file_stays_unreadable(ruled, attempt):
    result = ruled.json(f"cd /data; dash -c {shlex.quote(attempt)}")
    assert (result["stdout"], result["refusal"]["reason"]) == ("", "keys stay put")
    assert "Permission denied" in result["stderr"]
    assert (ruled.folder / "data/key").read_text() == "the key text\n"


def test_a_hidden_file_does_not_exist(ruled):
    result = ruled.json("dash -c 'echo /data/*; cat /data/open /data/hidden'")
    assert result["stdout"] == "/data/guarded /data/key /data/open\nthe open text\n"
    assert ("No such file" in result["stderr"], result["refusal"]) == (True, None)


def test_a_pending_ask_ends_the_line(ruled):
    result = ruled.json("dash -c 'cat /data/guarded; sleep 100'; echo went on")
    assert (result["exit_code"], result["stdout"]) == (126, "")
    assert result["refusal"]["kind"] == "pending"


def test_a_job_and_the_shell_share_an_open_file(box):
    code = """
import fcntl, mmap, os, time
f = open("/log", "a+b", 0); fcntl.flock(f, fcntl.LOCK_EX); f.write(b"one\\n")
while os.path.getsize("/log") < 8: time.sleep(0.01)
mmap.mmap(f.fileno(), 0)[:1] = b"O"; f.write(b"three\\n")"""
    line = f"""{python(code)} & until [ -s /log ]; do sleep 0.01; done
        tail -1 /log; flock -n /log true || echo locked; echo two >> /log; wait; cat /log"""
    assert outcome(box.run(line)) == (0, "one\nlocked\nOne\ntwo\nthree\n", "")


def test_what_a_program_wrote_outlasts_its_timeout(box):
    line = "timeout 1 dash -c 'exec > /f; echo kept; sleep 100'; cat /f"
    assert box.run(line).out == "kept\n"


def test_a_state_file_holds_what_a_running_job_has_written(shunt):
    line = "dash -c 'exec > /f; echo kept; sleep 100' & until [ -s /f ]; do sleep 0.01; done"
    with shunt.start("--state", "state", "--json") as process:
        process.stdin.write(line.encode() + b"\n")
        process.stdin.flush()
        process.stdout.readline()
        process.kill()
    assert shunt.run("cat /f", "--state", "state").out == "kept\n"


def test_signals_never_interrupt_a_call_on_a_path(box):
    code = """
import os, signal
signal.signal(signal.SIGALRM, lambda *_: None)
for n in range(3000):
    signal.setitimer(signal.ITIMER_REAL, (n % 100 + 1) * 2e-6)
    os.mkdir(f"/tmp/{n}"); os.stat(f"/tmp/{n}"); os.rmdir(f"/tmp/{n}")
signal.setitimer(signal.ITIMER_REAL, 0)"""
    assert outcome(box.run(python(code))) == (0, "", "")


def test_a_command_has_a_loopback_and_terminals_of_its_own(box):
    code = """
import http.server, os, pty, signal, socket, threading, urllib.request
server = http.server.HTTPServer(("localhost", 80), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(urllib.request.urlopen("http://localhost/tmp/f").read())
listener = socket.create_server(("127.0.0.1", 0)); place = listener.getsockname()
client = socket.create_connection(place); end, peer = listener.accept()
print(peer == client.getsockname(), client.getpeername() == place == end.getsockname())
signal.signal(signal.SIGALRM, signal.default_int_handler); signal.setitimer(0, 0.05)
try: listener.accept()
except KeyboardInterrupt: listener.close(); print(socket.socket().connect_ex(place))
socket.socket(socket.AF_UNIX).bind("/tmp/s")
master, slave = pty.openpty(); print(os.ttyname(slave).startswith("/dev/pts/"))"""
    result = box.run(f"printf text > /tmp/f; {python(code)}; ls /tmp")
    assert (result.status, result.out) == (0, "b'text'\nTrue True\n111\nTrue\nf\n"), result.err


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("head -c 3 \"$(python3 -c 'import os; print(os.__file__)')\"", 'r""'),
        ("ls -A /; find / -name os.py; dash -c 'ls -A /'", ".bash_history\ndev\ntmp\n" * 2),
        ("echo x > /usr/lib/x || touch /usr/x || rm /etc/passwd || echo no", "no\n"),
        ("test -e /usr/src || test -e /etc/shadow || cut -d: -f1 /etc/passwd", "root\nagent\n"),
        ("mkdir -p /etc /usr/local/bin; echo a > /etc/a; dash -c 'cat /etc/a; whoami'",
         "a\nagent\n"),
        ("command -v git; which perl; type gcc",
         "/usr/bin/git\n/usr/bin/perl\ngcc is /usr/bin/gcc\n"),
        ("[ $(which python3) = $(python3 -c 'import sys; print(sys.executable)') ] && echo y",
         "y\n"),
        ("command -v no-such-program || /usr/bin/env -S 'perl -e print(1)'", "1"),
    ],
)  # fmt: skip
def test_the_shell_reaches_the_systems_software(shunt, line, expected):
    assert shunt.run(line).out == expected


def test_a_mount_at_the_root_may_have_its_own_lib_and_bin(shunt):
    shunt.write("root/lib/own.py", "print('own')")
    shunt.write("root/bin/tool", "")
    configure(shunt, mounts={"/": {"vfs": "disk", "config": {"root": "root"}}})
    line = "python3 lib/own.py; /bin/dash -c 'echo new > /lib/new; ls /lib /bin'"
    assert outcome(shunt.run(line)) == (0, "own\n/bin:\ntool\n\n/lib:\nnew\nown.py\n", "")


def test_path_rules_leave_the_systems_software_alone(shunt):
    profile = {"paths": {"hide": ["/*", "*.py"], "show": ["/tmp"]}}
    configure(shunt, profiles={"p": profile}, profile="p")
    assert outcome(shunt.run("cd /tmp; " + python("import json; print(1)"))) == (0, "1\n", "")


def test_python_finds_the_packages_of_a_host_path(shunt):
    venv = shunt.folder / "venv"
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", venv], check=True)
    (next(venv.glob("lib/*/site-packages")) / "answer.py").write_text("value = 42")
    use(shunt, "{host_paths: [venv]}")
    code = "import answer, os; print(answer.value, os.access(answer.__file__, os.W_OK))"
    result = shunt.run(f"echo mine > /tmp/f; {python(code)}; dash -c 'cat /tmp/f'")
    assert outcome(result) == (0, "42 False\nmine\n", "")


def test_files_none(shunt):
    use(shunt, "{files: none}")
    line = "touch /tmp/mine; dash -c 'touch /tmp/own; ls /tmp; test -w /' || ls /tmp"
    assert shunt.run(line).out == "own\nmine\n"
    result = shunt.run("mkdir /w; cd /w; dash -c :")
    assert (result.status, "`files: none`" in result.err) == (125, True)
    assert shunt.run("dash -c :", "--dry-run").status == 126


def test_a_dry_run_changes_nothing(ruled):
    result = ruled.run("dash -c 'echo changed > /data/open'", "--dry-run")
    assert "-the open text\n+changed\n" in result.out
    assert (ruled.folder / "data/open").read_text() == "the open text\n"


def test_a_whole_line_runs_in_bash(shunt):
    use(shunt, captures="['*']")
    result = shunt.json("echo {a,b} > /f; cat /f /proc/$$/comm; :")
    assert (result["stdout"], result["runtimes"]["cat"]) == ("a b\nbash\n", "sandbox")


@pytest.mark.parametrize(
    ("key", "code"),
    [
        ("timeout", "time.sleep(100)"),
        ("memory", "os.fork(); os.fork(); held = b'x' * (30 << 20); time.sleep(100)"),
        ("memory", "os.system('head -c 100M /dev/zero > /dev/shm/f'); time.sleep(100)"),
        ("storage", "open('/f', 'wb').write(b'x' * (9 << 20))"),
        (
            "memory",
            "f = open(os.memfd_create('m'), 'wb'); f.write(b'x' * (40 << 20)); "
            "f.write(b'x' * (40 << 20)); time.sleep(100)",
        ),
        ("storage", "f = open('/f', 'wb'); os.remove('/f')\nwhile True: f.write(b'x' * 4096)"),
        ("jobs", "while True: os.fork()"),
        ("output", "while True: print('x' * 1000)"),
        ("jobs", "for _ in range(30): os.system('sleep 100 &')\ntime.sleep(100)"),
    ],
)
def test_limits_end_the_line(shunt, key, code):
    limits = {"timeout": 0.5, "memory": "64MiB", "storage": "4MiB", "output": "1MiB", "jobs": 20}
    use(shunt, rest=f"limits: {{{key}: {limits[key]}}}")
    shunt.write("runaway", python(f"import os, time\n{code}") + "; echo went on")
    result = shunt.cli(*shunt.options, "runaway")
    assert result.status == (124 if key == "timeout" else 125)
    assert f"limits.{key}" in result.err
    assert "went on" not in result.out


def test_memory_shared_after_a_fork_counts_once(shunt):
    use(shunt, rest="limits: {memory: 64MiB}")
    code = "import os, time; held = b'x' * (25 << 20); os.fork(); os.fork(); time.sleep(0.2)"
    assert outcome(shunt.run(python(code))) == (0, "", "")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_behind(box, ending):
    secret = uuid.uuid4().hex
    box.write("line", f"KEY={secret} dash -c 'setsid sleep 100 & echo up; while :; do ls /; done'")
    with box.start(*box.options, "line") as process:
        assert process.stdout.readline() == b"up\n"
        tree = [pid for pid in descendants(process.pid) if status_of(pid).get("Name") != "ls"]
        assert len(tree) >= 5
        assert not any(secret in Path(f"/proc/{pid}/cmdline").read_text() for pid in tree)
        process.send_signal(ending)
        process.communicate(timeout=30)
    deadline = time.monotonic() + (30 if ending == signal.SIGKILL else 0)
    while any(map(status_of, tree)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not any(map(status_of, tree))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{files: sync}", "'mount' or 'none'"),
        ("{host_paths: [/]}", "must be an absolute path below /"),
        ("{python: missing}", "missing: No such file"),
        ("{host_paths: [missing]}", "missing: No such file"),
    ],
)
def test_mistakes_in_the_config(shunt, config, message):
    use(shunt, config)
    result = shunt.run(":")
    assert (result.status, message in result.err) == (2, True)
