"""Which connections and requests get out."""

import pytest

from clients import REAL_CURL, every_client, python, request, talk, tool_and_program
from internet import PUBLIC


def reason_for(shunt, line, *options):
    result = shunt.json(line, *options)
    assert (result["exit_code"] != 0, result["refusal"]["kind"]) == (True, "deny"), result
    return result["refusal"]["reason"]


@every_client
def test_there_is_no_network_by_default(shunt, internet, client):
    result = shunt.json(request(client, "https://api.test/"))

    assert result["exit_code"] not in (0, 125, 126)
    assert "`api.test` in network.allow" in result["refusal"]["reason"]
    assert result["refusal"]["reason"] in result["stderr"]
    assert (internet.lookups, internet.connections) == ([], [])


@every_client
@pytest.mark.parametrize("url", ["https://api.test/", "http://API.test./", "https://a.files.test"])
def test_an_allowed_host_is_reached(shunt, network, client, url):
    network(["api.test", "*.files.test"])

    result = shunt.json(request(client, url))

    assert (result["stdout"], result["refusal"]) == ("hello\n", None), result["stderr"]


@tool_and_program
@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("http://api.test:8080/", "`api.test:8080` in network.allow"),
        ("http://files.test/", "`files.test`"),
        ("http://xfiles.test/", "`xfiles.test`"),
        ("http://api.test.other.test/", "`api.test.other.test`"),
        ("http://UP.files.test./", "network.deny"),
        (f"http://{PUBLIC}/", f"`{PUBLIC}`"),
    ],
)
def test_a_refused_name_is_never_looked_up(shunt, network, internet, client, url, words):
    network(["api.test", "*.files.test"], deny=["up.files.test"])

    assert words in reason_for(shunt, request(client, url))
    assert (internet.lookups, internet.connections) == ([], [])


@tool_and_program
@pytest.mark.parametrize(
    "host",
    """private.test link.test loop.test 10.0.0.7 167772167 012.0.0.7 0xa.7 169.254.7.7
    [::ffff:10.0.0.7] [::ffff:a00:7] [::10.0.0.7] [64:ff9b::a00:7] [2002:a00:7::] [fd00::7]
    banned.test 203.0.113.66 3405803842 [::ffff:203.0.113.66]""".split(),
)
def test_no_wildcard_reaches_a_private_or_denied_address(shunt, network, internet, client, host):
    network(["*", "*.test", "0.0.0.0/0"], deny=["203.0.113.64/30"])

    reason_for(shunt, request(client, f"http://{host}/"))
    assert internet.connections == []


@tool_and_program
@pytest.mark.parametrize("rule", ["private.test", "10.0.0.7", "10.0.0.0/8", "0xa000007:80"])
def test_a_private_address_is_reached_if_a_rule_gives_it(shunt, network, client, rule):
    network(["*", rule])

    assert shunt.run(request(client, "http://private.test/")).out == "hello\n"


@tool_and_program
def test_the_connection_goes_to_the_address_that_was_judged(shunt, network, internet, client):
    network(["*"])
    lines = [request(client, f"http://{name}.test/") for name in ("mixed", "rebinding")]

    results = [shunt.json(line) for line in (*lines, lines[1])]

    assert [result["stdout"] for result in results] == ["hello\n", "hello\n", ""]
    assert internet.connections == [(PUBLIC, 80)] * 2
    assert internet.lookups == ["mixed.test", "rebinding.test", "rebinding.test"]


@every_client
def test_each_redirect_is_judged(shunt, network, internet, client):
    network(["api.test", "a.files.test"])
    redirect = "https://api.test/redirect?to="

    assert shunt.run(request(client, redirect + "http://a.files.test/")).out == "hello\n"
    assert "other.test" in reason_for(shunt, request(client, redirect + "https://other.test/"))
    assert "other.test" not in internet.lookups


