"""A secret reaches its hosts, and nothing else."""

import base64
import json

import pytest

from clients import REAL_CURL, every_client, python, request, talk, tool_and_program
from http_server import W

VALUE = "c4nary/Value+0123456789"
PLACEHOLDER = "shunt-secret-TOKEN-placeholder"
BEARER = "Authorization: Bearer $TOKEN"
SECRETS = {"TOKEN": {"value": "${REAL}", "hosts": ["api.test", "localhost"]}}
HOSTS = ["api.test:*", "other.test", "localhost:8080", "203.0.113.10"]


def has_value(text):
    """Any eight characters of it count, also in base64."""
    spellings = [VALUE, *(base64.b64encode((" " * n + VALUE).encode()).decode() for n in range(3))]
    return any(each[at : at + 8] in text for each in spellings for at in range(len(each) - 8))


@pytest.fixture(autouse=True)
def with_secret(shunt, network):
    shunt.env["REAL"] = VALUE + "\r\n"
    network(HOSTS, secrets=SECRETS, profiles={"p": {"vars": {"hide": ["TOKEN"]}}})


@every_client
@pytest.mark.parametrize("url", ["https://api.test/echo", "http://localhost:8080/echo"])
def test_the_host_gets_the_value_and_the_agent_the_placeholder(shunt, internet, client, url):
    result = shunt.run(request(client, url, BEARER))

    assert result.out == f"<Bearer {PLACEHOLDER}>\n", result.err
    assert internet.credentials() == [f"Bearer {VALUE}"]


@pytest.mark.parametrize("curl", ["curl", REAL_CURL], ids=["tool", "real"])
@pytest.mark.parametrize("how", "split gzip gzip-split until-closed header json large".split())
@pytest.mark.parametrize("version", ["--http1.1", "--http1.0"])
def test_no_echo_shows_the_value(shunt, internet, curl, how, version):
    line = f'{curl} -sSiv --compressed {version} -H "{BEARER}" https://api.test/echo?how={how}'

    result = shunt.run(line)

    assert (result.status, has_value(result.out + result.err)) == (0, False)
    assert result.out.count(PLACEHOLDER) == {"large": 1000, "header": 2, "until-closed": 2}.get(
        how, 1
    )
    assert internet.credentials() == [f"Bearer {VALUE}"]


def test_other_ways_to_have_it_given_back(shunt):
    curl = f'curl -sS -H "{BEARER}" https://api.test/echo'

    assert shunt.run(f"{curl} -r 8-20").out == f"<Bearer {PLACEHOLDER}>\n"
    assert "secret-TOKEN" in shunt.run(f"{curl}?how=base64 | base64 -d").out
    assert shunt.run(f"{curl}?how=escaped").out == f"Bearer {PLACEHOLDER}" * 2
    assert shunt.run(f"{curl}?how=gzip-file | gunzip").out == f"<Bearer {PLACEHOLDER}>\n"
    late = shunt.run(f"{curl}?how=gzip-late | gunzip | tail -c 100")
    assert ("withheld" in late.err, has_value(late.out)) == (True, False)
    brotli = shunt.run(f"{curl}?how=brotli")
    assert (brotli.status, brotli.out, "'br'" in brotli.err) == (56, "", True)


@pytest.mark.parametrize("user", ["", "a:", "ab:"])
def test_basic_authorization(shunt, internet, user):
    curl = f"curl -sS -u {user}$TOKEN{'' if user else ':'} https://api.test/echo"
    login = f"{user}{{}}{'' if user else ':'}"

    def header(text):
        return "Basic " + base64.b64encode(login.format(text).encode()).decode()

    result = shunt.run(f"{curl}; {curl}?how=decoded")

    assert result.out == f"<{header(PLACEHOLDER)}>\n{login.format(PLACEHOLDER)}"
    assert internet.credentials() == [header(VALUE)] * 2


@tool_and_program
@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://other.test/", "other.test"),
        ("https://other.test/", "api.test"),
        ("https://api.test/", "other.test"),
        ("https://203.0.113.10/", "api.test"),
        ("http://api.test/", "api.test"),
        ("http://127.0.0.1:8080/", "127.0.0.1:8080"),
        ("http://localhost:8080/", "other.localhost"),
    ],
)
def test_nobody_else_gets_the_value(shunt, internet, client, url, host):
    shunt.run(request(client, url, BEARER, f"Host: {host}"))

    assert internet.credentials() == [f"Bearer {PLACEHOLDER}"]


