"""The command line, as docs/command-line.md describes it. test_terminal.py has the terminal."""

import base64
import os
import re
import signal
import subprocess

import pytest

ROUTED = """
    mode: exec
    runtimes: [monty, {name: docker, captures: [python3], config: {container: my-box}}]
    route_policy: policy.py
"""
POLICY = '{"deny": "keep it"} if ctx["command"] == "rm" else "docker"'


@pytest.fixture
def routed(shunt):
    shunt.write("policy.py", POLICY)
    shunt.workspace(ROUTED)
    return shunt


def outcome(result):
    return result.status, result.out, result.err


def test_help_and_version(shunt):
    assert re.match(r"shunt \d+\.\d+\.\d+\n", shunt.cli("--version").out)
    for words, expected in [([], "--runtime"), (["explain"], "LINE"), (["check"], "FILE")]:
        result = shunt.cli(*words, "--help")
        assert (result.status, result.err) == (0, "")
        assert expected in result.out


@pytest.mark.parametrize(
    "words, message",
    [
        (["--jsno", "-c", "echo ran"], "--jsno"),
        (["-c", "echo ran", "--jsno"], "--jsno"),
        (["-c"], "-c"),
        (["-c", "echo ran", "-c", "echo ran"], "-c"),
        (["-f"], "--file"),
        (["-f", "absent.yaml", "-c", "echo ran"], "absent.yaml: No such file or directory"),
        (["explain"], "LINE"),
        (["explain", "echo", "ran"], "ran"),
        (["completions"], "SHELL"),
        (["--json", "check", "a.yaml"], "check takes no such option"),
    ],
)
def test_a_usage_error_names_its_cause(shunt, words, message):
    result = shunt.cli(*words)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("shunt: ")
    assert message in result.err


def test_a_line_gives_its_streams_and_status(shunt):
    assert outcome(shunt.run("cat; echo no >&2; exit 7", stdin="yes")) == (7, "yes", "no\n")


@pytest.mark.parametrize("line", ["", " ", "# nothing"])
def test_a_line_without_a_command_succeeds(shunt, line):
    assert outcome(shunt.run(line, stdin="echo unread\n")) == (0, "", "")


def test_words_after_the_line_are_its_arguments(shunt):
    result = shunt.cli("-c", 'echo "$0|$1|$2|$3|$#"', "explain", "a b", "--json", "[c,d]")
    assert result.out == "explain|a b|--json|[c,d]|3\n"


def test_a_line_may_start_and_end_with_brackets(shunt):
    assert outcome(shunt.run("[ a,b = a,b ]")) == (0, "", "")
    assert outcome(shunt.run("[[ a,b = c ]]")) == (1, "", "")
    assert shunt.explain("[ a,b = a ]")["ctx"]["line"] == "[ a,b = a ]"


def test_every_byte_passes(shunt):
    data = bytes(range(256)) * 4096
    assert os.fsencode(shunt.run("cat | cat", stdin=data).out) == data


def test_input_and_output_are_streamed(shunt):
    with shunt.start("-c", 'while read -r word; do echo "got $word"; done', bufsize=0) as process:
        for word in [b"one", b"two"]:
            process.stdin.write(word + b"\n")
            assert process.stdout.readline() == b"got " + word + b"\n"
        process.stdin.close()
        assert process.wait(30) == 0


def test_an_open_stdin_that_nothing_reads_does_not_hold_the_line(shunt):
    with shunt.start("-c", "echo hi") as process:
        assert process.wait(30) == 0


def test_a_reader_that_leaves_ends_the_line(shunt):
    with shunt.start("-c", "yes") as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.wait(30) == 141
        assert process.stderr.read() == b""


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_failed_write_is_reported(shunt, options):
    with open("/dev/full", "w") as full, shunt.start(*options, "-c", "echo a", stdout=full) as run:
        assert run.wait(30) == 1
        assert b"write error: No space left on device" in run.stderr.read()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_program(shunt, number):
    def heed_it():  # Whoever started the tests may be ignoring it.
        signal.signal(number, signal.SIG_DFL)

    with shunt.start("-c", "echo ready; sleep 600; echo late", preexec_fn=heed_it) as process:
        assert process.stdout.readline() == b"ready\n"
        process.send_signal(number)
        assert process.wait(30) == -number
        assert process.stdout.read() == b""


def test_jobs_are_waited_for(shunt):
    line = "{ sleep 0.1; echo late; } & echo early"
    assert shunt.run(line).out == "early\nlate\n"
    assert shunt.cli(stdin=line).out == "early\nlate\n"


def test_json_is_one_object_and_the_status_stays(shunt):
    result = shunt.run("python3 -c 'print(1)'; echo b >&2; exit 3", "--json")
    assert (result.status, result.err, result.out.count("\n")) == (3, "", 1)
    assert result.json() == {
        "exit_code": 3,
        "stdout": "1\n",
        "stderr": "b\n",
        "refusal": None,
        "runtimes": {"python3": "sandbox"},
    }


