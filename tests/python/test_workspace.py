"""Arguments, sessions, results and file calls."""

import importlib.metadata
import json
import subprocess
import sys
from pathlib import Path

import pytest

import shunt

CAREFUL = {
    "commands": {"ask": ["rm"], "deny": [{"reason": "sealed", "paths": ["/vault"]}]},
    "paths": {"hide": ["*.env"]},
}


def test_a_result_has_bytes_and_text(ws):
    result = ws.run(r"printf 'é\xff'; echo no >&2; exit 3")
    assert (result.stdout_bytes, result.stdout) == (b"\xc3\xa9\xff", "é\ufffd")
    assert (result.stderr_bytes, result.stderr, result.exit_code) == (b"no\n", "no\n", 3)
    assert str(result) == "é\ufffd\nno\n[exit code 3]\n"


def test_stray_bytes_pass_in_unharmed(ws):
    assert ws.run(b"echo \xff").stdout_bytes == ws.run("echo \udcff").stdout_bytes == b"\xff\n"
    assert ws.run("cat", stdin=bytes(range(256))).stdout_bytes == bytes(range(256))


def test_options_hold_for_one_line(ws):
    assert ws.run("echo $PWD $A", cwd=Path("/tmp"), env={"A": "1"}).stdout == "/tmp 1\n"
    assert ws.run("echo $PWD $A", timeout=None).stdout == "/\n"
    assert ws.run("sleep 600", timeout=0.01).exit_code == 124
    assert ws.run("true", timeout=float("inf")).exit_code == 0
    assert "unknown runtime 'gpu'" in ws.run("true", runtime="gpu").stderr


@pytest.mark.parametrize(
    ("line", "options", "error", "message"),
    [
        (["ls"], {}, TypeError, "expected str or bytes, not list"),
        ("ls", {"stdn": "x"}, TypeError, "unknown option 'stdn'"),
        ("ls", {"env": {"A": 1}}, TypeError, "not int"),
        ("ls", {"timeout": 0}, ValueError, "above zero"),
        ("ls", {"timeout": float("nan")}, ValueError, "above zero"),
    ],
)
async def test_a_bad_call_raises(ws, line, options, error, message):
    with pytest.raises(error, match=message):
        ws.run(line, **options)
    with pytest.raises(error, match=message):
        await ws.shell(line, **options)
    assert (await ws.shell("true")).exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"mode": "exce"}, ValueError, "did you mean 'exec'"),
        ({"mounts": {"/a": shunt.Mount("disk", rot=".")}}, ValueError, "did you mean 'root'"),
        ({"mounts": "workspace.yaml"}, TypeError, "from_file"),
        ({"runtimes": ["monti"]}, ValueError, "did you mean 'monty'"),
        ({"runtimes": [shunt.RuntimeEntry("monty", captures="ls")]}, ValueError, "a list"),
        ({"limits": {"memory": "lots"}}, ValueError, "limits.memory"),
        ({"profiles": {"p": {"command": {}}}}, ValueError, "did you mean 'commands'"),
        ({"profile": "p"}, ValueError, "unknown profile 'p'"),
        ({"policies": [shunt.Policy]}, TypeError, "an instance"),
        ({"commands": [print]}, TypeError, "@shunt.command"),
        ({"commands": [shunt.Command("cd", print)]}, ValueError, "acts on the shell"),
        ({"commands": [shunt.Command("*", print)]}, ValueError, "not a command name"),
        ({"polices": []}, TypeError, "polices"),
    ],
)
def test_a_mistake_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        shunt.Workspace(**arguments)


@pytest.mark.parametrize(
    "text",
    ["${HOME} $${a} $", "", "null", "~", " a\r\n\tb ", "'\"\\#: ", "😀\x7f\x85\u2028\ufeff\x04"],
)
def test_a_setting_stays_text(text):
    assert shunt.Workspace(env={"A": text}).run('printf %s "${A?}"').stdout == text


def test_a_workspace_file(tmp_path):
    (tmp_path / "conf/data").mkdir(parents=True)
    (tmp_path / "conf/data/a").write_text("1\n")
    file = tmp_path / "conf/workspace.yaml"
    file.write_text(
        "mounts: {/data: {vfs: disk, config: {root: ./data}}}\n"
        "profiles: {few: {commands: {allow: [cat, hi]}}}\n"
    )
    ws = shunt.Workspace.from_file(
        file,
        profile="few",
        commands=[shunt.Command("hi", lambda call: "hi\n")],
        route_policy=lambda ctx: shunt.Deny("no") if ctx.command == "pwd" else None,
    )
    assert ws.run("hi | cat /data/a -").stdout == "1\nhi\n"
    assert [ws.run(line).exit_code for line in ("ls", "pwd")] == [127, 126]
    file.write_text("\nmuonts: {}")
    with pytest.raises(ValueError, match="workspace.yaml:2: unknown key 'muonts'"):
        shunt.Workspace.from_file(file)


