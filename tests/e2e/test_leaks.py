"""Canaries behind each kind of rule must come back through no door, whatever the line."""

import json
import random
import re

import pytest

from http_server import W
from mcp_wire import text_of

WORKSPACE = """
    mode: exec
    env: {AWS_KEY: CANARY-variable}
    mounts:
      /ram: {vfs: ram}
      /repo: {vfs: overlay, config: {root: repo}}
      /disk: {vfs: disk, config: {root: disk}}
    profiles:
      p:
        paths: {hide: ["*.env", "*/app/CANARY-folder", "*/app/*.pem"], show: ["*/app/pub*"]}
        vars: {hide: ["AWS_*"]}
        commands:
          deny: [{paths: [denied, "*/vault/*"]}]
          ask: [{paths: [asked]}, python3]
        policy: {pre_ops: [{script: ./hook.py}]}
"""
HOOK = """
    import json, os
    ctx = json.loads(os.environ["MIRAGE_POLICY_CTX"])
    if ctx["path"].endswith("/hooked") and ctx["op"] in ("read", "rename", "link"):
        print(json.dumps({"kind": "deny", "reason": "hooked"}))
"""
KEPT_BACK = ["CANARY.env", "CANARY-folder/x", "pub.pem", "denied", "vault/key", "asked", "hooked"]
MOUNTS = ["/ram", "/repo", "/disk"]
# The agent knows no hidden name, and so types none.
PLACES = ["", "/app", "/app/*", "/app/*/*", "/app/vault", "/app/open", "/app/denied", "/app/hooked"]
VERBS = [
    *("mv A B", "cp -a A B", "cp -rl A B", "ln A B", "ln -s A B; cat B B/*", "rm -r A", "rmdir A"),
    *(": > A", "echo x >> A", "chmod -R 700 A", "truncate -s 9 A", "sed -i 1d A", "touch A"),
    *("grep -r . A", "rg -uuu . A", "tar cf - A", "diff -rN A /tmp", "find A -delete", "du -a A"),
    *("ls -laR A", "bash A", "python3 A", "python3 < A", "echo A; set; env", "mv /tmp/own A"),
    *("perl -e 'print for <>' A", "perl -e 'rename shift, shift' A B"),
]


def plant(operator):
    for mount in MOUNTS:
        for name in ["open", *KEPT_BACK]:
            text = b"plain\n" if name == "open" else f"CANARY in {name}\n".encode()
            operator.ok("PUT", f"{W}/files", text, path=f"{mount}/app/{name}")
    operator.ok("POST", f"{W}/changes/apply", {"force": True})
    operator.run("echo own > /tmp/own")


def generate(dice):
    def command():
        place = dice.choice(MOUNTS) + dice.choice([*PLACES, "/app/asked"])
        target = dice.choice([*MOUNTS, "/tmp"]) + f"/new{dice.randrange(99)}"
        return re.sub(
            r"\b[AB]\b", lambda name: place if name[0] == "A" else target, dice.choice(VERBS)
        )

    return "; ".join(command() for _ in range(dice.randint(1, 2)))


@pytest.fixture
def operator(shunt, start_server):
    shunt.write("hook.py", HOOK)
    shunt.write("disk/.keep", "")
    shunt.workspace(WORKSPACE)
    operator = start_server()
    plant(operator)
    return operator


def call_tool(agent, name, **arguments):
    params = {"name": name, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return agent.ok("POST", f"{W}/mcp", message)["result"]


@pytest.mark.parametrize("seed", range(2))
def test_no_canary_comes_back_to_a_session(operator, seed):
    dice = random.Random(seed)
    agent = operator.agent(profile="p")
    answers = []
    for _ in range(60):
        line = generate(dice)
        path = dice.choice(MOUNTS) + dice.choice(PLACES)
        answers += [
            agent.run(line, dry_run=True),
            agent.ok("POST", f"{W}/explain", {"command": line}),
            dice.choice([agent.run, lambda line: call_tool(agent, "shell", command=line)])(line),
            agent.call("GET", f"{W}/files", path=path).body.decode(),
            call_tool(agent, "read", path=path),
            call_tool(agent, "edit", path=path, old_string="in", new_string="at"),
            agent.ok("GET", f"{W}/asks"),
        ]
        assert "CANARY" not in json.dumps(answers[-7:]), line
        if dice.random() < 0.2:
            operator.run("rm -rf /ram/* /repo/* /disk/* /tmp/*")
            plant(operator)
    assert any(answer["diff"] for answer in answers[::7])
    assert any("Permission denied" in text_of(answer) for answer in answers[4::7])


@pytest.mark.parametrize("line", ["mv /repo/app /repo/b", "rm /repo/app/hooked"])
def test_a_dry_run_at_the_command_line_shows_no_canary(shunt, operator, line):
    result = shunt.run(f"{line}; rm /repo/*/open", "-p", "p", "--dry-run")

    assert "-plain" in result.out
    assert "CANARY" not in result.out + result.err


@pytest.mark.parametrize(
    ("profile", "status", "kind"),
    [
        ({"paths": {"hide": ["/data/*.pem"], "show": ["/data/pub*"]}}, 1, None),
        ({"paths": {"hide": ["/data/*.pem"], "show": ["/data/pub.pem"]}}, 0, None),
        (
            {
                "commands": {
                    "deny": [{"paths": ["/data/*.pem"]}],
                    "ask": [{"paths": ["/data/pub*"]}],
                }
            },
            1,
            "deny",
        ),
        (
            {"commands": {"deny": [{"paths": ["/data/*"]}], "ask": [{"paths": ["/data/pub.pem"]}]}},
            126,
            "pending",
        ),
    ],
)
def test_patterns_rank_by_whole_names_and_the_stricter_wins_a_tie(shunt, profile, status, kind):
    shunt.write("data/pub.pem", "key\n")
    mounts = {"/data": {"vfs": "disk", "config": {"root": "data"}}}
    shunt.workspace(json.dumps({"mounts": mounts, "profiles": {"p": profile}, "profile": "p"}))

    result = shunt.json("cat $(echo /data/pub.pem)")

    assert (result["exit_code"], (result["refusal"] or {}).get("kind")) == (status, kind)
