"""Other cores list a tree's directories ahead of a walk. No answer or rule may show that."""

import os
import random
import shutil
import subprocess

import pytest

WALKS = [
    "find t | sort",
    "find t -name 'd1*' -prune -o -type f -print | sort",
    "find t -maxdepth 2 -empty | sort",
    "find t -depth ! -type d -size +0 -printf '%p %s %m\\n' | sort",
    "find -L t -type f | sort",
    "find t -type f -exec cksum {} + | sort",
    "find t -type f -print0 | sort -z | xargs -0 head -c 9",
    "wc -c t/*/*/f* t/link/*/f* t/d1/../d2/*/f*",
    "echo t/*/*/*/* t/*/d1/* t/*/*/f3 t/*/*/ t/*/d[01]/../*/f2 ./t//*//d2/* t/*/*/none t/*/*/.*",
    "shopt -s globstar; echo t/*/**/f1 t/**/d1/*/* t/**/d2/**/f4",
    "du -b --inodes t | sort",
    "du -s --inodes t/*; du -sb --exclude=f1 t/d*/; du -Lsc --inodes t/[fl]* t/d[125]*",
    "grep -rc 7 t | sort; grep -rL 7 t | sort; rg --files-without-match 7 t | sort",
    "grep -r --exclude-dir=d2 7 t | sort",
    "rg -c -g '!d3*' 7 t | sort",
    "ls -R t",
    "ls -Rra t/",
    "ls -RLF t",
    "ls -Rs1S --group-directories-first -I 'd*' t",
    "ls -Rgo --time-style=+ t | grep -v '^d\\|^total'",
    "tar cf - t | tar tf - | sort",
    "diff -r t u",
    "diff -rqN -x 'f2' t u",
    "rm -rf c; cp -a t c; diff -r --no-dereference t c; find c -printf '%p %m %T@\\n' | sort",
]


def write_tree(shunt):
    dice = random.Random(1)
    for n in range(900):
        above = [f"d{dice.randrange(40)}"] + [f"d{dice.randrange(4)}" for _ in range(n % 5)]
        shunt.write("/".join(["t", *above, f"f{n % 7}"]), "7\n" * (n % 3) + "x" * (n % 90) ** 2)
    for n in range(300):
        shunt.write(f"t/flat/f{n}", str(n))
    shunt.write("t/" + "deep/" * 30 + "f", "7")
    (shunt.folder / "t/d30/empty").mkdir()
    (shunt.folder / "t/link").symlink_to("d5")
    shutil.copytree(shunt.folder / "t", shunt.folder / "u", symlinks=True)
    for name in ["flat/f2", "flat/f170", "flat/f171", "d9/new/f"]:
        shunt.write(f"u/{name}", "177")


@pytest.mark.parametrize("kind", ["disk", "overlay"])
def test_walks_agree_with_gnu(shunt, kind):
    write_tree(shunt)
    shunt.workspace(f"mode: write\nmounts: {{/w: {{vfs: {kind}, config: {{root: .}}}}}}")
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    for line in WALKS:
        real = subprocess.run(
            ["bash", "-c", line], cwd=shunt.folder, env=environment, capture_output=True, text=True
        )
        ours = shunt.run(f"cd /w; {line}")
        assert (line, ours.status, ours.out) == (line, real.returncode, real.stdout)


def test_a_walk_sees_what_an_overlay_has_changed(shunt):
    write_tree(shunt)
    shunt.workspace("mode: write\nmounts: {/w: {vfs: overlay, config: {root: .}}}")
    line = """rm -r t/d20/d1 t/d25; mv t/d31 t/d32/moved; echo 7 >t/d33/d0/new; chmod 700 t/d34/d2
        find t -printf '%p %m\\n' | sort; grep -rc 7 t | sort; cksum t/*/*/[fn]* t/*/d0/new"""
    ours = shunt.run(f"cd /w; {line}").out
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    real = subprocess.check_output(["bash", "-c", line], cwd=shunt.folder, env=environment)
    assert ours == real.decode()


@pytest.mark.parametrize(
    "line", ["find t -type f", "grep -rl x t", "ls -R t", "du -a t", "tar cvf /dev/null t"]
)
def test_a_closed_directory_stays_closed(shunt, line):
    for n in range(200):
        shunt.write(f"t/{n:03}/in/file{n}", "x")
    (shunt.folder / "t/150/in").chmod(0o300)
    (shunt.folder / "t/160").chmod(0o600)
    shunt.workspace("mounts: {/w: {vfs: disk, config: {root: .}}}")
    result = shunt.run(f"cd /w; {line}")
    shown = [n for n in range(200) if f"file{n}\n" in result.out]
    assert shown == [n for n in range(200) if n not in (150, 160)]
    assert result.err.count("Permission denied") >= 2


@pytest.mark.parametrize("kind", ["disk", "overlay"])
@pytest.mark.parametrize("glob", ["t/*/in/*", "t/*/*/f", "t/*/*/*"])
def test_a_glob_leaves_out_what_is_closed_denied_or_hidden(shunt, kind, glob):
    for n in range(200):
        shunt.write(f"t/{n:03}/in/f", "x")
    (shunt.folder / "t/150/in").chmod(0)
    (shunt.folder / "t/160").chmod(0o600)
    shunt.workspace(f"""
        mounts: {{/w: {{vfs: {kind}, config: {{root: .}}}}}}
        profile: p
        profiles:
          p:
            commands: {{deny: [{{paths: [/w/t/170/in]}}]}}
            paths: {{hide: [/w/t/180/in, /w/t/190/in/f]}}""")
    shown = shunt.run(f"cd /w; echo {glob}").out.split()
    assert shown == [f"t/{n:03}/in/f" for n in range(200) if n not in range(150, 200, 10)]


def test_a_search_knows_its_own_output_among_many_files(shunt):
    for n in range(200):
        shunt.write(f"t/{n:03}/f", "x\n")
    shunt.workspace("mode: write\nmounts: {/w: {vfs: disk, config: {root: .}}}")
    line = "cd /w; grep -r absent t >t/150/out; echo $?; rg x t >t/150/out; wc -l t/150/out"
    result = shunt.run(line)
    assert (result.out, result.err) == (
        "2\n200 t/150/out\n",
        "grep: t/150/out: input file is also the output\n",
    )


def test_find_sees_what_a_batch_has_changed(shunt):
    for n in range(700):
        shunt.write(f"t/{n:03}/{'n' * 200}", "")
    shunt.workspace("mode: write\nmounts: {/w: {vfs: disk, config: {root: .}}}")
    batch = """sh -c 'for d in t/*; do : >$d/old; done; echo "$@" | wc -w' sh"""
    counts = shunt.run(f"cd /w; find t -type f -exec {batch} {{}} +").out.split()
    assert sum(map(int, counts)) == 700 + (700 - int(counts[0]) - 1)


def test_a_loop_sees_each_change_to_the_way_to_its_files(shunt):
    shunt.write("disk/a/b/f", "")
    shunt.workspace("mode: write\nmounts: {/d: {vfs: disk, config: {root: disk}}}")
    line = """cd /d; look() { for _ in 1 2; do [ -f a/b/f ]; printf %s $?; done; }
        for _ in {1..100}; do
            look; chmod 600 a; look; chmod 700 a; look; mv a z; look; mv z a; echo
        done | uniq -c"""
    assert shunt.run(line).out.split() == ["100", "00110011"]