def test_sessions_share_only_files(ws):
    other = ws.session()
    ws.run("x=1; cd /tmp; echo hi > f")
    assert (other.run("echo $x; cat /tmp/f").stdout, other.cwd, ws.cwd) == ("\nhi\n", "/", "/tmp")
    ws.close()
    assert other.run("true").stderr == "shunt: the session is closed\n"
    with pytest.raises(RuntimeError, match="closed"):
        ws.session()


def test_a_session_outlives_its_workspace():
    session = shunt.Workspace(route_policy=lambda ctx: shunt.Deny("kept")).session()
    assert session.run("true").refusal.reason == "kept"


async def test_file_calls(ws):
    ws.run("cd /tmp")
    ws.files.mkdir("a/b")
    await ws.async_files.write(Path("a/f"), b"\xff\0")
    status = await ws.async_files.stat("/tmp/a/f")
    assert (status.kind, status.size, status.mode) == ("file", 2, 0o644)
    assert ws.files.read_bytes("a/f") == b"\xff\0"
    assert await ws.async_files.read_text("a/f", errors="replace") == "\ufffd\0"
    await ws.async_files.remove("a/f")
    assert ws.files.listdir("a") == ["b"]
    with pytest.raises(IsADirectoryError):
        await ws.async_files.read_bytes("a")


def test_file_calls_obey_the_profile():
    ws = shunt.Workspace(profiles={"careful": CAREFUL})
    ws.run("mkdir /vault; touch /vault/key /a.env")
    session = ws.session(profile="careful")
    with pytest.raises(PermissionError, match="sealed"):
        session.files.read_bytes("/vault/key")
    with pytest.raises(FileNotFoundError):
        session.files.stat("/a.env")
    assert str(session.run("cat /vault/key 2>/dev/null || true")) == "[refused: sealed]\n"


async def test_asks_inline_and_later():
    async def on_ask(ask):
        return {"a": "allow_once", "b": "deny", "c": None}[ask.words[-1]]

    ws = shunt.Workspace(profiles={"p": CAREFUL}, profile="p", on_ask=on_ask)
    a, b, c = [await ws.shell(f"rm -f {name}") for name in "abc"]
    assert (a.exit_code, b.refusal.kind, c.refusal.kind) == (0, "deny", "pending")
    assert [ask.id for ask in ws.asks()] == [c.refusal.ask_id]
    with pytest.raises(ValueError, match="allow_once, allow_session, deny"):
        ws.answer(c.refusal.ask_id, True)
    ws.answer(c.refusal.ask_id, "allow_session")
    assert [ws.run("rm -f c").exit_code for _ in range(2)] == [0, 0]
    with pytest.raises(ValueError, match="no ask"):
        ws.answer(c.refusal.ask_id, "deny")


async def test_explain_audit_and_replay(tmp_path):
    ws = shunt.Workspace(audit=tmp_path / "log")
    explanation = await ws.async_explain("touch /a | python3 -")
    assert [each.runtime for each in explanation.commands] == ["workspace", "sandbox"]
    assert (ws.explain("if").ctx, ws.files.listdir("/").count("a")) == (None, 0)
    ws.run("touch /a")
    record = (tmp_path / "log").read_text().splitlines()[-1]
    assert json.loads(record)["files_changed"] == ["/a"]
    strict = shunt.Workspace(route_policy=lambda ctx: {"deny": "no"})
    replayed = strict.replay(record)
    assert (replayed.before.outcome, replayed.after.reason) == ("allow", "no")
    assert strict.replay(explanation.ctx).before is None


def test_the_package_holds_the_workers_and_the_program(ws):
    line = "python3 -c 'print(6 * 7)' | jq 'def f: . + 1; f'; node -p '6 * 7'"
    assert str(ws.run(line)) == "43\n42\n"
    assert {finding.level for finding in ws.check()} == {"ok"}
    script = Path(sys.executable).parent / "shunt"
    for program in ([script], [shunt.PROGRAM], [sys.executable, "-m", "shunt"]):
        assert subprocess.check_output([*program, "-c", line]) == b"43\n42\n"
    assert importlib.metadata.version("shunt") == shunt.__version__
    assert (Path(shunt.__file__).parent / "py.typed").exists()
