"""Settings for a server that an MCP client starts with nearly no environment."""

import re

import pytest

CLEAN = "# keys\nA=one two # why\n\nexport B='$x #'\nC=\"1\\n2\"\n"
SHOW = 'mode: write\nenv: {A: "${A}", B: "${B}", C: "${C}"}'


@pytest.mark.parametrize("text", [CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n"), CLEAN.strip()])
def test_the_file_sets_the_servers_variables(shunt, serve, text):
    shunt.write("keys", text.encode())
    wire = serve(SHOW, "--env-file", "keys")
    assert wire.text("shell", command='echo "$A|$B|$C"') == "one two|$x #|1\n2\n"


def test_the_agent_does_not_see_them(shunt):
    shunt.write("keys", "TOKEN=hunter22\n")
    result = shunt.run("env; python3 -c 'import os; print(os.environ)'", "--env-file", "keys")
    assert result.status == 0 and "hunter22" not in result.out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"A=1\nhunter22\n", "keys:2: expected NAME=VALUE"),
        (b"A='hunter22\n", "keys:1: the quotes"),
        ("A=1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named_without_its_text(shunt, content, cause):
    shunt.write("keys", content)
    result = shunt.run("true", "--env-file", "keys")
    assert result.status != 0 and cause in result.err and "hunter22" not in result.err


def test_init_writes_the_settings_and_only_names_the_secrets(shunt):
    shunt.env |= {
        "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
        "AWS_REGION": "eu-west-3",
        "AWS_ACCESS_KEY_ID": "hunter21",
        "AWS_SECRET_ACCESS_KEY": "hunter22",
        "SSH_AUTH_SOCK": "/run/agent",
    }
    shunt.cli("init")
    written = (shunt.folder / "shunt.yaml").read_text()

    assert "hunter2" not in written
    for name in ["AWS_ENDPOINT_URL", "AWS_REGION", "SSH_AUTH_SOCK", "DOCKER_HOST"]:
        assert shunt.env[name] in written
    shunt.workspace(re.sub(r"(?m)^  # (?=/s3|  |- \{name)", "  ", written))
    assert shunt.run("ls -d /repo").out == "/repo\n"
