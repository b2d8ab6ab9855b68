"""The rclone mount, on WebDAV. tests/vfs/contract_test.cc also runs it on SFTP and S3."""

import json
import os
import random
import signal
from pathlib import Path

import pytest

from far_sides import eventually
from rclone_server import RCLONE, serving_webdav
from s3_mount import output
from s3_server import Relay

MIB = 1 << 20
TOKEN = "a-bearer-token"


@pytest.fixture
def drive(shunt):
    """A relay to the server of `folder`, which is the mount /drive."""
    folder = shunt.write("served/reports/f", "old\n").parent
    shunt.env["PATH"] = f"{RCLONE.parent}:{shunt.env['PATH']}"
    shunt.env["TMPDIR"] = str(shunt.write("scratch/kept", "").parent)
    with serving_webdav(folder.parent) as server, Relay(server) as relay:
        shunt.write(
            "rclone.conf", f"[drive]\ntype = webdav\nurl = {relay.url}\nbearer_token = {TOKEN}\n"
        )
        configure(shunt)
        relay.folder = folder
        yield relay
        relay.shutdown()
    assert os.listdir(shunt.folder / "scratch") == ["kept"]


def configure(shunt, limits=None, **config):
    config = {"remote": "drive:reports", "config_file": "./rclone.conf"} | config
    mounts = {"/drive": {"vfs": "rclone", "config": config}}
    shunt.workspace(json.dumps({"mode": "exec", "mounts": mounts, "limits": limits or {}}))


def files(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for listed in lists for child in listed.read_text().split()]


def test_everyday_work(shunt, drive):
    line = """cd /drive; mkdir -p 'a [b]/c'; echo 1 >'a [b]/c/50% ?#é*'; mv 'a [b]' d
        sed -i s/old/new/ f; echo more >>f; grep -r . | sort
        python3 -c 'open("p", "w").write("py")'
        env | grep -c RCLONE; true"""
    assert output(shunt.run(line)) == "d/c/50% ?#é*:1\nf:more\nf:new\n0\n"
    assert files(drive.folder) == {"d/c/50% ?#é*": "1\n", "f": "new\nmore\n", "p": "py"}


@pytest.mark.parametrize("name", [r"$'a\nb'", r"$'\xff'", "\u201bx"])
def test_a_name_that_rclone_would_change_is_refused(shunt, drive, name):
    assert "rclone takes only names" in shunt.run(f"echo >/drive/{name}").err
    assert files(drive.folder) == {"f": "old\n"}


def test_a_listing_takes_less_memory_than_its_text(shunt, drive):
    deep = drive.folder.joinpath(*["d" * 200] * 5)
    deep.mkdir(parents=True)
    for number in range(10_000):
        (deep / str(number)).touch()
    configure(shunt, {"memory": "8MiB"}, remote=f":local:{drive.folder}")
    assert output(shunt.run("ls /drive/d*/*/*/*/* | wc -l")) == "10000\n"


def test_a_large_file_streams_both_ways(shunt, drive):
    content = random.Random(1).randbytes(40 * MIB)
    (drive.folder / "large").write_bytes(content)
    configure(shunt, {"memory": "32MiB"})
    output(shunt.run("tail -c 5 /drive/large >/dev/null"))
    ranges = [r.headers["range"] for r in drive.requests if r.method == "GET"]
    assert ranges and all(not wanted.startswith("bytes=0-") for wanted in ranges)
    output(shunt.run("cat /drive/large | cat >/drive/copy"))
    assert (drive.folder / "copy").read_bytes() == content


@pytest.mark.parametrize("line", ["echo new >/drive/f", "sed -i s/old/new/ /drive/f"])
@pytest.mark.parametrize("step", ["PUT", "MOVE /reports/f", "MOVE /reports/.shunt-new"])
def test_a_failed_write_keeps_the_old_file(shunt, drive, line, step):
    drive.spoil = lambda r: 403 if f"{r.method} {r.path}".startswith(step) else None
    result = shunt.run(line)
    assert (result.status != 0, "rclone: " in result.err) == (True, True)
    assert files(drive.folder) == {"f": "old\n"}


def test_a_write_rests_on_what_was_read(shunt, drive):
    def overtake(request):
        if request.method == "PUT":
            (drive.folder / "f").write_text("theirs\n")

    drive.spoil = overtake
    assert "Someone else has changed" in shunt.run("echo mine >>/drive/f").err
    assert files(drive.folder) == {"f": "theirs\n"}


@pytest.mark.parametrize("line", ["ls /drive", "cat /drive/f", "echo new >/drive/f"])
def test_a_limit_ends_any_wait(shunt, drive, line):
    method = {"ls": "PROPFIND", "ca": "GET", "ec": "PUT"}[line[:2]]
    drive.spoil = lambda request: "hang" if request.method == method else None
    configure(shunt, {"timeout": 1})
    assert (shunt.run(line).status, files(drive.folder)) == (124, {"f": "old\n"})


def test_the_child_is_private_comes_back_and_ends_with_shunt(shunt, drive):
    drive.spoil = lambda request: "hang" if request.path.endswith("/slow") else None
    line = "cat /drive/slow; echo $?; cat /drive/f || echo lost; read"
    with shunt.start(*shunt.options, "-c", line) as process:
        eventually(lambda: any(request.path.endswith("/slow") for request in drive.requests))
        (first,) = children(process.pid)
        assert os.listdir(shunt.folder / "scratch") == ["kept"]
        assert "drive:" not in Path(f"/proc/{first}/cmdline").read_text()
        os.kill(first, signal.SIGKILL)
        assert [process.stdout.readline() for _ in range(2)] == [b"1\n", b"old\n"]
        (second,) = children(process.pid)
        process.kill()
        assert b"rclone has ended" in process.stderr.read()
    state = Path(f"/proc/{second}/stat")
    eventually(lambda: not state.exists() or ") Z " in state.read_text())


def test_no_message_repeats_a_credential(shunt, drive):
    drive.spoil = lambda request: f"<{TOKEN}".encode()
    result = shunt.run("ls /drive")
    assert (result.status, "rclone: " in result.err, TOKEN in result.err) == (2, True, False)
    configure(shunt, remote=f":webdav,url='http://me:{TOKEN}@127.0.0.1:1/?sig={TOKEN}':")
    result = shunt.run("ls /drive")
    assert (result.status, "refused" in result.err, TOKEN in result.err) == (2, True, False)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"remote": "drive"}, "remote must look like"),
        ({"remote": "other:"}, "didn't find section"),
        ({"remote": "drive:missing"}, "No such file"),
        ({"config_file": "missing.conf"}, "missing.conf"),
        ({"program": "/bin/false"}, "rclone did not start"),
    ],
)
def test_names_a_mistake_in_the_config(shunt, drive, config, cause):
    configure(shunt, **config)
    result = shunt.run("ls /drive")
    assert (result.status, cause in result.err) == (2, True)
