"""The MCP tools ls, glob, grep and apply_patch."""

import pytest

TREE = r"""mkdir -p /w/src /w/build /w/.git; cd /w; echo build > .gitignore; echo one > .git/x
printf 'one\ntwo\nthree\n' > src/a.py; printf '\xef\xbb\xbfone\r\ntwo\r\n' > src/b.py
echo one > build/c.py; printf 'one\n\0' > binary; seq 500 > n"""
GUARDED = """
    mounts: {/w: {vfs: disk, config: {root: host}}}
    profiles:
      p:
        paths: {hide: [/w/hidden]}
        commands: {deny: [{reason: stay out, paths: [/w/denied]}]}
    profile: p
"""


@pytest.fixture
def wire(serve):
    started = serve()
    started.text("shell", command=TREE)
    return started


def envelope(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def test_ls(wire):
    assert wire.text("ls", path="src") == "a.py\t14 bytes\nb.py\t13 bytes\n"
    page = "binary\t5 bytes\nbuild/\n[results 3 to 4; go on with offset 5]\n"
    assert wire.text("ls", offset=3, limit=2) == page
    assert wire.failure("ls", path="n") == "n: Not a directory"


def test_glob(wire):
    assert wire.text("glob", pattern="*.py") == "/w/src/a.py\n/w/src/b.py\n"
    assert wire.text("glob", pattern="{build,none}/*", ignored=True) == "/w/build/c.py\n"
    assert "only with ignored" in wire.text("glob", pattern="c.py")


def test_grep(wire):
    assert wire.text("grep", pattern="^one$") == "/w/src/a.py:1:one\n/w/src/b.py:1:one\n"
    around = "src/a.py-2-two\nsrc/a.py:3:three\n"
    assert wire.text("grep", pattern="THR", ignore_case=True, path="src", context=1) == around
    assert wire.text("grep", pattern="o", glob="b.*", files_only=True) == "/w/src/b.py\n"
    assert "no results" in wire.text("grep", pattern="(", fixed=True)
    assert "parenthesis" in wire.failure("grep", pattern="(")


def test_the_pages_of_a_search_make_up_the_whole(wire):
    pages = [wire.text("grep", pattern=".", path="n", offset=first) for first in (1, 201, 401)]
    assert pages[0].endswith("go on with offset 201]\n")
    found = [line for page in pages for line in page.splitlines() if not line.startswith("[")]
    assert found == [f"n:{number}:{number}" for number in range(1, 501)]


def test_a_search_keeps_to_the_rules(shunt, serve):
    for name in ["hidden", "denied", "open"]:
        shunt.write(f"host/{name}", "one\n")
    wire = serve(GUARDED)
    found = wire.text("grep", pattern="one", path="/w")
    assert found.startswith("/w/open:1:one\n[") and "could not be read" in found
    assert "hidden" not in wire.text("glob", pattern="*", path="/w") + wire.text("ls", path="/w")


def test_a_unified_diff_keeps_how_the_file_was_saved(wire):
    patch = "--- a/src/b.py\n+++ b/src/b.py\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
    assert wire.text("apply_patch", patch=patch) == "Changed /w/src/b.py\n"
    assert wire.text("shell", command="xxd -p src/b.py") == "efbbbf6f6e650d0a320d0a\n"


def test_what_git_prints_applies(wire):
    make = """rm -r .git; git init -q; git add src n; echo 4 >> src/a.py; printf x > 'new file'
        git add -N 'new file'; rm n; git diff > /patch; git add -A
        cat /patch"""
    undo = "git apply -R /patch"
    patch = wire.text("shell", command=make + "; " + undo)
    wire.text("apply_patch", patch=patch)
    assert wire.text("shell", command="git diff --quiet; echo $?") == "0\n"


def test_a_patch_adds_moves_and_deletes(wire):
    move = ["*** Update File: src/a.py", "*** Move to: z.py", "@@", " one", "-two", "+2"]
    wire.text(
        "apply_patch", patch=envelope("*** Add File: d/new", "+x", *move, "*** Delete File: n")
    )
    assert (
        wire.text("shell", command="cat d/new z.py; ls src; [ ! -e n ]")
        == "x\none\n2\nthree\nb.py\n"
    )


def test_a_patch_that_does_not_fit_changes_nothing(wire):
    patch = envelope("*** Delete File: n", "*** Update File: src/a.py", "@@", "-none", "+2")
    assert "nothing was changed: /w/src/a.py: hunk 1" in wire.failure("apply_patch", patch=patch)
    assert wire.text("shell", command="wc -l < n") == "500\n"


def test_a_glob_may_exclude_or_start_above(wire):
    assert wire.text("grep", pattern="two", glob="!a.*", files_only=True) == "/w/src/b.py\n"
    assert wire.text("glob", pattern="../src/a*", path="/w/build") == "/w/build/../src/a.py\n"


@pytest.mark.parametrize(
    ("hunk", "cause"),
    [("@@ -1,3 +1,5 @@\n-one\n-two\n", "cut off"), ("@@ -1 +1 @@\n-one\n+one\r\n", "would stay")],
)
def test_a_diff_that_cannot_do_what_it_says(wire, hunk, cause):
    assert cause in wire.failure("apply_patch", patch="--- src/a.py\n+++ src/a.py\n" + hunk)


def test_gits_quoted_names_and_byte_order_marks(wire):
    edit = "echo 1 > é; git add .; echo 2 > é; : > 'ü x'; git add -N .; sed -i s/one/1/ src/b.py"
    keep = "git diff > /patch; cp src/b.py /b; git apply -R /patch 2>&-; cat /patch"
    wire.text(
        "apply_patch", patch=wire.text("shell", command=f"rm -r .git; git init -q; {edit}; {keep}")
    )
    assert wire.text("shell", command="cmp /b src/b.py; cat é 'ü x'") == "2\n"
