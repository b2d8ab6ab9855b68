"""The processes that a real program starts are admitted like typed commands."""

import subprocess

import pytest

from sandboxed import outcome, python, with_profile

DENY = {"commands": {"deny": ["git push", {"reason": "removal is off", "commands": ["rm"]}]}}


@pytest.mark.parametrize(
    "line",
    [
        r"printf 'release:\n\trm q\n' > Makefile; make -s release",
        "dash -c 'nohup rm q'",
        "dash -c '/bin/../bin/rm q'",
        "ln -s /usr/bin/rm other; ./other q",
        "perl -e 'exec { \"/bin/rm\" } qw(ls q)'",
        python("import subprocess; subprocess.run('rm q', shell=True)"),
        python("import os; os.execve(os.open('/bin/rm', os.O_PATH), ['ls', 'q'], {})"),
        python("import os, threading; threading.Thread(target=os.execvp, args=('rm', 'xq')).start()"
               .replace("'xq'", "['x', 'q']")),
        r"printf '#!/bin/rm q\n' > s; chmod +x s; dash -c ./s",
        "node -e 'child_process.spawnSync(\"rm\", [\"q\"])'",
    ],
)  # fmt: skip
def test_a_denied_child_does_not_run(shunt, line):
    with_profile(shunt, DENY)
    result = shunt.json(f"cd /tmp; touch q; {line}; ls q")
    assert (result["stdout"], result["refusal"]["reason"]) == ("q\n", "removal is off")
    assert result["stderr"].count("policy denied: removal is off") == 1


@pytest.mark.parametrize(
    ("line", "is_denied"),
    [
        ("git push", True),
        ("git -C . -c a.b=push --git-dir .git --no-pager push origin", True),
        ("git -c alias.p=push p", True),
        ("git -c 'alias.p=!git push' p", True),
        ("dash -c '$(git --exec-path)/git-push'", True),
        ("$(git --exec-path)/git-push", True),
        ("git stash push", False),
        ("git log --grep push", False),
        ("git -C push status", False),
    ],
)
def test_a_rule_knows_where_gits_subcommand_stands(shunt, line, is_denied):
    with_profile(shunt, DENY)
    assert (shunt.json(f"git init -q /r; cd /r; {line}")["refusal"] is not None) == is_denied


def test_an_allow_list_covers_children(shunt):
    with_profile(shunt, {"commands": {"allow": ["dash", "chmod", "./tool", "seq"]}})
    line = """cd /tmp; printf '#!/usr/bin/env perl\\nprint 2' > tool; chmod +x tool
        dash -c 'seq 1; ./tool; perl -e print'"""
    result = shunt.json(line)
    assert (result["exit_code"], result["stdout"]) == (126, "1\n2")
    assert "perl: policy denied: it is not on the profile's allow list" in result["stderr"]


def test_a_path_rule_for_one_command_covers_it_as_a_child(shunt):
    with_profile(shunt, {"commands": {"deny": [{"commands": {"rm": ["/tmp/kept"]}}]}})
    assert shunt.run("cd /tmp; touch kept other; dash -c 'rm kept other; ls'").out == "kept\n"


def test_a_hook_hears_of_each_child_once(shunt):
    hook = """
        import json, os
        ctx = json.loads(os.environ["MIRAGE_POLICY_CTX"])
        if ctx["command"] == "seq":
            reason = f"{ctx['words']} {ctx['cwd']} {ctx['runtime']}"
            print(json.dumps({"kind": "deny", "reason": reason}))
    """
    shunt.write("hook.py", hook)
    with_profile(shunt, {"policy": {"pre_command": [{"script": "hook.py"}]}})
    assert (
        shunt.json("dash -c 'cd /tmp; seq 2'")["refusal"]["reason"] == "['seq', '2'] /tmp sandbox"
    )


def test_a_pending_ask_of_a_child_ends_the_line(shunt):
    with_profile(shunt, {"commands": {"ask": ["rm"]}})
    first, second = shunt.lines("touch /q; dash -c 'rm /q; echo went on'", "ls /q")
    assert (first["exit_code"], first["stdout"], first["refusal"]["kind"]) == (126, "", "pending")
    assert second["exit_code"] == 0


