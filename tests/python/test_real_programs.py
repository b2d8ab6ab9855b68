"""Real programs, from the package."""

import os
import sys

import shunt


def test_python_is_the_one_that_runs_the_package_without_its_packages(monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = shunt.Workspace().run("python3 -c 'import sys; print(sys.prefix); import shunt'")
    assert result.stdout == f"{os.path.realpath(sys.base_prefix)}\n"
    assert "No module named 'shunt'" in result.stderr


def test_git_commits_as_the_agent_unless_told_otherwise(ws):
    line = """git init -q /r; cd /r; git commit -q --allow-empty -m a; git config user.name Own
        git commit -q --allow-empty -m b; git log --format='%an %ae'"""
    result = ws.session(agent_id='a "b"\n[c]').run(line)
    assert str(result) == 'Own a--b---c-@shunt\na "b" [c] a--b---c-@shunt\n'


def test_a_child_goes_on_once_its_ask_is_answered():
    asked = []
    profiles = {"p": {"commands": {"ask": ["rm"]}}}

    def answer(ask):
        asked.append(ask.words)
        return "allow_once" if ask.words == ["rm", "a"] else "deny"

    with shunt.Workspace(profiles=profiles, profile="p", on_ask=answer) as ws:
        result = ws.run("cd /tmp; touch a b; dash -c 'rm a; rm b; ls'")
    assert (result.stdout, asked) == ("b\n", [["rm", "a"], ["rm", "b"]])
