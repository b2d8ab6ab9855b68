"""What a long-lived service needs, on each kind of store."""

import base64
import json
import sqlite3
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from far_sides import eventually
from harness.memory import memory_of
from http_server import Client, W, answer_on

ALL = "/v1/workspaces"


@pytest.fixture(params=["memory", "folder", "postgresql"])
def store_options(request):
    if request.param == "postgresql":
        return ["--state", request.getfixturevalue("database")]
    return ["--state", "state"] if request.param == "folder" else []


def await_unloading(operator):
    eventually(lambda: operator.gauge("workspaces_open") == 0)


def test_a_request_with_a_key_runs_once(operator):
    agent, other = operator.agent(), operator.agent()
    line = "echo x >> /tmp/f; wc -l < /tmp/f"
    first, again = agent.once("k", line), agent.once("k", line)
    assert (again.body, again.headers["Idempotent-Replayed"]) == (first.body, "true")
    assert other.once("k", line).json()["stdout"] == "2\n"
    assert agent.once("k", "another line").status == 422
    streams = [agent.once("s", line, stream="true").records() for _ in range(2)]
    assert streams[0] == streams[1]
    assert agent.run("wc -l < /tmp/f")["stdout"] == "3\n"

    keyed = {"Idempotency-Key": "new"}
    for path in [ALL, f"{W}/sessions", f"{W}/snapshots"]:
        made = [operator.call("POST", path, {}, {"Idempotency-Key": path}) for _ in range(2)]
        assert (made[1].status, made[1].json()) == (201, made[0].json())
    assert operator.call("POST", ALL, {"id": "default"}, keyed).status == 409


def test_what_makes_or_deletes_with_a_key_does_so_once(operator):
    def twice(method, path, body, between):
        first = operator.call(method, path, body, keyed := {"Idempotency-Key": method + path})
        between(first.json())
        again = operator.call(method, path, body, keyed)
        assert (again.status, again.json()) == (first.status, first.json())
        assert again.headers["Idempotent-Replayed"] == "true"

    twice("POST", ALL, {"id": "x"}, lambda _: operator.ok("DELETE", f"{ALL}/x"))
    operator.ok("POST", ALL, {"id": "x"})
    twice("DELETE", f"{ALL}/x", None, lambda _: operator.ok("POST", ALL, {"id": "x"}))
    assert operator.run("echo kept", f"{ALL}/x")["stdout"] == "kept\n"

    def use_and_revoke(made):
        assert Client(operator.url, made["token"]).ok("GET", "/v1/whoami")["name"] == "ci"
        operator.ok("DELETE", f"/v1/tokens/{made['id']}")

    twice("POST", "/v1/tokens", {"name": "ci"}, use_and_revoke)
    keyed = {"Idempotency-Key": "POST/v1/tokens"}
    assert operator.call("POST", "/v1/tokens", {"name": "other"}, keyed).status == 422
    assert operator.ok("GET", "/v1/tokens") == []


def test_a_line_with_a_key_outlasts_its_connection(operator):
    line = "touch /tmp/begun; sleep 0.5; echo x >> /tmp/f; cat /tmp/f"
    with operator.start(f"{W}/shell", {"command": line}, "Idempotency-Key: k\r\n"):
        eventually(lambda: operator.gauge("lines_running") == 1)
    assert operator.once("k", line).json()["stdout"] == "x\n"


