"""What a review shows of work in a git repository."""

import re

import pytest

from overlays import git

FIX = """
    cd /repo; echo 'x = 1' > m.py; python3 -c 'import m'; echo noise > run.log; echo fix >> a
    git add -A; git commit -qm 'Mend a'; git status --short"""


def test_a_fix_is_its_files_and_its_commit(shunt, git_repo):
    assert shunt.run(FIX).status == 0

    assert re.sub(r"\b[0-9a-f]{7}\b", "ID", shunt.do("changes").out).splitlines() == [
        "modified /repo/a",
        "added    /repo/m.py",
        "modified /repo/.git/",
        "           refs/heads/main: ID -> ID",
        "           commit ID Mend a",
        "ignored  3 more that git ignores, which only --ignored applies",
    ]
    assert re.findall("(?m)^diff --git a(\\S+)", shunt.do("diff").out) == ["/repo/a", "/repo/m.py"]


def test_ignored_files_stay_pending_until_they_are_asked_for(shunt, git_repo):
    shunt.run(FIX)

    assert shunt.do("apply").status == 0
    assert git(git_repo, "status", "--short", "--ignored") == ""
    assert git(git_repo, "log", "--format=%s") == "Mend a\nStart\n"
    assert shunt.run("cat run.log").out == "noise\n"

    assert shunt.do("apply", "/repo/run.log").status == 0
    assert "/repo/__pycache__/" in shunt.do("changes", "--ignored").out
    assert shunt.do("apply", "--ignored").status == 0
    assert git(git_repo, "status", "-s", "--ignored") == "!! __pycache__/\n!! run.log\n"


@pytest.mark.parametrize(
    ("line", "source", "target"),
    [
        ("mv a a.log", "a", "a.log"),
        ("mv a x; mv x a.log; echo more >> a.log", "a", "a.log"),
        ("mv src __pycache__; sed -i '$a more' __pycache__/c", "src/c", "__pycache__/c"),
        ("mkdir d; mv a d; echo more >> d/a; mv d __pycache__", "a", "__pycache__/a"),
    ],
)
def test_a_file_that_is_moved_to_an_ignored_name_reaches_the_host(
    shunt, git_repo, line, source, target
):
    text = (git_repo / source).read_text()
    shunt.run(f"cd /repo; {line}")

    assert shunt.do("apply").status == 0
    assert (git_repo / target).read_text().startswith(text)


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("chmod 777 src", "mode: 755 -> 777"),
        ("chmod 777 .git/hooks", "/repo/.git/hooks/  (git may run this on the host)"),
        ("git stash drop -q 'stash@{1}'", "stashes are dropped"),
        ("echo x > e; git add e; git commit -qm Typo; rm e", "but not as the file is: e"),
        ("echo x >> a; git add a; sed -i '$d' a", "but not as the file is: a"),
        ("git commit -q --amend -m Other", "may be dropped"),
    ],
)
def test_what_a_diff_cannot_show_is_noted(shunt, git_repo, line, note):
    for text in "12":
        shunt.write("repo/b", text)
        git(git_repo, "stash")
    shunt.run(f"cd /repo; {line}")

    assert note in shunt.do("changes").out


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("echo evil > .git/hooks/pre-commit", ".git/hooks/pre-commit"),
        ("git config core.fsmonitor evil", ".git/config"),
        ("echo evil > .git/info/attributes", ".git/info/attributes"),
        ("echo 'gitdir: evil' > src/.git", "src/.git"),
    ],
)
def test_what_git_would_run_comes_first(shunt, git_repo, line, path):
    shunt.run(f"cd /repo; echo x > .a; {line}")

    first = shunt.do("changes").out.splitlines()[0]
    assert first.endswith(f" /repo/{path}  (git may run this on the host)")
    assert "evil" in shunt.do("diff").out.split("diff --git")[1]


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [("mv a z", "a", "z"), ("mv src lib", "src", "lib"), ("mv src lib", "src/c", "lib/c")],
)
def test_half_of_a_move_never_removes_the_only_copy(shunt, git_repo, line, old, new):
    shunt.run(f"cd /repo; {line}")

    refused = shunt.do("apply", f"/repo/{old}")
    assert (refused.status, f"moved to /repo/{new}; apply both" in refused.err) == (1, True)
    assert shunt.do("discard", f"/repo/{new}").status == 0
    assert shunt.do("apply").status == 0
    assert ((git_repo / old).exists(), (git_repo / new).exists()) == (True, False)


def test_discarding_a_backup_keeps_the_edit(shunt, git_repo):
    shunt.run("cd /repo; mv a a.bak; echo new > a")

    assert (shunt.do("discard", "/repo/a.bak").status, shunt.do("apply").status) == (0, 0)
    assert git(git_repo, "status", "--short") == " M a\n"