def test_an_allowed_host_is_no_front_for_another(shunt, network, internet):
    network(["api.test"])
    hello = "ssl.create_default_context().wrap_socket(link, server_hostname='other.test')"
    two = b"GET / HTTP/1.1\r\nHost: api.test\r\n\r\nGET / HTTP/1.1\r\nHost: other.test\r\n\r\n"

    for line in [
        request("curl", "https://api.test/", "Host: other.test"),
        request("urllib", "http://api.test/", "Host: other.test"),
        python(f"link = socket.create_connection(('api.test', 443)); {hello}"),
        talk("api.test", 80, b"GET http://other.test/ HTTP/1.1\r\nHost: api.test\r\n\r\n"),
        talk("api.test", 80, two),
    ]:
        assert "other.test" in shunt.json(line)["refusal"]["reason"], line
    assert [each.headers["Host"] for each in internet.requests] == ["api.test"]


READ_ONLY = {"host": "api.test", "methods": ["get"], "paths": ["/repos/*"]}


@every_client
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_methods_and_paths(shunt, network, internet, client, scheme):
    network([READ_ONLY])
    start = f"{scheme}://api.test"

    assert "DELETE" in reason_for(shunt, request(client, f"{start}/repos/a", method="DELETE"))
    assert "/user" in reason_for(shunt, request(client, f"{start}/user?/repos/a"))
    assert (internet.lookups, internet.connections) == ([], [])
    assert shunt.run(request(client, f"{start}/repos/a/b?c")).out == "hello\n"


@pytest.mark.parametrize(
    "words",
    [
        *(f"https://api.test/repos/{rest}" for rest in ["../a", "%2e%2E/a", "..%2fa", "..;/a"]),
        *(f"https://api.test/repos/{rest}" for rest in ["..%5ca", "%252e%252e/a"]),
        *(f"https://api.test/repos/{rest}" for rest in ["keys", "/KEYS/", "%6beys", "keys;a"]),
        "https://api.test/repos/a -H 'X-HTTP-Method-Override: delete'",
        "https://api.test/repos/a -H 'X-Original-URL: /admin'",
        "https://api.test/repos/a -H 'Upgrade: websocket'",
    ],
)
def test_no_spelling_passes_a_rule_on_paths(shunt, network, internet, words):
    network([READ_ONLY], deny=[{"host": "api.test", "paths": ["/repos/keys"]}])

    reason_for(shunt, "curl -s --path-as-is " + words.replace(";", r"\;"))
    assert internet.requests == []


@pytest.mark.parametrize("path", [b"/repos/a#/../../user", b"/repos/a#/../keys", b"/repos/keys#a"])
def test_a_path_is_judged_with_and_without_its_fragment(shunt, network, internet, path):
    network([READ_ONLY], deny=[{"host": "api.test", "paths": ["/repos/keys"]}])

    result = shunt.run(talk("api.test", 80, b"GET %s HTTP/1.1\r\nHost: api.test\r\n\r\n" % path))

    assert ("shunt: " in result.err, internet.requests) == (True, [])