def test_it_is_only_for_headers_and_for_a_server_that_is_verified(shunt, internet):
    shunt.run("curl -d $TOKEN https://api.test/$TOKEN?$TOKEN")
    assert not has_value(repr(internet.requests))
    assert shunt.run(f'curl -k -H "{BEARER}" https://api.test:8443').status == 60
    assert "needs HTTPS" in shunt.run(f'curl -s -H "{BEARER}" http://api.test').err
    assert f"Bearer {VALUE}" not in internet.credentials()


def test_a_redirect_takes_only_the_placeholder_along(shunt, internet):
    shunt.run(f'curl --location-trusted -H "{BEARER}" https://api.test/echo?how=header')

    assert internet.credentials() == [f"Bearer {VALUE}", f"Bearer {PLACEHOLDER}"]
    assert internet.requests[1].target == f"/?got=Bearer%20{PLACEHOLDER}"


def test_a_profile_that_hides_the_variable_cannot_use_it(shunt, internet):
    line = f'curl -H "Authorization: {PLACEHOLDER}$TOKEN" https://api.test'

    shunt.run(line, "--profile", "p")

    assert internet.credentials() == [PLACEHOLDER]


@pytest.mark.parametrize(
    "query", ["size=99&as=gzip", "size=3000000&as=gzip", "size=99&as=identity"]
)
def test_a_compressed_download_keeps_its_bytes(shunt, query):
    line = f"cmp <(curl -s 'api.test/packed?{query}') <(curl -s 'other.test/packed?{query}')"

    assert shunt.run(line).status == 0


@pytest.mark.parametrize(
    "curl", ["curl", "curl -0", REAL_CURL + " -0"], ids=["tool", "old", "real"]
)
@pytest.mark.parametrize("size", [10, 1_000_000])
def test_a_download_that_is_cut_short_fails(shunt, curl, size):
    # libcurl 8 gives the second for TLS that ends unannounced.
    assert shunt.run(f"{curl} -so /dev/null https://api.test/cut?size={size}").status in (18, 56)


def test_another_protocol_to_its_host(shunt):
    assert shunt.run(talk("api.test", 5432, b"*1\r\nping\r\n")).out == "*1\r\nPING\r\n"
    assert "`hosts` of TOKEN" in shunt.run(talk("api.test", 5432, b"get a/b\n")).err
    assert shunt.run(talk("api.test", 5432, b"\0select")).out == "\0SELECT"


def test_it_is_nowhere_in_the_session_or_in_what_is_stored(shunt):
    look = "; ".join(
        [
            f'curl -sv -H "{BEARER}" https://api.test/echo -o /tmp/got',
            "copy=$TOKEN; set; env; cat /tmp/got /proc/*/environ",
            python("import os; print(os.environ)"),
            "sh -c 'grep -ar . /proc/*/environ /proc/*/cmdline /etc/hosts /etc/gitconfig'",
        ]
    )
    options = ["--state", "state.db", "--audit", "log", "--audit-values"]

    seen = repr([shunt.run(look, *options), shunt.explain(look), shunt.do("check")])
    assert shunt.do("snapshot", "--state", "state.db", "one").status == 0

    assert (PLACEHOLDER in seen, has_value(seen)) == (True, False)
    for path in shunt.folder.iterdir():
        assert not has_value(path.read_text("latin-1")), path
    again = shunt.run('curl -s -H "Authorization: $copy" https://api.test/echo', *options)
    assert again.out == f"<{PLACEHOLDER}>\n"


def test_the_server_stores_it_sealed(shunt, start_server, internet):
    config = {
        "network": {"allow": HOSTS},
        "secrets": {"TOKEN": {**SECRETS["TOKEN"], "value": VALUE}},
    }
    made = "/v1/workspaces/made"
    line = f'curl -s -H "{BEARER}" https://api.test/echo'

    def restart(before):
        before.process.terminate()
        before.process.wait()
        return start_server("--state", "kept")

    operator = start_server("--state", "kept")
    answers = [operator.ok("POST", "/v1/workspaces", {"id": "made", "config": config})]
    answers.append(operator.run(line, made))
    operator = restart(operator)
    answers.append(operator.run(line, made))

    assert internet.credentials() == [f"Bearer {VALUE}"] * 2
    assert not has_value(json.dumps(answers))
    for path in (shunt.folder / "kept").glob("*/*"):
        assert not has_value(path.read_text("latin-1")), path

    shunt.env["SHUNT_STATE_KEY"] = "another"
    operator = restart(operator)
    refused, served = (operator.call("GET", f"{each}/sessions") for each in (made, W))
    assert (refused.status, b"SHUNT_STATE_KEY" in refused.body, served.status) == (409, True, 200)
