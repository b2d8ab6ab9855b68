"""Servers that share PostgreSQL, and what they do when one of them or the database fails."""

import json
import random
import shutil
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException

import pytest

from far_sides import eventually
from http_server import TOKEN, Client, W, answer_on
from postgres_server import running_postgres

ALL = "/v1/workspaces"


@pytest.fixture
def replica(start_server, database):
    return lambda *options: start_server("--state", database, *options, stderr=subprocess.DEVNULL)


@dataclass
class Writer:
    """Appends 0, 1, 2 and so on to a file, each by a line of its own, and checks every answer."""

    agent: Client
    workspace: str
    file: str
    answered: list[int] = field(default_factory=list)
    unknown: set[int] = field(default_factory=set)
    failures: list[object] = field(default_factory=list)
    longest_wait: float = 0

    def send(self, servers, number, has_key):
        line = f"echo {self.agent.session_id}:{number} >> {self.file}; n={number}; echo $n"
        while True:
            client = self.agent.at(random.choice(servers))
            try:
                if has_key:
                    return client.once(str(number), line, self.workspace)
                return client.call("POST", f"{self.workspace}/shell", {"command": line})
            except ConnectionRefusedError:
                time.sleep(0.01)  # Nothing was sent.

    def write(self, servers, stop, has_key=True):
        number, start = 0, time.monotonic()
        while not stop.is_set():
            try:
                answer = self.send(servers, number, has_key)
            except (OSError, HTTPException) as error:
                self.failures.append(error)
                continue
            if answer.status == 200:
                assert answer.json()["stdout"] == f"{number}\n"
                self.answered.append(number)
            else:
                self.failures.append(answer.body)
                if answer.status == 503:
                    time.sleep(0.1)
                    continue
                assert answer.status == 409, answer.body
                self.unknown.add(number)
            self.longest_wait = max(self.longest_wait, time.monotonic() - start)
            number, start = number + 1, time.monotonic()
        self.unknown.add(number)

    def check(self, server):
        line = f"echo $n; grep {self.agent.session_id} {self.file} | cut -d: -f2"
        last, *kept = map(int, self.agent.at(server).run(line, self.workspace)["stdout"].split())
        assert kept == sorted(set(kept)), "a line ran twice, or out of order"
        assert [number for number in kept if number not in self.unknown] == self.answered
        assert last >= self.answered[-1]


@contextmanager
def writing(servers, has_key=True):
    """Four writers have a workspace each, and three share one file."""
    writers = []
    for n in range(5):
        server = servers[n % len(servers)]
        place = f"{ALL}/{server.ok('POST', ALL, {})['id']}"
        writers += [Writer(server.agent(place), place, "/tmp/f") for _ in range(3 if n == 4 else 1)]
    stop = threading.Event()

    def await_progress():
        before = [len(writer.answered) + 5 for writer in writers]
        eventually(
            lambda: (
                any(one.done() for one in running)
                or all(len(w.answered) > n for w, n in zip(writers, before, strict=True))
            )
        )

    with ThreadPoolExecutor(len(writers)) as pool:
        running = [pool.submit(writer.write, servers, stop, has_key) for writer in writers]
        try:
            await_progress()
            yield writers, await_progress
        finally:
            stop.set()
        for one in running:
            one.result()
    for writer in writers:
        writer.check(servers[0])


def test_history_holds_through_kills_and_pauses(replica):
    servers = [replica() for _ in range(3)]
    with writing(servers) as (writers, await_progress):
        for blow in [signal.SIGKILL, signal.SIGSTOP, signal.SIGKILL]:
            time.sleep(random.random() / 5)
            # The one with the most to lose.
            victim = max(servers, key=lambda server: server.gauge("workspaces_open"))
            victim.process.send_signal(blow)
            servers.remove(victim)
            if blow == signal.SIGSTOP:
                for writer in writers:
                    writer.agent.at(servers[0]).ok("GET", f"{writer.workspace}/asks")
                victim.process.send_signal(signal.SIGCONT)
                servers.append(victim)
            else:
                servers.append(replica())
            await_progress()
    assert max(writer.longest_wait for writer in writers) < 15
    # Alone in its workspace, a line is stored whole with its answer or not at all.
    assert [len(writer.unknown) for writer in writers[:4]] == [1] * 4