def test_fork_export_and_import(operator, shunt):
    agent = operator.agent(profile="careful")
    agent.run("x=1; seq 200000 > /tmp/big; echo new > /repo/notes.txt")
    operator.ok("POST", f"{W}/snapshots", {"name": "first"})
    agent.run("x=2; echo more >> /tmp/big")
    agent.run("rm /tmp/nothing")
    show = "echo $x; tail -n 1 /tmp/big; cat /repo/notes.txt"

    def shown(name):
        path = f"{ALL}/{name}/shell"
        return operator.ok("POST", path, {"command": show}, session_id=agent.session_id)["stdout"]

    operator.ok("POST", f"{W}/fork", {"id": "now"})
    operator.ok("POST", f"{W}/fork", {"id": "then", "snapshot": "first"})
    assert operator.call("POST", f"{W}/fork", {"id": "no", "snapshot": "none"}).status == 404
    exported = operator.call("GET", f"{W}/export").body
    assert operator.ok("POST", "/v1/import", exported, id="copy")["id"] == "copy"
    operator.ok("POST", f"{ALL}/copy/fork", {"id": "grandchild"})
    operator.run("echo own > /tmp/big", f"{ALL}/now")
    operator.ok("DELETE", W)
    assert [shown(name) for name in ["now", "then", "copy"]] == [
        "2\nown\nnew\n",
        "1\n200000\nnew\n",
        "2\nmore\nnew\n",
    ]
    assert [ask["workspace_id"] for ask in operator.ok("GET", "/v1/asks")] == ["copy"]
    assert agent.call("POST", f"{ALL}/copy/cancel").status == 401
    operator.ok("POST", f"{ALL}/copy/snapshots/first/restore")
    assert shown("copy") == "1\n200000\nnew\n"
    operator.ok("DELETE", f"{ALL}/copy")
    assert shown("grandchild") == "2\nmore\nnew\n"

    shunt.write("exported.db", exported)
    assert shunt.run("wc -l < /tmp/big", "--state", "exported.db").out == "200001\n"
    for body in [b"", b"my notes\n" * 99, exported.replace(b"199999", b"199998")]:
        assert operator.call("POST", "/v1/import", body, id="bad").status == 400
    assert operator.call("GET", f"{ALL}/bad").status == 404


def test_an_export_holds_no_secret(operator):
    config = {"network": {"allow": ["a.example"]}}
    config["secrets"] = {"KEY": {"value": "hunter2hunter2", "hosts": ["a.example"]}}
    operator.ok("POST", ALL, {"id": "a", "config": config})
    exported = operator.call("GET", f"{ALL}/a/export").body
    assert b"hunter2" not in exported
    operator.ok("POST", "/v1/import", exported, id="b")
    operator.ok("POST", "/v1/import", exported, id="c", like="default")
    values = [operator.run("echo $KEY", f"{ALL}/{name}")["stdout"] for name in "bc"]
    assert values == ["shunt-secret-KEY-placeholder\n", "\n"]


def test_tokens_expire_and_are_revoked(operator):
    brief, lasting = operator.agent(expires_in=1), operator.agent()
    named = operator.ok("POST", "/v1/tokens", {"name": "ci", "role": "operator", "expires_in": 1})
    assert brief.run("true")["exit_code"] == 0
    assert Client(operator.url, named["token"]).run("true")["exit_code"] == 0
    time.sleep(1.1)
    for client in [brief, Client(operator.url, named["token"])]:
        assert client.call("POST", f"{W}/cancel").json() == {"detail": "the token has expired"}
    prolonged = Client(operator.url, brief.token.replace("~0~1", "~0~2"))
    assert prolonged.call("POST", f"{W}/cancel").status == 401

    tokens = f"{W}/sessions/{lasting.session_id}/tokens"
    lasting.run("x=kept")
    operator.ok("DELETE", tokens)
    assert lasting.call("POST", f"{W}/cancel").json() == {"detail": "the token has been revoked"}
    renewed = Client(operator.url, operator.ok("POST", tokens, {})["token"])
    assert renewed.run("echo $x")["stdout"] == "kept\n"

    operator.ok("POST", f"{W}/snapshots", {"name": "s"})
    operator.ok("DELETE", f"{W}/sessions/{lasting.session_id}")
    operator.ok("POST", f"{W}/snapshots/s/restore")
    assert renewed.call("POST", f"{W}/cancel").status == 401


def test_a_reviewer_answers_and_applies_under_their_own_name(operator, shunt):
    made = operator.ok("POST", "/v1/tokens", {"name": "night shift"})
    reviewer = Client(operator.url, made.pop("token"))
    assert operator.ok("GET", "/v1/tokens") == [made]
    agent = operator.agent(profile="careful")
    agent.run("echo 3 > /repo/new")
    ask_id = agent.run("rm /repo/notes.txt")["refusal"]["ask_id"]
    reviewer.ok("POST", f"{W}/asks/{ask_id}", {"answer": "allow", "by": "someone else"})
    (answer,) = reviewer.ok("GET", f"{W}/history", event="answer")["rows"]
    assert answer["by"] == "reviewer: night shift"
    review = reviewer.ok("GET", f"{W}/changes")["review"]
    reviewer.ok("POST", f"{W}/changes/apply", {"review": review})
    assert (shunt.folder / "repo/new").read_text() == "3\n"
    (applied,) = reviewer.ok("GET", f"{W}/history", event="apply")["rows"]
    assert applied["by"] == "reviewer: night shift"
    operator.ok("DELETE", f"/v1/tokens/{made['id']}")
    assert reviewer.call("GET", "/v1/asks").status == 401


