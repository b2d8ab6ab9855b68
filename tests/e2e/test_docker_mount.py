"""`files: mount` on a container that shunt starts from an image."""

from pathlib import Path

import pytest

from docker_engine import IMAGE
from far_sides import eventually


@pytest.fixture
def box(shunt, docker):
    shunt.env.update(docker.env)
    shunt.workspace(f"""
        mode: exec
        runtimes: [{{name: docker, config: {{image: {IMAGE}, files: mount}}}}]
        profiles:
          narrow: {{commands: {{deny: [{{reason: no, paths: [/w/key, /vault]}}]}}}}
    """)
    return shunt


def left_behind(docker):
    containers = docker.cli("ps", "--all", "--quiet", "--filter=label=shunt.owned").split()
    mounts = Path("/proc/mounts").read_text().splitlines()
    return containers + [line for line in mounts if line.startswith("shunt ")]


def test_changes_are_live_in_both_directions(box, docker):
    result = box.run("""
        mkdir /w; cd /w; echo 1 >a; echo top >/file
        busybox sh -c 'cat a /file; mkdir d; echo 2 >d/b; ln -s d/b link; rm a'; ls; cat link""")
    assert (result.out.split(), result.err) == (["1", "top", "d", "link", "2"], "")
    assert left_behind(docker) == []


def test_a_denied_file_stays_unreadable(box):
    (box.folder / "w").mkdir()
    box.write("w/key", "secret")
    box.write("w/open", "plain")
    with (box.folder / "workspace.yaml").open("a") as file:
        file.write("\nmounts: {/w: {vfs: disk, config: {root: w}}, /vault: {vfs: ram}}")
    result = box.run("cd /w; busybox sh -c 'cat ke[y] open'", "-p", "narrow")
    assert (result.status, result.out) == (1, "plain")


def test_a_link_at_the_top_does_not_lead_to_the_host(box):
    box.write("of-the-host", "x")
    result = box.run(f"ln -s {box.folder} /link; busybox ls /link/")
    assert (result.status, result.out) == (1, "")


def test_a_write_that_would_be_lost_fails(box):
    assert "Read-only file system" in box.run("busybox touch /new").err


def test_nothing_is_left_after_a_timeout_or_a_kill(box, docker):
    assert box.run("cd /tmp; timeout 2 busybox sleep 99").status == 124
    assert left_behind(docker) == []
    with box.start(*box.options, "-c", "cd /tmp; busybox sh -c 'echo up; sleep 99'") as process:
        assert process.stdout.readline() == b"up\n"
        process.kill()
    eventually(lambda: not left_behind(docker))


def test_check_tries_the_mount(box):
    # Several times, since how soon the engine answers must not matter.
    for _ in range(8):
        assert "through FUSE" in box.cli("check", "workspace.yaml").out
