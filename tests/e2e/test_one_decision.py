"""`explain`, the run, the audit and replay agree, on generated lines and profiles."""

import json
import random

import pytest

COMMANDS = [
    *("echo a", "true", "seq 2", "cat /dev/null", "touch /tmp/f", "rm -f /tmp/g", "ls /tmp"),
    *("mkdir -p /tmp/d", "env seq 1", "python3 -c pass", "node -e 1", "make -v", "bash -c true"),
]
PATTERNS = ["echo", "seq", "rm -f", "touch", "python3", "make", "env", "bash", "mkdir -p"]
RUNTIMES = [
    ["monty", "quickjs"],
    ["quickjs", {"name": "docker", "config": {"container": "absent"}}],
    [{"name": "docker", "captures": ["python3", "echo"], "config": {"container": "absent"}}],
    [{"name": "docker", "captures": ["*"], "config": {"container": "absent"}}],
    [{"name": "monty", "script": {"source": "'seq' not in ctx['line']"}}, "quickjs"],
]
HOOK = """
import json, os
command = json.loads(os.environ["MIRAGE_POLICY_CTX"])["command"]
kinds = {"ls": "deny", "cat": "ask"}
print(json.dumps({"kind": kinds[command], "reason": "hook"} if command in kinds else None))
"""


def generate_workspace(dice):
    rules = {kind: dice.sample(PATTERNS, dice.randint(0, 2)) for kind in ["deny", "ask"]}
    if dice.random() < 0.3:
        rules["deny"].append({"paths": ["/tmp/f"]})
    hooks = {"pre_command": [{"script": {"source": HOOK}}]} if dice.random() < 0.4 else {}
    return {
        "mode": dice.choice(["exec", "exec", "write"]),
        "runtimes": dice.choice(RUNTIMES),
        "profiles": {"p": {"commands": rules, "policy": hooks}},
        "profile": "p",
    }


@pytest.mark.parametrize("seed", range(40))
def test_they_agree(shunt, seed):
    dice = random.Random(seed)
    workspace = generate_workspace(dice)
    shunt.workspace(json.dumps(workspace))
    for _ in range(6):
        line = "; ".join(dice.sample(COMMANDS, dice.randint(1, 2)))
        options = ["--dry-run"] * (dice.random() < 0.4)

        explained = shunt.explain(line, *options)
        result = shunt.json(line, "--audit", "log", *options)

        refusals = [each["outcome"] for each in explained["commands"] if each["outcome"] != "allow"]
        # A run asks about the command before that touches its denied path.
        if "touch" in line and "touch" in workspace["profiles"]["p"]["commands"]["ask"]:
            refusals.append("ask")
        kind = result["refusal"] and {"pending": "ask", "deny": "deny"}[result["refusal"]["kind"]]
        assert (
            kind in [explained["outcome"], *refusals] if kind else explained["outcome"] == "allow"
        )
        places = {each["command"]: each["runtime"] for each in explained["commands"]}
        assert result["runtimes"].items() <= places.items(), line
        record = shunt.records("line")[-1]
        assert (record["outcome"], record["runtimes"]) == (kind or "allow", result["runtimes"])
        # A hook is not heard about a command that the line does not reach.
        if not kind or len(explained["commands"]) == 1:
            assert record["commands"] == explained["commands"], line
            assert record["foreseen"]["outcome"] == explained["outcome"]
        if len(explained["commands"]) == 1:
            shunt.write("one", json.dumps(record))
            assert shunt.cli("replay", *shunt.options, "one").out == "0 of 1 decisions changed\n"


def test_explain_refuses_what_a_dry_run_does(shunt):
    shunt.workspace("mode: exec\nruntimes: [{name: docker, config: {container: absent}}]")

    explained = shunt.explain("make", "--dry-run")

    assert explained["reason"] == shunt.json("make", "--dry-run")["refusal"]["reason"]
    assert (explained["outcome"], shunt.explain("make")["outcome"]) == ("deny", "allow")


def test_nobody_is_asked_about_a_line_that_the_policy_denies(shunt):
    shunt.write("policy.py", '{"deny": "no"}')
    shunt.workspace("route_policy: ./policy.py\nprofiles: {p: {commands: {ask: [rm]}}}\nprofile: p")

    assert shunt.json("rm x")["refusal"]["kind"] == shunt.explain("rm x")["outcome"] == "deny"


@pytest.mark.parametrize("line", ["echo /vault/k", "grep -c /vault/k /dev/null"])
def test_a_word_that_only_looks_like_a_denied_path(shunt, line):
    shunt.workspace("profiles: {p: {commands: {deny: [{paths: [/vault]}]}}}\nprofile: p")

    assert (shunt.explain(line)["outcome"], shunt.json(line)["refusal"]) == ("allow", None)


@pytest.mark.parametrize("line", ["false && ls", "cat /dev/null; ls"])
def test_replay_asks_no_hook_about_a_command_that_was_not_reached(shunt, line):
    profile = {"policy": {"pre_command": [{"script": {"source": HOOK}}]}}
    shunt.workspace(json.dumps({"profiles": {"p": profile}, "profile": "p"}))
    shunt.json(line, "--audit", "log")

    assert shunt.cli("replay", *shunt.options, "log").out == "0 of 1 decisions changed\n"