def test_force_overwrites_only_the_conflict_that_was_reviewed(operator, shunt):
    notes = shunt.folder / "repo/notes.txt"
    operator.run("rm /repo/notes.txt")
    notes.write_text("seen\n")
    force = {"review": operator.ok("GET", f"{W}/changes")["review"], "force": True}
    notes.write_text("seen\nunseen\n")
    refusal = operator.call("POST", f"{W}/changes/apply", force)
    assert (refusal.status, b"since the review" in refusal.body) == (409, True)
    force["review"] = operator.ok("GET", f"{W}/changes")["review"]
    operator.ok("POST", f"{W}/changes/apply", force)
    assert not notes.exists()


def test_lists_come_in_pages(operator):
    agent = operator.agent(profile="careful")
    for n in range(4):
        operator.ok("POST", ALL, {})
        operator.agent()
        operator.ok("POST", f"{W}/snapshots", {})
        operator.ok("POST", "/v1/tokens", {"name": "r"})
        agent.run(f"rm {n}")
    for path in [ALL, "/v1/asks", "/v1/tokens", f"{W}/sessions", f"{W}/asks", f"{W}/snapshots"]:
        pages, target = [], f"{path}?limit=3"
        while target:
            answer = operator.call("GET", target)
            pages.append(answer.json())
            target = (answer.headers["Link"] or "<>").partition(">")[0][1:]
        assert [len(pages), len(pages[0])] == [2, 3], path
        assert sum(pages, []) == operator.ok("GET", path)


def test_idle_workspaces_and_sessions_end(operator):
    operator.ok("POST", ALL, {"id": "brief", "idle_lifetime": 1})
    idle, busy, slow = (operator.agent(idle_lifetime=1) for _ in range(3))
    with slow.start(f"{W}/shell", {"command": "sleep 2"}) as link:
        for _ in range(8):
            busy.run("true")
            operator.run("true", f"{ALL}/brief")
            time.sleep(0.25)
        assert answer_on(link)[1]["exit_code"] == 0
    assert [one.call("POST", f"{W}/cancel").status for one in (idle, busy, slow)] == [401, 200, 200]
    eventually(lambda: operator.call("GET", f"{ALL}/brief").status == 404)


def test_a_stored_workspace_ends_without_being_opened(start_server, state):
    operator = start_server("--state", state, "--workspace-lifetime", "1", "--unload-after", "0")
    operator.ok("POST", ALL, {"id": "brief"})
    operator.ok("POST", ALL, {"id": "lasting", "idle_lifetime": 1000})
    eventually(lambda: [one["id"] for one in operator.ok("GET", ALL)] == ["default", "lasting"])


def test_an_idle_workspace_is_unloaded_unless_that_would_lose_something(start_server, state):
    operator = start_server("--state", state, "--unload-after", "0")
    agent = operator.agent(profile="careful")
    for keeps, frees in [
        ("sleep 100 &", "kill %1; wait"),
        ("exec 3> /tmp/f", "echo kept >&3; exec 3>&-"),
        ("$(echo rm) /tmp/f", "x=1"),
    ]:
        agent.run(keeps)
        time.sleep(0.6)
        assert operator.gauge("workspaces_open") == 1
        agent.run(frees)
        await_unloading(operator)
    assert len(operator.ok("GET", "/v1/asks")) == 1
    assert operator.ok("GET", f"{W}/history")["rows"][0]["text"] == "x=1"
    assert operator.gauge("workspaces_open") == 0
    assert agent.run("echo $x; cat /tmp/f")["stdout"] == "1\nkept\n"


def test_what_a_job_left_outlasts_the_unloading(start_server, state):
    operator = start_server("--state", state, "--unload-after", "0")
    operator.run("(sleep 0.2; echo FAILED >&2; exit 7) & p=$!")
    await_unloading(operator)
    result = operator.run("wait $!; echo $?; wait $p; echo $?")
    assert (result["stdout"], result["stderr"]) == ("7\n7\n", "FAILED\n")
    await_unloading(operator)
    assert operator.run("true")["stderr"] == ""


