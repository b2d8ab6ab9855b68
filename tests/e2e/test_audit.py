"""The audit log, and deciding its lines again."""

import json

BEFORE = """
    mode: exec
    env: {TOKEN: hunter2}
    runtimes: [monty, {name: other, type: monty}]
    profile: p
    profiles: {p: {commands: {ask: [mkdir], deny: [cp]}}}
    %s
"""
LINES = [
    "echo hi > /tmp/a; mv /tmp/a /tmp/b",
    "python3 -c 'print(1)'",
    "rm /tmp/b",
    "cp a b",
    "mkdir x",
    "then",
    "echo $TOKEN /$TOKEN; $TOKEN",
]


def record(shunt, *options):
    shunt.workspace(BEFORE % "")
    shunt.cli(*shunt.options, "--audit", "log", *options, stdin="\n".join(LINES))
    return [json.loads(line) for line in (shunt.folder / "log").read_text().splitlines()]


def test_each_line_leaves_a_record(shunt):
    moved, python, _, denied, asked, broken, _ = record(shunt)

    assert (moved["version"], moved["line"], moved["profile"]) == (1, LINES[0], "p")
    assert (moved["files_changed"], moved["exit_code"]) == (["/tmp/a", "/tmp/b"], 0)
    assert moved["ctx"]["commands"][0]["writes"] == ["/tmp/a"]
    assert python["runtimes"] == {"python3": "monty"}
    assert python["duration"] > 0
    assert (denied["outcome"], denied["refusal"]["kind"], denied["exit_code"]) == (
        "deny",
        "deny",
        126,
    )
    assert (asked["outcome"], asked["refusal"]["kind"]) == ("ask", "pending")
    assert (broken["outcome"], broken["ctx"], broken["exit_code"]) == ("error", None, 2)


def test_values_stay_out_unless_asked_for(shunt):
    records = record(shunt)
    assert "hunter2" not in json.dumps(records)
    assert records[-1]["ctx"]["env"] == {"TOKEN": "[withheld]"}

    assert record(shunt, "--audit-values")[-1]["ctx"]["commands"][0]["words"][1] == "hunter2"


def test_a_log_that_cannot_be_written_fails_the_line(shunt):
    result = shunt.run("echo hi", "--audit", "/dev/full")

    assert (result.status, result.out) == (125, "hi\n")
    assert "No space left" in result.err


def test_replay_under_the_same_file_finds_no_change(shunt):
    record(shunt)

    result = shunt.cli("replay", "-f", "workspace.yaml", "log")

    assert (result.status, result.out) == (0, "0 of 7 decisions changed\n")


def test_replay_lists_each_change(shunt):
    record(shunt)
    shunt.write("policy.py", '"other" if ctx["env"]["TOKEN"] == "hunter2" else None')
    shunt.write("new.yaml", BEFORE.replace("[cp]", "[rm]") % "route_policy: policy.py")

    result = shunt.cli("replay", "-f", "new.yaml", "log")

    assert result.status == 1
    assert result.out.splitlines() == [
        "log:2: python3 -c 'print(1)'",
        "  was: allow (python3 on monty)",
        "  now: allow (python3 on other)",
        "log:3: rm /tmp/b",
        "  was: allow (rm on workspace)",
        "  now: deny: no reason given",
        "log:4: cp a b",
        "  was: deny: no reason given",
        "  now: allow (cp on workspace)",
        "3 of 7 decisions changed",
    ]


def test_replay_reads_stored_contexts_as_people_save_them(shunt):
    shunt.workspace(BEFORE % "")
    ctx = json.dumps(shunt.explain("cp a b")["ctx"])
    shunt.write("contexts", f"\ufeff{ctx}\r\n\r\n".encode())

    result = shunt.cli("replay", "-f", "workspace.yaml", "contexts")

    assert result.out.splitlines()[:2] == ["contexts:1: cp a b", "  now: deny: no reason given"]


def test_replay_names_what_it_cannot_read(shunt):
    shunt.write("log", '{"version": 99}\nrubbish\n')

    result = shunt.cli("replay", "log")

    assert result.status == 2
    assert "log:1: the record has format version 99" in result.err
    assert "log:2: not JSON" in result.err
    assert shunt.cli("replay", "absent").status == 2
