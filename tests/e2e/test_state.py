"""Overlays, dry runs, snapshots and the state file, through the command line."""

import json
import random
import resource
import signal
import sqlite3
import subprocess
import time

import pytest

from far_sides import eventually
from http_server import W
from overlays import tree

WORKSPACE = """
    mode: exec
    env: {TOKEN: hunter2}
    mounts:
      /repo: {vfs: overlay, config: {root: repo}}
      /disk: {vfs: disk, config: {root: disk}}
    runtimes: [monty, {name: docker, config: {container: absent}}]
    profile: p
    profiles: {p: {commands: {ask: [seq]}}}
"""
EDITS = """
    cd /repo; echo more >> a; rm b; mv sub moved; echo new > moved/new; ln -s a link; chmod 755 run
"""


@pytest.fixture
def kept(shunt):
    """Each run is a new process on one state file."""
    for name in ["repo/a", "repo/b", "repo/run", "repo/sub/c", "disk/d"]:
        shunt.write(name, f"{name}\n")
    shunt.workspace(WORKSPACE)
    shunt.options += ["--state", "state.db"]
    return shunt


def test_an_overlay_leaves_the_host_alone_until_it_is_applied(kept):
    repo = kept.folder / "repo"
    before = tree(repo)
    assert kept.run(EDITS).status == 0
    assert tree(repo) == before

    assert kept.do("changes").out.splitlines() == [
        "modified /repo/a",
        "deleted  /repo/b",
        "added    /repo/link",
        "added    /repo/moved/",
        "added    /repo/moved/c",
        "added    /repo/moved/new",
        "modified /repo/run",
        "deleted  /repo/sub/",
        "deleted  /repo/sub/c",
    ]
    subprocess.run(["cp", "-a", repo, kept.folder / "patched"], check=True)
    patch = ["patch", "-s", "-p2", "-d", kept.folder / "patched"]
    subprocess.run(patch, input=kept.do("diff").out, text=True, check=True)

    assert kept.do("apply").status == 0
    assert tree(repo) == tree(kept.folder / "patched") != before
    assert kept.do("changes").out == ""
    kept.write("repo/a", "the host's again\n")
    assert kept.run("cat /repo/a").out == "the host's again\n"


def test_untouched_files_follow_the_host(kept):
    kept.run("ls /repo; echo x > /repo/sub/mine")
    kept.write("repo/sub/late", "late\n")

    assert kept.run("ls /repo/sub; cat /repo/sub/late").out == "c\nlate\nmine\nlate\n"


def test_apply_and_discard_take_paths(kept):
    kept.run(EDITS)

    assert kept.do("apply", "/repo/moved/new").status == 0
    assert kept.do("discard", "/repo/sub/c", "/repo/a").status == 0
    assert [p.name for p in (kept.folder / "repo/moved").iterdir()] == ["new"]
    assert kept.run("cat a sub/c moved/*").out == "repo/a\nrepo/sub/c\nrepo/sub/c\nnew\n"

    kept.do("discard")
    assert kept.run("ls /repo").out.split() == ["a", "b", "moved", "run", "sub"]
    assert "not in an overlay" in kept.do("apply", "/disk").err


def test_a_dry_run_changes_no_mount_and_no_session(kept):
    kept.run("x=1; echo old > /tmp/t")
    line = 'cd /tmp; echo $x; x=2; echo new > t; rm /disk/d; python3 -c \'open("/repo/n", "w")\''

    result = kept.run(line, "--dry-run")

    assert result.out.splitlines() == [
        "1",
        "diff --git a/tmp/t b/tmp/t",
        "--- a/tmp/t",
        "+++ b/tmp/t",
        "@@ -1 +1 @@",
        "-old",
        "+new",
        "diff --git a/disk/d b/disk/d",
        "deleted file mode 100644",
        "--- a/disk/d",
        "+++ /dev/null",
        "@@ -1 +0,0 @@",
        "-disk/d",
        "diff --git a/repo/n b/repo/n",
        "new file mode 100644",
    ]
    assert kept.run("echo $x $PWD; cat /tmp/t /disk/d /repo/n").out == "1 /\nold\ndisk/d\n"
    refused = kept.json("make", "--dry-run")
    assert (refused["exit_code"], refused["changes"]) == (126, [])
    assert "dry run" in refused["stderr"]