def test_a_rolling_restart_fails_no_request(replica):
    servers = [replica() for _ in range(2)]
    with writing(servers, has_key=False) as (writers, await_progress):
        for old in list(servers):
            servers.append(replica())
            old.process.terminate()
            eventually(lambda old=old: old.call("GET", "/v1/ready").status == 503)
            assert old.call("GET", "/v1/health").status == 200
            await_progress()
            servers.remove(old)
            assert old.process.wait(60) == 0
            await_progress()
    assert [failure for writer in writers for failure in writer.failures] == []


def test_a_long_line_finishes_on_a_server_that_is_leaving(replica):
    owner, other = replica(), replica()
    agent = owner.agent().at(other)
    with agent.start(f"{W}/shell", {"command": "sleep 2; x=done"}) as link:
        eventually(lambda: owner.gauge("lines_running") == 1)
        owner.process.terminate()
        assert other.run("echo meanwhile")["stdout"] == "meanwhile\n"
        assert answer_on(link)[1]["exit_code"] == 0
    assert owner.process.wait(60) == 0
    assert agent.run("echo $x")["stdout"] == "done\n"


def test_while_the_database_is_down_requests_get_503(start_server):
    with running_postgres() as postgres:
        url = postgres.new_database()
        servers = [start_server("--state", url, stderr=subprocess.DEVNULL) for _ in range(2)]
        with writing(servers) as (_, await_progress):
            # Within a lease, and past one.
            for seconds in [0, 8]:
                postgres.stop()
                for server in servers:
                    eventually(lambda one=server: one.call("GET", "/v1/ready").status == 503)
                    refused = server.call("POST", f"{W}/shell", {"command": "touch /tmp/never"})
                    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
                    assert server.call("GET", "/v1/health").status == 200
                time.sleep(seconds)
                postgres.start()
                await_progress()
        assert servers[0].run("ls /tmp")["stdout"] == ""


def test_a_paused_server_cannot_save_after_its_lease(replica, shunt):
    owner, other = replica(), replica()
    config = {"mode": "exec", "mounts": {"/d": {"vfs": "disk", "config": {"root": "repo"}}}}
    owner.ok("POST", ALL, {"id": "outside", "config": config})
    owner.run("echo first > /tmp/f")
    outside = {"command": "echo x >> /d/count; sleep 1; echo stale >> /d/count"}
    with (
        owner.start(f"{W}/shell", {"command": "sleep 1; echo stale > /tmp/f"}) as stale,
        other.start(f"{ALL}/outside/shell", outside, "Idempotency-Key: k\r\n") as keyed,
    ):
        eventually(lambda: (shunt.folder / "repo/count").exists())
        eventually(lambda: owner.gauge("lines_running") == 2)
        owner.process.send_signal(signal.SIGSTOP)
        assert other.once("n", "cat /tmp/f; echo second > /tmp/f").json()["stdout"] == "first\n"
        # What it did to the folder cannot be taken back, so it must not run again.
        assert answer_on(keyed)[0] == 409
        owner.process.send_signal(signal.SIGCONT)
        assert answer_on(stale)[0] == 503
    eventually(lambda: owner.call("GET", "/v1/ready").status == 200)
    assert [one.run("cat /tmp/f")["stdout"] for one in (owner, other)] == ["second\n"] * 2
    assert (shunt.folder / "repo/count").read_text() == "x\n"
    (cut_off,) = other.ok("GET", f"{ALL}/outside/history", event="drop")["rows"]
    assert (cut_off["text"], cut_off["outcome"]) == (outside["command"], "failed")


def test_a_server_with_another_token_is_named(replica, shunt):
    first = replica()
    first.ok("POST", ALL, {"id": "a"})
    shunt.env["SHUNT_TOKEN"] = other = TOKEN[::-1]
    answer = Client(replica().url, other).call("POST", f"{ALL}/a/shell", {"command": "true"})
    assert (answer.status, b"another SHUNT_TOKEN" in answer.body) == (500, True)


def test_a_client_that_leaves_cancels_its_line_through_another_server(replica):
    owner, other = replica(), replica()
    with other.start(f"{W}/shell", {"command": "sleep 100"}):
        eventually(lambda: owner.gauge("lines_running") == 1)
    eventually(lambda: owner.gauge("lines_running") == 0)


