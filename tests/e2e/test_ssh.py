"""The ssh runtime, against a real sshd. test_remote.py and test_sync.py cover it too."""

import json
import os
import signal
import subprocess

import pytest

from far_sides import eventually, session
from ssh_server import HOST
from workers import status_of, workers_of


def use_host(shunt, client_config, captures='["@external"]', **more):
    shunt.write("ssh_config", client_config)
    config = json.dumps({"host": HOST, "config_file": "ssh_config", **more})
    shunt.workspace(f"""
        mode: exec
        runtimes:
          - {{name: ssh, captures: {captures}, config: {config}}}
    """)


def test_a_whole_line_runs_there(shunt, sshd):
    use_host(shunt, sshd.client_config(), '["*"]')
    assert shunt.run("a=($SSH_CONNECTION); echo ${a[3]}").out == f"{sshd.port}\n"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"known_key": None}, "Host key verification failed"),
        ({"known_key": "stranger"}, "IDENTIFICATION HAS CHANGED"),
        ({"identity": "stranger"}, "Permission denied"),
    ],
)
def test_a_wrong_key_runs_nothing(shunt, sshd, keys, cause):
    use_host(shunt, sshd.client_config(**keys))
    result = shunt.run("busybox echo ran")
    assert (result.status, result.out) == (125, "")
    assert result.err.startswith(f"shunt: runtime ssh: ssh to '{HOST}' failed: ")
    assert cause in result.err
    assert cause in shunt.cli("check", "workspace.yaml").out


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_users_agent_logs_in_and_is_not_forwarded(shunt, sshd, is_shared):
    config = sshd.client_config(identity="absent").replace("IdentitiesOnly", "ForwardAgent")
    sharing = f"ControlMaster auto\nControlPersist 3\nControlPath {sshd.folder}/shared\n"
    use_host(shunt, config + sharing * is_shared)
    socket = sshd.folder / "agent"
    shunt.env["SSH_AUTH_SOCK"] = str(socket)
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(["ssh-add", "-q", sshd.folder / "user"], env=shunt.env, check=True)
            login = ["ssh", "-F", shunt.folder / "ssh_config", HOST, "echo $SSH_AUTH_SOCK"]
            assert subprocess.check_output(login, env=shunt.env, stderr=subprocess.DEVNULL).strip()
            assert shunt.run("busybox sh -c 'echo [$SSH_AUTH_SOCK]'").out == "[]\n"
            # As an MCP client starts it.
            use_host(shunt, config, agent_socket=shunt.env.pop("SSH_AUTH_SOCK"))
            assert shunt.run("busybox echo in").out == "in\n"
        finally:
            agent.terminate()
            leave = ["ssh", "-F", shunt.folder / "ssh_config", "-qO", "exit", HOST]
            subprocess.run(leave, stderr=subprocess.DEVNULL)


def test_a_link_that_dropped_while_idle_is_made_anew(shunt, sshd):
    use_host(shunt, sshd.client_config())
    eventually(lambda: not workers_of(sshd.pid))
    with session(shunt) as run:
        run("busybox true")
        (connection,) = workers_of(sshd.pid)
        for pid in [*workers_of(connection), connection]:
            if status_of(pid).get("Name") in ("sshd", "sshd-session"):
                os.kill(pid, signal.SIGKILL)
        eventually(lambda: not workers_of(sshd.pid))
        assert run("sleep 0.1; busybox echo again")["stdout"] == "again\n"
    eventually(lambda: not workers_of(sshd.pid))


def test_check_tries_the_host(shunt, sshd):
    use_host(shunt, sshd.client_config())
    assert "the helper runs there" in shunt.cli("check", "workspace.yaml").out


def test_a_missing_client_is_named(shunt, sshd):
    use_host(shunt, sshd.client_config())
    shunt.env["PATH"] = str(shunt.folder)
    result = shunt.run("busybox true")
    assert result.status == 125
    assert "No such file or directory" in result.err