def test_a_rule_on_methods_lets_nothing_else_through(shunt, network, internet):
    network([{"host": "api.test:*", "methods": ["GET"]}])
    get = b"GET / HTTP/1.1\r\nHost: api.test\r\n"
    post = b"POST / HTTP/1.1\r\nHost: api.test\r\n\r\n"

    for port, text in [
        (5432, b"\0\0\0\x08binary"),
        (80, b"\r\n" + post),
        (80, get + b"\r\n" + post),
        (80, get + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n" + post),
        (80, get + b"Transfer-Encoding: x\r\n\r\n" + post),
        (80, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
    ]:
        assert "shunt: " in shunt.run(talk("api.test", port, text)).err, text
    assert ([each.method for each in internet.requests], internet.heard) == (["GET"], [])


def test_a_profile_only_narrows(shunt, network):
    profiles = {
        "few": {"network": {"allow": ["api.test", "private.test"]}},
        "reads": {"network": {"deny": [{"host": "*", "methods": ["POST"], "reason": "no posts"}]}},
    }
    network(["api.test", "other.test"], profiles=profiles)

    assert shunt.run("curl -s api.test", "--profile", "few").out == "hello\n"
    assert "profiles.few.network.allow" in reason_for(shunt, "curl other.test", "--profile", "few")
    assert " network.allow" in reason_for(shunt, "curl private.test", "--profile", "few")
    assert shunt.run("curl -s https://other.test", "--profile", "reads").out == "hello\n"
    assert "no posts" in reason_for(shunt, "curl -d a https://api.test", "--profile", "reads")


@tool_and_program
def test_a_dry_run_only_reads(shunt, network, internet, client):
    network(["api.test", "api.test:5432"])
    post = request(client, "https://api.test/", method="POST")

    assert shunt.json(request(client, "https://api.test/"), "--dry-run")["stdout"] == "hello\n"
    assert "dry run" in reason_for(shunt, post, "--dry-run")
    assert shunt.json(talk("api.test", 5432, b"\0"), "--dry-run")["refusal"]["policy"] == "dry run"
    assert ([each.method for each in internet.requests], internet.heard) == (["GET"], [])


def test_proxy_settings_of_the_session_get_no_further(shunt, network, internet):
    network(["api.test"])
    proxy = f"http://{PUBLIC}:3128"

    reason_for(shunt, f"https_proxy={proxy} {REAL_CURL} -s https://other.test")
    reason_for(shunt, f"env -i {python(f'socket.create_connection(({PUBLIC!r}, 443))')}")
    assert shunt.run(f"curl -x {proxy} api.test").status == 2
    assert shunt.run("curl --resolve api.test:80:10.0.0.7 api.test").status == 2
    assert internet.connections == []


def test_the_files_of_curl_and_wget_are_admitted(shunt, network, internet):
    denying = {"commands": {"deny": [{"reason": "closed", "paths": ["/vault"]}]}}
    shunt.write("vault/key", "key")
    mounts = {"/vault": {"vfs": "disk", "config": {"root": "vault"}}}
    network(["api.test"], mounts=mounts, profiles={"p": denying}, profile="p")

    for start in [
        *(f"curl {words}/vault/key" for words in ["-d @", "-F a=@", "-T ", "-H @", "-o ", "-D "]),
        "wget --post-file /vault/key",
        "wget -O /vault/key",
    ]:
        assert reason_for(shunt, start + " api.test") == "closed", start
    assert reason_for(shunt, "curl file:///vault/key") == "closed"
    assert (shunt.folder / "vault/key").read_text() == "key"
    assert [each.body for each in internet.requests] == [b""]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("network: {allow: ['https://a.test']}", "is a URL"),
        ("network: {allow: [a.test/b]}", "under `paths`"),
        ("network: {allow: ['a.*.test']}", "'*' can only"),
        ("network: {deny: ['a.test:0']}", "no port"),
        ("network: {allow: [bücher.test]}", "xn--"),
        ("network: {allow: [{host: a.test, paths: [b]}]}", "start with a slash"),
        ("network: {allow: [{host: a.test, methods: []}]}", "not empty"),
        ("network: {alow: []}", "did you mean 'allow'"),
        ("network: {deny: [{host: a.test, methods: [DELTE]}]}", "did you mean 'DELETE'"),
        ("secrets: {A: {hunter22, hosts: [a.test]}}", "expected NAME"),
        ("secrets: {A: {value: !hunter22 , hosts: [a.test]}}", "tag"),
        ("secrets: {A: {value: '15', hosts: [a.test]}}", "by chance"),
        ("{env: {B: hunter22}, secrets: {A: {value: hunter22, hosts: [a.test]}}}", "env.B"),
        ("secrets: {A: hunter22}", "expected NAME"),
        ("secrets: {A: {value: hunter22}}", "hosts"),
        ("secrets: {A: {value: hunter22, hosts: ['*']}}", "anywhere"),
        ('secrets: {A: {value: "hunter22\\nb", hosts: [a.test]}}', "line break"),
        ("{env: {A: b}, secrets: {A: {value: hunter22, hosts: [a.test]}}}", "in `env` too"),
    ],
)
def test_a_mistake_is_named(shunt, keys, words):
    shunt.workspace(keys)

    result = shunt.run("true")

    assert (words in result.err, "hunter22" in result.err) == (True, False), result.err


def test_check_warns_of_what_can_have_no_effect(shunt, network):
    secrets = {"A": {"value": "$A_TOKEN", "hosts": ["other.test"]}}
    network(["api.test"], [{"host": "api.test", "methods": ["DELETE"]}], secrets=secrets)

    out = shunt.cli("check", "workspace.yaml").out

    for words in ("beats the ask about api.test (DELETE)", "${NAME}", "does not allow other.test"):
        assert words in out
