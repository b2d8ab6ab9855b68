"""The audit log, and deciding its lines again."""

import json
import re
import resource
import signal

from far_sides import session
from http_server import W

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
    return shunt.records("line")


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
    assert "hunter2" not in json.dumps(shunt.records())
    assert records[-1]["ctx"]["env"] == {"TOKEN": "[withheld]"}

    assert record(shunt, "--audit-values")[-1]["ctx"]["commands"][0]["words"][1] == "hunter2"


def test_a_log_that_cannot_be_written_fails_the_line(shunt):
    result = shunt.run("echo hi", "--audit", "/dev/full")

    assert (result.status, result.out) == (125, "")
    assert "No space left" in result.err


def test_a_record_that_does_not_fit_leaves_no_part_behind(shunt):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    with shunt.start("--audit", "log", "-c", "true", preexec_fn=limit_files) as process:
        assert process.wait() == 125
    shunt.run("true", "--audit", "log")

    assert [record["event"] for record in shunt.records()] == ["start", "line"]


def test_a_value_in_the_path_of_an_ask_stays_out(shunt):
    shunt.workspace(
        "env: {TOKEN: hunter2}\nprofile: p\nprofiles: {p: {commands: {ask: [{paths: [/tmp/*]}]}}}"
    )
    shunt.run("echo > /tmp/$TOKEN", "--audit", "log")

    assert shunt.records("ask")
    assert "hunter2" not in (shunt.folder / "log").read_text()


def test_a_value_that_is_run_as_a_command_stays_out(shunt):
    shunt.workspace("""
        mode: exec
        env: {TOKEN: hunter2}
        runtimes: [{name: docker, config: {container: absent}}]
    """)
    shunt.run("$TOKEN; env $TOKEN", "--audit", "log")

    assert shunt.records("line")[0]["runtimes"] == {"[withheld]": "docker"}
    assert "hunter2" not in (shunt.folder / "log").read_text()


def test_a_record_shows_what_happened_and_a_job_has_its_own(shunt):
    shunt.workspace("profile: p\nprofiles: {p: {commands: {deny: [{paths: [/denied]}]}}}")
    with session(shunt, "--audit", "log") as run:
        run("touch /f; (until [ -e /go ]; do sleep .01; done; c=r; ${c}m /f; cat /denied) &")
        run("touch /go; wait")

    line = shunt.records("line")[0]
    assert (line["outcome"], line["foreseen"]["outcome"]) == ("allow", "deny")
    jobs = [job for job in shunt.records("job") if job["line_id"] == line["line_id"]]
    assert ["rm", "/f"] in [command["words"] for job in jobs for command in job["ran"]]
    assert [path for job in jobs for path in job["files_changed"]] == ["/f"]
    assert [refusal["kind"] for job in jobs for refusal in job["refusals"]] == ["deny"]


def test_a_line_that_was_killed_is_on_record(shunt):
    with shunt.start("--audit", "log", "-c", "echo up; sleep 60") as process:
        process.stdout.readline()
        process.kill()

    assert [(r["event"], r["line"]) for r in shunt.records()] == [("start", "echo up; sleep 60")]


def test_file_calls_asks_and_reviews_are_on_record(operator):
    agent = operator.agent(agent_id="ada", profile="careful")
    agent.ok("PUT", f"{W}/files", b"x", path="/repo/new")
    agent.call("GET", f"{W}/files", path="/vault/key")
    params = {"name": "write", "arguments": {"path": "/repo/other", "content": "x"}}
    agent.ok(
        "POST", f"{W}/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    )
    ask_id = agent.run("rm /repo/new")["refusal"]["ask_id"]
    operator.ok("POST", f"{W}/asks/{ask_id}", {"answer": "deny", "by": "on call"})
    operator.ok("POST", f"{W}/snapshots", {"name": "s"})
    operator.ok("POST", f"{W}/changes/apply", {"paths": ["/repo/new"]})
    operator.ok("POST", f"{W}/changes/discard")
    operator.ok("POST", f"{W}/snapshots/s/restore")

    def values(event, *keys):
        records = operator.ok("GET", f"{W}/audit", after=0)["records"]
        return [tuple(r[key] for key in keys) for r in records if r["event"] == event]

    calls = values("file", "agent_id", "operation", "path", "files_changed")
    assert ("ada", "write", "/repo/new", ["/repo/new"]) in calls
    assert ("ada", "write", "/repo/other", ["/repo/other"]) in calls
    assert [r[0]["reason"] for (r,) in values("file", "refusals") if r] == ["credentials stay put"]
    assert values("ask", "ask_id", "words") == [(ask_id, ["rm", "/repo/new"])]
    assert values("answer", "ask_id", "answer", "by") == [(ask_id, "deny", "operator: on call")]
    assert values("apply", "files_changed", "error") == [(["/repo/new"], None)]
    assert values("discard", "files_changed") == [(["/repo/other"],)]
    assert values("restore", "snapshot") == [("s",)]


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
    assert re.sub(r"log:\d+", "log:N", result.out).splitlines() == [
        "log:N: python3 -c 'print(1)'",
        "  was: allow (python3 on monty)",
        "  now: allow (python3 on other)",
        "log:N: rm /tmp/b",
        "  was: allow (rm on workspace)",
        "  now: deny: no reason given",
        "log:N: cp a b",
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
