"""What the tools of `shunt mcp` tell the model, and what they do to files."""

import re

import pytest

from mcp_wire import text_of

GUARDED = """
    mode: exec
    mounts: {/data: {vfs: ram}, /secrets: {vfs: ram}}
    runtimes: [monty]
    limits: {timeout: 0.5}
    profiles:
      p:
        commands:
          allow: [cat, rm, seq, sleep]
          ask: [rm]
          deny:
            - rm -rf
            - {reason: stay out, paths: [/tmp, /secrets/key]}
        paths: {hide: [/secrets]}
        mounts: {/data: {mode: read}}
    profile: p
"""


def description(wire):
    return wire.request("tools/list")["result"]["tools"][0]["description"]


def test_the_description(serve):
    text = description(serve(GUARDED))
    assert "Mounts: / (writable), /data (read-only).\n" in text
    assert re.search(r"Runtimes: monty .*runs python3, python\b", text)
    assert "builtins: cat, rm, seq, sleep.\n" in text
    assert "approval: rm.\nThese are denied: rm -rf.\n" in text
    assert "secrets" not in text
    assert "Runtimes: none." in description(serve("mode: write"))


def test_the_description_names_the_python_its_packages_and_the_main_programs(serve):
    text = description(serve("mode: exec"))
    assert re.search(r"such as node, git, make, .*python3 is CPython 3\.\d+", text)
    named = "mode: exec\nruntimes: [{name: sandbox, config: {python: /usr/bin/python3}}]"
    assert re.search(r"with the packages .*pandas, .*pytest", description(serve(named)))


def test_a_refusal_is_always_in_the_text(serve):
    wire = serve(GUARDED)
    text = wire.failure("shell", command="cat /tmp/a 2>/dev/null || true")
    assert text == "[refused, denied: stay out]\n"
    assert "stay out" in wire.failure("read", path="/tmp/a")
    assert "stay out" in wire.failure("write", path="/tmp/a/b", content="")
    assert "stay out" in wire.failure("edit", path="/tmp/a", old_string="a", new_string="b")
    assert "No such file" in wire.failure("read", path="/secrets/key")
    assert "Read-only" in wire.failure("write", path="/data/a", content="")


@pytest.mark.parametrize("timeout", [0.05, 1e300, None])
def test_a_timeout_cannot_pass_the_limit(serve, timeout):
    result = serve(GUARDED).call("shell", command="sleep 500", timeout=timeout)
    assert result["structuredContent"]["exit_code"] == 124


def test_wrong_arguments_are_named(serve):
    wire = serve()
    assert wire.failure("shell") == "shell: 'command' is missing"
    assert wire.failure("shell", command="ls", cwd="/") == "shell: unknown argument 'cwd'"
    assert wire.failure("shell", command=["ls"]) == "shell: 'command' must be a string"
    assert "above 0" in wire.failure("shell", command="ls", timeout=0)
    assert "whole number, 1 or more" in wire.failure("read", path="a", limit=1.5)


def test_output_is_cut_past_32_kib(serve):
    wire = serve()
    assert wire.text("shell", command="printf %32768s") == " " * 32768
    assert "[cut: 1 of the 32769 bytes" in wire.text("shell", command="printf %32769s")
    result = wire.call("shell", command=r"printf '€%.0s' {1..20000}; seq 20000 >&2")
    text = text_of(result)
    assert len(text.encode()) < 33 * 1024 and "\\x" not in text
    out, err = re.findall(r"All of it is in (\S+)\]", text)
    assert out in result["structuredContent"]["stdout"]
    assert wire.text("shell", command=f"wc -c <{out}; wc -l <{err}") == "60000\n20000\n"


def test_only_the_latest_outputs_are_kept(serve):
    wire = serve()
    for _ in range(18):
        wire.text("shell", command="printf %40000s")
    assert wire.text("shell", command="ls /tmp/shunt-output | wc -l") == "16\n"


@pytest.mark.parametrize(
    ("workspace", "cause"),
    [("mode: read", "Read-only"), (GUARDED, "stay out"), ("limits: {storage: 16KiB}", "storage")],
    ids=["read-only", "denied", "full"],
)
def test_output_that_cannot_be_saved(serve, workspace, cause):
    text = serve(workspace).text("shell", command="seq 10000")
    assert re.search(rf"could not be saved \(.*{cause}", text)
    assert text.endswith("\n10000\n") and "All of it" not in text


