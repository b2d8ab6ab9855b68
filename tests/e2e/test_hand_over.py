"""A tool that lacks an option leaves its command to the real program."""

import pytest

from sandboxed import configure, with_profile


@pytest.mark.parametrize(
    ("line", "out"),
    [
        ("echo abc | b2sum -l 32", "f2d3cfaa  -\n"),
        ("seq 3 | { read -r x; sed --posix p; }", "2\n2\n3\n3\n"),
        ("touch f; find f -maxdepth 0 -fstype none; echo $?", "0\n"),
        ("echo x > f; echo f | xargs env nohup sed --posix p", "x\nx\n"),
    ],
)
def test_the_real_program_gets_the_whole_command(shunt, line, out):
    result = shunt.json(f"cd /tmp; {line}")
    assert result["stdout"] == out
    assert list(result["runtimes"].values()) == ["sandbox"]


def test_a_known_option_stays_in_process(shunt):
    assert shunt.json("echo a | sed -n p; sed --expression")["runtimes"] == {}


def test_explain_says_why(shunt):
    [placed] = shunt.explain("sed --posix p")["commands"]
    assert (placed["runtime"], placed["why"]) == ("sandbox", "the in-process tool lacks --posix")


@pytest.mark.parametrize("keys", [{"mode": "write"}, {"runtimes": ["monty"]}])
def test_without_a_sandbox_it_fails(shunt, keys):
    configure(shunt, **keys)
    result = shunt.run("sed --posix p")
    assert result.status == 1
    assert "unrecognized option '--posix'" in result.err


def test_the_rules_hold_for_the_real_program(shunt):
    with_profile(shunt, {"commands": {"deny": [{"commands": ["sed"], "paths": ["/tmp/key"]}]}})
    line = "cd /tmp; echo secret > key; echo 'r key' > script; echo | sed --posix -f script"
    assert "secret" not in shunt.run(line).out


def test_a_prefix_does_not_hide_its_command(shunt):
    with_profile(shunt, {"commands": {"deny": ["rm"]}})
    for prefix in ["nohup", "nice -n 5", "stdbuf -oL", "setsid -w"]:
        assert shunt.explain(f"{prefix} rm x")["outcome"] == "deny"
        assert shunt.json(f"{prefix} python3 -c 1")["runtimes"] == {"python3": "sandbox"}


def test_a_program_and_a_tool_share_a_named_pipe(shunt):
    line = """mkfifo /tmp/p; python3 -c 'print(open("/tmp/p").read())' & printf hi > /tmp/p; wait"""
    assert shunt.run(line).out == "hi\n"


def test_ps_shows_a_real_program_and_pkill_ends_it(shunt):
    shunt.workspace("mode: exec")
    start = "python3 -c 'import time; time.sleep(60)' &"
    results = shunt.lines(start, "pgrep -c python3", "pkill -f time.sleep; wait $!; echo $?")
    assert [result["stdout"] for result in results] == ["", "1\n", "143\n"]
