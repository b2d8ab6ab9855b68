"""The same policies give the same answers on Mirage and here."""

import json
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MIRAGE_PYTHON = HERE.parents[1] / ".venv/mirage/bin/python"
WORKSPACE = """
    mode: exec
    env: {TOKEN: a}
    mounts: {/data: {vfs: ram}}
    profile: p
    profiles: {p: {policy: {%s: [{script: ./policy.py, runtime: monty}]}}}
"""
POLICY = """
    import json, os
    ctx = json.loads(os.environ["MIRAGE_POLICY_CTX"])
    if %s:
        print(json.dumps({"kind": "deny", "reason": json.dumps(%s)}))
"""


def values(*keys, of="ctx"):
    return f"[{of}[key] for key in {keys}]"


@pytest.mark.parametrize(
    ("hook", "condition", "reason", "lines"),
    [
        (
            "pre_command",
            '"-rf" in ctx.get("argv", [])',
            values("command", "argv", "tokens", "program", "paths", "write", "cwd", "profile"),
            ["mkdir /data/d", "rm -rf /data/d", "rm -r /data/d"],
        ),
        (
            "pre_command",
            'ctx["walks"] or ctx["write"]',
            values("command", "walks", "write", "tool", "line") + ' + ctx["mounts"][:2]',
            ["grep -r x /data", "ls /data", "find /data", "touch /data/a", "cat /data/a"],
        ),
        (
            "pre_session",
            'ctx.get("key") == "TOKEN"',
            values("key", "verb", "value"),
            ["export TOKEN=1", "export OTHER=1", "unset TOKEN"],
        ),
        (
            "pre_execute",
            'any("-rf" in each.get("argv", []) for each in ctx["commands"])',
            values("command", "argv", "tokens", "write", of='ctx["commands"][1]'),
            ["echo a | rm -rf /data/d", "echo -r"],
        ),
    ],
    ids=["argv", "walks", "key", "line"],
)
def test_a_policy_sees_what_it_does_on_mirage(shunt, hook, condition, reason, lines):
    shunt.write("policy.py", POLICY % (condition, reason))
    driver = [MIRAGE_PYTHON, HERE / "on_mirage.py", shunt.workspace(WORKSPACE % hook), *lines]
    theirs = json.loads(subprocess.check_output(driver, cwd=shunt.folder, env=shunt.env))

    ours = [result["refusal"] and result["refusal"]["reason"] for result in shunt.lines(*lines)]

    assert ours == theirs
    assert None in ours and any(ours)


def test_a_program_gets_the_context_on_stdin_too(shunt):
    shunt.write(
        "policy.js",
        """
        const ctx = JSON.parse(require("fs").readFileSync(0, "utf8"));
        console.log(JSON.stringify({kind: "deny", reason: ctx.argv.join()}));
    """,
    )
    shunt.workspace(
        WORKSPACE.replace(".py, runtime: monty", ".js, runtime: quickjs") % "pre_command"
    )

    assert shunt.json("ls a b")["refusal"]["reason"] == "a,b"


@pytest.mark.parametrize("hook", ["pre_execute", "pre_command", "pre_ops", "pre_session"])
def test_check_finds_a_policy_that_cannot_work(shunt, hook):
    shunt.write("policy.py", POLICY % ('ctx["absent"]', "1"))
    shunt.workspace(WORKSPACE % hook)

    result = shunt.cli("check", "workspace.yaml")

    assert (result.status, "KeyError: 'absent'" in result.out) == (1, True)