def test_children_are_on_record_without_the_values_of_variables(shunt):
    with_profile(shunt, DENY, env={"TOKEN": "sesame"})
    shunt.write("lines", "echo 'seq 1; printenv \"x$TOKEN\"; cd /tmp; rm q' > /s\ndash /s\n")
    shunt.cli(*shunt.options, "--audit", "log", stdin=(shunt.folder / "lines").read_text())
    text = (shunt.folder / "log").read_text()
    children = shunt.records("line")[1]["children"]
    assert [(c["words"], c["cwd"], c["refusal"] and c["refusal"]["kind"]) for c in children] == [
        (["seq", "1"], "/", None),
        (["printenv", "[withheld]"], "/", None),
        (["rm", "q"], "/tmp", "deny"),
    ]
    assert "sesame" not in text
    assert shunt.cli("replay", *shunt.options, "log").status == 0


def make_repository(shunt, *settings):
    shunt.write("repo/app.py", "print(1)\n")
    shunt.write("repo/config/dev.env", "canary\n")
    steps = ["git init -q", *settings, "git add .", "git commit -qm first"]
    identity = {
        f"GIT_{who}_{what}": "a" for who in ["AUTHOR", "COMMITTER"] for what in ["NAME", "EMAIL"]
    }
    folder = shunt.folder / "repo"
    subprocess.run(" && ".join(steps), shell=True, cwd=folder, env=shunt.env | identity, check=True)
    shunt.write("repo/untracked.key", "")
    return {"/repo": {"vfs": "disk", "config": {"root": "repo"}}}


@pytest.mark.parametrize(
    "profile",
    [
        {"paths": {"hide": ["*.env"]}},
        {"paths": {"hide": ["/repo/config"], "show": ["/repo"]}},
        {"commands": {"deny": [{"paths": ["/repo/config/dev.env"]}]}},
    ],
)
@pytest.mark.parametrize(
    "setting",
    [
        ":",
        "git config index.version 4",
        "git config core.splitIndex true",
        "rm -r .git && git init -q --object-format=sha256",
    ],
)
def test_git_cannot_show_or_drop_a_file_that_the_profile_keeps_back(shunt, profile, setting):
    with_profile(shunt, profile, mounts=make_repository(shunt, setting))
    for line in [
        "git show HEAD:config/dev.env",
        "git commit -am dropped",
        "git clone -q . /tmp/copy && cat /tmp/copy/config/*",
        "cat .git/index",
        "mv .git other",
    ]:
        result = shunt.json(f"cd /repo; {line}")
        assert (result["exit_code"] != 0, result["stdout"]) == (True, "")
        for text in [result["stderr"], result["refusal"]["reason"]]:
            assert "git tracks /repo/config/dev.env" in text
            assert "add /repo/.git to the profile's paths.show" in text
    assert outcome(shunt.run("python3 /repo/app.py")) == (0, "1\n", "")


@pytest.mark.parametrize(
    "paths",
    [
        {"hide": ["*.key"]},
        {"hide": ["*.env"], "show": ["/repo/.git"]},
        {"hide": ["*.env"], "show": [".git"]},
    ],
)
def test_git_works_if_nothing_tracked_is_hidden_or_the_profile_shows_it(shunt, paths):
    with_profile(shunt, {"paths": paths}, mounts=make_repository(shunt))
    assert outcome(shunt.run("git -C /repo log --format=%s")) == (0, "first\n", "")


def test_git_does_not_fall_back_to_a_repository_around_a_closed_one(shunt):
    mounts = {"/outer/repo": make_repository(shunt)["/repo"]}
    with_profile(shunt, {"paths": {"hide": ["*.env"]}}, mounts=mounts)
    result = shunt.json("git init -q /outer; cd /outer/repo; git rev-parse --show-toplevel")
    assert (result["stdout"], result["refusal"]["kind"]) == ("", "deny")