def test_json_keeps_bytes_that_are_not_text(shunt):
    result = shunt.json("cat", stdin=b"a\xff")
    assert result["stdout"] == "a\ufffd"
    assert base64.b64decode(result["stdout_base64"]) == b"a\xff"


def test_runtime_stands_in_for_the_route(routed):
    assert routed.json("python3 -c 1", "--runtime", "monty")["runtimes"] == {"python3": "monty"}
    result = routed.run("echo ran", "--runtime", "motny")
    assert (result.status, result.out) == (125, "")
    assert "motny" in result.err


def test_a_script_gets_its_arguments_and_stdin(shunt):
    shunt.write("a b.sh", '#!/usr/bin/env shunt\necho "$0|$1|$2"\ncat\nexit 4\n')
    result = shunt.cli("a b.sh", "-c", "--help", stdin="in")
    assert outcome(result) == (4, "a b.sh|-c|--help\nin", "")


def test_two_dashes_let_a_script_have_any_name(shunt):
    for name in ["check", "-x"]:
        shunt.write(name, 'echo "$0 $1"')
        assert shunt.cli("--", name, "-y").out == f"{name} -y\n"


def test_a_script_that_cannot_be_read(shunt):
    assert outcome(shunt.cli("no.sh")) == (127, "", "shunt: no.sh: No such file or directory\n")
    assert outcome(shunt.cli(".")) == (126, "", "shunt: .: Is a directory\n")


def test_none_of_a_script_runs_if_it_does_not_parse(shunt):
    shunt.write("a.sh", "echo ran\nfi\n")
    result = shunt.cli("a.sh")
    assert (result.status, result.out) == (2, "")
    assert "line 2" in result.err


def test_lines_on_stdin_share_a_session_and_may_span_lines(shunt):
    text = "x=1\n\n# note\nif true\nthen echo $x\nfi\ncat <<E\n\nbody\nE\necho a\\\nb\nfalse"
    assert outcome(shunt.cli(stdin=text)) == (1, "1\n\nbody\nab\n", "")


def test_lines_on_stdin_go_on_after_exit_and_errors_and_do_not_read_each_other(shunt):
    results = shunt.lines("exit 3", "fi", "cat", "echo last", "echo 'unfinished")
    assert [result["exit_code"] for result in results] == [3, 2, 0, 0, 2]
    assert [result["stdout"] for result in results] == ["", "", "", "last\n", ""]


def test_each_line_on_stdin_is_answered_before_the_next_is_sent(shunt):
    with shunt.start("--json", bufsize=0) as process:
        for word in [b"one", b"two"]:
            process.stdin.write(b"echo " + word + b"\n")
            assert word in process.stdout.readline()


def test_closed_streams_do_no_harm(shunt):
    command = ["bash", "-c", '"$0" -c "echo a >&2; cat" <&- 2>&-', shunt.program]
    done = subprocess.run(command, env=shunt.env, capture_output=True, timeout=30)
    assert (done.returncode, done.stdout) == (1, b"")


def test_explain_prints_tables(routed):
    result = routed.cli("explain", *routed.options, "cat a | python3 -")
    rows = [line.split() for line in result.out.splitlines()]
    assert (result.status, rows[0]) == (0, ["outcome:", "allow"])
    assert ["route_policy", "(policy.py)", "route", "docker", "-"] in rows
    commands = rows[rows.index(["COMMAND", "RUNTIME", "WHY"]) + 1 :]
    assert [row[:2] for row in commands] == [["cat", "workspace"], ["python3", "docker"]]


def test_explain_succeeds_for_a_denied_line(routed):
    result = routed.cli(*routed.options, "explain", "rm a")
    assert result.status == 0
    assert result.out.startswith("outcome: deny\nreason: keep it\n")
    assert set(routed.explain("rm a")) == {"outcome", "reason", "ctx", "answers", "commands"}


def test_explain_runs_nothing(shunt):
    shunt.workspace("mounts: {/host: {vfs: disk, config: {root: .}}}")
    assert shunt.explain("echo $(echo a > /host/a) > /host/b")["outcome"] == "allow"
    assert os.listdir(shunt.folder) == ["workspace.yaml"]


def test_explain_keeps_control_characters_from_the_terminal(shunt):
    out = shunt.cli("explain", "'\x1b[2J\n' a").out
    assert "\\x1b[2J\\n" in out
    assert "\x1b" not in out


def test_check_passes_a_sound_workspace(shunt):
    shunt.write("policy.py", "None")
    shunt.workspace("route_policy: policy.py")
    result = shunt.cli("check", "workspace.yaml")
    assert result.status == 0
    assert {line.split()[0] for line in result.out.splitlines()} == {"ok"}
    assert "monty" in result.out


def test_check_reports_each_script_and_runtime_that_fails(routed):
    routed.write("policy.py", "1 +")
    result = routed.cli("check", "workspace.yaml")
    errors = [line for line in result.out.splitlines() if line.startswith("error")]
    assert (result.status, len(errors)) == (1, 2)
    assert any("policy.py" in line for line in errors)
    assert any("docker.sock" in line for line in errors)
