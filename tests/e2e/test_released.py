"""Files that a release stored still open, whole."""

import json
import shutil
from pathlib import Path

import pytest

from http_server import Client

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(params=[folder.name for folder in RELEASED.iterdir() if folder.is_dir()])
def stored(request, shunt):
    shutil.copytree(RELEASED / request.param, shunt.folder, dirs_exist_ok=True)
    for name in ["edited", "removed"]:
        shunt.write(f"repo/{name}", "one\n")
    shunt.workspace((RELEASED / "workspace.yaml").read_text())
    return shunt


def test_the_state_file(stored):
    stored.options += ["--state", "state.db"]
    ask_id = json.loads((stored.folder / "audit.jsonl").read_text().splitlines()[-1])["refusal"][
        "ask_id"
    ]

    for _ in range(2):
        assert (
            stored.run("echo $x; f; cat link /repo/*").out
            == "late\nin f\nlate\udcff\nnew\none\ntwo\n"
        )
        assert stored.json("seq 3")["refusal"]["ask_id"] == ask_id
    # The files under the overlay are copies, and so not the ones that were changed.
    assert stored.do("apply", "--force").status == 0
    assert {path.name: path.read_text() for path in (stored.folder / "repo").iterdir()} == {
        "added": "new\n",
        "edited": "one\ntwo\n",
    }
    assert stored.do("restore", "early").status == 0
    assert stored.run("echo $x; cat /tmp/f").out == "early\nearly\n"


def test_the_audit_log(stored):
    stored.run("true", "--audit", "audit.jsonl")
    assert stored.cli("replay", *stored.options, "audit.jsonl").out == "0 of 6 decisions changed\n"

    stored.workspace("profiles: {p: {}}")
    assert stored.cli("replay", *stored.options, "audit.jsonl").out.endswith(
        "2 of 6 decisions changed\n"
    )


def test_the_servers_folder(start_server, stored, state):
    stored.options = []
    if state != "state":
        assert stored.cli("migrate", "server", state).status == 0
    operator = start_server("--state", "server" if state == "state" else state)
    agent = Client(operator.url, json.loads((stored.folder / "session.json").read_text())["token"])

    assert (
        agent.run("echo $x $TEAM; cat /tmp/f", "/v1/workspaces/team")["stdout"] == "1 core\nkept\n"
    )
    first = operator.ok("GET", "/v1/workspaces/team/audit", after=0)["records"][0]
    assert (first["agent_id"], first["files_changed"]) == ("ada", ["/tmp/f"])