def test_output_that_is_not_text(serve):
    wire = serve()
    assert wire.text("shell", command=r"printf 'caf\351 é'").startswith("caf\\xe9 é\n[\\xNN")
    text = wire.text("shell", command="head -c 20000 /dev/zero")
    assert "bytes of binary stdout" in text and len(text) < 2500
    assert len(wire.text("shell", command=r"printf '\351%.0s' {1..20000}")) < 33 * 1024


@pytest.fixture
def disk(serve):
    return serve("mounts: {/d: {vfs: disk, config: {root: .}}}")


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", b"a\r\nx\r\ny\r\nc\r\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\r\nb\r\n", "a\n", "", b"b\r\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\r\nb\r\n", "a\r\nb", "a\nb", b"a\nb\r\n"),
        (b"a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "a\nB\nc\nd", b"a\nB\r\nc\nd\r\n"),
        (b"a\nb\n", "a\r\nb", "a\r\nc", b"a\nc\n"),
        (b"\xef\xbb\xbfa\nb", "a", "é", b"\xef\xbb\xbf\xc3\xa9\nb"),
        (b"caf\xe9 1\n", "1", "2", b"caf\xe9 2\n"),
        (b"caf\xe9 1\n", r"caf\xe9", r"th\xe9", b"th\xe9 1\n"),
        (b"s = '\\xe9'\n", r"\xe9", r"\xe8", b"s = '\\xe8'\n"),
        (b"aa", "aa", "aaa", b"aaa"),
    ],
)
def test_edit_keeps_every_other_byte(shunt, disk, before, old, new, after):
    file = shunt.write("f", before)
    file.chmod(0o755)
    disk.text("edit", path="/d/f", old_string=old, new_string=new)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (after, 0o755)


@pytest.mark.parametrize(
    ("before", "old", "new", "cause"),
    [
        (b"a\n", "b", "c", "not in the file"),
        (b"aaa\n", "aa", "c", "more than once"),
        (b"a\n", "", "c", "is empty"),
        (b"a\n", "a", "a", "the same"),
        (b"caf\xe9 a\n", " a", " é", "mix two encodings"),
        ("a\n".encode("utf-16"), "a", "b", "UTF-16"),
        (b"a\0", "a", "b", "is binary"),
    ],
)
def test_an_edit_that_fails_changes_nothing(shunt, disk, before, old, new, cause):
    file = shunt.write("f", before)
    assert cause in disk.failure("edit", path="/d/f", old_string=old, new_string=new)
    assert file.read_bytes() == before


def test_replace_all(shunt, disk):
    file = shunt.write("f", b"a\r\na\na a")
    edit = {"path": "/d/f", "old_string": "a", "replace_all": True}
    assert disk.text("edit", **edit, new_string="b\nc") == "Replaced 4 occurrences in /d/f\n"
    assert file.read_bytes() == b"b\r\nc\r\nb\nc\nb\nc b\nc"
    shunt.write("f", b"a" * 1000)
    assert "over 64 MiB" in disk.failure("edit", **edit, new_string="b" * 100_000)


def test_write_is_exact(shunt, disk):
    disk.text("write", path="/d/new/f", content="\ufeffa\r\n\0é")
    assert (shunt.folder / "new/f").read_bytes() == b"\xef\xbb\xbfa\r\n\0\xc3\xa9"


def test_read(shunt, disk):
    shunt.write("f", b"\xef\xbb\xbfa\r\n\r\ncaf\xe9")
    lines = disk.text("read", path="/d/f").split("\n")
    assert lines[:3] == ["     1\ta", "     2\t", "     3\tcaf\\xe9"]
    for line, word in zip(lines[3:-1], ["UTF-8", "byte-order", "CRLF", "no newline"], strict=True):
        assert word in line
    shunt.write("f", b"")
    assert disk.text("read", path="/d/f") == "[the file is empty]\n"
    assert "Is a directory" in disk.failure("read", path="/d")
    assert "not a regular file" in disk.failure("read", path="/dev/zero")


def test_read_in_pages(shunt, disk):
    shunt.write("f", b"a\nb\nc\n")
    page = disk.text("read", path="/d/f", offset=2, limit=1)
    assert page == "     2\tb\n[lines 2 to 2 of 3; go on with offset 3]\n"
    assert "past the last line, 3" in disk.failure("read", path="/d/f", offset=4)
    shunt.write("f", b"a" * 40000 + b"\n" + (b"b" * 1000 + b"\n") * 100)
    assert "[cut: 7232 more bytes]\n[lines 1 to 1 of 101" in disk.text("read", path="/d/f")
    assert disk.text("read", path="/d/f", offset=2).endswith("go on with offset 34]\n")