def test_a_session_survives_a_restart(kept):
    show = "declare -p a m i r n d; type f al; trap -p; umask; shopt nullglob; echo $- $PWD; dirs"
    first = kept.run(
        "a=(x [5]=$'\\xff\\n'); declare -A m=([k]=1 ['a b']=2); declare -i i=3; declare -rx r=4;"
        "declare -n n=a; declare -l d; f() { cat <<E\n$1\nE\n}; alias al='ls -l'; trap : USR1;"
        "umask 077; shopt -s nullglob expand_aliases; set -u;"
        f"pushd /tmp > /dev/null; {show}; (exit 7)"
    )

    assert (first.status, first.err) == (7, "")
    assert kept.run(f"echo $?; {show}; f works").out == f"7\n{first.out}works\n"
    assert kept.run("head -c 4 /.bash_history").out == "a=(x"


def test_files_survive_a_restart(kept):
    show = "stat -c '%n %F %a %h %s %y' *; cat f l | cksum; cksum < s"
    first = kept.run(
        "cd /tmp; yes | head -c 700000 > f; ln f h; ln -s f l; mkdir -m 500 d; : > $'\\xff';"
        f"truncate -s 1M s; echo end >> s; {show}"
    )
    assert kept.run(show).out == first.out

    second = kept.run(f"truncate -s 300000 f; echo x >> h; rm $'\\xff'; mv d e; {show}")
    assert kept.run(show).out == second.out != first.out


def test_an_ask_survives_and_credentials_are_not_stored(kept):
    ask = kept.json("seq 1")["refusal"]["ask_id"]

    assert kept.json("seq 1")["refusal"]["ask_id"] == ask
    assert kept.run("printenv TOKEN").out == "hunter2\n"
    assert not any(b"hunter2" in path.read_bytes() for path in kept.folder.glob("state.db*"))
    assert (kept.folder / "state.db").stat().st_mode & 0o077 == 0


def test_snapshot_restore_and_fork(kept):
    show = "echo $x; cat /tmp/t /repo/a"
    kept.run("x=1; echo one | tee /tmp/t > /repo/a")
    assert kept.do("snapshot", "first").out == "first\n"
    kept.run("x=2; echo two > /tmp/t; rm /repo/a")
    assert kept.do("fork", "now.db").status == kept.do("fork", "then.db", "first").status == 0

    assert kept.do("restore", "first").status == 0
    assert kept.run(show).out == "1\none\none\n"
    assert kept.cli("-f", "workspace.yaml", "--state", "now.db", "-c", show).out == "2\ntwo\n"
    assert kept.cli("-f", "workspace.yaml", "--state", "then.db", "-c", show).out == "1\none\none\n"

    assert "already" in kept.do("fork", "now.db").err
    assert "already" in kept.do("snapshot", "first").err
    assert "did you mean 'first'" in kept.do("restore", "frist").err
    kept.do("drop-snapshot", "first")
    assert kept.do("snapshots").out == ""


def test_equal_data_is_stored_once_and_freed(kept):
    def stored():
        with sqlite3.connect(kept.folder / "state.db") as database:
            size = database.execute("SELECT total(length(bytes)) FROM blobs").fetchone()[0]
        database.close()
        return size

    kept.run("head -c 1000000 /dev/urandom > /tmp/a; cp /tmp/a /tmp/b")
    kept.do("snapshot", "s")
    kept.run("rm /tmp/a /tmp/b")
    assert stored() == 1000000
    kept.do("drop-snapshot", "s")
    assert stored() == 0


def damage(path):
    content = path.read_bytes()
    path.write_bytes(content.replace(b"needle", b"noodle"))


