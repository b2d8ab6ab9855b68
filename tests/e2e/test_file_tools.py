"""The file tools between mounts, under rules, and as a policy sees them."""

import pytest

MOUNTS = """
mounts:
  /disk: {vfs: disk, config: {root: ./disk}}
  /frozen: {vfs: disk, mode: read, config: {root: ./frozen}}
"""
RULES = """
profile: careful
profiles:
  careful:
    commands:
      deny: [{reason: stays put, paths: [/disk/d/kept]}]
    paths: {hide: ["*.env"]}
"""


@pytest.fixture
def mounted(shunt):
    for name in ("disk/d/kept", "disk/d/open", "disk/d/x.env", "frozen/f"):
        shunt.write(name, name)
    shunt.workspace(MOUNTS)
    return shunt


def test_mv_between_mounts_keeps_modes_times_and_links(mounted):
    result = mounted.run(
        "mkdir -p t/s; echo x > t/s/f; ln t/s/f t/h; ln -s s/f t/l; chmod 750 t/s; chmod 600 t/h;"
        "touch -h -d @5 t/*; mv t /disk && mv /disk/t back; stat -c '%N %a %h %Y' back/*;"
        "cat back/l; ls /disk"
    )
    assert (result.err, result.out.splitlines()) == (
        "",
        ["'back/h' 600 2 5", "'back/l' -> 's/f' 777 1 5", "'back/s' 750 2 5", "x", "d"],
    )


def test_mv_keeps_the_source_if_the_copy_fails(mounted):
    result = mounted.run("mkdir t; echo x > t/f; mv t /frozen; echo $?; cat t/f")
    assert result.out == "1\nx\n"
    assert result.err == "mv: cannot create directory '/frozen/t': Read-only file system\n"


def test_mv_keeps_the_source_at_the_storage_limit(mounted):
    mounted.write("disk/big", "x" * (2 << 20))
    mounted.workspace(MOUNTS + "limits: {storage: 1MiB}")
    assert mounted.run("mv /disk/big /tmp").status == 125
    assert mounted.run("stat -c %s /disk/big").out == f"{2 << 20}\n"


def test_ln_keeps_the_old_file_if_it_cannot_link_across_mounts(mounted):
    result = mounted.run("echo old > f; ln -f /disk/d/open f; cat f")
    assert result.out == "old\n"
    assert "Invalid cross-device link" in result.err


# After its first few operations, a tool holds the directories that it has reached.
MANY = "cd /disk; mkdir -p a/b ab/b; touch a/b/{1..20};"


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("touch a/b/* ab/b/new; ls ab/b", "new\n"),
        ("chmod 600 a/b/* a a/b/1", "chmod: cannot access 'a/b/1': Permission denied\n"),
        ("rm -r a/b/* a a/b", "rm: cannot remove 'a/b': No such file or directory\n"),
        ("mv a/b/* a/b a/b/1 ab/b", "mv: cannot stat 'a/b/1': No such file or directory\n"),
        ("echo x >/tmp/f; ln -s /tmp a/b/l; cat a/b/{1..20} a/b/l/f", "x\n"),
        ("cp -a a ab/b; diff -r a ab/b/a; find ab -type f | wc -l", "20\n"),
    ],
)
def test_a_tool_sees_its_own_changes_to_directories(mounted, line, printed):
    assert mounted.run(f"{MANY} {{ {line}; }} 2>&1").out == printed


def test_a_tool_sees_a_change_through_another_mount_of_the_folder(mounted):
    mounted.workspace(MOUNTS + "  /same: {vfs: disk, config: {root: ./disk}}")
    result = mounted.run(f"{MANY} chmod 600 a/b/* /same/a a/b/1")
    assert result.err == "chmod: cannot access 'a/b/1': Permission denied\n"


def test_tools_work_in_more_directories_than_they_hold(mounted):
    line = "cd /disk; d=$(printf '%s/' {1..40}); mkdir -p t/{a,b}/$d; touch t/{a,b}/$d/{1..9};"
    line += "cp -r t u; chmod -R go= u; find u -perm 600 | wc -l; rm -r t u; ls"
    assert mounted.run(line).out == "18\nd\n"


def test_chmod_changes_a_file_once_for_each_of_its_names(mounted):
    line = "cd /disk; mkdir t; touch t/{100..299}; chmod 421 t/*; for n in {100..299}; do"
    line += " ln t/$n t/$n.too; done; chmod -R g=o,o=u t; stat -c %a t/* | uniq -c"
    assert mounted.run(line).out.split() == ["400", "444"]


def test_chmod_of_a_tree_keeps_to_rules_and_to_a_read_only_mount(mounted):
    mounted.workspace(MOUNTS + RULES)
    result = mounted.run("chmod -R 700 /disk /frozen; stat -c '%a %n' /disk/d/open /frozen/f")
    assert result.out == "700 /disk/d/open\n644 /frozen/f\n"
    assert "'/disk/d/kept': Permission denied" in result.err
    assert "'/frozen/f': Read-only file system" in result.err
    mounted.workspace(MOUNTS)
    assert mounted.run("stat -c %a /disk/d/{kept,x.env}").out == "644\n644\n"


