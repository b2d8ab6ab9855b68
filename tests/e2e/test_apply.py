"""`apply` writes all of the changes or none, and never over what a person did meanwhile."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
from collections import Counter

import pytest

from overlays import git, tree

HOST_CHANGED = "the host has changed it meanwhile"
MOVES = "cd /repo; mv src lib; mv a src; echo more >> b; ln -s b link; mkdir -m 500 shut"
WRITING_CALLS = "mkdirat,pwrite64,write,ftruncate,symlinkat,renameat,renameat2,unlinkat,syncfs"


@pytest.mark.parametrize(
    ("line", "touched"),
    [("mv a new", "new"), ("rm a", "a"), ("echo agent > a", "a"), ("rm -r src", "src/late")],
)
def test_one_conflict_applies_nothing(shunt, repo, line, touched):
    shunt.run(f"cd /repo; {line}; echo agent > b")
    shunt.write(f"repo/{touched}", "person\n")
    before = tree(repo)

    result = shunt.do("apply")

    assert (result.status, tree(repo)) == (1, before)
    assert re.search(rf"nothing was applied:\n/repo/\S+: {HOST_CHANGED}", result.err)
    assert any(json.loads(c)["conflicts"] for c in shunt.do("changes", "--json").out.splitlines())

    assert shunt.do("apply", "/repo/b").status == 0
    assert (repo / "b").read_text() == "agent\n"
    assert shunt.do("apply", "--force").status == 0
    assert shunt.do("changes").out == ""
    assert tree(repo).get(touched) != before[touched]


def test_a_full_disk_applies_nothing(shunt, repo):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    shunt.run("cd /repo; mv a moved; yes | head -c 2000000 > large")
    before = tree(repo)

    with shunt.start(*shunt.options, "apply", preexec_fn=limit_files) as process:
        assert b"nothing was applied:\n/repo/large: File too large" in process.stderr.read()

    assert (process.returncode, tree(repo)) == (1, before)


def contents(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def traced_apply(shunt, *options):
    command = ["strace", "-fo", "trace", *options, shunt.program, *shunt.options, "apply"]
    return subprocess.run(command, cwd=shunt.folder, env=shunt.env, capture_output=True)


@pytest.mark.plain_build
@pytest.mark.parametrize("fault", ["signal=KILL", "signal=INT", "error=ENOSPC"])
def test_a_fault_at_any_step_loses_nothing_and_the_next_apply_finishes(shunt, repo, fault):
    def start_again():
        shutil.rmtree(repo)
        shutil.copytree(shunt.folder / "start", repo)
        for path in shunt.folder.glob("state.db*"):
            path.unlink()
        assert shunt.run(MOVES).status == 0

    shutil.copytree(repo, shunt.folder / "start")
    before, moved = tree(repo), contents(repo) - {(repo / "b").read_bytes()}
    start_again()
    assert traced_apply(shunt, "-e", f"trace={WRITING_CALLS}").returncode == 0
    after = tree(repo)
    calls = Counter(re.findall(r"(?m)^\d+ +(\w+)\(", (shunt.folder / "trace").read_text()))
    assert calls.total() > 30

    for call, count in calls.items():
        for step in range(1, count + 1):
            start_again()
            traced_apply(shunt, "-e", f"trace={call}", "-e", f"inject={call}:{fault}:when={step}")
            assert contents(repo) >= moved, (call, step)
            if fault == "signal=INT":
                assert tree(repo) in (before, after), (call, step)
            again = shunt.do("apply")
            assert (again.status, again.err, tree(repo)) == (0, "", after), (call, step)
            assert shunt.do("changes").out == ""


@pytest.mark.parametrize(
    "read", ["cat a", "grep -r a .", "python3 -c 'open(\"a\").read()'", "cp a /tmp/copy"]
)
def test_the_base_is_what_the_agent_last_read(shunt, repo, read):
    shunt.run(f"cd /repo; {read}")
    shunt.write("repo/a", "person\n")
    shunt.run("echo agent > a")

    assert HOST_CHANGED in shunt.do("apply").err
    assert (repo / "a").read_text() == "person\n"

    shunt.do("discard")
    shunt.run("cat a; echo agent > a")
    assert shunt.do("apply").status == 0


@pytest.mark.parametrize(
    "look",
    ["grep -rl absent .", "grep -c a a", "rg -l a a", "wc a", "md5sum a", "file a", "cmp a b"]
    + ["chmod +x a; wc a; grep -rl absent ."],
)
def test_what_shows_no_content_does_not_count_as_reading_the_persons_edit(shunt, repo, look):
    shunt.run("cat /repo/a")
    shunt.write("repo/a", "person\n")
    shunt.run(f"cd /repo; {look}; echo agent > a")

    assert HOST_CHANGED in shunt.do("apply").err


def test_a_file_counts_as_read_again_only_once_its_turn_has_come(shunt, repo):
    for n in range(100):
        shunt.write(f"repo/{n:02}.json", "1\n")
    shunt.run("cd /repo; cat *.json")
    for n in (49, 55):
        shunt.write(f"repo/{n}.json", "2\n")
    shunt.write("repo/50.json", "}\n")
    shunt.run("jq . *.json; echo agent | tee 49.json 55.json")

    assert re.findall(r"\d+\.json", shunt.do("apply").err) == ["55.json"]


@pytest.mark.parametrize("read", ["rg 1 a", "wc a", "head -1 large"])
def test_a_touch_after_a_named_file_was_read_is_no_conflict(shunt, repo, read):
    shunt.write("repo/large", "line\n" * 500_000)
    name = read.split()[-1]
    shunt.run(f"cd /repo; {read}")
    os.utime(repo / name, (1, 1))
    shunt.run(f"echo agent > {name}")

    assert shunt.do("apply").status == 0


def test_a_touch_is_no_conflict(shunt, repo):
    shunt.run("cd /repo; cat b; echo agent >> a; rm src/c")
    for name in ["a", "b", "src/c"]:
        os.utime(repo / name, (1, 1))
    shunt.run("echo agent > b")

    assert shunt.do("apply").status == 0


def test_a_commit_is_applied_whole_or_not_at_all(shunt, git_repo):
    shunt.run("cd /repo; echo fix >> a; git commit -qam Fix")
    os.utime(git_repo / "b", (1, 1))
    git(git_repo, "status")
    assert "host has changed" not in shunt.do("changes").out
    shunt.write("repo/staged", "")
    git(git_repo, "add", "staged")

    assert f"/repo/.git/index: {HOST_CHANGED}" in shunt.do("apply").err
    assert git(git_repo, "log", "--format=%s") == "Start\n"

    git(git_repo, "rm", "-qf", "staged")
    assert shunt.do("apply").status == 0
    assert git(git_repo, "log", "--format=%s") == "Fix\nStart\n"
    assert git(git_repo, "status", "--short") == ""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_merge_combines_edits_to_different_lines(shunt, repo, end):
    def text(first, last):
        return end.join([first, *"2345678", last]).encode()

    shunt.write("repo/a", text("first", "last"))
    shunt.run("sed -i s/first/agent/ /repo/a")
    shunt.write("repo/a", text("first", "person"))

    assert "a merge can combine the edits" in shunt.do("apply").err
    assert shunt.do("apply", "--merge").status == 0
    assert (repo / "a").read_bytes() == text("agent", "person")

    shunt.run("sed -i s/agent/again/ /repo/a")
    shunt.write("repo/a", text("other", "person"))
    assert "the edits cannot be merged" in shunt.do("apply", "--merge").err
    assert (repo / "a").read_bytes() == text("other", "person")


def test_the_owner_and_holes_are_kept(shunt, repo):
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getgroups()[-1])
    os.chown(repo / "a", *owner)
    shunt.run("cd /repo; echo more >> a; truncate -s 900M sparse; echo end >> sparse")

    assert shunt.do("apply").status == 0

    changed, sparse = (repo / "a").stat(), (repo / "sparse").stat()
    assert (changed.st_uid, changed.st_gid) == owner
    assert (sparse.st_size, sparse.st_blocks < 1000) == ((900 << 20) + 4, True)


def test_another_folder_at_the_root_is_refused(shunt, repo):
    shunt.run("echo agent > /repo/new")
    repo.rename(shunt.folder / "aside")
    repo.mkdir()

    assert "is not the folder that the changes were made on" in shunt.do("apply").err
    assert tree(repo) == {}


@pytest.mark.parametrize(
    "later", ["echo evil >> a", "echo evil > new", "chmod +x a", "sed -i '$d' a", "rm b"]
)
def test_an_apply_can_rest_on_a_review(shunt, repo, later):
    shunt.run("cd /repo; echo good >> a; echo good >> src/c")
    review = shunt.do("review", "--json").json()["review"]
    shunt.run(later)
    before = tree(repo)

    result = shunt.do("apply", "--review", review)

    assert (result.status, tree(repo)) == (1, before)
    assert "it is not as the review showed it" in result.err
    assert "no review 'other'" in shunt.do("apply", "--review", "other").err
    assert shunt.do("apply", "--review", review, "/repo/src").status == 0
    assert shunt.do("apply", "--review", shunt.do("review").out.split()[-1]).status == 0


def test_a_mode_that_is_set_to_what_it_was_takes_no_copy(shunt, repo):
    shunt.write("repo/large", os.urandom(3_000_000))
    mounts = "mounts: {/repo: {vfs: overlay, config: {root: repo}}}"
    shunt.workspace(f"mode: exec\n{mounts}\nlimits: {{storage: 1MiB}}")
    shunt.options += ["--state", "state.db"]

    assert shunt.run("chmod -R u+w /repo && chmod +x /repo/a").status == 0
    assert shunt.do("apply").status == 0
    assert os.access(repo / "a", os.X_OK)