def test_an_agent_hears_what_a_restart_has_ended(start_server, state):
    operator = start_server("--state", state)
    agent = operator.agent(profile="careful")
    operator.run("sleep 100 &")
    agent.run("touch /tmp/f; $(echo rm) /tmp/f")
    operator.stop()
    operator = start_server("--state", state)
    result = operator.run("wait $!")
    assert (result["exit_code"], "ended the background jobs" in result["stderr"]) == (137, True)
    assert "a line waited for approval" in agent.at(operator).run("true")["stderr"]


@pytest.mark.plain_build
def test_file_data_is_loaded_as_it_is_read(start_server, state):
    operator = start_server("--state", state)
    digest = operator.run("seq 8000000 > /tmp/big; md5sum < /tmp/big")["stdout"]
    operator.stop()
    operator = start_server("--state", state)
    before = memory_of(operator.process.pid, "RssAnon")
    assert operator.run("head -n 1 /tmp/big; tail -n 1 /tmp/big")["stdout"] == "1\n8000000\n"
    assert memory_of(operator.process.pid, "RssAnon") - before < 10_000_000
    # Its rows are gone by the time that most of it is read.
    operator.run("exec 3< /tmp/big; rm /tmp/big")
    assert operator.run("md5sum <&3")["stdout"] == digest


def test_unused_data_leaves_the_store(start_server, state, shunt, postgres):
    for line in ["seq 300000 > /tmp/a; cp /tmp/a /tmp/b", "seq 500 > /tmp/a; rm /tmp/b"]:
        operator = start_server("--state", state)
        operator.run(line)
        operator.stop()
    if state == "state":
        with closing(sqlite3.connect(shunt.folder / "state/default/state.db")) as file:
            (size,) = file.execute("SELECT sum(length(bytes)) FROM blobs").fetchone()
    else:
        size = int(postgres.query(state, "SELECT sum(length(bytes)) FROM shunt.blobs"))
    assert size < 10_000


def test_names_of_any_length_and_any_bytes_are_kept(start_server, state):
    operator = start_server("--state", state, "--unload-after", "0")
    deep = "d=/repo$(for i in {1..14}; do printf /; head -c 120 /dev/urandom | xxd -p -c 200; done"
    operator.run(deep + r" | tr -d '\n'); mkdir -p $d; echo deep > $d/$'\xff'")
    operator.run("n=v${d//\\//}; printf -v $n %5000s")
    await_unloading(operator)
    assert operator.run(r"cat $d/$'\xff'; echo ${!n}x; v=${!n}; echo ${#v}")["stdout"] == (
        "deep\nx\n5000\n"
    )


def test_the_webhook_is_signed_and_tried_again(start_server, store_options, shunt):
    secret = "whsec_" + base64.b64encode(b"a key of some length").decode()
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.append(
                (self.headers["webhook-id"], Webhook(secret).verify(body, self.headers))
            )
            self.send_response(500 if len(received) == 1 else 204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.05], daemon=True).start()
        shunt.env["SHUNT_WEBHOOK_SECRET"] = secret
        url = f"http://127.0.0.1:{receiver.server_port}/hook"
        operator = start_server(*store_options, "--webhook", url)
        agent = operator.agent(profile="careful")
        for _ in range(2):
            agent.run("rm -r build")
        eventually(lambda: len(received) == 2)
        time.sleep(0.6)
        receiver.shutdown()
    first, second = received
    assert first == second
    assert first[1] == {"type": "ask.raised", "data": operator.ok("GET", "/v1/asks")[0]}


def test_the_log_is_json_and_has_no_token(start_server):
    operator = start_server("--log", "json")
    agent = operator.agent()
    agent.run("true")
    Client(operator.url, "wrong").call("GET", ALL)
    operator.stop()
    text = operator.process.stderr.read().decode()
    assert agent.token not in text and operator.token not in text
    requests = [one for one in map(json.loads, text.splitlines()) if one["event"] == "request"]
    assert {(one["status"], one["caller"]) for one in requests} == {
        (201, "operator"),
        (200, f"session default/{agent.session_id}"),
        (401, None),
    }