@pytest.mark.parametrize("start", ["", "old"])
@pytest.mark.parametrize("mount", ["/disk", "/tmp"])
def test_an_open_file_gives_what_is_added_after_its_end_was_read(mounted, mount, start):
    line = f"cd {mount}; printf '{start}' >log; exec 3<log; cat <&3; echo new >>log; cat <&3"
    assert mounted.run(line).out == f"{start}new\n"


@pytest.mark.parametrize("start", ["", "a longer line"])
def test_tail_follows_a_log_on_disk_that_is_or_becomes_empty(mounted, start):
    line = f"cd /disk; printf '{start}' >log; {{ sleep 0.2; : >log; sleep 0.2; echo new >>log; }} &"
    assert mounted.run(f"{line} timeout 20 tail -f log | head -n 1").out == f"{start}new\n"


def test_walks_can_stay_on_one_mount(mounted):
    result = mounted.run("find / -xdev -path '/disk*'; du -ax / | grep -c disk; stat -c %m /disk/d")
    assert result.out == "/disk\n0\n/disk\n"


@pytest.mark.parametrize(
    "line",
    [
        "rm -rf /disk/d",
        "find /disk/d -delete",
        "find /disk/d -type f -exec rm {} +",
        "mv /disk/d /tmp",
        "echo new > kept; cp -f kept /disk/d",
        "ln -sf nowhere /disk/d/kept",
        "truncate -s 0 /disk/d/kept",
    ],
)
def test_no_tool_changes_a_denied_or_hidden_file(mounted, line):
    mounted.workspace(MOUNTS + RULES)
    assert mounted.run(line).status != 0
    mounted.workspace(MOUNTS)
    assert mounted.run("cat /disk/d/kept /disk/d/x.env").out == "disk/d/keptdisk/d/x.env"


@pytest.mark.parametrize("line", ["ls -aR", "find", "tree -a", "du -a", "cp -rv . /tmp/c"])
def test_no_tool_shows_a_hidden_file(mounted, line):
    mounted.workspace(MOUNTS + RULES)
    result = mounted.run(f"cd /disk; {line}")
    assert "open" in result.out
    assert "x.env" not in result.out + result.err


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        ("cp a b c", ["/a", "/b"], ["/c"]),
        ("cp -t c a", ["/a"], ["/c"]),
        ("mv a b", ["/a"], ["/a", "/b"]),
        ("chmod u+x a", [], ["/a"]),
        ("chmod -x a", [], ["/a"]),
        ("split -l 1 a b", ["/a"], ["/b"]),
        ("find a -name b -delete", ["/a"], ["/a"]),
        ("find a -newer b -fprint c", ["/a", "/b"], ["/c"]),
    ],
)
def test_a_policy_sees_what_is_read_and_written(shunt, line, reads, writes):
    command = shunt.explain(line)["ctx"]["commands"][0]
    assert (command["reads"], command["writes"]) == (reads, writes)


def test_a_policy_sees_the_commands_of_find(shunt):
    commands = shunt.explain(r"find $x -name -exec -exec wc {} + -ok rm {} \;")["ctx"]["commands"]
    assert [command["command"] for command in commands] == ["find", "wc", "rm"]


@pytest.mark.parametrize(
    ("work", "check"),
    [
        ("cp -rv from to", "diff -r from to"),
        ("cp -r from /tmp/to; mv -v /tmp/to to", "diff -r from to"),
        ("mkdir to; install -v from/* to", "diff -r from to"),
        ("mkdir to; ln -v from/* to", "diff -r from to"),
        ("mkdir to; tar cf - -C from . | tar xvf - -C to", "diff -r from to"),
        ("tar cvf a.tar -C from .", "mkdir to; tar xf a.tar -C to; diff -r from to"),
        ("zip -qrj a.zip from; unzip a.zip -d to", "diff -r from to"),
        ("zip -rj a.zip from", "unzip -q a.zip -d to; diff -r from to"),
        ("mkdir to; diff -ruN to from | patch -d to -p1", "diff -r from to"),
        ("chmod -v 600 from/*", "! find from -type f ! -perm 600 | grep ."),
        ("mkdir -v from/d{1..600}", "test -d from/d600"),
        ("mkdir from/d{1..600}; rmdir -v from/d*", "! ls from | grep d"),
        ("rm -rv from", "! test -e from"),
    ],
)
def test_a_tool_finishes_its_changes_when_nobody_reads_its_report(mounted, work, check):
    for n in range(600):
        mounted.write(f"disk/from/file-{n}", f"{n}\n")
    line = f"cd /disk; {{ yes; {work}; }} 2>&1 | true; echo ${{PIPESTATUS[0]}}; {check}"
    result = mounted.run(line)
    assert (result.out, result.err, result.status) == ("141\n", "", 0)
