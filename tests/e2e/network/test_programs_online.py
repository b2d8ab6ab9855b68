"""Real programs at work, with and without shunt reading their requests."""

import base64
import hashlib
import subprocess

import pytest

from clients import REAL_CURL, every_client, python, request, talk, tool_and_program
from internet import PUBLIC

HOSTS = ["api.test", "*.files.test"]


@pytest.fixture(params=["tunnelled", "inspected"])
def online(request, network):
    secrets = {"TOKEN": {"value": "hunter22", "hosts": HOSTS}}
    network(HOSTS, secrets=secrets if request.param == "inspected" else {})


def succeeds(shunt, line):
    result = shunt.json(f"set -e; cd /tmp; {line}")
    assert (result["exit_code"], result["refusal"]) == (0, None), result["stderr"]
    return result["stdout"]


@pytest.mark.usefixtures("online")
def test_pip_installs_into_a_venv(shunt):
    line = """python3 -m venv v
        v/bin/pip install -q --disable-pip-version-check -i https://api.test/simple greeting
        v/bin/python -c 'import greeting; print(greeting.TEXT)'"""

    assert succeeds(shunt, line) == "hello\n"


@pytest.mark.usefixtures("online")
def test_npm_installs(shunt):
    line = """npm install -s --no-audit --no-update-notifier --registry https://api.test greeting
        node -p 'require("greeting").t'"""

    assert succeeds(shunt, line) == "hi\n"


@pytest.mark.usefixtures("online")
def test_git_clones_pushes_and_fetches(shunt, internet):
    remote = internet.folder / shunt.folder.name
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", remote], check=True)
    line = f"""url=https://me:${{TOKEN-x}}@api.test/git/{remote.name}
        git clone -q $url a; git clone -q $url b
        cd a; head -c 3000000 /dev/urandom > f; git add f; git commit -qm first
        git push -q origin HEAD:main
        cd ../b; git fetch -q; git show origin/main:f | cmp - ../a/f; echo ${{TOKEN+me:hunter22}}"""

    login = succeeds(shunt, line).strip() or "me:x"

    assert f"Basic {base64.b64encode(login.encode()).decode()}" in internet.credentials()
    assert subprocess.check_output(["git", "-C", remote, "log", "--format=%s"]) == b"first\n"


@pytest.mark.usefixtures("online")
@pytest.mark.parametrize("curl", ["curl", REAL_CURL], ids=["tool", "real"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_bodies_stream_within_a_small_memory(shunt, curl, scheme):
    size = 100_000_000
    file = shunt.folder / "workspace.yaml"
    file.write_text(file.read_text().replace('"timeout"', '"memory": "48MiB", "timeout"'))
    line = f"{curl} -sS {scheme}://api.test/zeros?size={size} | {curl} -sST - {scheme}://api.test/digest"

    assert succeeds(shunt, line) == hashlib.sha256(bytes(size)).hexdigest()


@pytest.mark.usefixtures("online")
def test_many_connections_at_once_and_in_turn(shunt, internet):
    line = """node -e '(async () => { for (let i = 0; i < 10; i++) await Promise.all(Array.from(
        {length: 40}, () => fetch("https://api.test/").then((answer) => answer.text()))) })()'"""

    succeeds(shunt, line)

    assert (len(internet.requests), len(internet.connections) < 400) == (400, True)


@pytest.mark.usefixtures("online")
@every_client
def test_a_certificate_for_another_host_is_refused(shunt, internet, client):
    result = shunt.run(request(client, "https://a.b.files.test/"))

    assert (result.status != 0, "certificate" in result.err.lower()) == (True, True), result.err
    assert internet.requests == []


def test_curl_trusts_what_it_is_told_to(shunt, network, internet):
    network(["api.test:8443"], env={"PEM": (internet.folder / "unsigned.pem").read_text()})
    curl = "curl -s https://api.test:8443"

    result = shunt.run(f'{curl}; echo $?; {curl} -k; {curl} --cacert <(echo "$PEM")')

    assert result.out == "60\nhello\nhello\n"


def test_plain_tcp(shunt, network, internet):
    network(["private.test:5432", f"{PUBLIC}:2525"])
    greeted = python(f"print(socket.create_connection(({PUBLIC!r}, 2525)).recv(7))")
    parting = python("socket.create_connection(('private.test', 5432)).sendall(b'x' * 150000)")

    assert succeeds(shunt, talk("private.test", 5432, b"select")) == "SELECT"
    assert succeeds(shunt, greeted) == "b'welcome'\n"
    succeeds(shunt, parting + "; sleep 0.2")
    assert b"x" * 150000 in internet.heard


def test_a_websocket(shunt, network):
    network(["api.test"])
    upgrade = b"GET /socket HTTP/1.1\r\nHost: api.test\r\nUpgrade: websocket\r\n\r\nframe\n"

    assert succeeds(shunt, talk("api.test", 80, upgrade)).endswith("\r\n\r\nFRAME\n")


@pytest.mark.parametrize("timeout", [None, 5])
def test_a_program_gets_the_usual_error(shunt, network, timeout):
    network(["api.test:9", "nowhere.test"])
    line = python(
        "for to in ('api.test', 9), ('api.test', 10), ('nowhere.test', 80), ('other.test', 80):\n"
        f"  try: socket.create_connection(to, {timeout})\n"
        "  except OSError as error: print(error.strerror)"
    )

    result = shunt.run(line)

    assert result.out.splitlines() == [
        *["Connection refused"] * 2,
        "No route to host",
        "Name or service not known",
    ]
    assert "shunt: Could not resolve host: nowhere.test\n" in result.err
    assert shunt.run("curl -s nowhere.test; echo $?; curl -s api.test:9").out == "6\n"


def test_a_resolver_with_no_tcp_finds_the_names_of_rules(shunt, network):
    network(["api.test"], deny=["other.test"])

    assert succeeds(shunt, "busybox wget -qO- http://api.test/") == "hello\n"


@tool_and_program
@pytest.mark.usefixtures("online")
def test_the_hosts_proxy_applies(shunt, internet, client):
    proxy = "http://me:p%40@127.0.0.1:3128"
    shunt.env |= {"HTTPS_PROXY": proxy, "http_proxy": proxy, "no_proxy": "x, .files.test"}
    urls = ["https://api.test/", "http://api.test/a", "https://a.files.test/"]

    out = succeeds(
        shunt, "; ".join(request(client, url) for url in urls) + "; env | grep -ci proxy || :"
    )

    assert out == "hello\nfrom the proxy\nhello\n0\n"
    assert internet.proxied == [
        ("CONNECT", "api.test:443", "Basic bWU6cEA="),
        ("GET", "http://api.test:80/a", "Basic bWU6cEA="),
    ]


def test_the_hosts_proxy_is_no_way_around_the_rules(shunt, network, internet):
    network(["*.test", "10.0.0.7", "api.test:5432"])
    shunt.env["all_proxy"] = "127.0.0.1:3128"

    assert "private" in shunt.json("curl https://link.test")["refusal"]["reason"]
    assert "proxy answered 403" in shunt.run("curl https://other.test").err
    shunt.run(talk("10.0.0.7", 80, b"GET http://169.254.7.7/ HTTP/1.1\r\nHost: a\r\n\r\n"))
    shunt.run(talk("10.0.0.7", 80, b"CONNECT 169.254.7.7:22 HTTP/1.1\r\nHost: a\r\n\r\n"))
    assert [each[1] for each in internet.proxied] == ["other.test:443", "http://10.0.0.7:80/"]
    assert succeeds(shunt, talk("api.test", 5432, b"select")) == "SELECT"
