"""Monty where it differs from CPython, and as the evaluator of policies.

Where they agree, see tests/cases/tools/python.cases. For limits, see test_workers.py.
"""

import shlex

import pytest

pytestmark = pytest.mark.usefixtures("on_workers")
NOTE = "note: this is Monty"


def python(shunt, code, **keywords):
    return shunt.run(shlex.join(["python3", "-c", code]), **keywords)


def test_a_traceback_has_the_lines_as_written(shunt):
    result = python(
        shunt,
        "from sys import (argv,\n  stdin)\nimport json\n"
        "def load():\n  return json.load(stdin)\nload()",
    )

    assert result.status == 1
    assert result.err == (
        "Traceback (most recent call last):\n"
        '  File "<string>", line 6, in <module>\n'
        "    load()\n"
        '  File "<string>", line 5, in load\n'
        "    return json.load(stdin)\n"
        "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)\n"
    )


def test_a_syntax_error_runs_nothing(shunt):
    result = python(shunt, "print(1)\nx = = 2")

    assert (result.status, result.out) == (1, "")
    assert result.err.startswith('  File "<string>", line 2\n    x = = 2\n        ^\nSyntaxError: ')


def test_an_unclosed_bracket_is_reported_within_the_program(shunt):
    assert python(shunt, "x = 1\nprint(x").err.startswith('  File "<string>", line 2\n')


def test_an_unknown_time_zone_is_named(shunt):
    result = shunt.run("TZ=Nowhere python3 -c 'import time; print(time.localtime())'")

    assert (result.status, result.out) == (125, "")
    assert "TZ" in result.err


def test_endless_recursion_gives_a_short_traceback(shunt):
    result = python(shunt, "def f(): f()\nf()")

    assert "RecursionError" in result.err
    assert len(result.err.splitlines()) < 15


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import pandas", "No module named 'pandas'"),
        ("import os; os.system('ls')", "'system'"),
        ("import sys; sys.exit; sys.modules", "'modules'"),
        ("from io import RawIOBase", "cannot import name 'RawIOBase' from 'io'"),
        ("def f(): yield 1", "yield"),
        ("class E(Exception): pass", "inheritance"),
        ("x = 1; del x", "'del'"),
        ("raise ValueError(1, 2)", "one string argument"),
        ("print(1)\nclass A:\n  def __bool__(self): return False", "__bool__"),
        ("f = open('/tmp/f', 'w'); f.write('a'); f.seek(0)", "cannot seek"),
        ("print(dir())", "'dir'"),
    ],
)
def test_what_monty_lacks_is_named(shunt, code, cause):
    result = python(shunt, code)

    assert (result.status, result.out) == (1, "")
    assert cause in result.err
    assert NOTE in result.err


def test_an_ordinary_mistake_gets_no_note(shunt):
    assert python(shunt, "print(nothing)").err.endswith("name 'nothing' is not defined\n")


def test_the_note_names_another_runtime(shunt):
    shunt.workspace("""
        mode: exec
        runtimes: [monty, {name: box, type: docker, captures: [python3], config: {container: c}}]
    """)

    assert "the runtime 'box' could serve this line" in python(shunt, "import pandas").err
    assert "'box'" in shunt.run("python3 -m pip").err


def test_options(shunt):
    assert shunt.run("python -V").out == "Python 3.14.0 (Monty 1.4.0)\n"
    refused = shunt.run("python3 -O -c 'print(1)'")
    assert (refused.status, refused.out) == (2, "")
    assert "'O'" in refused.err


def test_only_the_script_is_a_path_read(shunt):
    commands = shunt.explain("python3 -u a.py b; python3 -c pass c")["ctx"]["commands"]

    assert [command["reads"] for command in commands] == [["/a.py"], []]


@pytest.mark.parametrize(
    "line",
    [
        r"printf '\xff' | python3 -c 'import sys; print(sys.stdin.read())'",
        r"python3 -c 'import sys; print(sys.argv)' $'\xff'",
        r"python3 -c $'print(\'\xff\')'",
    ],
)
def test_text_that_is_not_utf8_fails_clearly(shunt, line):
    result = shunt.run(line)

    assert (result.status, result.out) == (1, "")
    assert "utf-8" in result.err.lower()


def test_nothing_lasts_from_one_program_to_the_next(shunt):
    result = shunt.run("python3 -c 'x = 1'; python3 -c 'print(x)'")

    assert "NameError" in result.err


def test_a_policy_sees_ctx_and_files_and_prints_nothing(shunt):
    shunt.write(
        "policy.py",
        """
        import os, sys
        print("dropped", file=sys.stderr)
        seen = [ctx["commands"][0]["words"], ctx["builtin"], ctx["env"], os.listdir("/tmp")]
        {"deny": repr(seen)} if ctx["command"] == "cat" else None
        """,
    )
    shunt.workspace("route_policy: ./policy.py")

    _, denied = shunt.lines("echo > /tmp/f", "cat 'é\"'")

    assert denied["stderr"] == "cat: policy denied: [['cat', 'é\"'], True, {}, ['f']]\n"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("x = 1\nctx['nothing']", "policy.py:2: KeyError: 'nothing'"),
        ("{1, 2}", "JSON"),
        ("x = []\nx.append(x)\nx", "JSON"),
        ("open('/tmp/f', 'w')", "Errno"),
        ("'a' * 10**10", "limits.memory"),
    ],
)
def test_a_policy_that_fails_is_a_routing_error(shunt, script, cause):
    shunt.write("policy.py", script)
    shunt.workspace("route_policy: ./policy.py")

    result = shunt.run("echo hi")

    assert (result.status, result.out) == (125, "")
    assert cause in result.err


def test_check_finds_a_syntax_error_before_it_runs_the_policy(shunt):
    shunt.workspace("route_policy: ./policy.py")
    shunt.write("policy.py", "from __future__ import annotations\nNone")
    assert shunt.cli("check", "workspace.yaml").status == 0

    shunt.write("policy.py", "while True: pass\nx = = 1")
    result = shunt.cli("check", "workspace.yaml")
    assert result.status != 0
    assert "policy.py:2: SyntaxError" in result.out + result.err
