"""Overlays, snapshots, state files and own mounts."""

import asyncio
import subprocess
import sys

import pytest

import shunt


def test_an_overlay_is_applied_unless_the_host_changed_it(tmp_path):
    (tmp_path / "a").write_text("host\n")
    ws = shunt.Workspace({"/repo": shunt.Mount("overlay", root=tmp_path)})
    ws.run("cd /repo; echo agent | tee a b")
    (tmp_path / "a").write_text("host again\n")

    with pytest.raises(ValueError, match="/repo/a: the host has changed it"):
        ws.apply()

    ws.apply("/repo/b")
    assert (tmp_path / "b").read_text() == "agent\n"
    assert ws.changes() == [shunt.Change("/repo/a", "modified", False, True)]
    ws.discard("/repo/a")
    assert ws.run("cat a").stdout == "host again\n"


def test_a_fork_keeps_its_policies_after_the_original_is_gone():
    async def route(ctx):
        return shunt.Deny("no") if ctx.command == "rm" else None

    original = shunt.Workspace(route_policy=route)
    session = original.session()
    session.run("x=1")
    twin = original.fork().find_session(session.id)
    del original, session

    assert asyncio.run(twin.shell("echo $x")).stdout == "1\n"
    assert twin.run("rm x").exit_code == 126


def test_a_state_file_keeps_sessions_past_close_and_exit(tmp_path):
    state = tmp_path / "state"
    program = "import shunt, sys; s = shunt.Workspace(state=sys.argv[1]).session();"
    program += " s.run('x=1'); print(s.id)"
    session_id = subprocess.check_output([sys.executable, "-c", program, state], text=True).strip()

    for expected in ["2\n", "3\n"]:
        with shunt.Workspace(state=state) as ws:
            assert ws.find_session(session_id).run("echo $((++x))").stdout == expected
    with shunt.Workspace(state=state) as ws:
        ws.find_session(session_id).close()
        assert ws.session_ids() == [ws.id]


class Notes(shunt.FileStore):
    def __init__(self):
        self.files = {}

    def stat(self, path):
        if path == "/broken":
            raise RuntimeError("the service is down")
        if path == "/":
            return shunt.FileStatus("directory")
        if path not in self.files:
            raise FileNotFoundError(path)
        return shunt.FileStatus("file", len(self.files[path]))

    def listdir(self, path):
        return [name[1:] for name in self.files]

    async def read(self, path):
        return self.files[path]

    def write(self, path, data):
        self.files[path] = data


def test_an_own_mount():
    notes = Notes()
    ws = shunt.Workspace({"/notes/": notes})

    result = asyncio.run(ws.shell("cd /notes; echo a > f; echo b >> f; cat *; rm f; cat broken"))

    assert (result.stdout, notes.files) == ("a\nb\n", {"/f": b"a\nb\n"})
    assert "Read-only file system" in result.stderr
    assert "the service is down" in result.stderr


def test_an_own_mount_with_scans_and_ranges():
    calls = []

    class Large(Notes):
        def stat(self, path):
            calls.append(("stat", path))
            return super().stat(path)

        def scandir(self, path):
            return [(name[1:], Notes.stat(self, name)) for name in self.files]

        def read_range(self, path, offset, size):
            calls.append((offset, size))
            return self.files[path][offset : offset + size]

    large = Large()
    large.files = {"/a": b"x" * (3 << 20) + b"end", "/b": b""}
    result = shunt.Workspace({"/m": large}).run("find /m -size +1M; tail -c 3 /m/a")
    assert result.stdout == "/m/a\nend"
    assert [sum(call) for call in calls] == [1 << 20, (3 << 20) + 3]


def test_an_overlay_on_an_own_mount():
    notes = Notes()
    notes.overlay = True
    ws = shunt.Workspace({"/notes": notes})
    assert (ws.run("echo a > /notes/f; cat /notes/f").stdout, notes.files) == ("a\n", {})
    ws.apply()
    assert (notes.files, ws.changes()) == ({"/f": b"a\n"}, [])


def test_a_review_is_what_apply_rests_on(tmp_path):
    records = []
    ws = shunt.Workspace({"/repo": shunt.Mount("overlay", root=tmp_path)}, audit=records.append)
    ws.files.write("/repo/a", "seen\n")
    review = ws.review()
    ws.run("echo unseen >> /repo/a")

    with pytest.raises(ValueError, match="/repo/a: it is not as the review showed it"):
        ws.apply(review=review.id)
    ws.apply(review=ws.review().id)

    assert ([change.path for change in review.changes], "+seen" in review.diff) == (
        ["/repo/a"],
        True,
    )
    assert (tmp_path / "a").read_text() == "seen\nunseen\n"
    assert [record["event"] for record in records] == ["file", "start", "line", "apply", "apply"]


def test_only_what_the_workspace_no_longer_holds_counts_against_the_snapshots():
    ws = shunt.Workspace(limits={"snapshots": "3MiB"})
    ws.run("head -c 2000000 /dev/zero | tee a > b; printf -v x %2000000s")
    first, second = ws.snapshot(), ws.snapshot()
    ws.run("rm a")
    third = ws.snapshot()
    ws.run("unset x")

    with pytest.raises(ValueError, match=r"limits\.snapshots"):
        ws.snapshot()

    assert ws.snapshots() == [first, second, third]
    ws.drop_snapshot(first)
    ws.drop_snapshot(second)
    assert ws.snapshot()