def make_newer(path):
    with sqlite3.connect(path) as database:
        database.execute("PRAGMA user_version = 3")
    database.close()


def make_foreign(path):
    path.unlink()
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE mine (x)")
    database.close()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (damage, "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_text("my notes\n" * 50), "not a state file"),
        (make_newer, "format version 3"),
        (make_foreign, "another program's database"),
    ],
)
def test_a_bad_file_is_refused_and_left_alone(kept, spoil, message):
    path = kept.folder / "state.db"
    kept.run("echo nee''dle > /tmp/f")
    spoil(path)
    before = path.read_bytes()

    result = kept.run("echo ran")

    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert path.read_bytes() == before


def test_a_workspace_without_a_stored_mount_is_refused(kept):
    kept.run("true")

    assert "'overlay /repo'" in kept.cli("--state", "state.db", "-c", "true").err


def ask(process, line):
    process.stdin.write(line.encode() + b"\n")
    process.stdin.flush()
    return json.loads(process.stdout.readline())


def test_a_second_writer_is_refused(kept):
    with kept.start(*kept.options, "--json") as first:
        ask(first, "true")
        assert "another workspace is using it" in kept.run("true").err


def test_a_full_disk_fails_the_line_and_keeps_the_last_state(kept):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    with kept.start(*kept.options, "--json", preexec_fn=limit_files) as process:
        assert ask(process, "echo safe > /tmp/f")["exit_code"] == 0
        failed = ask(process, "head -c 5000000 /dev/urandom > /tmp/f")

    assert failed["exit_code"] == 125
    assert "it is not saved" in failed["stderr"]
    assert kept.run("cat /tmp/f").out == "safe\n"


def test_200_kills_lose_no_finished_line(kept):
    line = b"n=$((n + 1)); echo $n > /tmp/a; printf '%9000s' $n > /repo/a; echo $n\n"
    dice = random.Random(1)
    finished = 0
    for _ in range(200):
        with kept.start(*kept.options, "--json", bufsize=0) as process:
            if dice.random() < 0.9:
                state = ask(process, "echo ${n:=0} $(< /tmp/a) $(< /repo/a)")["stdout"].split()
                if finished > 0:
                    assert len(set(state)) == 1
                    assert finished <= int(state[0])
                process.stdin.write(line * 50)
            time.sleep(dice.random() / 80)
            process.kill()
            for answer in process.stdout.read().split(b"\n")[:-1]:
                finished = int(json.loads(answer)["stdout"])
    assert finished > 0


def crash_during(start_server, line, meanwhile):
    """Kills the server after another session's line, and gives a client of the next one."""
    operator = start_server("--state", "state")
    operator.run("echo old | tee /tmp/f /tmp/gone > /repo/notes.txt")
    with operator.agent().start(f"{W}/shell", {"command": f"{line}; : > /ready; sleep 60"}):
        eventually(lambda: operator.call("GET", f"{W}/files", path="/ready").status == 200)
        assert operator.run(meanwhile)["exit_code"] == 0
        operator.process.kill()
        operator.process.wait()
    return start_server("--state", "state")


def test_a_crash_keeps_no_part_of_an_unfinished_line(start_server):
    line = "exec 3> /tmp/f 4> /repo/notes.txt; rm /tmp/gone; mkdir /tmp/d; echo x > /repo/new"

    operator = crash_during(start_server, line, "echo other | tee /tmp/other > /repo/other")

    shown = operator.run("cd /tmp; ls . /repo /ready; cat f other /repo/*")["stdout"]
    assert shown.split() == ".: f gone other /repo: notes.txt other old other old other".split()


def test_a_crash_keeps_what_a_finished_line_built_on(start_server):
    line = "mkdir /tmp/d; echo first > /tmp/log; echo lost | tee /tmp/f > /tmp/d/theirs"

    operator = crash_during(start_server, line, "echo second >> /tmp/log; echo x > /tmp/d/mine")

    assert operator.run("cd /tmp; cat log f; ls d")["stdout"] == "first\nsecond\nold\nmine\n"
