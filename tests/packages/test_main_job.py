"""An agent's work on each installed package, where none of the build's libraries are."""

import json
import os
import re
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from mcp_wire import Wire

everywhere = pytest.mark.parametrize(
    "place", ["only_glibc", "archive", "wheel", "image"], indirect=True
)
with_programs = pytest.mark.parametrize("place", ["archive", "wheel", "image"], indirect=True)

TOOLS = {
    """echo '{"a": "xy"}' | jq -r '.a | sub("(x)+"; "z")'""": "zy",
    "for c in z j J; do seq 3 > f; tar c${c}f a f; tar xOf a; done | wc -l": "9",
    "tar --zstd -cf a f; zip -q b.zip a; unzip -p b.zip | tar tf -": "f",
    "gzip -c f | file --brief --mime-type -": "application/gzip",
    "seq 100000 | gzip | gzip -d | wc -l": "100000",
    "echo '2^70' | bc; echo -n | sha256sum | cut -c -8": "1180591620717411303424\ne3b0c442",
    "TZ=Europe/Lisbon date -d @1720000000 +%H%Z": "10WEST",
    "echo a1 | grep -oP '\\d'": "1",
    "TZ=Asia/Tokyo js -e 'console.log(new Date(0).getHours())'": "9",
}


@pytest.fixture
def place(request):
    return request.getfixturevalue(request.param)


def output_of(*words):
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def with_files(place, tmp_path, **workspace):
    """Shows a folder with this workspace file at /tmp/host."""
    tmp_path.chmod(0o755)
    (tmp_path / "w.yaml").write_text(json.dumps({"mode": "exec", **workspace}))
    is_docker = place[0] == "docker"
    mount = [f"--volume={tmp_path}:/tmp/host"] if is_docker else ["--bind", tmp_path, "/tmp/host"]
    return [*place[:-1], *mount, place[-1], "-f", "/tmp/host/w.yaml"]


@everywhere
def test_the_tools(place):
    said = output_of(*place, "-c", "\n".join(["set -e; cd /tmp", *TOOLS]))

    assert said == "\n".join([*TOOLS.values(), ""])


@everywhere
def test_a_policy_routes(place, tmp_path):
    (tmp_path / "policy.py").write_text('"monty" if "light" in ctx["line"] else None')
    shunt = with_files(place, tmp_path, runtimes=["sandbox", "monty"], route_policy="./policy.py")

    result = json.loads(output_of(*shunt, "--json", "-c", "python3 -c 'print(\"light\")'"))

    assert (result["stdout"], result["runtimes"]) == ("light\n", {"python3": "monty"})


@with_programs
def test_python_and_git(place):
    line = """git init -q /r; cd /r
        python3 -c 'import platform; print(platform.python_implementation())' > a
        git add a; git -c user.name=a -c user.email=a@a commit -qm first; git show HEAD:a"""

    assert output_of(*place, "-c", line) == "CPython\n"


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nhello\n")


@everywhere
def test_curl(place, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hello) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        shunt = with_files(place, tmp_path, network={"allow": [address]})

        assert output_of(*shunt, "-c", f"curl -s {address}") == "hello\n"


@everywhere
def test_mcp(place):
    with subprocess.Popen([*place, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        wire = Wire(server)
        wire.initialize()

        assert wire.text("shell", command="seq 3 | jq -s add").strip() == "6"


def test_the_module_loads_nothing_of_the_systems(python):
    line = "\n".join(["set -e; cd /tmp", *TOOLS, "curl -V"])
    program = f"""if True:
        def mapped(): return {{row.split()[-1] for row in open("/proc/self/maps") if " /" in row}}
        import asyncio, json
        before = mapped()
        import shunt
        result = shunt.Workspace().run({line!r})
        print(result.exit_code, *mapped() - before)"""

    status, *files = output_of(*python, "-c", program).split()
    foreign = {
        Path(file).name for file in files if not re.search("/venv/|/python3|/locale/|/gconv/", file)
    }

    assert (status, any("libraries.so" in file for file in files)) == ("0", True)
    assert foreign <= {"libdl.so.2", "libpthread.so.0", "librt.so.1"}


def test_the_image_serves_as_an_ordinary_user(engine):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = os.urandom(32).hex()
    settings = json.loads(engine.cli("image", "inspect", "shunt"))[0]["Config"]
    options = ["--detach", "--network=host", "--cap-drop=ALL", f"--env=SHUNT_TOKEN={token}"]
    # Only on loopback here, since the container shares the machine's network.
    words = [word.replace("0.0.0.0", "127.0.0.1") for word in settings["Cmd"]]
    name = engine.cli("run", *options, "shunt", *words, f"--port={port}").strip()

    def post(path, body):
        address, headers = (
            f"http://127.0.0.1:{port}/v1/{path}",
            {"Authorization": f"Bearer {token}"},
        )
        request = urllib.request.Request(address, json.dumps(body).encode(), headers)
        return json.load(urllib.request.urlopen(request))

    for _ in range(300):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            break
        time.sleep(0.1)
    workspace = post("workspaces", {"config": {"mode": "exec"}})["id"]
    result = post(f"workspaces/{workspace}/shell", {"command": "python3 -c 'print(6 * 7)'"})
    engine.cli("stop", name)

    assert (settings["User"], result["stdout"]) == ("1000:1000", "42\n")
    assert engine.cli("wait", name) == "0\n"