def test_servers_reach_each_other_over_tls(replica, shunt):
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=public "
        "-addext subjectAltName=DNS:localhost -keyout key -out cert".split(),
        cwd=shunt.folder,
        capture_output=True,
        check=True,
    )
    _, other = (replica("--tls-cert", "cert", "--tls-key", "key") for _ in range(2))
    url = other.url.replace("127.0.0.1", "localhost")
    words = ["curl", "-s", "--cacert", "cert", "--oauth2-bearer", TOKEN, f"{url}{W}/shell"]
    answer = subprocess.check_output([*words, "-d", '{"command": "echo hi"}'], cwd=shunt.folder)
    assert json.loads(answer)["stdout"] == "hi\n"


def test_a_server_with_another_folder_refuses_the_workspace(replica, shunt):
    first = replica()
    first.run("echo edit >> /repo/notes.txt")
    first.stop()
    (shunt.folder / "repo").rename(shunt.folder / "elsewhere")
    shutil.copytree(shunt.folder / "elsewhere", shunt.folder / "repo")
    second = replica()
    refused = second.call("POST", f"{W}/shell", {"command": "true"})
    assert (refused.status, "mount /repo" in refused.json()["detail"]) == (409, True)
    second.ok("POST", f"{W}/adopt-folders")
    assert second.run("tail -n 1 /repo/notes.txt")["stdout"] == "edit\n"


def test_servers_that_start_together_make_one_schema(replica, database, postgres, shunt):
    with ThreadPoolExecutor(3) as pool:
        servers = list(pool.map(lambda _: replica(), range(3)))
    assert len({server.run("echo $$")["stdout"] for server in servers}) == 1
    assert sum(server.gauge("workspaces_open") for server in servers) == 1
    postgres.query(database, "INSERT INTO shunt.versions VALUES (99)")
    assert "use a newer shunt" in shunt.cli("serve", "--port", "0", "--state", database).err


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://me:hunter2@/db?host=/nowhere", "/nowhere"),
        ("postgresql://me:hunter2%zz@/db", "cannot parse"),
        ("mysql://me:hunter2@/db", "postgresql://"),
        ("host=/nowhere password=hunter2", "/nowhere"),
    ],
)
def test_a_wrong_url_is_named_without_its_password(shunt, url, cause):
    shunt.env["SHUNT_TOKEN"] = TOKEN
    result = shunt.cli("serve", "--port", "0", "--state", url)
    assert (result.status, cause in result.err, "hunter2" in result.err) == (2, True, False)
    assert list(shunt.folder.iterdir()) == []


def test_state_migrates_both_ways(start_server, database, shunt):
    operator = start_server("--state", "first")
    agent = operator.agent(profile="careful")
    reviewer = Client("", operator.ok("POST", "/v1/tokens", {"name": "r"})["token"])
    agent.run("x=1; seq 300000 > /tmp/f")
    operator.ok("POST", f"{W}/snapshots", {"name": "s"})
    line = "x=2; echo more >> /tmp/f"
    agent.once("k", line)
    agent.run("rm /tmp/f")
    assert "in use" in shunt.cli("migrate", "first", database).err

    def view(server):
        person = reviewer.at(server)
        records = person.ok("GET", f"{W}/audit", after=0)["records"]
        return person.ok("GET", "/v1/asks"), person.ok("GET", ALL), records[:6]

    before = view(operator)
    for source, target in [("first", database), (database, "second")]:
        operator.stop()
        assert shunt.cli("migrate", source, target).out == "copied 1 workspace\n"
        assert "already" in shunt.cli("migrate", source, target).err
        operator = start_server("--state", target)
        assert view(operator) == before
        assert agent.at(operator).once("k", line).headers["Idempotent-Replayed"]
        assert agent.at(operator).run("echo $x; wc -l < /tmp/f")["stdout"] == "2\n300001\n"
        assert shunt.cli("migrate", target, "third").status == 1
    operator.ok("POST", f"{W}/snapshots/s/restore")
    assert agent.at(operator).run("echo $x; wc -l < /tmp/f")["stdout"] == "1\n300000\n"
