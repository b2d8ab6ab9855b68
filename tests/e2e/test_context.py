"""What a route policy sees of a line."""

import json
import re

import pytest


def commands(shunt, line):
    return shunt.explain(line)["ctx"]["commands"]


def test_the_whole_context_as_a_script_sees_it(shunt):
    shunt.write("policy.py", 'import json\n{"deny": json.dumps(ctx)}')
    shunt.workspace("{mounts: {/data: {vfs: ram}}, route_policy: ./policy.py}")

    ctx = json.loads(shunt.json("python3 /jobs/a.py --fast")["refusal"]["reason"])

    session_id = ctx.pop("session_id")
    assert re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f-]{17}", session_id)
    caller = {"session": {"session_id": session_id, "cwd": "/"}}
    assert ctx == {
        "line": "python3 /jobs/a.py --fast",
        "commands": [
            {
                "command": "python3",
                "words": ["python3", "/jobs/a.py", "--fast"],
                "builtin": True,
                "paths": ["/jobs/a.py"],
                "reads": ["/jobs/a.py"],
                "writes": [],
                "dynamic": False,
                "argv": ["/jobs/a.py", "--fast"],
                "tokens": ["python3", "/jobs/a.py", "--fast"],
                "program": ["python3"],
                "tool": True,
                "walks": False,
                "write": False,
                "line": "python3 /jobs/a.py --fast",
                "cwd": "/",
                "session_id": session_id,
                "caller": caller,
            }
        ],
        "caller": caller,
        "command": "python3",
        "builtin": True,
        "cwd": "/",
        "env": {},
        "agent_id": "",
        "mounts": ["/.bash_history/", "/data/", "/dev/", "/"],
        "profile": "",
        "dynamic": False,
    }


def test_the_context_follows_the_session(shunt):
    shunt.write(
        "policy.py", 'import json\n{"deny": json.dumps(ctx)} if "?" in ctx["line"] else None'
    )
    shunt.workspace("{env: {TEAM: core}, route_policy: ./policy.py}")

    results = shunt.lines("cd /tmp; export A=1; B=b; f() { cat x$B; }", "f '?'")
    ctx = json.loads(results[1]["refusal"]["reason"])

    assert (ctx["cwd"], ctx["env"]) == ("/tmp", {"A": "1", "TEAM": "core"})
    assert [(c["command"], c["paths"]) for c in ctx["commands"]] == [
        ("f", []),
        ("cat", ["/tmp/xb"]),
    ]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cat x | python3 -", ["cat", "python3"]),
        ("if a; then b; else c; fi && d", ["a", "b", "c", "d"]),
        ("a $(b $(c)) <(d); e", ["a", "b", "c", "d", "e"]),
        ("env A=1 timeout 5 xargs rm", ["env", "timeout", "xargs", "rm"]),
        ("find . -exec rm {} +", ["find", "rm"]),
        ("bash -c 'a; b' && eval 'c'", ["bash", "a", "b", "eval", "c"]),
        ("command /bin/rm x", ["command", "rm"]),
        ("echo 'rm x | y'", ["echo"]),
        ("A=1", [""]),
        ("> f", [""]),
    ],
)
def test_every_command_is_listed_in_order(shunt, line, names):
    assert [entry["command"] for entry in commands(shunt, line)] == names


@pytest.mark.parametrize(
    ("line", "reads", "writes"),
    [
        ("cd /jobs && python3 train.py", ["/jobs/train.py"], []),
        ('J=/jobs/a.py; python3 "$J"', ["/jobs/a.py"], []),
        ("python3 '/tmp/../jo'bs//./a.py", ["/jobs/a.py"], []),
        ("cd /a; (cd /b); node x.js", ["/a/x.js"], []),
        ("grep -e x in > out", ["/in"], ["/out"]),
        ("cp a b dir", ["/a", "/b"], ["/dir"]),
        ("head -n 5 < in", ["/in"], []),
        ("rm -- -x", [], ["/-x"]),
    ],
)
def test_paths_are_resolved(shunt, line, reads, writes):
    last = commands(shunt, line)[-1]

    assert (last["reads"], last["writes"], last["paths"]) == (reads, writes, reads + writes)
    assert not last["dynamic"]


def test_an_unknown_command_shows_its_absolute_words(shunt):
    (entry,) = commands(shunt, "tool relative /a/../b")

    assert (entry["builtin"], entry["paths"]) == (False, ["/b"])


@pytest.mark.parametrize(
    ("line", "word"),
    [("cat $(x)", "$(x)"), ("read v; cat $v", "$v"), ("cat /a/*.py", "/a/*.py")],
)
def test_an_unknown_word_stays_as_typed(shunt, line, word):
    ctx = shunt.explain(line)["ctx"]
    cat = next(entry for entry in ctx["commands"] if entry["command"] == "cat")

    assert (cat["words"], cat["dynamic"], ctx["dynamic"]) == (["cat", word], True, True)
